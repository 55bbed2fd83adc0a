"""Ranks find each other under every launcher, and Sonde's trouble ends no job."""
import random
import re
import shutil

import pytest

from driver import CC, Done, Trial, contents, need

LAUNCHERS = {
    "slurm": "SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_PROCID={rank} SLURM_NTASKS={size}",
    "slurm-pmix": "SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_PROCID={rank} SLURM_NTASKS={size} "
                  "PMIX_RANK={rank} PMIX_NAMESPACE=slurm.pmix.77.3",
    "flux": "FLUX_JOB_ID=f77 FLUX_TASK_RANK={rank} FLUX_JOB_SIZE={size} "
            "PMI_RANK={rank} PMI_SIZE={size}",
    "flux-without-pmi": "FLUX_JOB_ID=f77 FLUX_TASK_RANK={rank} FLUX_JOB_SIZE={size} SLURM_JOB_ID=5 "
                        "SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=1",
    "intel": "I_MPI_HYDRA_UUID=5ca1ab1e PMI_RANK={rank} PMI_SIZE={size} LSB_JOBID=77",
    "pals": "PALS_APID=0a1b PALS_RANKID={rank} PALS_LOCAL_SIZE=1 PMIX_RANK={rank} PBS_JOBID=77.server",
    "mpirun_rsh": "MV2_COMM_WORLD_RANK={rank} MV2_COMM_WORLD_SIZE={size} PBS_JOBID=77.server",
    "unknown": "PMI_RANK={rank} SLURM_JOB_ID=77 SLURM_STEP_ID={rank}",
}
# No rank ends before all have started, as under MPI.
MEET = 'touch here-$$; until [ $(ls here-* | wc -l) -ge $0 ]; do sleep 0.02; done; echo ran; exit 3'


def run_job(trial: Trial, launcher: str, size: int, *options: str,
            special: dict[int, str] | None = None) -> list[Done]:
    """Each shell stands for the daemon of one host. `special` goes before some ranks' commands."""
    trial.shell("rm -f here-*")
    ranks = {rank: trial.start(
        "sh", "-c",
        f'{launcher.format(rank=rank, size=size)} {(special or {}).get(rank, "")} "$@"; exit $?',
        "sh", trial.command, "record", *options, "sh", "-c", MEET, str(size))
        for rank in random.Random(size).sample(range(size), size)}
    outputs = {rank: process.communicate(timeout=60) for rank, process in ranks.items()}
    return [Done([], ranks[rank].returncode, *outputs[rank]) for rank in range(size)]


def said(job: list[Done]) -> str:
    """What Sonde has said of a job that has run to its end."""
    assert [(rank.returncode, rank.stdout) for rank in job] == [(3, "ran\n")] * len(job), job
    return "".join(rank.stderr for rank in job)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_ranks_find_each_other(trial: Trial, launcher: str) -> None:
    for number in "", "-2":
        assert said(run_job(trial, LAUNCHERS[launcher], 3)).count("sonde: ") == 1
        (trial.run_folder,) = (path for path in trial.folder.glob("*.sonde")
                               if re.fullmatch(rf"sh-f?77(\.3)?{number}\.sonde", path.name))
        assert (trial.run_folder / "meta.db").exists() and trial.info()["ranks"] == 3
    assert not list(trial.folder.glob(".sonde*"))
    before = contents(trial.run_folder)
    again = run_job(trial, LAUNCHERS[launcher], 3, "-o", trial.run_folder.name)
    assert [rank.returncode for rank in again] == [125] * 3 and contents(trial.run_folder) == before


def test_ranks_agree_on_a_name(trial: Trial) -> None:
    """Open MPI may start a rank by ssh, without the scheduler's variables."""
    said(run_job(trial, "OMPI_COMM_WORLD_RANK={rank} OMPI_COMM_WORLD_SIZE={size} PMIX_NAMESPACE=9", 3,
                 special={0: "PBS_JOBID=77.server"}))
    (trial.run_folder,) = trial.folder.glob("*.sonde*")
    assert trial.info()["ranks"] == 3


def test_requeued_job_keeps_every_attempt(trial: Trial) -> None:
    kept = []
    for restart in range(3):
        words = said(run_job(trial, f"SLURM_RESTART_COUNT={restart} {LAUNCHERS['slurm']}", 4, "-o",
                             "run"))
        assert words.count("requeued") == min(restart, 1) and trial.info()["ranks"] == 4
        kept.append(sorted(contents(trial.run_folder).values()))
    for attempt in 1, 2:
        earlier = contents(trial.folder / f"run-77-attempt-{attempt}")
        assert sorted(earlier.values()) == kept[attempt - 1]
    other = run_job(trial, f"SLURM_RESTART_COUNT=5 {LAUNCHERS['slurm']} SLURM_JOB_ID=78", 2, "-o",
                    "run")
    assert [rank.returncode for rank in other] == [125, 125]


def test_requeued_script_without_ranks(trial: Trial) -> None:
    for restart in "0", "1":
        trial.sonde("record", "-o", "a.sonde", "true", SLURM_JOB_ID="77", SLURM_RESTART_COUNT=restart)
    assert "exists" in trial.refusal("record", "-o", "a.sonde", "true", status=125, SLURM_JOB_ID="77",
                                     SLURM_RESTART_COUNT="1")
    trial.sonde("record", "true", SLURM_JOB_ID="77")
    assert {path.name for path in trial.folder.glob("*.sonde")} == {
        "a.sonde", "a-77-attempt-1.sonde", "true-77.sonde"}


@pytest.mark.parametrize("hosts", [1, 3])
def test_a_host_without_the_counter(trial: Trial, hosts: int) -> None:
    trial.need_perf_events()
    trial.build(f"{CC} @/no-perf.c -o no-perf")
    launcher = f"SLURM_STEP_NUM_NODES={hosts} {LAUNCHERS['slurm']}"
    words = said(run_job(trial, launcher, 3, "-o", "run", "-e", "page-faults@1",
                         special={0: "./no-perf"}))
    assert "Ranks have run without “page-faults@1”" in words and trial.info()["ranks"] == 3
    assert [float(trial.rows("top-down", "--ranks", rank)[0]["page-faults (I)"]) > 0
            for rank in "01"] == [False, True]


@pytest.mark.parametrize("options, hosts", [
    (["-e", "cylces"], 2), (["-e", "cpu@fast"], 2), (["-o", "nowhere/run"], 1),
    (["-e", "page-faults"], 1)])
def test_what_all_ranks_see_is_refused(trial: Trial, options: list[str], hosts: int) -> None:
    trial.build(f"{CC} @/no-perf.c -o no-perf")
    job = run_job(trial, f"SLURM_STEP_NUM_NODES={hosts} {LAUNCHERS['slurm']} ./no-perf", 2, *options)
    assert [(rank.returncode, rank.stdout) for rank in job] == [(125, "")] * 2
    assert not list(trial.folder.glob("*sonde*"))


def test_a_path_that_a_host_lacks(trial: Trial) -> None:
    assert "This rank records into" in said(run_job(trial, LAUNCHERS["slurm"], 2, "-o", "nowhere/run"))
    trial.run_folder = trial.folder / "sh-77.3.sonde"
    assert trial.info()["ranks"] == 2


@pytest.fixture
def shared(trial: Trial) -> str:
    """A launcher whose ranks see a cluster's file system."""
    trial.build(f"{CC} -shared -fPIC @/shared-folder.c -o shared.so")
    return f"LD_PRELOAD=./shared.so FOLDER_LOG=log {LAUNCHERS['slurm']}"


@pytest.mark.parametrize("size", [1, 2, 5, 24])
def test_one_rank_concludes_without_locks_or_listings(trial: Trial, shared: str, size: int) -> None:
    words = said(run_job(trial, shared, size, "-o", "run"))
    assert words.count("sonde: ") == 1 and "Recorded" in words
    calls = (trial.folder / "log").read_text().splitlines()
    assert len({call for call in calls if call.startswith("list")}) == 1 and len(calls) <= 5 * size + 2
    analysed = (trial.run_folder / "meta.db").stat().st_mtime_ns
    assert trial.info()["ranks"] == size
    assert (trial.run_folder / "meta.db").stat().st_mtime_ns == analysed


@pytest.mark.parametrize("seed", range(4))
def test_ranks_end_in_any_order(trial: Trial, seed: int) -> None:
    order = random.Random(seed).sample(range(9), 9)
    concluded = [rank for rank in order if "Recorded" in trial.shell(
        f"{LAUNCHERS['slurm'].format(rank=rank, size=9)} '{trial.command}' "
        "record -f 0.6 --no-analyze -o run true"
    ).stderr]
    chosen = {int(path.name) for path in trial.run_folder.glob("measurements/started/*")}
    assert 1 < len(chosen) < 9 and concluded == [rank for rank in order if rank in chosen][-1:]


@pytest.mark.parametrize("fault, cause",
                         [("quota", "Disk quota exceeded"), ("crash", "Sonde has crashed")])
def test_a_failing_rank_runs_on(trial: Trial, shared: str, fault: str, cause: str) -> None:
    job = run_job(trial, shared, 3, "-o", "run", special={1: f"FOLDER_FAULT={fault}"})
    assert cause in job[1].stderr and said(job).count(cause) == 1
    assert trial.info()["ranks"] >= 2


def test_a_full_disk_ends_no_job(trial: Trial, shared: str) -> None:
    words = said(run_job(trial, f"FOLDER_FAULT=full SLURM_STEP_NUM_NODES=1 {shared}", 2, "-o", "run"))
    assert words.count("No space left on device. The program runs unmeasured") == 2


def test_analyses_that_no_lock_parts(trial: Trial, shared: str) -> None:
    said(run_job(trial, LAUNCHERS["slurm"], 4, "--no-analyze", "-o", "job"))
    trial.run_folder = trial.folder / "job"
    for process in [trial.start(trial.command, "analyze", "job", LD_PRELOAD="./shared.so")
                    for _ in range(6)]:
        assert "Analysed" in process.communicate()[1]
    assert (trial.info()["ranks"], trial.info()["notes"]) == (4, [])
    assert not list(trial.run_folder.glob(".draft*"))


@pytest.mark.parametrize("size, padding", [(1025, 0), (2, 100_000_001)])
def test_a_large_job_is_not_held_for_its_analysis(trial: Trial, size: int, padding: int) -> None:
    def finish(rank: int) -> str:
        return trial.shell(f"{LAUNCHERS['slurm'].format(rank=rank, size=size)} '{trial.command}' "
                           "record -o run true").stderr
    assert finish(1) == ""
    with next(trial.run_folder.glob("measurements/*.samples")).open("ab") as file:
        file.truncate(file.tell() + padding)
    for rank in range(2, size):
        (trial.run_folder / f"measurements/finished/{rank}").mkdir()
    assert "“sonde analyze run”" in finish(0) and not (trial.run_folder / "meta.db").exists()


@pytest.mark.parametrize("line", [
    "srun -n 64 @./app in", "srun -n64 -N2 --mpi=pmix -l @./app ./app", "srun -p test -J app @./app",
    "srun --exclusive --partition test @sh -c true", "srun --new-flag @./app", "srun -- @./app -n 2",
    "srun --new-option value --mem 4G @./app", "srun -n1 @./app a : -n2 @true",
    "srun -D /far @./absent",
    "srun -n1 : -n2 @./app", "mpirun -np 4 --map-by node --mca btl self -x PATH @./app",
    "mpiexec -genv A true -env B=1 -launcher ssh -n 2 @./app : -n 1 @./app -np",
    "flux run -n4 -l @./app :",
    "mpiexec -n 8 --ppn 4 --depth 2 --cpu-bind depth @./app", "mpirun --oversubscribe @true ./app",
    "srun --multi-prog app", "mpirun --app app", "srun --new-option true ./app", "sbatch ./app",
    "srun --container-image x ./app", "flux batch ./app", "srun --new-flag ./absent in", "mpirun -np"])
def test_launcher_as_the_command(trial: Trial, line: str) -> None:
    """Sonde is to go where an @ stands. Without one it cannot tell, and is to say so."""
    launcher, *words = line.replace("@", "").split()
    trial.shell(f"printf '#!/bin/sh\\necho \"$*\"\\n' >{launcher};"
                f"chmod +x {launcher}; cp /bin/true app")
    done = trial.sonde("record", "-o", "run", "-e", "wait@f20", f"./{launcher}", *words)
    prefix = rf"{trial.command} record -o {trial.run_folder} --part-of \w+ -e wait@f20 -- "
    assert re.sub(prefix, "@", done.stdout).split() == line.split()[1:]
    assert ("cannot see through" in done.stderr) == ("@" not in line) == trial.run_folder.exists()


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_real_launcher_as_the_command(trial: Trial, mpi: str) -> None:
    need(f"mpicc.{mpi}", f"mpirun.{mpi}")
    trial.build(f"mpicc.{mpi} -O2 -g @/ranks.c -o ranks")
    done = trial.sonde("record", f"mpirun.{mpi}", "-np", "1", "./ranks", ":", "-np", "1", "ranks",
                       PBS_JOBID="7.a")
    trial.run_folder = trial.folder / "ranks-7.sonde"
    assert done.stderr.count("sonde: ") == 1 and trial.info()["ranks"] == 2
    trial.check_facts(done.stdout, tolerance=0.15)


def test_launcher_inside_a_script(trial: Trial) -> None:
    shutil.copy("/bin/sleep", trial.folder / "srun")
    assert "“srun … sonde record ./app”" in trial.record("sh", "-c", "./srun 0.2; true").stderr
