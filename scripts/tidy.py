"""Runs clang-tidy on the files named on standard input, but for those that have passed as they are.

The first argument is the folder that remembers what has passed. The others go to clang-tidy.
"""
import functools
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The analyser follows each function for as many steps as in its shallow mode, so that CI stays quick.
COMMAND = ["clang-tidy", "--quiet", *(f"--extra-arg={word}" for word in (
    "-Xclang", "-analyzer-config", "-Xclang", "max-nodes=75000"))]


@functools.cache
def list_files(*patterns: str) -> list[Path]:
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", *patterns],
                                     text=True)
    return [path for path in map(Path, listed.splitlines()) if path.exists()]


@functools.cache
def find_headers(path: Path) -> list[Path]:
    """By name alone, which errs towards too many."""
    names = {Path(name).name for name in re.findall(r'#\s*include "(.*)"', path.read_text())}
    return [header for header in list_files("*.h") if header.name in names]


def digest(paths: list[Path], *words: str) -> str:
    return hashlib.sha256(repr([*words, *((path, path.read_bytes())
                                          for path in paths)]).encode()).hexdigest()


def list_inputs(source: Path) -> list[Path]:
    inputs = [source]
    for path in inputs:
        inputs += [header for header in find_headers(path) if header not in inputs]
    return inputs


def main(passed: Path, options: list[str]) -> int:
    version = subprocess.check_output([*COMMAND, "--version"], text=True).split("Host CPU")[0]
    setting = digest(list_files("*.clang-tidy", "meson.build"), version, *COMMAND, *options)

    def check(source: str) -> bool:
        mark = passed / digest(list_inputs(Path(source)), setting)
        if not mark.exists():
            done = subprocess.run([*COMMAND, source, *options], capture_output=True, text=True)
            if done.returncode:
                print(done.stdout + done.stderr, flush=True)
                return False
            mark.touch()
        return True

    passed.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return not all(list(pool.map(check, sys.stdin.read().split("\0")[:-1])))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
