"""What recording and analysis cost, beside libunwind, perf and Hotspot."""
import json
import re
import shutil
import statistics
from pathlib import Path

from measuring import HERE, MPIRUN, Command, Setting, bytes_in, heading, measure, middle, row, run

DEFAULT_HZ = 250


def record(setting: Setting, *words: str | Path) -> Command:
    shutil.rmtree("run", ignore_errors=True)
    return [setting.sonde, "record", "--no-analyze", "-o", "run", *words]


def find_gap(command: Command, **variables: str) -> float:
    found = re.search(r"median_us=([\d.]+)", run(command, **variables))
    assert found
    return float(found[1])


def sample(setting: Setting, depth: int) -> float:
    """Returns the kernel's floor, in microseconds."""
    stall = ["./stall", str(depth), "0.5", "1000"]
    floors, walks, ours = [], [], []
    for _ in range(3 * setting.repeats):
        floors.append(find_gap(stall, LD_PRELOAD="./floor.so"))
        walks.append(find_gap(stall, LD_PRELOAD="./walk.so") - floors[-1])
        ours.append(find_gap(record(setting, "-e", "cpu@f4000", *stall)) - floors[-1])
    row(f"One sample above the kernel's floor, {depth} frames", middle(ours, "µs"),
        f"bare `unw_backtrace`: {middle(walks, 'µs')}")
    return statistics.median(floors)


def start_up(setting: Setting) -> None:
    added = [1000 * (measure(record(setting, "true"))[0] - measure(["true"])[0]) for _ in range(50)]
    row("Start-up added to a program", middle(added, "ms"), "")


def size(setting: Setting, name: str, peer: str) -> None:
    info = json.loads(run([setting.sonde, "info", "run", "--format", "json"]))
    row(f"{name}: bytes a sample in {info['elapsed']:.0f} s",
        f"{bytes_in(Path('run/measurements')) / info['samples']:.1f}", peer)


def workload(setting: Setting, name: str, launcher: Command, program: Command) -> None:
    run([*launcher, *record(setting, *program)])
    ours, peer, peer_size = setting.cost([setting.sonde, "analyze", "run"]), "", ""
    parsers = list(Path("/usr/lib").glob("*/libexec/hotspot-perfparser"))
    if parsers and shutil.which("perf"):
        run(["perf", "record", "-e", "cpu-clock:u", "-F", str(DEFAULT_HZ), "--call-graph", "dwarf",
             "-o", "perf.data", *launcher, *program])
        peer = "`hotspot-perfparser`: " + setting.cost([parsers[0], "--input", "perf.data"])
        count = len(run(["perf", "script", "-i", "perf.data", "-F", "tid", "-G"]).split())
        peer_size = f"perf: {Path('perf.data').stat().st_size / count:,.0f}"
    row(f"{name}: analysis", ours, peer)
    info = json.loads(run([setting.sonde, "info", "run", "--format", "json"]))
    audit, n_ranks = info["audit"], max(info["ranks"], 1)
    row(f"{name}: time in the sampler; supervisor's share of a core; complete stacks",
        f"{audit['overhead_seconds'] / audit['sampled_cpu_seconds']:.2%}; "
        f"{audit['supervisor_seconds'] / info['elapsed'] / n_ranks:.2%}; "
        f"{audit['complete_stacks']:.2%}", "")
    size(setting, name, peer_size)


def long_run(setting: Setting, name: str, program: Command) -> None:
    run(record(setting, *program))
    size(setting, name, "")


def report(setting: Setting) -> None:
    cc: Command = ["cc", "-D_GNU_SOURCE", "-O2", "-g"]
    run([*cc, HERE / "stall.c", "-o", "stall"])
    run([*cc, "-shared", "-fPIC", HERE / "floor.c", "-o", "floor.so"])
    run([*cc, "-shared", "-fPIC", "-DWALK", HERE / "floor.c", "-o", "walk.so", "-lunwind"])
    heading("What", "Sonde", "Yardstick")
    floor_us = sample(setting, 64)
    sample(setting, 512)
    row("The kernel's floor at the default rate", "", f"{floor_us * DEFAULT_HZ / 1e6:.2%}")
    start_up(setting)
    python: Command = [setting.python, HERE / "interpreter.py"]
    workload(setting, "CPython", [], python)
    long_run(setting, "CPython", [*python, "20"])
    if shutil.which("lmp"):
        lammps: Command = ["lmp", "-log", "none", "-screen", "none", "-in", HERE / "liquid.lmp"]
        workload(setting, "LAMMPS, 2 ranks", [*MPIRUN, "2"], lammps)
        long_run(setting, "LAMMPS", [*lammps, "-var", "repeats", "6"])
