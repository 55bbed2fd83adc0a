"""Programs under limits and filters live, and nothing of theirs is lost or leaks."""
import os
import pty
import resource
import signal
import sys
import time

import pytest

from driver import AS_NOBODY, CC, Trial, cost, wait_for


@pytest.fixture
def confined(trial: Trial) -> Trial:
    trial.build(f"{CC} @/confined.c -o confined")
    return trial


def need_root() -> None:
    if os.geteuid():
        pytest.skip("this takes root")


@pytest.mark.parametrize("way", ["filter", "strict"])
def test_seccomp(confined: Trial, way: str) -> None:
    if confined.run("./confined", way).returncode:
        pytest.skip("seccomp is not allowed here")
    done = confined.record("./confined", way)
    confined.check_facts(done.stdout)
    assert "seccomp filter" in done.stderr
    assert cost(confined.rows("functions"), "filtered") > 0.6 * confined.total() > 0.05


def test_mlockall(confined: Trial) -> None:
    limit = ["prlimit", "--memlock=8388608", *AS_NOBODY]
    if confined.run(*limit, "./confined", "mlockall").returncode:
        pytest.skip("8 MB of memory cannot be locked here")
    done = confined.record("./confined", "mlockall", launcher=limit)
    confined.check_facts(done.stdout, tolerance=0.15)


def test_limit_on_address_space(confined: Trial) -> None:
    words = ["prlimit", "--as=400000000", "./confined", "threads"]
    assert int(confined.record(*words).stdout) > 0.9 * int(confined.must(*words).stdout) > 500


def test_few_descriptors(confined: Trial) -> None:
    done = confined.record("./confined", "sleepers", launcher=["prlimit", "--nofile=48"])
    confined.check_facts(done.stdout)
    assert confined.info()["audit"]["processes"] == 61


def test_chroot(confined: Trial) -> None:
    need_root()
    (confined.folder / "empty").mkdir()
    confined.check_facts(confined.record("./confined", "chroot").stdout)


def test_program_that_only_its_mount_namespace_has(trial: Trial) -> None:
    if trial.run("unshare", "-m", "true").returncode:
        pytest.skip("mount namespaces are not allowed here")
    trial.build(f"{CC} @/hazards/errno-kept.c -o app")
    trial.check_facts(trial.record("unshare", "-m", "sh", "-ec", (
        "mkdir hidden; mount -t tmpfs none hidden; mv app hidden; hidden/app")).stdout)
    assert cost(trial.rows("functions"), "main") > 0.1 and trial.info()["notes"] == []


def test_audit_counts_processes_that_nobody_waits_for(confined: Trial) -> None:
    confined.record("./confined", "orphan")
    audit = confined.info()["audit"]
    assert audit["real_cpu_seconds"] == pytest.approx(0.5, rel=0.1)
    assert audit["sampled_cpu_seconds"] == pytest.approx(0.5, rel=0.1)


def test_very_many_deep_paths(confined: Trial) -> None:
    confined.check_facts(confined.record("./confined", "recursion").stdout)
    assert confined.info()["audit"]["shortened_samples"] > 0


def test_disk_that_is_full_for_a_while(trial: Trial) -> None:
    trial.build(f"{CC} @/hazards/errno-kept.c -o app")
    process = trial.start(trial.command, "record", "-o", "run", "sh", "-c",
                          "echo ready; read go; ./app; sleep 0.7; echo done; read go; ./app")
    assert process.stdin and process.stdout and process.stdout.readline() == "ready\n"
    limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    print(file=process.stdin, flush=True)
    facts = "".join(iter(process.stdout.readline, "done\n"))
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
    out, err = process.communicate("\n")
    trial.check_facts(facts + out)
    assert trial.info()["notes"] == [] and "stopped early" not in err


def test_shell_sees_a_program_stop_itself(confined: Trial) -> None:
    shell, terminal = pty.fork()
    if not shell:
        os.chdir(confined.folder)
        os.execvpe("bash", ["bash", "-mc", f"'{confined.command}' record -o run ./confined stop >out; "
                            "echo $? >status; fg"], confined.environment)
    try:
        wait_for((confined.run_folder / "meta.db").exists, "the program's end", 20)
    finally:
        os.close(terminal)
        os.waitpid(shell, 0)
    assert (confined.folder / "status").read_text() == f"{128 + signal.SIGTSTP}\n"
    assert (confined.folder / "out").read_text() == "resumed\n"


def test_program_that_is_continued_alone(confined: Trial) -> None:
    as_job = "import subprocess, sys; subprocess.run(sys.argv[1:], process_group=0)"
    process = confined.start(sys.executable, "-c", as_job, confined.command, "record", "-o", "run",
                             "sh", "-c", "echo $$; kill -TSTP $$; echo resumed")
    assert process.stdout
    program = int(process.stdout.readline())
    time.sleep(0.3)
    os.kill(program, signal.SIGCONT)
    assert process.stdout.readline() == "resumed\n"
    wait_for((confined.run_folder / "meta.db").exists, "the end of the recording", 20)


def test_run_is_private_until_it_is_shared(trial: Trial) -> None:
    need_root()
    trial.shell("mkdir -m 700 private; cp @/burn.h private; cp @/truth.c .; cd private; "
                f"cp burn.h ..; sed -i 's|\"burn.h|\"private/burn.h|' ../truth.c; cd ..; "
                f"{CC} truth.c -o app")
    trial.record("./app", "password", launcher=["sh", "-c", 'umask 022; exec "$@"', "sh"])
    assert trial.run(*AS_NOBODY, "grep", "-r", "password", "run").stdout == ""
    assert "chmod" in trial.run(*AS_NOBODY, trial.command, "report", "run").stderr
    trial.shell("chmod 755 run")
    found = trial.run(*AS_NOBODY, "grep", "-rl", "NOINLINE", "run/src").stdout
    assert found.endswith("/truth.c\n") and "burn.h" not in found


def test_source_that_is_newer_than_its_program(trial: Trial) -> None:
    trial.shell(f"cp @/truth.c @/burn.h .; {CC} truth.c -o app; touch -d '-1 min' app burn.h")
    assert "newer than their program: 1, such as" in trial.record("./app").stderr
    assert "truth.c" in trial.info()["notes"][0]
