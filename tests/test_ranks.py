"""Jobs under each launcher, and joining runs."""
from pathlib import Path

import pytest

from driver import CC, Trial, contents, cost, need


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_one_job_makes_one_folder(trial: Trial, mpi: str) -> None:
    need(f"mpicc.{mpi}", f"mpirun.{mpi}")
    trial.build(f"mpicc.{mpi} -O2 -g @/ranks.c -o ranks")
    job = [f"mpirun.{mpi}", "-np", "2", str(trial.command), "record"]
    done = trial.must(*job, "./ranks", SLURM_PROCID="0", SLURM_JOB_ID="1", SLURM_STEP_ID="0")
    (trial.run_folder,) = trial.folder.glob("*.sonde*")
    assert (trial.run_folder / "meta.db").exists() and done.stderr.count("Recorded") == 1
    trial.check_facts(done.stdout, tolerance=0.15)
    assert cost(trial.rows("functions", "--ranks", "1"), "solve") == pytest.approx(0.4, rel=0.15)

    before = trial.info()
    second = trial.run(*job, "-o", trial.run_folder, "./ranks")
    assert second.returncode != 0 and "exists already" in second.stderr
    assert trial.info() == before and before["ranks"] == 2


def test_launcher_inside_the_recording(trial: Trial) -> None:
    need("mpicc.openmpi")
    trial.build("mpicc.openmpi -O2 -g @/ranks.c -o ranks")
    trial.check_facts(trial.record("sh", "-c", "mpirun.openmpi -np 2 ./ranks").stdout, tolerance=0.15)
    assert (trial.info()["ranks"], trial.info()["notes"]) == (2, [])


def slurm(rank: int, step: int = 0) -> dict[str, str]:
    return {"SLURM_JOB_ID": "77", "SLURM_STEP_ID": str(step), "SLURM_PROCID": str(rank),
            "SLURM_NTASKS": "2"}


def test_slurm(trial: Trial) -> None:
    trial.run_folder = trial.folder / "true-77.0.sonde"
    trial.sonde("record", "true", **slurm(1))
    assert not (trial.run_folder / "meta.db").exists()
    assert "Only 1 of the job’s 2 ranks" in trial.info()["notes"][0]
    for intruder in slurm(0, step=1), slurm(1):
        done = trial.run(trial.command, "record", "-o", trial.run_folder, "true", **intruder)
        assert done.returncode == 125
    trial.sonde("record", "true", **slurm(0))
    assert (trial.info()["ranks"], trial.info()["notes"]) == (2, [])


@pytest.mark.parametrize("step", ["", "4294967290"])
def test_batch_script_or_shell_is_no_rank(trial: Trial, step: str) -> None:
    trial.record("true", SLURM_JOB_ID="77", SLURM_PROCID="0", SLURM_NTASKS="64", SLURM_STEP_ID=step)
    assert (trial.run_folder / "meta.db").exists() and trial.info()["ranks"] == 0


def test_wrong_clock_is_aligned(trial: Trial) -> None:
    trial.build(f"{CC} -shared -fPIC @/shifted-clock.c -o shifted.so")
    trial.sonde("record", "-o", "run", "true", **slurm(0))
    trial.sonde("record", "-o", "run", "true", **slurm(1), LD_PRELOAD="./shifted.so")
    assert trial.info()["elapsed"] < 60


def test_joined_runs_keep_their_metrics_apart(trial: Trial) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/page-faults.c -o faults")
    trial.sonde("record", "-o", "a", "-e", "page-faults@100", "./faults")
    trial.sonde("record", "-o", "b", "-e", "minor-faults@100", "./faults")
    assert "-o" in trial.refusal("analyze", "a", "b", status=2)
    trial.sonde("analyze", "a", "b", "-o", "run")
    assert "exists" in trial.refusal("analyze", "a", "b", "-o", "run")
    trial.shell("rm -r a b")
    trial.sonde("analyze", "run")
    rows = trial.rows("functions")
    for metric in "page-faults", "minor-faults":
        assert cost(rows, "first_touch", f"{metric} (I)") == pytest.approx(20000, rel=0.02)
    for metric in "CPU time", "CPU time, run 2":
        assert cost(rows, "burn", f"{metric} (I)") == pytest.approx(0.1, abs=0.03)
    assert trial.info()["profiles"] == 1


def simulate(trial: Trial, build: Path, ranks: int) -> None:
    trial.build(f"{CC} @/page-faults.c -o app")
    trial.sonde("record", "-o", "real", "./app")
    (real,) = trial.folder.glob("real/measurements/*.samples")
    trial.must(build / "bench" / "simulate", real, "run", str(ranks), "40")


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
@pytest.mark.parametrize("ranks, team", [(1000, 3), (2, 4)])
def test_a_team_writes_the_same_bytes(trial: Trial, build: Path, mpi: str, ranks: int,
                                      team: int) -> None:
    need(f"mpirun.{mpi}")
    simulate(trial, build, ranks)
    damaged = sorted(trial.run_folder.glob("measurements/*.samples"))[-1]
    damaged.write_bytes(damaged.read_bytes() + b"not a block")
    trial.sonde("analyze", "run")
    alone = contents(trial.run_folder)
    trial.shell("rm -r run/*.db run/sonde run/src")
    trial.allow_leaks_of_mpi()
    done = trial.must(f"mpirun.{mpi}", "-np", str(team), trial.command, "analyze", "run")
    assert done.stderr.count("Analysed") == 1 and "alone" not in done.stderr
    assert contents(trial.run_folder) == alone
    assert (trial.info()["ranks"], trial.info()["samples"]) == (ranks, 40 * ranks)


def test_a_team_reports_a_failure_once(trial: Trial, build: Path) -> None:
    need("mpirun.mpich")
    simulate(trial, build, 8)
    trial.allow_leaks_of_mpi()
    analyze = [str(trial.command), "analyze"]
    with sorted(trial.run_folder.glob("measurements/*.samples"))[-1].open("r+b") as file:
        file.seek(12)
        file.write(b"\x09")
    for words, cause in ((["-np", "2", *analyze, "run"], "Rank 1: "),
                         (["-np", "2", *analyze, "gone"], "does not exist"),
                         ([*analyze, "run", ":", *analyze, "real"], "the same arguments")):
        done = trial.run("mpirun.mpich", *words)
        assert done.returncode == 1 and done.stderr.count("sonde: ") == 1 and cause in done.stderr
    assert not (trial.run_folder / "meta.db").exists()


def test_one_ranks_script_analyses_alone(trial: Trial) -> None:
    need("mpirun.mpich")
    trial.record("true", options=["--no-analyze"])
    trial.allow_leaks_of_mpi()
    trial.must("mpirun.mpich", "-np", "2", "sh", "-c",
               f"[ $PMI_RANK = 0 ] || '{trial.command}' analyze run; true")
    assert (trial.run_folder / "meta.db").exists()


@pytest.mark.parametrize("fraction", ["0.25", "1/4", " 25 %", "0,25"])
def test_fraction_of_the_ranks(trial: Trial, fraction: str) -> None:
    for rank in range(16):
        done = trial.run(trial.command, "record", "-o", "run", "-f", fraction, "sh", "-c", "exit 3",
                         **slurm(rank) | {"SLURM_NTASKS": "16"})
        assert done.returncode == 3
    assert (trial.run_folder / "meta.db").exists()
    assert [row["rank"] for row in trial.rows("by-rank")] == ["0", "2", "5", "10", "13"]
    assert "Only 5 of the job’s 16 ranks" in trial.info()["notes"][0]
    assert "1/10" in trial.refusal("record", "-f", "10", "true", status=2)
