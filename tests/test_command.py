"""The command line: its reports, and one clear message for each kind of bad input."""
import json
import math
import os
import re

import pytest

from driver import AS_NOBODY, CC, ROOT, Trial, contents, cost

PUBLIC = sorted((ROOT.parent / "shared" / "data").glob("hpctoolkit-v4/*/expected.json"))


def record_small(trial: Trial, *options: str) -> None:
    trial.build(f"{CC} @/page-faults.c -o app")
    trial.record("./app", options=options)


def test_formats_agree(trial: Trial) -> None:
    record_small(trial)
    for view in "functions", "top-down", "bottom-up", "flat":
        rows = trial.rows(view)
        objects = json.loads(trial.sonde("report", "run", "-v", view, "-f", "JSON").stdout)
        assert [(o["name"], o["CPU time (I)"]) for o in objects] == [
            (row["name"], float(row["CPU time (I)"])) for row in rows]
        assert rows[0]["name"] in trial.sonde("report", "run", "--view", view).stdout
    assert {row["depth"] for row in trial.rows("top-down", "--depth", "2")} == {"0", "1"}
    summary = trial.sonde("report", "run").stdout
    assert "Hot path" in summary and "burn" in summary
    assert "Complete stacks" in trial.sonde("info", "run").stdout


def test_every_view_of_a_very_deep_stack(trial: Trial) -> None:
    trial.build(f"{CC} @/hazards/deep-stack.c -o deep")
    trial.record("./deep")
    for view in "top-down", "bottom-up":
        assert 16000 < len(trial.rows(view)) < 200000


@pytest.mark.parametrize("command", ["record", "analyze", "report", "info", "stat", "events", "view"])
def test_help(trial: Trial, command: str) -> None:
    assert f"  {command} " in trial.sonde("--help").stdout
    assert f"sonde {command}" in trial.sonde(command, "--help").stdout
    assert "--help" in trial.refusal(command, "--no-such-option", status=2)


@pytest.mark.parametrize("words, cause", [
    (["--view", "sideways"], "top-down"), (["--format", "xml"], "csv"), (["--depth", "0"], "levels"),
    (["--ranks", "3-1"], "rising"), (["--time", "1,5:2"], "decimal point"),
    (["--metric", "speed"], "CPU time"), (["other"], "too many")])
def test_bad_option(trial: Trial, words: list[str], cause: str) -> None:
    trial.record("true")
    assert cause in trial.refusal("report", "run", *words, status=2)


@pytest.mark.parametrize("make, program, status, cause", [
    (":", "no-such-program", 127, "no program named"),
    ("cp /bin/true here", "here", 127, "./here"),
    ("touch plain", "./plain", 126, "not executable"),
    ("mkdir folder", "./folder", 126, "directory"),
    ("echo '#!/no/shell' > script; chmod +x script", "./script", 127, "interpreter")])
def test_unrunnable_program(trial: Trial, make: str, program: str, status: int, cause: str) -> None:
    trial.shell(make)
    assert cause in trial.refusal("record", "-o", "run", program, status=status)
    assert not trial.run_folder.exists()


def test_program_of_another_word_size_runs_unmeasured(trial: Trial) -> None:
    trial.shell("cp /bin/echo alien; printf '\\001' | dd of=alien bs=1 seek=4 conv=notrunc")
    done = trial.run(trial.command, "record", "-o", "run", "./alien", "ran")
    assert done.stdout == trial.run("env", "./alien", "ran").stdout
    assert "another processor" in done.stderr and not trial.run_folder.exists()


def test_output_folder(trial: Trial) -> None:
    record_small(trial)
    before = contents(trial.run_folder)
    assert "exists already" in trial.refusal("record", "-o", "run", "echo", "ran", status=125)
    assert "Cannot make" in trial.refusal("record", "-o", "/proc/run", "echo", "ran", status=125)
    assert contents(trial.run_folder) == before


def test_odd_names(trial: Trial) -> None:
    trial.build(f"{CC} @/page-faults.c -o 'é, \"<a>\"'")
    trial.sonde("record", "--", './é, "<a>"', "-o", "ignored", LC_ALL="C")
    (trial.run_folder,) = trial.folder.glob("*.sonde")
    assert trial.info()["title"] == 'é, "<a>"'
    assert cost(trial.rows("flat"), 'é, "<a>"') > 0.05


def test_folder_that_is_no_run(trial: Trial) -> None:
    trial.shell("mkdir -p empty/measurements; touch file")
    for name, cause in ("empty", "not a profile"), ("file", "is a file"), ("gone", "does not exist"):
        assert cause in trial.refusal("report", name)
    assert "no measurements" in trial.refusal("analyze", "empty")
    assert "neither a command" in trial.refusal("reprot", status=2)
    assert not contents(trial.folder / "empty")


def test_measurements_are_analysed_when_first_opened(trial: Trial) -> None:
    record_small(trial, "--no-analyze")
    before = contents(trial.run_folder)
    assert not (trial.run_folder / "meta.db").exists()
    readers = [trial.start(trial.command, "report", "run", "-f", "csv") for _ in range(4)]
    outputs = {reader.communicate()[0] for reader in readers}
    assert len(outputs) == 1 and "burn" in outputs.pop()
    assert before.items() <= contents(trial.run_folder).items()


def test_read_only_run_is_analysed_into_the_cache(trial: Trial) -> None:
    record_small(trial, "--no-analyze")
    trial.shell("chmod -R a+rX-w run")
    done = trial.must(*AS_NOBODY, trial.command, "report", "run")
    trial.shell("chmod -R u+w run")
    assert "burn" in done.stdout and not (trial.run_folder / "meta.db").exists()


def test_run_opens_without_its_program(trial: Trial) -> None:
    record_small(trial)
    before = trial.rows("top-down")
    trial.shell("rm app; mv run elsewhere")
    trial.run_folder = trial.folder / "elsewhere"
    assert trial.rows("top-down") == before


@pytest.mark.parametrize("name", ["meta.db", "profile.db", "cct.db", "trace.db", "sonde/run.json"])
def test_damaged_database_is_named_and_made_again(trial: Trial, name: str) -> None:
    record_small(trial)
    before = trial.rows("top-down")
    os.truncate(trial.run_folder / name, 60)
    assert name in trial.sonde("report", "run").stderr
    trial.sonde("analyze", "run")
    assert trial.rows("top-down") == before


@pytest.mark.parametrize("pattern, at", [("meta.db", 14), ("measurements/*.samples", 12)])
def test_newer_file_is_left_alone(trial: Trial, pattern: str, at: int) -> None:
    record_small(trial)
    with next(trial.run_folder.glob(pattern)).open("r+b") as file:
        file.seek(at)
        file.write(b"\x09")
    before = contents(trial.run_folder)
    assert "newer Sonde" in trial.refusal("analyze", "run")
    assert contents(trial.run_folder) == before


def test_damaged_measurement_keeps_what_is_whole(trial: Trial) -> None:
    record_small(trial, "--no-analyze")
    path = next(trial.run_folder.glob("measurements/*.samples"))
    path.write_bytes(path.read_bytes() + b"not a block")
    done = trial.sonde("report", "run")
    assert f"{path.name}” is damaged" in done.stderr and "burn" in done.stdout


@pytest.mark.parametrize("link", ["", "-Wl,--build-id=none"])
def test_rebuilt_binary_never_gives_wrong_names(trial: Trial, link: str) -> None:
    trial.build(f"{CC} {link} @/page-faults.c -o app")
    trial.record("./app")
    trial.shell(f"cp -r run late; rm late/meta.db; mv app ran; {CC} {link} @/truth.c -o app")
    assert "has been rebuilt" in trial.refusal("analyze", "run")
    assert cost(trial.rows("functions"), "burn") > 0.05

    total, trial.run_folder = trial.total(), trial.folder / "late"
    assert "has been rebuilt" in trial.sonde("report", "late").stderr
    own = [row["name"] for row in trial.rows("functions") if row["module"].endswith("/app")]
    assert own and all(name.startswith("app+0x") for name in own) and trial.total() == total
    trial.shell("mv ran app")
    trial.sonde("analyze", "late")
    assert cost(trial.rows("functions"), "burn") > 0.05


def test_full_output_is_an_error(trial: Trial) -> None:
    trial.record("true")
    done = trial.run("sh", "-c", f"'{trial.command}' report run > /dev/full")
    assert done.returncode == 1 and "No space left" in done.stderr


def test_command_needs_no_gtk(trial: Trial) -> None:
    assert "gtk" not in trial.must("ldd", trial.command).stdout


def test_every_file_with_strings_is_listed_for_translation() -> None:
    listed = set((ROOT / "po" / "POTFILES").read_text().split())
    marked = {str(path.relative_to(ROOT)) for folder in ("app", "backend", "cli", "data")
              for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".ui", ".in")
              and re.search(r"\bN?_\(|ngettext\(|translatable|\[Desktop|<component", path.read_text())}
    assert listed == marked


def test_public_databases(trial: Trial) -> None:
    if not PUBLIC:
        pytest.skip("the public HPCToolkit databases are not in ../shared/data")
    for path in PUBLIC:
        expected, trial.run_folder = json.loads(path.read_text()), path.parent
        info = trial.info()
        assert (info["title"], info["profiles"]) == (expected["title"], expected["profiles"])
        assert {m["name"]: m["total"] for m in info["metrics"]} == pytest.approx(expected["totals"])
        if "exclusive" in expected:
            rows, column = trial.rows("functions"), expected["exclusive"]["metric"] + " (E)"
            for name, value in expected["exclusive"]["functions"].items():
                assert math.isclose(cost(rows, name, column), value, rel_tol=1e-9), path
