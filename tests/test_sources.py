"""Which source files an analysis copies into a run."""
import os
import shutil
from pathlib import Path

import pytest

import fuzzing
from driver import AS_NOBODY, CC, Trial, contents, need

DIARY = b"dear diary\n" * 30
SPIN = "int main(void) { for (volatile long i = 0; i < 100000000; i++); }"
WITHHELD = "sonde analyze -I"


def record(trial: Trial, source: str = "diary", launcher: list[str] | None = None) -> None:
    """The debug information of the program says that `source` is its source file."""
    (trial.folder / "diary").write_bytes(DIARY)
    (trial.folder / "app.c").write_text(f'#line 1 "{trial.folder / source}"\n{SPIN}\n')
    trial.shell(f"{CC} app.c -o app; mkdir work")
    trial.record("./app", options=["--no-analyze"], launcher=launcher or [])


def send(trial: Trial) -> None:
    trial.shell("tar cf run.tar --format=posix run; rm -r run; tar xf run.tar")


def has_copy(run: Path, text: bytes = DIARY) -> bool:
    return text in contents(run).values()


@pytest.mark.parametrize("script, words", [
    ("true", ["report", "run"]), ("mv run work/moved", ["analyze", "work/moved"]),
    ("true", ["analyze", "run", "-o", "again"])])
def test_own_run_keeps_its_sources(trial: Trial, script: str, words: list[str]) -> None:
    record(trial)
    trial.shell(script)
    assert WITHHELD not in trial.sonde(*words).stderr and has_copy(trial.folder / words[-1])


def test_record_takes_its_sources_whatever_the_times_of_its_files(trial: Trial) -> None:
    record(trial)
    trial.run_folder = trial.folder / "touched"
    trial.record("sh", "-c", "./app; sleep 0.7; chmod g+w touched/measurements/*.samples")
    assert has_copy(trial.run_folder)


def test_copy_of_an_analysed_run_keeps_its_sources(trial: Trial) -> None:
    record(trial)
    trial.sonde("analyze", "run")
    send(trial)
    assert WITHHELD not in trial.sonde("analyze", "run", "-o", "again").stderr
    assert has_copy(trial.folder / "again")


def put_in_another_time(trial: Trial) -> None:
    """As a copy that keeps no times would be, an hour after the run."""
    need("zstd")
    (path,) = trial.run_folder.glob("measurements/*.samples")
    data = path.read_bytes()
    (trial.folder / "records").write_bytes(b"\1skew_ns\0-3600000000000\0")
    path.write_bytes(data + fuzzing.zstd(b"", "-c", str(trial.folder / "records")))


@pytest.mark.parametrize("way", ["archive", "late copy", "other user", "linked folder", "linked file"])
def test_other_measurements_bring_in_no_file(trial: Trial, way: str) -> None:
    if way == "other user" and not AS_NOBODY:
        pytest.skip("only root can be another user")
    record(trial, launcher=AS_NOBODY if way == "other user" else None)
    if way == "archive":
        send(trial)
    elif way == "late copy":
        put_in_another_time(trial)
    elif way == "linked folder":
        trial.shell("mv run/measurements work; ln -s ../work/measurements run")
    elif way == "linked file":
        trial.shell("mv run/measurements/*.samples work; ln -s $PWD/work/*.samples run/measurements")
    done = trial.sonde("report", "run", "-f", "html")
    assert "dear diary" not in done.stdout and not has_copy(trial.run_folder)
    (note,) = trial.info()["notes"]
    assert WITHHELD in note and str(trial.folder / "diary") in note
    trial.run(trial.command, "analyze", "run", "-o", "again")
    assert not has_copy(trial.folder / "again")
    assert WITHHELD not in trial.sonde("analyze", "run", "-I", ".").stderr
    assert has_copy(trial.run_folder)


@pytest.mark.parametrize("source, options, is_copied", [
    ("old/kept", ["-R", "{}/old=work"], True), ("old/kept", ["-I", "work/+"], True),
    ("diary", ["-R", "/=/"], True), ("diary", ["-I", "work/+"], False),
    ("old/link", ["-R", "{}/old=work"], False), ("old/link", ["-I", "work"], False),
    ("old/../diary", ["-R", "{}/old=work"], False)])
def test_options_allow_only_what_they_name(trial: Trial, source: str, options: list[str],
                                           is_copied: bool) -> None:
    record(trial, source)
    trial.shell("cp diary work/kept; ln -s ../diary work/link")
    send(trial)
    trial.sonde("analyze", "run", *(option.format(trial.folder) for option in options))
    assert has_copy(trial.run_folder) == is_copied


def test_system_headers_are_always_copied(trial: Trial) -> None:
    record(trial, "/usr/include/stdio.h")
    send(trial)
    assert WITHHELD not in trial.sonde("analyze", "run").stderr
    assert has_copy(trial.run_folder, Path("/usr/include/stdio.h").read_bytes())


def test_joining_follows_no_link(trial: Trial) -> None:
    shutil.copytree(fuzzing.FIXTURE, trial.run_folder)
    (trial.folder / "diary").write_bytes(DIARY)
    os.symlink(trial.folder / "diary", trial.run_folder / "measurements" / "vdso-0")
    assert "vdso-0" in trial.refusal("analyze", "run", "-o", "again")
    assert not (trial.folder / "again").exists()
