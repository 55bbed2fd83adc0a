"""Runs the installed command as a user would, and reads what it prints."""
import collections
import contextlib
import csv
import fcntl
import functools
import hashlib
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
CC = "cc -D_GNU_SOURCE -std=gnu2x -O2 -g -pthread"
AS_NOBODY = [] if os.geteuid() else ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
FOR_SANITIZERS = ("ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS", "G_SLICE")
CPU, WAIT = "CPU time (I)", "Wait time (I)"

Word = str | Path
Row = dict[str, str]
Done = subprocess.CompletedProcess[str]


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def wait_for(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def call_script(*words: str) -> str:
    """Calls a function of scripts/common.sh that fetches packages, and returns their folder."""
    need("micromamba" if words[0] != "unpack_debian" else "apt-get")
    done = subprocess.run(["bash", "-c", 'source scripts/common.sh; "$@"', "bash", *words],
                          cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"{' '.join(words[1:])} cannot be fetched: {done.stderr[-200:]}")
    return done.stdout.strip()


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cost(rows: list[Row], name: str, column: str = CPU) -> float:
    return sum(float(row[column]) for row in rows if row["name"] == name)


def path_to(rows: list[Row], row: Row) -> list[str]:
    """The names from the top of a tree down to `row`."""
    by_id = {other["id"]: other for other in rows}
    names = [row["name"]]
    while row["parent"]:
        row = by_id[row["parent"]]
        names.insert(0, row["name"])
    return names


def read_facts(output: str, metrics: Sequence[str]) -> dict[tuple[str, str], float]:
    facts: dict[tuple[str, str], float] = collections.defaultdict(float)
    for line in output.splitlines():
        if line.startswith("truth\t"):
            _, function, metric, value = line.split("\t")
            if metric in metrics:
                facts[function, metric] += float(value)
    return facts


def without_facts(output: str) -> list[str]:
    return [line for line in output.splitlines() if not line.startswith("truth\t")]


@functools.cache
def digest_programs() -> str:
    """Changes with any source of the test programs, and with the system's packages."""
    sources = sorted([*PROGRAMS.rglob("*.*"), *ROOT.glob("bench/*.c")])
    packages = [path.stat().st_mtime for path in Path("/var/lib/dpkg").glob("status")]
    return hashlib.sha256(repr([ROOT, packages, *map(Path.read_bytes, sources)]).encode()).hexdigest()


class Trial:
    """One test's folder and home, with a run named `run` in it."""

    def __init__(self, prefix: Path, folder: Path) -> None:
        self.prefix, self.folder = prefix, folder
        self.command = prefix / "bin" / "sonde"
        self.run_folder = folder / "run"
        self.processes: list[subprocess.Popen[str]] = []
        self.environment = {
            "PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8",
            "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1"}
        self.environment |= {name: os.environ[name] for name in FOR_SANITIZERS if name in os.environ}

    def start(self, *command: Word, **variables: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.environment | variables, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            start_new_session=True)
        self.processes.append(process)
        return process

    def end_processes(self) -> None:
        for process in self.processes:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def run(self, *command: Word, **variables: str) -> Done:
        process = self.start(*command, **variables)
        out, err = process.communicate(timeout=120)
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def must(self, *command: Word, **variables: str) -> Done:
        done = self.run(*command, **variables)
        assert done.returncode == 0, done.stderr
        return done

    def shell(self, script: str) -> Done:
        """In the script, `@/` stands for the folder of the test programs."""
        return self.must("sh", "-ec", script.replace("@/", f"{shlex.quote(str(PROGRAMS))}/"))

    def build(self, script: str) -> None:
        """Like `shell`, for a script that reads only the test programs. It runs once for all tests."""
        folder = ROOT / "build/programs" / digest_programs()[:16]
        folder /= hashlib.sha256(script.encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        with open(f"{folder}.state", "a") as state:
            fcntl.flock(state, fcntl.LOCK_EX)
            if not os.path.getsize(state.name):
                self.shell(f"cd {shlex.quote(str(folder))}; {script}")
                state.write("built")
        for path in folder.iterdir():
            shutil.copy(path, self.folder)

    def sonde(self, *arguments: Word, **variables: str) -> Done:
        return self.must(self.command, *arguments, **variables)

    def refusal(self, *arguments: Word, status: int = 1, **variables: str) -> str:
        """The one line with which the command turns the arguments down."""
        done = self.run(self.command, *arguments, **variables)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        assert len(done.stderr.splitlines()) == 1 and done.stderr.startswith("sonde: ")
        return done.stderr

    def record(self, *command: Word, options: Sequence[str] = (), launcher: Sequence[Word] = (),
               **variables: str) -> Done:
        return self.must(*launcher, self.command, "record", *options, "-o", self.run_folder,
                         "--", *command, **variables)

    def rows(self, view: str, *options: str) -> list[Row]:
        done = self.sonde("report", self.run_folder, "--view", view, "--format", "csv", *options)
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def info(self) -> Any:
        return json.loads(self.sonde("info", self.run_folder, "--format", "json").stdout)

    def total(self, metric: str = "CPU time") -> float:
        return float({m["name"]: m["total"] for m in self.info()["metrics"]}[metric])

    def check_facts(self, output: str, metrics: Sequence[str] = ("CPU time", "Wait time"),
                    tolerance: float = 0.1) -> None:
        """Compares the profile with what the program has measured of itself."""
        facts = read_facts(output, metrics)
        rows = self.rows("functions")
        assert rows
        for (function, metric), expected in facts.items():
            slack = 0.08 if metric == "Wait time" else 0.03
            found = cost(rows, function, f"{metric} (I)")
            assert found == pytest.approx(expected, rel=tolerance, abs=slack), (
                f"{metric} of {function} is {found}, and should be {expected}")

    def check_counts(self, output: str, metrics: Sequence[str]) -> None:
        """The same for what must be exact."""
        facts, rows = read_facts(output, metrics), self.rows("functions")
        assert facts and facts == {key: cost(rows, key[0], f"{key[1]} (I)") for key in facts}

    def need_perf_events(self) -> None:
        if "page-faults" not in self.sonde("events").stdout:
            pytest.skip("perf events are not allowed here")

    def tell_sanitizer(self, options: str) -> None:
        if "ASAN_OPTIONS" in self.environment:
            self.environment["ASAN_OPTIONS"] += f":{options}"

    def allow_leaks_of_mpi(self) -> None:
        """MPI leaks in modules that it has unloaded by then, which no suppression can name."""
        self.tell_sanitizer("detect_leaks=0")

    def is_sanitized(self) -> bool:
        return b"__asan_init" in self.command.read_bytes()
