"""A recorded program behaves as it does on its own, and its profile is right."""
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from driver import CC, Trial, cost, need, without_facts
from hazards import COUNTING, FAST, HAZARDS, build_hazard, try_hazard


@pytest.mark.parametrize("options", [[], FAST, COUNTING], ids=["default", "fast", "counting"])
@pytest.mark.parametrize("name", HAZARDS)
def test_hazard(trial: Trial, name: str, options: list[str]) -> None:
    build_hazard(trial, name)
    try_hazard(trial, name, options)


def test_other_preloads_stay(trial: Trial) -> None:
    program = build_hazard(trial, "process-state.c")
    for preloads in "libm.so.6", "":
        alone = trial.must("sh", "-c", 'exec "$0"', program, LD_PRELOAD=preloads)
        recorded = trial.record("sh", "-c", 'exec "$0"', program, LD_PRELOAD=preloads)
        assert f"LD_PRELOAD={preloads}" in recorded.stdout.splitlines()
        assert "SONDE" not in recorded.stdout
        assert without_facts(recorded.stdout) == without_facts(alone.stdout)
        trial.check_facts(recorded.stdout)
        shutil.rmtree(trial.run_folder)


def test_inherited_state_is_passed_on(trial: Trial) -> None:
    program = build_hazard(trial, "process-state.c")
    odd = ["env", "--ignore-signal=INT,CHLD,PIPE", "--block-signal=USR1",
           "sh", "-c", 'ulimit -Sn 200; exec "$@" 7</dev/null <&-', "sh"]
    recorded = trial.record(program, launcher=odd)
    assert without_facts(recorded.stdout) == without_facts(trial.must(*odd, program).stdout)
    assert "descriptor 7" in recorded.stdout and "descriptor 0" not in recorded.stdout


@pytest.mark.parametrize("options", [[], COUNTING], ids=["default", "counting"])
def test_address_sanitizer(trial: Trial, options: list[str]) -> None:
    trial.build(f"{CC} -fsanitize=address @/hazards/blocked-signals.c -o hazard")
    if trial.run("./hazard").returncode != 0:
        pytest.skip("AddressSanitizer does not work here")
    trial.check_facts(trial.record("./hazard", options=options).stdout)


def test_program_with_its_own_libunwind(trial: Trial) -> None:
    trial.build("c++ -O2 -g -pthread @/hazards/exceptions.cpp -o hazard "
                "-Wl,--no-as-needed $(pkg-config --libs libunwind-generic)")
    trial.record("./hazard")
    # It rewrites return addresses on the stack as it throws, which cuts some call paths short.
    assert cost(trial.rows("functions"), "descend(int)") == pytest.approx(1, rel=0.1)


def test_script_with_a_pipe(trial: Trial) -> None:
    build_hazard(trial, "sleeps.c")
    trial.shell("printf '#!/bin/bash\\n./hazard | cat\\n(./hazard) &\\nwait\\n' > job; chmod +x job")
    trial.check_facts(trial.record("./job").stdout)


def test_input_and_status_are_the_programs(trial: Trial) -> None:
    process = trial.start(trial.command, "record", "-o", "run", "sh", "-c", "cat; exit 42")
    assert process.communicate("héllo\n")[0] == "héllo\n"
    assert process.returncode == 42


@pytest.mark.parametrize("to_group", [False, True])
def test_a_signal_arrives_once(trial: Trial, to_group: bool) -> None:
    trial.build(f"{CC} @/count-signals.c -o count")
    process = trial.start(trial.command, "record", "-o", "run", "./count")
    assert process.stdout and process.stdout.readline() == "ready\n"
    trial.shell("sleep 0.2")
    (os.killpg if to_group else os.kill)(process.pid, signal.SIGRTMIN)
    trial.shell("sleep 0.5")
    process.communicate("\n")
    assert process.returncode == 1


def test_program_outlives_its_supervisor(trial: Trial) -> None:
    build_hazard(trial, "children.c")
    process = trial.start(trial.command, "record", "-o", "run",
                          "sh", "-c", "echo ready; read go; ./hazard && echo survived")
    assert process.stdout and process.stdout.readline() == "ready\n"
    process.kill()
    out, err = process.communicate("\n")
    assert (without_facts(out), err) == (["survived"], "")


def test_unmeasurable_child_is_named(trial: Trial) -> None:
    trial.build(f"{CC} -static @/hazards/errno-kept.c -o static")
    done = trial.record("sh", "-c", "./static && echo fine", options=["-e", "io"])
    assert done.stdout == "fine\n" and "linked statically" in done.stderr
    assert trial.info()["audit"]["unmeasured_programs"] == ["./static"]


def test_privileged_program_runs_unmeasured(trial: Trial) -> None:
    if os.geteuid():
        pytest.skip("only root can give a file away")
    trial.shell("cp /usr/bin/id id; chown 65534 id; chmod u+s id")
    done = trial.record("./id", "-u")
    assert done.stdout == trial.must("./id", "-u").stdout and "runs unmeasured" in done.stderr
    assert not trial.run_folder.exists()


def test_preload_interface(prefix: Path, trial: Trial) -> None:
    need("nm", "readelf")
    preload = next(prefix.rglob("libsonde-preload.so"))
    symbols = trial.must("nm", "-D", "--defined-only", "--format=just-symbols", preload).stdout
    runtimes = r"P?MPI_\w+@SONDE_UNSEEN|SONDE_UNSEEN|GOMP_\w+|omp_(un)?set_\w*lock_?|ompt_start_tool"
    runtimes += "|mcount|__fentry__" if os.uname().machine == "x86_64" else ""
    assert {name for name in symbols.split() if not re.fullmatch(runtimes, name)} == set("""
        dlclose pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock
        pthread_rwlock_rdlock pthread_rwlock_wrlock
        execl execle execlp execv execve execveat execvp execvpe fexecve posix_spawn posix_spawnp
        system popen pthread_create thrd_create pthread_cancel sigaction sigaltstack syscall
        prctl mlockall __gmon_start__
        sonde_hook_region_begin sonde_hook_region_end sonde_hook_set_sampling sonde_hook_gpu
        __cyg_profile_func_enter _mcount
        hpctoolkit_sampling_start hpctoolkit_sampling_start_ hpctoolkit_sampling_stop
        hpctoolkit_sampling_stop_ hpctoolkit_sampling_is_active __asan_default_options""".split())
    dynamic = trial.must("readelf", "-d", preload).stdout
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]
    assert "BIND_NOW" in dynamic
