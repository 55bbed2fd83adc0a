"""Exact call counts."""
import pytest

from driver import Trial, cost, need, path_to

CALLS = "Calls (E)"
COUNTS = {"leaf": 2027, "often": 2, "seldom": 1, "branch": 31, "descend": 5001, "survivor": 10,
          "thrower": 40, "jumper": 50, "slow": 4, "weigh": 1, "main": 1}


def record(trial: Trial, compiler: str, *arguments: str) -> str:
    need(compiler.split()[0])
    trial.build(f"{compiler} -pthread @/counted/calls.cpp -o calls")
    return trial.record("./calls", *arguments, options=["-e", "calls"]).stderr


@pytest.mark.parametrize("compiler", [
    "g++ -O2 -g -finstrument-functions", "g++ -O2 -finstrument-functions", "g++ -O2 -g -pg",
    "g++ -O0 -g -pg -finstrument-functions", "clang++ -O2 -g -finstrument-functions",
    "clang++ -O1 -pg"])
def test_counts_are_exact_on_each_path(trial: Trial, compiler: str) -> None:
    record(trial, compiler)
    functions, tree = trial.rows("functions"), trial.rows("top-down", "--depth", "9")
    assert {name: cost(functions, name, CALLS) for name in COUNTS} == COUNTS
    assert cost(functions, "inlined", CALLS) == (7 if "-finstrument" in compiler else 0)
    callers: dict[str, float] = {}
    for row in tree:
        if row["name"] == "leaf":
            caller = [name for name in path_to(tree, row) if name in COUNTS][-2]
            callers[caller] = callers.get(caller, 0) + float(row[CALLS])
    assert callers.pop("often") >= 1000 and callers == {"seldom": 7, "survivor": 20}
    assert cost(functions, "slow", "Time per call (I)") == pytest.approx(cost(functions, "slow") / 4)


def test_recursion_with_too_many_paths_keeps_its_count(trial: Trial) -> None:
    assert "still exact" in record(trial, "g++ -O2 -g -finstrument-functions", "wide")
    functions = trial.rows("functions")
    assert {name: cost(functions, name, CALLS) for name in COUNTS} == COUNTS | {"branch": 2**19 + 30}


@pytest.mark.parametrize("events", [[], ["-e", "calls"]])
def test_gprof_still_gets_its_file(trial: Trial, events: list[str]) -> None:
    need("gprof")
    trial.build("g++ -O2 -g -pg -pthread @/counted/calls.cpp -o calls")
    trial.record("./calls", options=events)
    flat = [line.split() for line in trial.must("gprof", "-b", "-p", "calls").stdout.splitlines()]
    assert [words[3] for words in flat if words[-1:] == ["leaf"]] == ["2027"]


def test_a_plain_program_is_told_the_flags(trial: Trial) -> None:
    assert "-finstrument-functions or -pg" in trial.record("true", options=["-e", "calls"]).stderr
