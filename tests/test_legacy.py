"""Databases with an experiment.xml."""
import json
import os
import re

import pytest

import legacy
from driver import ROOT, Trial, contents, cost
from legacy import FLOPS, SETUP, TIME

PUBLIC = sorted((ROOT.parent / "shared" / "data").glob("hpctoolkit-v2/*/expected.json"))
EXCLUSIVE = {"main": 0, "'" + SETUP: 8, "solve": 8.5, "kernel": 8.5, "MPI_Barrier": 7}


def exclusive(trial: Trial, *options: str) -> dict[str, float]:
    return {row["name"]: float(row[f"{TIME} (E)"]) for row in trial.rows("functions", *options)}


@pytest.mark.parametrize("version", ["2.0", "2.1", "2.2"])
@pytest.mark.parametrize("side_files", ["single", "merged", "none"])
def test_costs(trial: Trial, side_files: str, version: str) -> None:
    legacy.write(trial.run_folder, side_files, version)
    before = contents(trial.run_folder)
    assert exclusive(trial) == pytest.approx(EXCLUSIVE)
    assert (trial.info()["title"], trial.total(FLOPS)) == ("phases", 4250)
    assert [row["kind"] for row in trial.rows("top-down", "--hot-path")][:4] == [
        "entry", "function", "function", "loop"]
    if side_files == "none":
        assert "no trace" in trial.refusal("report", "run", "--view", "timeline")
    else:
        assert (trial.info()["ranks"], trial.info()["trace_samples"]) == (8, 8 * 401)
        assert exclusive(trial, "--ranks", "7")["kernel"] == pytest.approx(1.5)
    assert contents(trial.run_folder) == before


def test_any_file_in_it_opens_it(trial: Trial) -> None:
    legacy.write(trial.run_folder)
    for name in "run/experiment.xml", "run/src/work/phases.c", "run/":
        assert trial.sonde("report", name).stdout == trial.sonde("report", "run").stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_xml_saved_by_an_editor(trial: Trial, encoding: str) -> None:
    legacy.write(trial.run_folder)
    path = trial.run_folder / "experiment.xml"
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert exclusive(trial) == pytest.approx(EXCLUSIVE)


def test_pruned_calls_keep_their_cost_and_a_change_is_noticed(trial: Trial) -> None:
    legacy.write(trial.run_folder, "none")
    assert "MPI_Barrier" in exclusive(trial)
    path = trial.run_folder / "experiment.xml"
    path.write_text(re.sub(r'<C i="14".*?</C>', "", path.read_text(), flags=re.S))
    assert exclusive(trial)["<pruned calls>"] == pytest.approx(7)
    assert trial.total(TIME) == pytest.approx(32)


def test_costs_of_only_some_threads_are_not_used(trial: Trial) -> None:
    legacy.write(trial.run_folder)
    next(trial.run_folder.glob("*-000003-*.metric-db")).unlink()
    assert exclusive(trial) == pytest.approx(EXCLUSIVE)
    assert "estimated from the trace" in trial.sonde("report", "run", "--ranks", "3").stderr
    assert exclusive(trial, "--ranks", "3")["MPI_Barrier"] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("size", [2000, 0])
def test_damage_is_named(trial: Trial, size: int) -> None:
    legacy.write(trial.run_folder, "merged")
    os.truncate(trial.run_folder / "experiment.xml", size)
    assert "experiment.xml” is damaged in line" in trial.refusal("report", "run")


def test_sources_outside_the_database_are_not_taken_in(trial: Trial) -> None:
    legacy.write(trial.run_folder)
    (trial.folder / "diary").write_text("dear diary")
    path = trial.run_folder / "experiment.xml"
    path.write_text(path.read_text().replace("./src/work/phases.c", "./src/../../diary"))
    assert exclusive(trial) == pytest.approx(EXCLUSIVE)
    assert b"dear diary" not in contents(trial.folder / ".cache").values()


def test_public_databases(trial: Trial) -> None:
    if not PUBLIC:
        pytest.skip("the public HPCToolkit databases are not in ../shared/data")
    for path in PUBLIC:
        expected, trial.run_folder = json.loads(path.read_text()), path.parent
        totals = {metric["name"]: metric["total"] for metric in trial.info()["metrics"]}
        for name, total in expected.get("totals", {}).items():
            assert totals.get(name, 0) == pytest.approx(total, rel=1e-4), path
        if "exclusive" in expected:
            rows, metric = trial.rows("functions"), expected["exclusive"]["metric"]
            for name, value in expected["exclusive"]["functions"].items():
                assert cost(rows, name, f"{metric} (E)") == pytest.approx(value, rel=1e-3), path
