"""Builds the programs of programs/hazards/, and judges their recordings."""
from pathlib import Path

from driver import CC, PROGRAMS, Done, Trial, cost, without_facts

HAZARDS = sorted(path.name for path in (PROGRAMS / "hazards").glob("*.c*"))
# These have stacks that do not lead to the start of a thread.
WITH_PARTIAL_STACKS = ["coroutines.c"]
COUNTING = ["-e", "io", "-e", "memory"]
FAST = ["-e", "cpu@f4000", "-e", "page-faults@7"]


def build_hazard(trial: Trial, name: str, tools: str = "", flags: str = "") -> Path:
    """`tools` goes before "gcc", for another compiler than the host's."""
    c, cxx = (f"{tools}g{CC}", f"{tools}g++") if tools else (CC, "c++")
    compiler = f"{cxx} -O2 -g -pthread" if name.endswith(".cpp") else c
    trial.build(f"{compiler} @/hazards/{name} -o hazard -Wl,-rpath,'$ORIGIN',-z,now {flags}")
    if "plugin" in name:
        trial.build(f"for p in plugin_one plugin_two; do "
                    f"{c} -shared -fPIC -DENTRY=$p @/plugin.c -o $p.so {flags}; done")
    return trial.folder / "hazard"


def judge_hazard(trial: Trial, name: str, alone: Done, recorded: Done, own_share: float = 0) -> None:
    """`own_share` is Sonde's part of the times that the program reports."""
    assert "disturbed" not in alone.stderr + recorded.stderr
    assert recorded.returncode == alone.returncode
    assert without_facts(recorded.stdout) == without_facts(alone.stdout)
    tolerance = 0.25 if name == "short-threads.c" else 0.1
    trial.check_facts(recorded.stdout, tolerance=tolerance + own_share)
    if name not in WITH_PARTIAL_STACKS:
        assert cost(trial.rows("top-down", "--depth", "1"), "<partial call paths>") < 0.02


def try_hazard(trial: Trial, name: str, options: list[str]) -> None:
    if options == FAST:
        trial.need_perf_events()
    program = trial.folder / "hazard"
    alone = trial.run(program)
    judge_hazard(trial, name, alone, trial.run(trial.command, "record", *options, "-o", "run", program))
