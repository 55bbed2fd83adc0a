"""The recorder on a kernel whose timers interrupt system calls, and with hardware counters."""
from collections.abc import Iterator

import pytest
from machine import Machine

from driver import CC, Trial, cost, read_facts
from hazards import HAZARDS, build_hazard, judge_hazard
from test_counters import read_totals

TOOLS = "aarch64-linux-gnu-"
OPEN, USUAL, FORBIDDEN = 1, 2, 3  # Of kernel.perf_event_paranoid.


@pytest.fixture(scope="session")
def machine(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Machine]:
    started = Machine(tmp_path_factory.mktemp("machine"))
    yield started
    started.stop()


def try_hazard(machine: Machine, trial: Trial, name: str, *options: str, paranoia: int = USUAL) -> None:
    program = f"./{build_hazard(trial, name, TOOLS, '-DSECONDS=3').name}"
    alone = machine.run(trial, program)
    recorded = machine.record(trial, *options, program, paranoia=paranoia)
    measuring = cost(trial.rows("functions"), "<measuring>")
    judge_hazard(trial, name, alone, recorded, measuring / trial.total() if measuring else 0)


@pytest.mark.parametrize("name", HAZARDS)
def test_hazard(machine: Machine, trial: Trial, name: str) -> None:
    # A sample in the kernel has only the top of one stack.
    needs_more = name in ("deep-stack.c", "signal-handlers.c", "tiny-alternate-stack.c")
    try_hazard(machine, trial, name, paranoia=USUAL if needs_more else OPEN)


@pytest.mark.parametrize("events, paranoia", [
    ([], FORBIDDEN), (["cpu@f4000"], USUAL), (["cpu@f4000"], OPEN), (["cycles"], USUAL),
    (["instructions@100000"], USUAL), (["instructions@100000"], OPEN)], ids=str)
@pytest.mark.parametrize("name", ["short-calls.c", "exec-chain.c", "sleeps.c"])
def test_no_call_is_cut_short(machine: Machine, trial: Trial, name: str, events: list[str],
                              paranoia: int) -> None:
    try_hazard(machine, trial, name, *(f"--event={event}" for event in events), paranoia=paranoia)


@pytest.mark.parametrize("event, metric, linking", [
    ("cycles", "cycles", ""), ("instructions", "instructions", ""),
    ("PAPI_TOT_INS", "instructions", ""),
    ("instructions@1000003", "instructions", ""), ("instructions", "instructions", "-static")])
def test_known_counts(machine: Machine, trial: Trial, event: str, metric: str, linking: str) -> None:
    unit = 50_000_000
    trial.build(f"{TOOLS}g{CC} {linking} @/known-counts.c -o counts")
    facts = read_facts(machine.record(trial, "-e", event, "./counts", str(unit)).stdout, [metric])
    rows, column = trial.rows("functions"), f"{event.split('@')[0]} (I)"
    assert len(facts) == 4
    assert {key: cost(rows, key[0], column) for key in facts} == pytest.approx(facts, rel=0.1)
    if metric == "instructions" and not linking:
        assert cost(rows, "region", column) == pytest.approx(4 * unit, rel=0.2)


def test_stat(machine: Machine, trial: Trial) -> None:
    trial.build(f"{TOOLS}g{CC} @/known-counts.c -o counts")
    done = machine.run(trial, "sonde", "stat", "-e", "instructions", "./counts", "10000000")
    facts = read_facts(done.stdout, ["instructions"])
    assert read_totals(done.stderr)["instructions"][0] > sum(facts.values())


def test_kernel_time_without_the_right_to_see_it(machine: Machine, trial: Trial) -> None:
    build_hazard(trial, "kernel-time.c", TOOLS)
    facts = read_facts(machine.record(trial, "./hazard").stdout, ["CPU time"])
    assert trial.total() == pytest.approx(sum(facts.values()), rel=0.1)
    assert cost(trial.rows("functions"), "<in the kernel>") > 0.1
    assert "perf_event_paranoid" in str(trial.info()["notes"])
