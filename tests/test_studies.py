"""Comparisons across rebuilds, their gate for CI, and scaling studies."""
import csv
import io
import json

import pytest

from driver import CC, PROGRAMS, Row, Trial, cost

PROGRAM = """#include "burn.h"
{padding}
{inlining} static void solve(void) {{
  double end = cpu_seconds() + {seconds};
  while (cpu_seconds() < end) {{
    SPIN(200000);
  }}
}}
NOINLINE static void steady(void) {{
  double end = cpu_seconds() + 0.3;
  while (cpu_seconds() < end) {{
    SPIN(200000);
  }}
}}
int main(void) {{
  solve();
  steady();
}}
"""


def record(trial: Trial, *names: str, seconds: float, is_rebuilt: bool = False) -> None:
    (trial.folder / "app.c").write_text(PROGRAM.format(
        seconds=seconds, padding="\n" * 7 * is_rebuilt,
        inlining="__attribute__((always_inline)) inline" if is_rebuilt else "NOINLINE"))
    trial.shell(f"{CC} -I {PROGRAMS} app.c -o app")
    for name in names:
        trial.sonde("record", "-o", name, "./app")


def table(trial: Trial, *arguments: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(trial.sonde(*arguments, "--format", "csv").stdout)))


def gate(trial: Trial, *arguments: str) -> int:
    return trial.run(trial.command, "compare", *arguments).returncode


@pytest.mark.alone
def test_comparison_across_a_rebuild(trial: Trial) -> None:
    record(trial, "a1", "a2", seconds=0.2)
    record(trial, "b1", "b2", seconds=0.5, is_rebuilt=True)
    rows = table(trial, "compare", "a1", "--to", "b1", "-o", str(trial.run_folder))
    assert (rows[0]["name"], rows[0]["verdict"]) == ("solve", "more")
    assert float(rows[0]["change"]) == pytest.approx(0.3, abs=0.04)
    assert [row["verdict"] in ("noise", "same") for row in rows if row["name"] == "steady"] == [True]
    for side, run in ("base", "a1"), ("new", "b1"):
        own = sum(float(row["CPU time (E)"]) for row in table(trial, "report", run, "-v", "functions"))
        assert sum(float(row[side]) for row in rows) == pytest.approx(own)
    tree = trial.rows("top-down")
    assert cost(tree, "solve", "Change (I)") == pytest.approx(0.3, abs=0.04)
    loops = [row for row in tree if row["kind"] == "loop" and float(row["CPU time, new (I)"]) > 0.1]
    assert loops and all(float(row["CPU time, base (I)"]) > 0.1 for row in loops)

    changes = trial.sonde("report", trial.run_folder, "-v", "top-down", "-m", "Change")
    lines = changes.stdout.splitlines()
    assert len(lines) > 3 and "%" not in "".join(lines[:-1])

    paces = [json.loads(trial.sonde("info", run, "-f", "json").stdout)["audit"]["processor_pace"]
             for run in ("a1", "b1")]
    assert min(paces) > 0

    cpu = ("--metric", "cpu TIME")
    assert gate(trial, "a1", "--to", "b1", "--fail-over", "5%") == 1
    assert gate(trial, "a1", "a2", "--to", "b1", "b2", "--fail-over", " 5,5 % ") == 1
    assert gate(trial, "a1", "--to", "b1", "--fail-over", "100%", *cpu) == 0
    assert gate(trial, "b1", "--to", "a1", "--fail-over", "5%", *cpu) == 0
    assert gate(trial, "a1", "--to", "a2", "--fail-over", "0", *cpu) == 0
    assert gate(trial, "a1", "--to", "a1", "--fail-over", "0") == 0
    assert gate(trial, "a1", "--to", "b1") == 0
    for words in (["a1"], ["--to", "a1"], ["a1", "--to", "missing"], ["a1", "--to", "b1", "-m", "x"],
                  ["a1", "--to", "b1", "--fail-over", "much"], ["a1", "--to", "b1", "-o", "a2"]):
        assert gate(trial, *words) == 2
    assert table(trial, "report", "a2", "-v", "functions")


def test_totals_of_other_metrics(trial: Trial) -> None:
    trial.shell(f"{CC} -Wno-unused-result -x c - -o app <<'end'\n#include <unistd.h>\n"
                'int main(int argc, char **argv) { write(1, "abc", argc); }\nend')
    trial.sonde("record", "-e", "io", "-o", "less", "./app", "x")
    trial.sonde("record", "-e", "io", "-o", "more", "./app", "x", "y")
    trial.sonde("compare", "less", "--to", "more", "-o", trial.run_folder)
    totals = {row["name"]: row for row in trial.rows("totals")}
    assert list(totals)[:2] == ["CPU time", "Elapsed time"]
    assert [totals["Bytes written"][key] for key in ("base", "new", "verdict")] == ["2", "3", "more"]
    assert totals["I/O calls"]["verdict"] == "same"
    assert gate(trial, "less", "--to", "more", "--fail-over", "5%", "-m", "Bytes written") == 1
    assert gate(trial, "less", "--to", "more", "--fail-over", "5%", "-m", "I/O time") == 0


@pytest.mark.alone
def test_scaling_losses_add_up(trial: Trial) -> None:
    trial.build(f"{CC} -fopenmp @/planted-team.c -o app")
    for size in "1", "2":
        trial.sonde("record", "-o", size, "./app", OMP_NUM_THREADS=size)
    first, last = table(trial, "scaling", "2", "1", "-o", str(trial.run_folder))
    assert (first["threads"], last["threads"]) == ("1", "2")
    speed_up = float(first["elapsed"]) / float(last["elapsed"])
    assert float(last["speed-up"]) == pytest.approx(speed_up)
    assert float(last["efficiency"]) == pytest.approx(speed_up / 2)
    loss = sum(float(row["Scaling loss (E)"]) for row in trial.rows("functions"))
    assert loss == pytest.approx(1 - speed_up / 2, abs=0.01)
    _, weak = table(trial, "scaling", "--weak", "1", "2")
    assert float(weak["efficiency"]) == pytest.approx(speed_up)
    assert "--format" in trial.refusal("scaling", "1", "2", "-f", "xml", status=2)
    assert "two sizes" in trial.refusal("scaling", "1", "1")
