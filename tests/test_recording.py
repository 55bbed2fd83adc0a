"""What a recording measures, and what is left of it when things go wrong."""
import json
import os
import shutil
import signal

import pytest

from driver import AS_NOBODY, CC, WAIT, Trial, cost, need, path_to, read_facts, wait_for


def test_cpu_and_wait_time(trial: Trial) -> None:
    trial.build(f"{CC} @/truth.c -o truth")
    trial.check_facts(trial.record("./truth").stdout)
    info = trial.info()
    assert (info["title"], info["profiles"], info["ranks"]) == ("truth", 2, 0)
    assert info["trace_samples"] >= info["samples"] > 100
    audit = info["audit"]
    assert audit["complete_stacks"] > 0.99 and audit["finished"] and not info["notes"]
    assert audit["sampled_cpu_seconds"] == pytest.approx(audit["real_cpu_seconds"], rel=0.05)
    assert any("-O2" in compiler for compiler in audit["compilers"])
    rows = trial.rows("top-down")
    worker = next(row for row in rows if row["name"] == "worker_body")
    assert path_to(rows, worker) == ["application thread", "worker", "worker_body"]
    assert cost(trial.rows("functions", "--threads", "1"), "main") == 0
    early = trial.rows("functions", "--time", ":150ms")
    assert cost(early, "cheap_caller") > 0 and cost(early, "recurse") == 0


def test_without_privileges_or_perf_events(trial: Trial) -> None:
    trial.build(f"{CC} @/hazards/frame-pointer-waits.c -o waits; {CC} @/no-perf.c -o no-perf")
    done = trial.record("./waits", options=["-e", "cpu@f5000"], launcher=[*AS_NOBODY, "./no-perf"])
    assert done.stderr.count("scheduler’s tick") == 1
    trial.check_facts(done.stdout)


def test_what_is_out_of_reach_is_still_counted(trial: Trial) -> None:
    trial.build(f"{CC} @/out-of-reach.c -o hidden")
    done = trial.record("./hidden", launcher=AS_NOBODY)
    assert "has no samples" not in done.stderr and trial.total() == pytest.approx(0.5, abs=0.06)
    assert cost(trial.rows("functions"), "<no call path>", WAIT) > 0.7


def test_rate_above_the_tick(trial: Trial) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/hazards/errno-kept.c -o spin")
    trial.record("./spin", options=["-t", "-e", " cputime @ 500 "])
    assert trial.info()["samples"] > 250
    assert trial.total() == pytest.approx(0.2, abs=0.03)


def test_threads_shorter_than_a_period_above_the_tick(trial: Trial) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/hazards/short-threads.c -o threads")
    trial.check_facts(trial.record("./threads", options=["-e", "cpu@f1100"]).stdout, tolerance=0.25)


@pytest.mark.alone
@pytest.mark.parametrize("microseconds, least", [("2000", 0.7), ("60", 0.4)])
def test_short_waits_add_up(trial: Trial, microseconds: str, least: float) -> None:
    trial.build(f"{CC} @/short-waits.c -o naps")
    trial.record("./naps", microseconds)
    rows = trial.rows("functions")
    assert least < cost(rows, "nap", WAIT) < trial.info()["elapsed"] - cost(rows, "main") + 0.05


@pytest.mark.alone
def test_waits_of_many_threads_and_of_short_ones(trial: Trial) -> None:
    trial.build(f"{CC} @/sleeping-threads.c -o threads")
    slept, = read_facts(trial.record("./threads").stdout, ["Wait time"]).values()
    rows = trial.rows("functions")
    # On a busy processor the supervisor gets its turn when a thread goes to sleep. So at worst it
    # sees one asleep at every look before the last second.
    assert 0.75 * slept < cost(rows, "sleep_briefly", WAIT) < 1.15 * (trial.info()["elapsed"] - 1)
    assert cost(rows, "sleep_long", WAIT) == pytest.approx(300, rel=0.03)


def on_one_processor() -> list[str]:
    need("taskset")
    return ["taskset", "-c", str(min(os.sched_getaffinity(0)))]


@pytest.mark.alone
def test_waiting_for_a_processor_is_not_wait_time(trial: Trial) -> None:
    trial.build("c++ -O2 -g -pthread @/hazards/exceptions.cpp -o busy")
    trial.record(*on_one_processor(), "./busy")
    assert cost(trial.rows("functions"), "throw_storm", WAIT) < 0.1


@pytest.mark.parametrize("source", ["hazards/short-threads.c", "wait-after-exec.c"])
@pytest.mark.alone
def test_beside_a_busy_process(trial: Trial, source: str) -> None:
    trial.build(f"{CC} @/{source} -o program")
    trial.start(*on_one_processor(), "sh", "-c", "while :; do :; done")
    trial.check_facts(trial.record(*on_one_processor(), "./program").stdout, tolerance=0.2)


def test_deadlock_is_seen_while_it_lasts_and_after_the_kill(trial: Trial) -> None:
    trial.build(f"{CC} @/deadlock.c -o deadlock")
    process = trial.start(trial.command, "record", "-o", "run", "./deadlock")
    assert process.stdout and process.stdout.readline() == "stuck\n"

    def is_stuck() -> bool:
        done = trial.run(trial.command, "report", "run", "--view", "stacks", "--format", "json")
        found = [(group["state"], [thread["thread"] for thread in group["threads"]],
                  {"keeps_lock", "wants_lock"} & {frame["name"] for frame in group["frames"]})
                 for group in json.loads(done.stdout or "[]")]
        return found == [("waiting", [0], {"keeps_lock"}), ("waiting", [1, 2, 3], {"wants_lock"})]

    wait_for(is_stuck, "the deadlock to show")
    waited = trial.total("Wait time")
    wait_for(lambda: trial.total("Wait time") > waited, "the open run to grow")
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert is_stuck() and not trial.info()["audit"]["finished"]
    assert cost(trial.rows("functions"), "burn") == pytest.approx(0.3, abs=0.03)
    assert "threads 1-3: waiting for" in trial.sonde("report", "run", "-v", "stacks").stdout
    assert {row["threads"] for row in trial.rows("stacks")} == {"r0t0", "r0t1 r0t2 r0t3"}


def test_time_limit(trial: Trial) -> None:
    trial.build(f"{CC} @/deadlock.c -o deadlock")
    process = trial.start(trial.command, "record", "-o", "run", "./deadlock")
    assert process.stdout and process.stdout.readline() == "stuck\n"
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    assert (trial.run_folder / "meta.db").exists()
    assert cost(trial.rows("functions"), "burn") == pytest.approx(0.3, abs=0.03)


def test_full_disk_stops_only_the_measuring(trial: Trial) -> None:
    trial.shell(f"{CC} @/hazards/sleeps.c -o sleeps; mkdir small")
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mount -t tmpfs -o size=64k none small"
    if not shutil.which("unshare") or trial.run(*private, mount).returncode != 0:
        pytest.skip("no small file system can be mounted here")
    program = "./sleeps; sleep 1; cat /dev/zero >small/filler 2>&-; ./sleeps; sleep 1; exit 3"
    done = trial.run(*private, f"{mount}; '{trial.command}' record -o small/run sh -c '{program}' "
                               "|| echo $?; cp -r small/run run")
    assert done.stdout.count("truth") == 10 and done.stdout.endswith("3\n")
    assert "Measuring stopped early" in done.stderr and "No space left" in done.stderr
    assert cost(trial.rows("functions"), "burn") == pytest.approx(0.25, abs=0.04)


def test_limit_on_file_size(trial: Trial) -> None:
    done = trial.run("sh", "-c", f"ulimit -f 1; exec '{trial.command}' record -o run echo fine")
    assert (done.returncode, done.stdout) == (0, "fine\n")
    assert "limit on file size" in done.stderr


@pytest.mark.parametrize("compiler", [CC, "c++ -O2 -g -x c++"])
def test_regions_and_pauses(trial: Trial, compiler: str) -> None:
    trial.shell(f"{compiler} -Wall -Wextra -pedantic -Werror -I'{trial.prefix}/include' "
                "@/regions.c -o regions; ./regions")
    trial.check_facts(trial.record("./regions", options=["-ds"]).stdout.replace(
        "truth\tburn", "truth\tburn" if compiler == CC else "truth\tburn(double)"))
    rows = trial.rows("top-down")
    inner = next(row for row in rows if row["name"] == "'=halo, <a>")
    assert path_to(rows, inner)[:2] == ["main thread", "solve"]
    assert float(inner[WAIT]) == pytest.approx(0.2, abs=0.08)
    assert trial.total("Wait time") < 0.3 and not cost(rows, "<program start-up>")


def test_regions_in_fortran(trial: Trial) -> None:
    need("gfortran")
    trial.shell(f"gfortran -O2 -g -Wall -Werror -std=f2008 '{trial.prefix}/include/sonde.f90' "
                "@/regions.f90 -o regions; ./regions")
    trial.record("./regions")
    assert cost(trial.rows("functions"), "solve") == pytest.approx(0.2, abs=0.03)
    assert trial.total() < 0.3


def test_only_performance_settings_are_kept(trial: Trial) -> None:
    need("zstd")
    trial.record("true", OMP_NUM_THREADS="3", API_TOKEN="hunter2")
    assert trial.info()["audit"]["settings"] == ["OMP_NUM_THREADS=3"]
    stored = trial.shell("tail -c +17 run/measurements/*.samples | zstd -d | strings").stdout
    assert "OMP_NUM_THREADS" in stored and "hunter2" not in stored


def test_installation_with_a_space_in_its_path(trial: Trial) -> None:
    shutil.copytree(trial.prefix, trial.folder / "my tools")
    trial.command = trial.folder / "my tools" / "bin" / "sonde"
    trial.build(f"{CC} @/hazards/children.c -o children")
    trial.check_facts(trial.record("./children").stdout)
