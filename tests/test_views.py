"""What `sonde report` shows beyond the plain trees: formulas, filters, plots, code and time."""
import collections
import json
import math
import struct
from xml.etree import ElementTree

import pytest

import legacy
from driver import CC, Trial, cost
from legacy import CYCLES, FLOPS, SETUP, TIME

INCLUSIVE, EXCLUSIVE = f"{TIME} (I)", f"{TIME} (E)"


@pytest.fixture
def phases(trial: Trial) -> Trial:
    legacy.write(trial.run_folder)
    return trial


def names(trial: Trial, view: str, *options: str) -> list[str]:
    return [row["name"] for row in trial.rows(view, *options) if row["kind"] != "line"]


def test_derived_metrics(phases: Trial) -> None:
    rows = {row["name"]: row for row in phases.rows(
        "functions", "--derive", f' per flop = "{CYCLES}" / {FLOPS.lower()} ',
        "--derive", 'twice="per flop" * 2', "--derive", "share=$1/@0", "--derive", "FLOP rate")}
    assert [rows["solve"][f"per flop ({side})"] for side in "IE"] == ["4", ""]
    assert (rows["kernel"]["twice (E)"], rows["kernel"]["FLOP rate (E)"]) == ("4", "500")
    assert float(rows["MPI_Barrier"]["share (E)"]) == 7 / 32
    assert names(phases, "functions", "--derive", "least=-$1", "--metric", "least")[0] == "main"


@pytest.mark.parametrize("words, cause", [
    (["--derive", "x=1 +"], "character 4"), (["--derive", "x=speed"], "speed"),
    (["--derive", "x=y", "--derive", "y=x"], "itself"), (["--derive", "CPI"], "NAME=FORMULA"),
    (["--derive", "x=1,5"], "decimal"), (["--find", "/(/"], "missing terminating"),
    (["--statistics", "median"], "imbalance"), (["--format", "png"], "png"),
    (["-v", "flame", "-f", "png", "--size", "1x"], "“1x”")])
def test_bad_request(phases: Trial, words: list[str], cause: str) -> None:
    assert cause in phases.refusal("report", "run", *words, status=2)


def test_metrics_that_differ_only_in_case(phases: Trial) -> None:
    formulas = ("--derive", "x=$1", "--derive", "X=-$1")
    assert names(phases, "functions", *formulas, "--metric", "X")[0] == "main"
    assert names(phases, "functions", *formulas, "--metric", "x")[0] != "main"


def test_formulas_for_all_runs(phases: Trial) -> None:
    path = phases.folder / ".config" / "sonde" / "saved.ini"
    path.parent.mkdir(parents=True)
    path.write_text("[Formula half]\nFormula = $0 / 2\n[Formula other]\nformula=misses\n",
                    "utf-8-sig", newline="\r\n")
    rows = phases.rows("functions")
    assert cost(rows, "main", "half (I)") == 16 and "other (I)" not in rows[0]


def test_shaping_a_tree(phases: Trial) -> None:
    assert names(phases, "top-down", "--flatten", "2", "--depth", "1") == [
        "solve", "'" + SETUP, "MPI_Barrier"]
    assert names(phases, "top-down", "--scope", "SOLVE")[::2] == ["solve", "kernel"]
    assert names(phases, "top-down", "--find", "mpi_*") == ["<program root>", "main", "MPI_Barrier"]
    assert names(phases, "callers", "--scope", "kernel") == ["solve", "main", "<program root>"]
    assert names(phases, "callees", "--scope", "solve") == ["kernel"]


@pytest.mark.parametrize("options, expected", [
    (["--hide", "solve"], {"main": 8.5, "kernel": 8.5, "solve": 0}),
    (["--hide-descendants", "solve"], {"main": 0, "kernel": 0, "solve": 17}),
    (["--hide-both", "/^sol/"], {"main": 17, "kernel": 0, "solve": 0}),
    (["--hide", "module:libmpi"], {"main": 7, "MPI_Barrier": 0})])
def test_filters_keep_the_total(phases: Trial, options: list[str], expected: dict[str, float]) -> None:
    rows = phases.rows("functions", *options)
    assert {name: cost(rows, name, EXCLUSIVE) for name in expected} == pytest.approx(expected)
    assert sum(float(row[EXCLUSIVE]) for row in rows) == pytest.approx(32)


def test_across_ranks(phases: Trial) -> None:
    rows = phases.rows("functions", "--statistics", "all")
    assert [cost(rows, "MPI_Barrier", f"{EXCLUSIVE} {statistic}")
            for statistic in ("min", "mean", "max", "deviation", "imbalance")] == pytest.approx(
                [0, 7 / 8, 1, math.sqrt(7) / 8, 1 / 8])
    assert [float(row[INCLUSIVE]) for row in phases.rows("by-rank", "-s", "solve")] == [2] * 7 + [3]
    assert phases.rows("sorted", "-s", "MPI_Barrier")[0]["rank"] == "7"
    counts = [int(row["count"]) for row in phases.rows("histogram", "-s", "solve")]
    assert (counts[0], counts[-1], sum(counts)) == (7, 1, 8)


@pytest.mark.parametrize("view", ["timeline", "stacks", "parallel", "mpi"])
def test_a_study_has_no_view_of_one_run(phases: Trial, view: str) -> None:
    phases.sonde("compare", "run", "--to", "run", "-o", "study")
    assert "this is a study" in phases.refusal("report", "study", "--view", view)


def test_folded_stacks(phases: Trial) -> None:
    lines = phases.sonde("report", "run", "-v", "flame", "-f", "folded").stdout.splitlines()
    assert "<program root>;main;solve;kernel 8500000" in lines
    assert sum(int(line.split()[-1]) for line in lines) == 32000000


@pytest.mark.parametrize("view", ["flame", "by-rank", "sorted", "histogram", "timeline"])
def test_pictures(phases: Trial, view: str) -> None:
    phases.shell(f"for f in png svg; do '{phases.command}' report run -v {view} -f $f "
                 "--size 640x480 > picture.$f; done")
    png = (phases.folder / "picture.png").read_bytes()
    width, height = struct.unpack(">II", png[16:24])
    assert (png[1:4], width) == (b"PNG", 640)
    assert 100 < height < 480 if view == "flame" else height == 480
    drawing = ElementTree.parse(phases.folder / "picture.svg").getroot()
    assert drawing.get("viewBox") == f"0 0 {width} {height}"


def test_a_foreign_range_is_estimated_and_says_so(phases: Trial) -> None:
    done = phases.sonde("report", "run", "-v", "functions", "--time", "3:4")
    assert "stimated" in done.stdout + done.stderr and FLOPS in done.stdout + done.stderr
    rows = phases.rows("functions", "--time", "3:4")
    assert cost(rows, "solve", INCLUSIVE) == pytest.approx(1, abs=0.02)
    assert cost(rows, "MPI_Barrier", INCLUSIVE) == pytest.approx(7, abs=0.1)
    assert {row[f"{FLOPS} (I)"] for row in rows} == {""}


def test_timeline_as_data(phases: Trial) -> None:
    spans = phases.rows("timeline", "--depth", "2", "--ranks", "6-7", "--time", "0.5:3.5")
    assert [(s["rank"], s["name"], round(float(s["start"]), 1), round(float(s["end"]), 1))
            for s in spans] == [("6", "'" + SETUP, 0.5, 1), ("6", "solve", 1, 3),
                                ("6", "MPI_Barrier", 3, 3.5),
                                ("7", "'" + SETUP, 0.5, 1), ("7", "solve", 1, 3.5)]
    text = phases.sonde("report", "run", "-v", "timeline", "-f", "trace-json").stdout
    stacks = collections.defaultdict(list)
    spent_us: dict[str, float] = collections.defaultdict(float)
    for event in json.loads(text)["traceEvents"]:
        if event["ph"] == "B":
            stacks[event["pid"], event["tid"]].append(event)
        elif event["ph"] == "E":
            begin = stacks[event["pid"], event["tid"]].pop()
            spent_us[begin["name"]] += event["ts"] - begin["ts"]
    assert len(stacks) == 8 and not any(stacks.values())
    assert (spent_us[SETUP], spent_us["kernel"]) == pytest.approx((8e6, 8.5e6), rel=0.01)


def test_source_and_assembly_without_the_program(trial: Trial) -> None:
    trial.build(f"{CC} @/page-faults.c -o app")
    trial.record("./app")
    trial.shell("rm app")
    own = cost(trial.rows("functions"), "burn", "CPU time (E)")
    lines, instructions = (trial.rows(view, "--scope", "burn") for view in ("source", "assembly"))
    hottest = max(instructions, key=lambda row: float(row["CPU time (E)"]))
    assert hottest["file"].endswith("burn.h") and hottest["instruction"][0].isalpha()
    by_line: dict[str, float] = collections.defaultdict(float)
    for row in instructions:
        by_line[row["line"]] += float(row["CPU time (E)"])
    assert sum(by_line.values()) == pytest.approx(own, rel=0.05) and own > 0.05
    line = next(row for row in lines if row["line"] == hottest["line"])
    assert float(line["CPU time (E)"]) == pytest.approx(by_line[hottest["line"]])
    assert "SPIN(" in trial.sonde("report", "run", "-v", "source", "-s", "burn").stdout
