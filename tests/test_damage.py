"""Runs that are old, damaged, hostile or too large, and analyses that are cut short."""
import json
import os
import random
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

import fuzzing
import legacy
from driver import Trial, contents, cost, need

EXPECTED = fuzzing.FIXTURE.parent / "expected"
SIDE_FILES = ["sonde/run.json", "sonde/weights", "sonde/tallies"]
SECRET = "a secret line\n" * 50


@pytest.fixture
def run(trial: Trial) -> Path:
    return Path(shutil.copytree(fuzzing.FIXTURE, trial.run_folder))


def make_foreign(run: Path) -> None:
    shutil.rmtree(run / "measurements")
    shutil.rmtree(run / "sonde")


def remove_database(run: Path) -> None:
    for name in fuzzing.DATABASE:
        (run / name).unlink(missing_ok=True)


@pytest.mark.parametrize("view", sorted(path.stem for path in EXPECTED.iterdir()))
def test_stored_run_keeps_its_numbers(trial: Trial, run: Path, view: str) -> None:
    words = ["functions", "--ranks", "1", "--time", "0.05:0.15"] if view == "selection" else [view]
    if view == "assembly" and os.uname().machine != "x86_64":
        pytest.skip("the stored run has instructions of x86-64")
    before = contents(run)
    done = trial.sonde("report", run, "-f", "csv", "-v", *words)
    assert (done.stdout, done.stderr) == ((EXPECTED / f"{view}.csv").read_text(), "")
    assert before.items() <= contents(run).items()


def test_stored_measurements_keep_their_totals(trial: Trial, run: Path) -> None:
    totals = trial.info()["metrics"]
    remove_database(run)
    assert trial.info()["metrics"] == totals


@pytest.mark.parametrize("is_own", [True, False])
@pytest.mark.parametrize("name", fuzzing.DATABASE + SIDE_FILES)
def test_cut_file_is_named_and_the_rest_opens(trial: Trial, run: Path, name: str, is_own: bool) -> None:
    total = trial.total()
    if not is_own:
        shutil.rmtree(run / "measurements")
    os.truncate(run / name, (run / name).stat().st_size // 2)
    if not is_own and name in ("meta.db", "profile.db"):
        assert name in trial.refusal("report", run)
        return
    before = contents(run)
    assert name in trial.sonde("report", run).stderr and trial.total() == pytest.approx(total)
    assert before.items() <= contents(run).items()


def test_facts_of_other_metrics_are_left_out(trial: Trial, run: Path) -> None:
    shutil.rmtree(run / "measurements")
    path = run / "sonde/run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"metrics": []}))
    assert "run.json" in trial.sonde("report", run).stderr


@pytest.mark.parametrize("side_files, pattern", [
    ("single", "*-000003-*.hpctrace"), ("single", "*-000003-*.metric-db"), ("merged", "*.mt"),
    ("merged", "*.mdb")])
def test_legacy_database_opens_without_a_cut_file(trial: Trial, side_files: str, pattern: str) -> None:
    legacy.write(trial.run_folder, side_files)
    (path,) = trial.run_folder.glob(pattern)
    os.truncate(path, 101)
    for _ in range(2):
        assert f"{path.name}” is damaged" in trial.sonde("report", "run").stderr
    assert cost(trial.rows("functions"), "solve", f"{legacy.TIME} (I)") == pytest.approx(17)


@pytest.mark.parametrize("trick", ["dots", "link", "original"])
def test_other_files_stay_out_of_exports(trial: Trial, run: Path, trick: str) -> None:
    make_foreign(run)
    secret, copy = trial.folder / "k", run / "src/srv/job/phases.c"
    secret.write_text(SECRET)
    copy.unlink()
    if trick == "link":
        copy.symlink_to(secret)
    else:
        old = b"src/srv/job/phases.c"
        new = b"src/../../k" if trick == "dots" else b"src/proc/self/cwd/k"
        meta = run / "meta.db"
        meta.write_bytes(meta.read_bytes().replace(old, new.ljust(len(old), b"\0")))
    for words in ["-v", "source"], ["-v", "source", "-f", "json"], ["-f", "html"]:
        assert "secret" not in trial.sonde("report", run, *words).stdout
    trial.sonde("compare", run, "--to", run, "-o", "both")
    assert not any(b"secret" in content for content in contents(trial.folder / "both").values())


@pytest.mark.parametrize("name", ["src", "src/srv", "sonde", "metrics", "trace.db", ".lock"])
def test_links_in_a_run_lead_no_writing_out(trial: Trial, run: Path, name: str) -> None:
    outside = Path(shutil.copytree(run, trial.folder / "outside"))
    remove_database(run)
    shutil.rmtree(run / name, ignore_errors=True)
    (run / name).symlink_to(outside / name)
    before = contents(outside)
    assert trial.run(trial.command, "analyze", run).returncode in (0, 1)
    assert contents(outside) == before


def write_long_measurement(run: Path, records: bytes, n_blocks: int = 1) -> None:
    need("zstd")
    path = min(run.glob("measurements/*.samples"))
    (run / "records").write_bytes(records)
    path.write_bytes(path.read_bytes() + fuzzing.zstd(b"", "-c", str(run / "records")) * n_blocks)
    remove_database(run)


def make_slow_to_analyse(run: Path) -> None:
    """Adds samples of node 1 on a new thread."""
    rng = random.Random(1)
    samples = b"".join(bytes([16, 1, 0, 2 * step, 0, 16, 1, 0, 2 * step - 1, 0])
                       for step in rng.choices(range(1, 60), k=300000))
    write_long_measurement(run, bytes([5, 9, 1, 16, 1, 2, 0, 2]) + samples)
    for path in run.glob("measurements/*.samples"):
        os.chmod(path, 0o444)


def test_killed_analysis_loses_nothing(trial: Trial, run: Path) -> None:
    make_slow_to_analyse(run)
    measurements, start = contents(run / "measurements"), time.monotonic()
    totals = trial.info()["metrics"]
    seconds, rng = time.monotonic() - start, random.Random(2)
    for attempt in range(8):
        if attempt % 2:
            remove_database(run)
        analysis = trial.start(trial.command, "analyze", run)
        time.sleep(rng.uniform(0, seconds))
        analysis.send_signal(signal.SIGKILL)
        analysis.wait()
        readers = [trial.start(trial.command, "report", run, "-f", "csv") for _ in range(2)]
        assert len({reader.communicate()[0] for reader in readers}) == 1
        assert trial.info()["metrics"] == totals
    assert contents(run / "measurements") == measurements


def test_full_disk_loses_nothing(trial: Trial, run: Path) -> None:
    if trial.run("unshare", "-rm", "mount", "-t", "tmpfs", "none", run).returncode:
        pytest.skip("a small file system cannot be mounted here")
    make_slow_to_analyse(run)
    done = trial.run("unshare", "-rm", "sh", "-ec", """
        mkdir small; mount -t tmpfs -o size=4m none small; cp -r run small/
        if "$0" analyze small/run; then exit 9; fi
        diff -r run/measurements small/run/measurements
        test -z "$(ls -d small/run/.draft-* 2>/dev/null)"
        mount -o remount,size=200m small; "$0" analyze small/run""", trial.command)
    assert done.returncode == 0 and "No space left" in done.stderr, done.stderr


def write_many_metrics(run: Path) -> None:
    make_foreign(run)
    meta = bytearray((run / "meta.db").read_bytes())
    (section,) = struct.unpack_from("<Q", meta, 0x38)
    first, _, stride = struct.unpack_from("<QIB", meta, section)
    body, footer = meta[:-8], meta[-8:]
    struct.pack_into("<QI", body, section, len(body), 50000)
    (run / "meta.db").write_bytes(body + meta[first:first + stride] * 50000 + footer)


def write_deep_xml(run: Path) -> None:
    shutil.rmtree(run)
    legacy.write(run, "none")
    xml, depth = (run / "experiment.xml").read_text(), 600000
    nest = '<L l="1">' * depth + "</L>" * depth
    (run / "experiment.xml").write_text(xml.replace('<S i="7"', nest + '<S i="7"'))


@pytest.mark.parametrize("what, cause", [
    ("metrics", "at most 4096 metrics"), ("depth", "deeper than"), ("threads", "threads at once"),
    ("compression", "times its size"), ("json", "run.json” is damaged")])
def test_limits_hold_under_a_cap(trial: Trial, run: Path, what: str, cause: str) -> None:
    if what == "metrics":
        write_many_metrics(run)
    elif what == "depth":
        write_deep_xml(run)
    elif what == "json":
        (run / "sonde/run.json").write_text("[" * 1000000)
    elif what == "threads":
        write_long_measurement(run, bytes([5, 9, 1]) * 1000000)
    else:
        write_long_measurement(run, (b"\1a\0" + b"b" * 1000 + b"\0") * 16000, 100)
    memory = [] if trial.is_sanitized() else ["--as=2000000000"]
    done = trial.run("prlimit", *memory, "--cpu=30", trial.command, "report", run)
    assert done.returncode == (what != "json") and cause in done.stderr


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_fuzz_target_takes_its_seeds_and_kept_inputs(trial: Trial, build: Path, target: str) -> None:
    need("zstd")
    program = build / "tests" / "fuzz-targets"
    environment = fuzzing.set_up(program, target, trial.folder)
    seeds = random.Random(3).sample(list(fuzzing.list_seeds(target, trial.folder, environment)), 10)
    for number, seed in enumerate(seeds):
        (trial.folder / f"seed-{number}").write_bytes(seed)
    # What the inputs make it print need not be text.
    quietly = '"$@" > out 2> errors || { tail -c 4000 errors | cat -v >&2; false; }'
    trial.must("sh", "-c", quietly, "sh", program, *trial.folder.glob("seed-*"),
               *(fuzzing.KEPT_INPUTS / target).glob("*"), **environment)
    assert (trial.folder / "out").stat().st_size > 1000
