"""The hazards on the oldest glibc, on RHEL 9's and on Debian 13's, and programs on one too old."""
import os
import shlex
import signal
from pathlib import Path

import pytest

from driver import CC, Trial, call_script, cost
from hazards import COUNTING, FAST, HAZARDS, build_hazard, try_hazard

CPU = os.uname().machine


def find_glibc(version: str) -> tuple[str, str]:
    """The start of a compiler's name, and the flags that bind a program to that glibc."""
    tools = Path(call_script("glibc_tools", "2.34" if version == "2.41" else version))
    if version == "2.41":
        architecture = {"x86_64": "amd64", "aarch64": "arm64"}[CPU]
        folder = Path(call_script("unpack_debian", "trixie", architecture, "libc6"),
                      f"usr/lib/{CPU}-linux-gnu")
    else:
        folder = tools / f"{CPU}-conda-linux-gnu/sysroot/lib64"
    loader = next(folder.glob("ld-linux*"))
    return f"{tools}/bin/{CPU}-conda-linux-gnu-", "-ldl -lrt " + shlex.quote(
        f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath,{folder}:{tools}/lib")


@pytest.fixture(scope="module", params=["2.28", "2.34", "2.41"])
def glibc(request: pytest.FixtureRequest) -> tuple[str, tuple[str, str]]:
    return request.param, find_glibc(request.param)


def test_it_is_that_glibc(trial: Trial, glibc: tuple[str, tuple[str, str]]) -> None:
    version, (tools, flags) = glibc
    trial.build(f"{tools}g{CC} @/libc-version.c -o version {flags}")
    done = trial.record("./version")
    assert done.stdout == f"{version}\n" and trial.info()["notes"] == []


@pytest.mark.parametrize("options", [FAST, COUNTING], ids=["fast", "counting"])
@pytest.mark.parametrize("name", HAZARDS)
def test_hazard(trial: Trial, glibc: tuple[str, tuple[str, str]], name: str,
                options: list[str]) -> None:
    build_hazard(trial, name, *glibc[1])
    try_hazard(trial, name, options)
    assert not [note for note in trial.info()["notes"] if "too old" in note]


def test_counted_files(trial: Trial, glibc: tuple[str, tuple[str, str]]) -> None:
    tools, flags = glibc[1]
    trial.build(f"{tools}g{CC} @/counted/files.c -o files {flags}")
    done = trial.run(trial.command, "record", "-e", "io", "-o", "run", "./files")
    assert done.returncode == -signal.SIGKILL
    trial.check_counts(done.stdout, ["Bytes read", "Bytes written"])


def test_program_that_cannot_load_the_preload(trial: Trial) -> None:
    tools, flags = find_glibc("2.17")
    trial.build(f"{tools}g{CC} @/hazards/sleeps.c -o old {flags}")
    done = trial.record("./old")
    assert "sampled from outside" in done.stderr and cost(trial.rows("functions"), "burn") > 0.2
    for number, script in enumerate(["./old; echo $?", "exec env ./old"]):
        done = trial.sonde("record", "-o", f"child-{number}", "sh", "-c", script)
        rows = trial.sonde("report", f"child-{number}", "-v", "functions", "--format", "csv").stdout
        assert ",burn," in rows and "unmeasured" not in done.stderr
        assert done.stdout.count("truth") == 5 and "GLIBC" not in done.stderr
    done = trial.sonde("record", "-o", "counted", "-e", "io", "./old")
    assert done.stdout.count("truth") == 5 and "runs unmeasured" in done.stderr
