"""Static executables and running processes, which are measured from outside."""
import os
import platform
import signal
import subprocess
import time
from pathlib import Path

import pytest

from driver import AS_NOBODY, CC, Trial, cost, path_to, read_facts, wait_for, without_facts

Process = subprocess.Popen[str]


def without_perf(trial: Trial) -> list[str]:
    if platform.machine() != "x86_64":
        pytest.skip("threads are stopped for samples only on x86-64")
    trial.build("cc @/no-perf.c -o no-perf")
    return ["./no-perf"]


def need_attaching() -> None:
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if scope.exists() and int(scope.read_text()) > (0 if os.geteuid() else 2):
        pytest.skip("kernel.yama.ptrace_scope forbids attaching")


def start_ready(trial: Trial, *command: str | Path) -> Process:
    process = trial.start(*command)
    assert process.stdout and process.stdout.readline() == "ready\n"
    return process


def attach(trial: Trial, target: Process, *options: str, launcher: list[str] = []) -> Process:
    """Returns once the recording has begun."""
    need_attaching()
    sonde = trial.start(*launcher, trial.command, "record", "--pid", str(target.pid), *options,
                        "-o", trial.run_folder)
    assert sonde.stderr and f"(process {target.pid})" in sonde.stderr.readline()
    wait_for(lambda: any(path.stat().st_size > 16 for path in trial.run_folder.rglob("*.samples")),
             "the first measurements")
    return sonde


def status(pid: int, key: str) -> list[str]:
    """Of each thread."""
    return [line.split()[1] for path in Path(f"/proc/{pid}/task").glob("*/status")
            for line in path.read_text().splitlines() if line.startswith(key + ":")]


def check_phases(trial: Trial, output: str) -> None:
    """A user whom perf events do not show the kernel gets its time in a row of its own."""
    facts, rows = read_facts(output, ["CPU time", "Wait time"]), trial.rows("functions")
    tree = trial.rows("top-down")
    unplaced_rows = {"system_calls": cost(rows, "<in the kernel>"),
                     "deep_caller": cost(tree, "<partial call paths>")}
    assert len(facts) == 6
    for (function, metric), expected in facts.items():
        found = cost(rows, function, f"{metric} (I)")
        unplaced = unplaced_rows.get(function, 0)
        slack = 0.08 if metric == "Wait time" else 0.04
        # Reading its CPU clock takes the program into the kernel too.
        slack += 0.2 * expected * bool(unplaced_rows["system_calls"])
        assert expected - slack - unplaced <= found <= expected + slack, (function, metric)
    assert trial.total() == pytest.approx(
        sum(value for key, value in facts.items() if key[1] == "CPU time"), abs=0.06)
    assert cost(rows, "<in the kernel>") < 0.35 and cost(rows, "descend") > 0.3
    assert cost(tree, "<partial call paths>") < 0.1
    assert any(path_to(tree, row).count("descend") == 301 and "main" in path_to(tree, row)
               for row in tree if row["name"] == "burn")


@pytest.mark.parametrize("way", ["perf", "stops", "unprivileged"])
def test_static_program(trial: Trial, way: str) -> None:
    trial.build(f"{CC} {'-static-pie' if way == 'unprivileged' else '-static'} @/phases.c -o phases")
    launcher = without_perf(trial) if way == "stops" else AS_NOBODY if way == "unprivileged" else []
    done = trial.record("./phases", launcher=launcher)
    check_phases(trial, done.stdout)
    assert trial.info()["profiles"] == 2
    rows = trial.rows("functions")
    assert cost(rows, "system_calls") > 0.15 or (
        way != "stops" and "perf_event_paranoid" in done.stderr)


def test_stripped_static_program_has_whole_paths_and_functions(trial: Trial) -> None:
    trial.build("c++ -O2 -pthread -static @/hazards/exceptions.cpp -o full; strip full -o bare")
    (address,) = (line.split()[0].lstrip("0") for line in trial.must("nm", "full").stdout.splitlines()
                  if line.endswith(" throw_storm"))
    trial.record("./bare")
    assert cost(trial.rows("functions"), f"bare+0x{address}") == pytest.approx(1, rel=0.1)
    assert trial.info()["audit"]["complete_stacks"] > 0.95


def test_counter_of_a_static_program(trial: Trial) -> None:
    trial.need_perf_events()
    trial.shell("echo '__attribute__((constructor)) void nap(void) { usleep(100000); }' > nap.c; "
                f"{CC} -static -include unistd.h nap.c @/page-faults.c -o faults")
    trial.record("./faults", options=["-e", "page-faults@1500"])
    assert cost(trial.rows("functions"), "first_touch", "page-faults (I)") == pytest.approx(
        20000, abs=1500)


def test_stops_cut_no_call_short(trial: Trial) -> None:
    trial.build(f"{CC} -static @/transfers.c -o transfers")
    sonde = start_ready(trial, *without_perf(trial), trial.command, "record", "-o", "run",
                        "./transfers")
    time.sleep(1.5)
    assert sonde.communicate("\n")[0] == "intact\n" and sonde.returncode == 0
    rows = trial.rows("functions")
    assert cost(rows, "transfer") > 0 and cost(rows, "read_pipe") > 0


def test_signals_reach_a_static_program_that_is_stopped_for_samples(trial: Trial) -> None:
    (trial.folder / "spin.c").write_text(
        '#include <stdio.h>\n#include <unistd.h>\n'
        'int main(void) { printf("%d\\n", getpid()); fflush(stdout); for (;;); }')
    trial.shell("cc -static spin.c -o spin")
    sonde = trial.start(*without_perf(trial), trial.command, "record", "-o", "run", "./spin")
    assert sonde.stdout
    pid = int(sonde.stdout.readline())
    for _ in range(4):
        os.kill(pid, signal.SIGSTOP)
        wait_for(lambda: status(pid, "State") == ["T"], "the stop")
        time.sleep(0.02)
        assert status(pid, "State") == ["T"]
        os.kill(pid, signal.SIGCONT)
        wait_for(lambda: status(pid, "State") == ["R"], "the program to go on")
    sonde.send_signal(signal.SIGUSR1)
    assert sonde.wait() == -signal.SIGUSR1 and trial.total() > 0


def test_static_and_dynamic_programs_start_each_other(trial: Trial) -> None:
    (trial.folder / "link.c").write_text("""
        #include "hazards/hazard.h"
        NOINLINE void NAME(void) { truth(__func__, "CPU time", burn(0.25)); NO_TAIL_CALL(); }
        static void *run(void *data) {
          char **argv = data;
          NAME();
          if (argv[1] && argv[2] && fork()) wait(NULL);
          else if (argv[1]) execv(argv[1], argv + 1);
          return NULL;
        }
        int main(int, char **argv) {
          join_one(run, NULL, argv);
          return 3;
        }""")
    trial.shell(f"for n in one three; do {CC} -I@/. -static -DNAME=$n link.c -o $n; done; "
                f"{CC} -I@/. -DNAME=two link.c -o two")
    done = trial.record("sh", "-c", "./one ./two ./three; echo $?")
    assert without_facts(done.stdout) == ["3"]
    rows = trial.rows("functions")
    # Each is found a moment after it has begun.
    assert all(0.12 < cost(rows, name) < 0.28 for name in ["one", "two", "three"])
    assert trial.total() == pytest.approx(0.75, abs=0.08)
    assert trial.info()["audit"]["unmeasured_programs"] == []


@pytest.mark.parametrize("option", ["-e io", "-e memory", "--paused"])
def test_what_needs_the_preload_is_refused(trial: Trial, option: str) -> None:
    trial.shell("echo 'int main(void) { return 0; }' | cc -static -xc - -o static")
    for target in "./static", f"--pid={trial.start('cat').pid}":
        said = trial.refusal("record", *option.split(), "-o", "run", target, status=125)
        assert f"“{option}” needs Sonde’s library" in said and not trial.run_folder.exists()


def test_running_process(trial: Trial) -> None:
    trial.build(f"{CC} @/phases.c -o phases")
    target = start_ready(trial, "./phases", "wait")
    sonde = attach(trial, target)
    assert target.stdin and target.stdout
    print(file=target.stdin, flush=True)
    output = "".join(iter(target.stdout.readline, "done\n"))
    sonde.send_signal(signal.SIGINT)
    assert sonde.wait() == 0 and status(target.pid, "TracerPid") == ["0"]
    assert target.communicate("\n") == ("", "") and target.returncode == 0
    check_phases(trial, output)
    assert cost(trial.rows("functions"), "earlier") == 0 and "phases" in trial.info()["title"]


def test_recording_ends_with_its_duration_or_its_process(trial: Trial) -> None:
    target = start_ready(trial, "sh", "-c", "(echo ready; exec cat)")
    assert attach(trial, target, "--duration", "400ms").wait() == 0 and target.poll() is None
    processes = trial.info()["audit"]["processes"]
    assert 0.3 < trial.total("Wait time") / processes < 2
    trial.run_folder = trial.folder / "second"
    sonde = attach(trial, target)
    assert target.stdin
    target.stdin.close()
    assert sonde.wait() == 0 and trial.info()["audit"]["finished"]


def test_process_survives_the_death_of_sonde(trial: Trial) -> None:
    trial.build(f"{CC} @/transfers.c -o transfers")
    target, launcher = start_ready(trial, "./transfers"), without_perf(trial)
    for attempt in range(6):
        trial.run_folder = trial.folder / f"run-{attempt}"
        os.killpg(attach(trial, target, launcher=launcher).pid, signal.SIGKILL)
        wait_for(lambda: trial.info()["audit"]["finished"], "the end of the recording")
    assert trial.total() > 0
    wait_for(lambda: set(status(target.pid, "TracerPid")) == {"0"}, "the last thread to be let go")
    assert target.communicate("\n") == ("intact\n", "")


@pytest.mark.parametrize("arguments, status, words", [
    ("--pid 2147483647", 125, "no such process"), ("--pid 12,13", 2, "number of one process"),
    ("--pid 2147483647 true", 2, "either"), ("--duration 1 true", 2, "goes with --pid"),
    ("--pid 2147483647 --duration 0", 2, "needs a time"),
    ("--pid 2147483647 --duration 3days", 2, "needs a time")])
def test_bad_target(trial: Trial, arguments: str, status: int, words: str) -> None:
    assert words in trial.refusal("record", *arguments.split(), status=status)


def test_forbidden_process(trial: Trial) -> None:
    (trial.folder / "shy.c").write_text(
        '#include <stdio.h>\n#include <sys/prctl.h>\n'
        'int main(void) { prctl(PR_SET_DUMPABLE, 0); puts("ready"); fflush(stdout); getchar(); }')
    trial.shell("cc shy.c -o shy")
    cases = [(AS_NOBODY, "not dumpable")] + [([], "belongs to the user root")] * bool(AS_NOBODY)
    for owner, words in cases:
        target = start_ready(trial, *owner, "./shy")
        done = trial.run(*AS_NOBODY, trial.command, "record", "--pid", str(target.pid), "-o", "run")
        assert done.returncode == 125 and words in done.stderr and not trial.run_folder.exists()
