"""Sets up the targets of tests/fuzz/targets.c. scripts/fuzz runs this file to fuzz one of them."""
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import legacy

HERE = Path(__file__).resolve().parent
FIXTURE, KEPT_INPUTS = HERE / "fixture" / "run", HERE / "fuzz" / "inputs"
DATABASE = ["meta.db", "profile.db", "cct.db", "trace.db"]
OPTIONS = {
    "formulas": {"--derive": ['x=if("CPU time (E)" > 0, @0 / $1, -2^3) + sum(1, e, log($0, 2))']},
    "sets": {"--ranks": ["0-3,8,16-63:4", "0:7:2"], "--threads": ["0"], "--time": ["1ms:0.1", ":2"]}}
TARGETS = ["measurements", "v4", "side-files", "legacy", "legacy-merged", *OPTIONS]
HEADER_BYTES, N_REPORTS = 16, 22


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", "-q", *options], input=data, capture_output=True, check=True).stdout


def read_records(measurement: Path) -> bytes:
    """Its binaries are renamed, as reading them would take most of the time."""
    return zstd(measurement.read_bytes()[HEADER_BYTES:], "-d").replace(b"\0/", b"\0%")


def make_run(target: str, run: Path) -> list[str]:
    """Returns the files whose places the inputs take."""
    if target.startswith("legacy"):
        legacy.write(run, "merged" if target.endswith("merged") else "single")
        return sorted(path.name for path in run.glob("*.*")
                      if "phases" not in path.name or "-000001-" in path.name)
    shutil.copytree(FIXTURE, run)
    if target == "measurements":
        (run / "meta.db").unlink()
        first, second = sorted(run.glob("measurements/*.samples"))
        records = run / "records"
        records.write_bytes(read_records(second))
        second.write_bytes(second.read_bytes()[:HEADER_BYTES] + zstd(b"", "-c", str(records)))
        return [f"measurements/{first.name}"]
    shutil.rmtree(run / "measurements")
    if target == "v4":
        shutil.rmtree(run / "sonde")
        return DATABASE
    (run / "sonde/saved.ini").write_text('[Formula x]\nformula=$0 / @0\nformat=percent\nunit=\n')
    return sorted(f"sonde/{path.name}" for path in run.glob("sonde/*")) + DATABASE


def set_up(target: str, folder: Path) -> dict[str, str]:
    """Returns the environment for fuzzing in `folder`."""
    files = make_run(target, folder / "run")
    choice = ({"FUZZ_OPTIONS": " ".join(OPTIONS[target])} if target in OPTIONS
              else {"FUZZ_FILES": " ".join(files)})
    return choice | {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache"),
                     "G_DEBUG": "fatal-warnings"}


def list_seeds(target: str, folder: Path, environment: dict[str, str]) -> Iterator[bytes]:
    if target in OPTIONS:
        rests = [(number, text.encode()) for number, texts in enumerate(OPTIONS[target].values())
                 for text in texts]
    else:
        read = read_records if target == "measurements" else Path.read_bytes
        rests = [(number, read(folder / "run" / name))
                 for number, name in enumerate(environment["FUZZ_FILES"].split())]
    return (bytes([report, number]) + rest for report in range(N_REPORTS) for number, rest in rests)


def fuzz(program: str, target: str, seconds: str, folder: Path, *measurements: str) -> int:
    shutil.rmtree(folder / "run", ignore_errors=True)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    environment = set_up(target, folder)
    seeds = list(list_seeds(target, folder, environment))
    seeds += [bytes([report, 0]) + read_records(Path(path))
              for path in measurements for report in range(N_REPORTS)]
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    # A short input leaves the run's other files whole, and would push the long seeds out.
    return subprocess.call(
        [program, f"-max_total_time={seconds}", "-close_fd_mask=3", "-timeout=20", "-rss_limit_mb=2500",
         "-keep_seed=1", "-len_control=0", "-reduce_inputs=0", "-print_final_stats=1", "corpus"],
        cwd=folder, env=os.environ | environment | {"G_SLICE": "always-malloc"})


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]), *sys.argv[5:]))
