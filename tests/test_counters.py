"""Counters, by every kind of name, and `sonde stat`."""
import os
import re

import pytest

from driver import CC, Trial, cost, need, path_to, read_facts


def build_faults(trial: Trial) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/page-faults.c -o faults")


def test_several_counters_at_once(trial: Trial) -> None:
    build_faults(trial)
    names = ["page-faults", "perf::PAGE-FAULTS", "Minor-Faults"]
    trial.record("./faults", options=["-e", "page-faults@100", "-e", "perf::PAGE-FAULTS@37",
                                      "-e", "Minor-Faults@50", "-e", "major-faults@f300"])
    rows = trial.rows("functions")
    for name in names:
        assert cost(rows, "first_touch", f"{name} (I)") == pytest.approx(20000, rel=0.02)


def test_a_frequency_keeps_the_total(trial: Trial) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/page-faults.c -o faults")
    trial.record("./faults", options=["-e", "page-faults@f5000"])
    assert trial.total("page-faults") == pytest.approx(20000, rel=0.1)


def test_a_clock_bills_the_kernel_to_its_caller(trial: Trial) -> None:
    trial.build(f"{CC} @/hazards/kernel-time.c -o kernel")
    trial.record("./kernel", options=["-e", "perf::TASK-CLOCK"])
    rows = trial.rows("functions")
    assert cost(rows, "burn", "perf::TASK-CLOCK (I)") == pytest.approx(0.3e9, rel=0.15)


def test_every_listed_event_works(trial: Trial) -> None:
    names = re.findall(r"^  (\S+)  ", trial.sonde("events").stdout, re.MULTILINE)
    assert names[:2] == ["cpu", "wait"]
    assert trial.sonde("record", "-L").stdout == trial.sonde("events").stdout
    for index, name in enumerate(names[:30]):
        trial.sonde("record", "--no-analyze", "-e", name, "-o", f"run{index}", "true")


def test_hardware_counter(trial: Trial) -> None:
    if " instructions " not in trial.sonde("events").stdout:
        pytest.skip("this machine has no hardware counters")
    trial.build(f"{CC} @/hazards/errno-kept.c -o spin")
    trial.record("./spin", options=["-e", "instructions"])
    assert cost(trial.rows("functions"), "main", "instructions (I)") > 1e7


@pytest.fixture
def hybrid(trial: Trial) -> Trial:
    trial.need_perf_events()
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("the stand-in for a hybrid processor needs processors 0 and 1")
    trial.build(f"{CC} -shared -fPIC @/hybrid-processor.c -o hybrid.so;"
                f"{CC} @/known-counts.c -o counts")
    trial.shell("mkdir -p units/cpu_core units/cpu_atom units/software; cd units;"
                "echo 1 >software/type; echo 4 >cpu_core/type; echo 0 >cpu_core/cpus;"
                "echo 10 >cpu_atom/type; echo 1 >cpu_atom/cpus")
    trial.environment |= {"LD_PRELOAD": "./hybrid.so", "HYBRID_UNITS": str(trial.folder / "units")}
    return trial


@pytest.mark.parametrize("event", ["cycles", "cycles@50000"])
def test_both_types_of_core_count(hybrid: Trial, event: str) -> None:
    """The shorter period overflows the ring between two ticks."""
    script = "for core in 0 1; do taskset -c $core ./counts 150000000; done"
    facts = read_facts(hybrid.record("sh", "-c", script, options=["-e", event]).stdout, ["cycles"])
    rows, tree = hybrid.rows("functions"), hybrid.rows("top-down")
    assert len(facts) == 4
    for (function, _), expected in facts.items():
        assert cost(rows, function, "cycles (I)") == pytest.approx(expected, rel=0.2), function
    inside = [row for row in tree if row["name"] == "in_region" and "region" in path_to(tree, row)]
    assert cost(inside, "in_region", "cycles (I)") == cost(tree, "in_region", "cycles (I)") > 0


def test_stat_adds_both_types_of_core(hybrid: Trial) -> None:
    script = "for core in 0 1; do taskset -c $core ./counts 50000000; done"
    totals = read_totals(hybrid.sonde("stat", "-e", "cycles", "sh", "-c", script).stderr)
    assert totals["cycles"][0] / 1e9 == pytest.approx(totals["User time"][0], rel=0.2)


@pytest.mark.parametrize("event, cause", [
    ("no-such-event", "no event named"), ("PAPI_NO_SUCH", "PAPI has no"), ("cpu@fast", "no rate"),
    ("cpu@0", "no rate"), ("cpu@1", "at most"), ("context-switches", "in the kernel"),
    ("perf::PAGE-FAULTS:k", "kernel")])
def test_unusable_event_is_refused_first(trial: Trial, event: str, cause: str) -> None:
    assert cause in trial.refusal("record", "-e", event, "-o", "run", "echo", "ran", status=125)
    assert not trial.run_folder.exists()


def test_forbidden_counter_names_the_remedy(trial: Trial) -> None:
    trial.build(f"{CC} @/no-perf.c -o no-perf")
    done = trial.run("./no-perf", trial.command, "record", "-e", "page-faults", "echo", "ran")
    assert (done.returncode, done.stdout) == (125, "") and "is not allowed" in done.stderr


def read_totals(text: str) -> dict[str, list[float]]:
    rows = re.findall(r"^  (\S.*?)  +(\d.*)$", text, re.MULTILINE)
    return {name: [float(n) for n in re.findall(r"[\d.]+", values)] for name, values in rows}


def test_stat(trial: Trial) -> None:
    build_faults(trial)
    done = trial.run(trial.command, "stat", "-e", "page-faults", "sh", "-c", "./faults; exit 3")
    totals = read_totals(done.stderr)
    assert (done.returncode, done.stdout) == (3, "")
    assert totals["page-faults"][0] == pytest.approx(20000, rel=0.03)
    assert totals["Elapsed time"][0] >= totals["User time"][0] + totals["System time"][0] - 0.01
    assert totals["User time"][0] > 0.05 and totals["Peak memory"][0] > 80


def test_stat_over_ranks(trial: Trial) -> None:
    need("mpirun.openmpi")
    done = trial.must("mpirun.openmpi", "-np", "3", trial.command, "stat",
                      "sh", "-c", "sleep $OMPI_COMM_WORLD_RANK")
    assert done.stderr.count("Totals of 3 ranks") == 1
    least, mean, most, _ = read_totals(done.stderr)["Elapsed time"]
    assert least < 1 <= mean < 2 <= most
    assert not list(trial.folder.glob(".sonde-stat*"))
