"""MPI calls that come faster than the budget allows, and calls that never return."""
import pytest

from driver import Trial, cost, read_facts
from test_mpi import COUNTS, both, launch


def record(trial: Trial, mpi: str, ranks: int, rounds: int, *options: str) -> str:
    launcher = launch(mpi, ranks)
    trial.build(f"mpicc.{mpi} -O2 -g -w @/counted/busy-calls.c -o calls")
    return trial.record("./calls", str(rounds), launcher=launcher, options=options).stdout


@both
def test_estimates_are_close_and_say_so(trial: Trial, mpi: str) -> None:
    facts = read_facts(record(trial, mpi, 1, 1_500_000), COUNTS)
    rows = trial.rows("functions")
    for (function, metric), expected in facts.items():
        is_exact = metric == "MPI calls" or function == "slow"
        assert cost(rows, function, f"{metric} (I)") == pytest.approx(
            expected, rel=0 if is_exact else 0.08), (function, metric)
    info = trial.info()
    estimated = {metric["name"] for metric in info["metrics"] if metric["estimated"]}
    assert estimated == {"MPI time", *COUNTS}
    assert "estimates" in info["notes"][0]
    tree, table = (trial.sonde("report", "run", "-v", view).stdout for view in ("top-down", "mpi"))
    assert "≈\u00a0MPI time (I)" in tree
    assert all("≈" in line for line in table.splitlines()[1:4])
    in_mpi = cost(rows, "nonblocking") - cost(rows, "nonblocking", "CPU time (E)")
    assert cost(rows, "nonblocking", "MPI time (I)") > 0.6 * in_mpi


@pytest.mark.alone
def test_late_rank_after_estimates(trial: Trial) -> None:
    record(trial, "openmpi", 2, 150_000)
    assert cost(trial.rows("functions"), "late", "Wait caused (I)") == pytest.approx(0.3, rel=0.2)


def test_exact_counts_on_request(trial: Trial) -> None:
    trial.check_counts(record(trial, "openmpi", 1, 60_000, "-e", "MPI"), COUNTS)
    assert trial.info()["notes"] == [] and len(trial.rows("messages")) == 3 * 60_000 + 20
    assert trial.info()["audit"]["overhead_seconds"] > 0.1 * trial.total()


def test_counting_can_be_turned_off(trial: Trial) -> None:
    record(trial, "openmpi", 1, 1000, "-e", "mpi=off")
    names = [metric["name"] for metric in trial.info()["metrics"]]
    assert "CPU time" in names and not {"MPI time", *COUNTS} & set(names)


@both
def test_calls_that_never_return(trial: Trial, mpi: str) -> None:
    trial.build(f"mpicc.{mpi} -O2 -g @/counted/hang.c -o hang")
    trial.run(*launch(mpi, 2), trial.command, "record", "-o", "run", "./hang")
    receive, = (row for row in trial.rows("mpi") if row["function"] == "MPI_Recv")
    # A launcher that kills the recorders too leaves what they last wrote, twice a second.
    assert receive["calls"] == "2" and 0.9 < float(receive["time"]) < 2.5


@both
def test_long_calls_count_once(trial: Trial, mpi: str) -> None:
    trial.build(f"mpicc.{mpi} -O2 -g @/counted/hang.c -o hang")
    trial.record("./hang", "late", launcher=launch(mpi, 2))
    rows = trial.rows("mpi")
    assert sorted((row["function"], row["calls"]) for row in rows) == [
        ("MPI_Finalize", "2"), ("MPI_Init", "2"), ("MPI_Recv", "1"), ("MPI_Send", "1")]
    assert float(rows[0]["time"]) == pytest.approx(1.5, rel=0.1)
    names = [row["name"] for row in trial.rows("top-down", "--depth", "3")]
    assert [name for name in names if "finalize" in name.lower()] == ["MPI_Finalize"]
