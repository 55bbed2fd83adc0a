"""MPI calls are counted exactly, and waiting is charged to its cause, under both interfaces."""
import math

import pytest

from driver import CC, Trial, contents, cost, need, path_to

COUNTS = ["MPI calls", "MPI bytes sent", "MPI bytes received"]
CAUSED = "Wait caused (I)"
both = pytest.mark.parametrize("mpi", ["openmpi", "mpich"])


def launch(mpi: str, count: int) -> list[str]:
    need(f"mpicc.{mpi}", f"mpirun.{mpi}")
    return [f"mpirun.{mpi}", "-np", str(count)]


def record_late_ranks(trial: Trial, mpi: str, count: int, way: str, *options: str) -> None:
    launcher = launch(mpi, count)
    trial.build(f"mpicc.{mpi} -O2 -g @/counted/late-ranks.c -o late")
    trial.record("./late", way, options=options, launcher=launcher)


def read_times(trial: Trial, rank: int) -> tuple[float, list[float]]:
    """How long a rank of late-ranks.c was guilty, and when it arrived at each step's calls."""
    guilty, *arrivals = map(float, (trial.folder / f"rank-{rank}").read_text().split())
    return guilty, arrivals


@both
def test_every_kind_of_call(trial: Trial, mpi: str) -> None:
    launcher = launch(mpi, 3)
    trial.build(f"mpicc.{mpi} -O2 -g -w @/counted/messages.c -o messages")
    trial.record("./messages", options=["-e", "io"], launcher=launcher)
    trial.check_counts((trial.folder / "facts").read_text(), [*COUNTS, "Bytes read", "Bytes written"])
    assert trial.info()["notes"] == []

    has_isendrecv = "nonblocking_exchange" in (trial.folder / "facts").read_text()
    everywhere = 12 + 2400 + 44 * has_isendrecv + 1600 + 11 + 56 + 64
    sent = {(int(row["from"]), int(row["to"])): float(row["bytes"]) for row in trial.rows("matrix")}
    assert sent == {(0, 1): everywhere + 800, (1, 2): everywhere, (2, 0): everywhere + 1000,
                    (1, 0): 2000}
    shared, = (row for row in trial.rows("files") if row["file"].endswith("/shared.dat"))
    assert (shared["bytes written"], shared["bytes read"]) == ("24000", "240")
    sizes = {row["from"]: row["messages"] for row in trial.rows("sizes")}
    assert (sizes["128"], sizes["512"], sizes["1024"]) == ("30", "2", "1")
    send, = (row for row in trial.rows("mpi") if row["function"] == "MPI_Ssend")
    assert (send["caller"], send["calls"], send["bytes sent"]) == ("blocking", "1", "800")
    for message in trial.rows("messages"):
        assert float(message["sent"]) < float(message["received"])


@both
def test_very_many_tests_are_counted_exactly(trial: Trial, mpi: str) -> None:
    launcher = launch(mpi, 2)
    trial.build(f"mpicc.{mpi} -O2 -g -w @/counted/polling.c -o polling")
    trial.check_counts(trial.record("./polling", launcher=launcher).stdout, COUNTS)
    assert trial.rows("matrix")[1]["messages"] == "20"
    for message in trial.rows("messages"):
        assert float(message["sent"]) < float(message["received"])


@both
def test_fortran(trial: Trial, mpi: str) -> None:
    launcher = launch(mpi, 2)
    trial.build(f"mpifort.{mpi} -O1 -fno-inline -g -w @/counted/messages.f90 -o messages")
    trial.record("./messages", launcher=launcher)
    rows = trial.rows("functions")
    assert [cost(rows, "traffic::classic", f"{name} (I)") for name in COUNTS] == [8, 512, 480]
    assert [cost(rows, "traffic::modern", f"{name} (I)") for name in COUNTS] == [2, 80, 80]
    assert {row["caller"] for row in trial.rows("mpi") if row["function"] == "MPI_Isend"} == {
        "traffic::classic"}


@both
@pytest.mark.parametrize("way, count", [("straggler", 2), ("sender", 2), ("sender", 3), ("fine", 2),
                                        ("gather", 3), ("collect", 3)])
@pytest.mark.alone
def test_the_late_rank_is_charged(trial: Trial, mpi: str, way: str, count: int) -> None:
    record_late_ranks(trial, mpi, count, way)
    waited = sum(float(row["time"]) for row in trial.rows("mpi", "--ranks", f"0-{count - 2}")
                 if row["function"] in ("MPI_Recv", "MPI_Allreduce", "MPI_Gather", "MPI_Waitall"))
    rows = trial.rows("functions", "--ranks", str(count - 1))
    # Ranks also wait for one that has lost its processor inside MPI, which no function has caused.
    planted = read_times(trial, count - 1)[0] * (count - 1 if way == "sender" else 1)
    assert waited > 0.35
    assert 0.6 * min(waited, planted) < cost(rows, "guilty", CAUSED) < 1.05 * waited
    assert cost(rows, "innocent", CAUSED) < 0.25 * waited


@pytest.mark.alone
def test_balanced_ranks_are_not_charged(trial: Trial) -> None:
    record_late_ranks(trial, "openmpi", 2, "balanced")
    lateness = sum(abs(a - b) for a, b in zip(read_times(trial, 0)[1], read_times(trial, 1)[1]))
    assert cost(trial.rows("functions"), "innocent", CAUSED) < lateness + 0.04


@pytest.mark.alone
def test_spinning_is_no_work(trial: Trial) -> None:
    record_late_ranks(trial, "mpich", 2, "straggler")
    first, last = trial.rows("balance")
    assert float(first["mpi"]) > 1.5 * float(first["computing"]) and float(last["mpi"]) < 0.2
    efficiency, = trial.rows("parallel")
    assert float(efficiency["load balance"]) == pytest.approx((0.2 + 0.7) / 2 / 0.7, abs=0.08)
    assert float(efficiency["parallel efficiency"]) == pytest.approx(
        float(efficiency["load balance"]) * float(efficiency["communication efficiency"]))
    summary = trial.sonde("report", "run", "--view", "parallel").stdout
    assert "MPI_Allreduce" in summary and "guilty" in summary and len(summary.splitlines()) < 50


def test_ranges_of_time_add_up(trial: Trial) -> None:
    record_late_ranks(trial, "mpich", 2, "fine")
    totals = {metric: trial.total(metric) for metric in ("MPI calls", "MPI time", "Wait caused")}
    divided = set()
    # The steps take at least half a second, however long MPI takes to start and to end.
    for quarter in range(1, math.ceil(trial.info()["elapsed"] * 4)):
        sides = [trial.rows("functions", "--time", span.format(quarter / 4)) for span in (":{}", "{}:")]
        for metric, total in totals.items():
            parts = [sum(float(row[f"{metric} (E)"]) for row in rows) for rows in sides]
            assert sum(parts) == pytest.approx(total, rel=1e-6)
            if min(parts) > 0:
                divided.add(metric)
    assert divided == set(totals)


def test_millions_of_messages_take_little_room(trial: Trial) -> None:
    launcher = launch("openmpi", 2)
    trial.build("mpicc.openmpi -O2 -g @/../../bench/ping-pong.c -o ping-pong")
    trial.record("./ping-pong", "1000000", launcher=launcher)
    assert trial.total("MPI bytes sent") == trial.total("MPI bytes received") == 2 * 8 * 1000000
    assert sum(path.stat().st_size for path in trial.run_folder.glob("measurements/*")) < 1 << 20
    done = trial.sonde("report", "run", "--view", "messages")
    assert "of 2.00 M messages" in done.stderr


@both
def test_spawned_children_are_named(trial: Trial, mpi: str) -> None:
    launcher = launch(mpi, 1)
    trial.build(f"mpicc.{mpi} -O2 -g @/counted/spawn.c -o spawn")
    if trial.run(*launcher, "./spawn").returncode != 0:
        pytest.skip(f"this build of {mpi} cannot spawn")
    assert "MPI_Comm_spawn" in trial.record("./spawn", launcher=launcher).stderr
    assert trial.info()["audit"]["unmeasured_programs"] == ["./spawn"]


def test_unknown_mpi(trial: Trial) -> None:
    trial.build(f"{CC} -shared -fPIC @/counted/odd-mpi.c -o libodd.so; "
                f"{CC} -DENTRY=main @/counted/odd-mpi.c -o odd -L. -lodd -Wl,-rpath,'$ORIGIN'")
    assert "MPI calls and messages are not counted" in trial.record("./odd").stderr


def test_mpi_that_is_loaded_later(trial: Trial) -> None:
    launcher = launch("mpich", 2)
    trial.build("mpicc.mpich -O2 -g -shared -fPIC @/ranks.c -o ranks.so")
    trial.record("/usr/bin/python3", "-c", "import ctypes; ctypes.CDLL('./ranks.so').main(0, None)",
                 launcher=launcher)
    rows = trial.rows("top-down")
    assert cost(rows, "exchange", "MPI calls (I)") == 120
    assert all(path_to(rows, row)[0] == "main thread" for row in rows if row["name"] == "exchange")


def test_a_team_analyses_counts_alike(trial: Trial) -> None:
    record_late_ranks(trial, "mpich", 3, "sender", "-e", "io", "-e", "memory")
    alone = contents(trial.run_folder)
    trial.allow_leaks_of_mpi()
    trial.must(*launch("mpich", 3), trial.command, "analyze", "run")
    assert contents(trial.run_folder) == alone and trial.total("Wait caused") > 0
