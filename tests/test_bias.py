"""Samples fall where the time goes, whatever the program's rhythm and whoever else runs."""
import os
import shutil

import pytest

from driver import CC, Trial, cost, read_facts
from test_outside import without_perf

ONE_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


def record(trial: Trial, way: str, *launcher: str, is_crowded: bool = False) -> str:
    trial.build(f"{CC} @/rhythm.c -o rhythm")
    if is_crowded:
        trial.start(*ONE_CORE, "sh", "-c", "while :; do :; done")
    return trial.record("./rhythm", way, launcher=[*launcher, *ONE_CORE * is_crowded]).stdout


@pytest.mark.parametrize("way, is_crowded", [
    ("in-step", False), ("fast-in-step", False), ("ping-pong", False),
    ("short-threads", False), ("short-threads", True), ("signals", True)])
def test_own_clock(trial: Trial, way: str, is_crowded: bool) -> None:
    trial.need_perf_events()
    trial.check_facts(record(trial, way, is_crowded=is_crowded), tolerance=0.25)
    assert trial.info()["audit"]["sampled_at_ticks"] == 0 and trial.info()["notes"] == []


def test_thread_that_yields(trial: Trial) -> None:
    trial.need_perf_events()
    trial.check_facts(record(trial, "yields", is_crowded=True), tolerance=0.3)


def test_ticks_beside_a_busy_process(trial: Trial) -> None:
    trial.check_facts(record(trial, "signals", *without_perf(trial), is_crowded=True))
    shutil.rmtree(trial.run_folder)
    facts = read_facts(record(trial, "short-threads", "./no-perf", is_crowded=True), ["CPU time"])
    assert trial.total() == pytest.approx(sum(facts.values()), rel=0.15)
    assert trial.info()["audit"]["sampled_at_ticks"]


@pytest.mark.alone
def test_ticks_that_may_mislead_are_told(trial: Trial) -> None:
    facts = read_facts(record(trial, "in-step", *without_perf(trial)), ["CPU time"])
    is_right = cost(trial.rows("functions"), "first") == pytest.approx(
        facts["first", "CPU time"], rel=0.3)
    notes = str(trial.info()["notes"])
    assert is_right or "keep in step" in notes or "has no samples" in notes


def test_work_that_the_preload_cannot_enter(trial: Trial) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/stray-work.c -o strays")
    trial.check_facts(trial.record("./strays").stdout, tolerance=0.2)
    assert trial.total() == pytest.approx(3, rel=0.1)
