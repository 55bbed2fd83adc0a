"""Sets up the targets of tests/fuzz/targets.c. scripts/fuzz runs this file to fuzz one of them."""
import json
import os
import shutil
import struct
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
TARGETS = ["measurements", "v4", "side-files", "timeline", "legacy", "legacy-merged", *OPTIONS]
HEADER_BYTES, N_REPORTS = 16, 22


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", "-q", *options], input=data, capture_output=True, check=True).stdout


def read_records(measurement: Path) -> bytes:
    """Its binaries are renamed, as reading them would take most of the time."""
    return zstd(measurement.read_bytes()[HEADER_BYTES:], "-d").replace(b"\0/", b"\0%")


def lengthen_trace(run: Path, n_elements: int = 260) -> None:
    """Gives each of the two threads just enough samples for an index."""
    facts = json.loads((run / "sonde/run.json").read_text())
    start, end = facts["start_ns"], facts["end_ns"]
    line = b"".join(struct.pack("<QI", start + (end - start) * i // n_elements, i % 11)
                    for i in range(n_elements))
    old, first = (run / "trace.db").read_bytes(), 32
    section = first + 2 * len(line)
    places = b"".join(struct.pack("<QQQ", i + 1, first + i * len(line), first + (i + 1) * len(line))
                      for i in range(2))
    traces = struct.pack("<QIIQQ", section + 32, 2, 24, start, end) + places
    trace = old[:16] + struct.pack("<QQ", len(traces), section) + 2 * line + traces + old[-8:]
    (run / "trace.db").write_bytes(trace)
    (run / "sonde/weights").write_bytes(struct.pack("<QQ", 700, 1 << 56 | 700) * n_elements)
    (run / "sonde/run.json").write_text(json.dumps(facts | {"trace_bytes": len(trace)}))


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
    if target == "timeline":
        lengthen_trace(run)
        (run / "sonde/saved.ini").write_text(
            "[Position x]\nfrom_ns=1e6\nto_ns=90000000\nfirst_row=0\nend_row=1.5\ndepth=2\n")
        return ["trace.db", "sonde/timeline", "sonde/weights", "sonde/run.json", "sonde/saved.ini"]
    (run / "sonde/saved.ini").write_text('[Formula x]\nformula=$0 / @0\nformat=percent\nunit=\n')
    return sorted(f"sonde/{path.name}" for path in run.glob("sonde/*")) + DATABASE


def set_up(program: str | Path, target: str, folder: Path) -> dict[str, str]:
    """Returns the environment for fuzzing in `folder`."""
    files = make_run(target, folder / "run")
    environment = {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache"),
                   "G_DEBUG": "fatal-warnings", "G_SLICE": "always-malloc"}
    if target in OPTIONS:
        return environment | {"FUZZ_OPTIONS": " ".join(OPTIONS[target])}
    environment["FUZZ_FILES"] = " ".join(files)
    if target == "timeline":
        environment["FUZZ_WINDOW"] = "1"
        # An empty saved.ini leaves the trace as it is, and so has its index made.
        (folder / "first").write_bytes(bytes([0, files.index("sonde/saved.ini")]))
        subprocess.run([program, "first"], cwd=folder, env=os.environ | environment, check=True,
                       capture_output=True)
    return environment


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
    environment = set_up(program, target, folder)
    seeds = list(list_seeds(target, folder, environment))
    seeds += [bytes([report, 0]) + read_records(Path(path))
              for path in measurements for report in range(N_REPORTS)]
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    # A short input leaves the run's other files whole, and would push the long seeds out.
    return subprocess.call(
        [program, f"-max_total_time={seconds}", "-close_fd_mask=3", "-timeout=20", "-rss_limit_mb=2500",
         "-keep_seed=1", "-len_control=0", "-reduce_inputs=0", "-print_final_stats=1", "corpus"],
        cwd=folder, env=os.environ | environment)


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]), *sys.argv[5:]))
