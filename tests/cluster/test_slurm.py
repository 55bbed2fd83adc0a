"""Jobs under a real Slurm."""
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from driver import Trial, need, wait_for
from slurm import run_slurm


@pytest.fixture(scope="module")
def daemons() -> Iterator[dict[str, str]]:
    need("munged", "slurmctld", "slurmd", "srun", "mpicc.openmpi", "mpicc.mpich")
    if os.geteuid():
        pytest.skip("Slurm's daemons need root")
    with tempfile.TemporaryDirectory(prefix="sonde-slurm-") as folder:
        with run_slurm(Path(folder)) as variables:
            yield variables


@pytest.fixture
def cluster(trial: Trial, daemons: dict[str, str]) -> Trial:
    trial.environment |= daemons | {"PATH": f"{trial.command.parent}:{trial.environment['PATH']}",
                                    "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo",
                                    "OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_pml": "ob1"}
    trial.build("mpicc.openmpi -O2 -g @/ranks.c -o ranks")
    return trial


def submit(trial: Trial, script: str, *options: str) -> str:
    (trial.folder / "job").write_text(f"#!/bin/sh -e\n{script}\n")
    return trial.must("sbatch", "--parsable", "-o", "output", "--open-mode=append", *options,
                      "job").stdout.strip()


def await_end(trial: Trial, job: str) -> str:
    wait_for(lambda: not trial.must("squeue", "-h", "-j", job).stdout, "the job's end")
    return (trial.folder / "output").read_text()


@pytest.mark.parametrize("line, name", [
    ("srun sonde record ./ranks", "ranks-{}.0.sonde"),
    ("sonde record srun -n 4 ./ranks", "ranks-{}.sonde")])
def test_batch_job_on_two_nodes(cluster: Trial, line: str, name: str) -> None:
    job = submit(cluster, line, "-N2", "-n4")
    output = await_end(cluster, job)
    cluster.run_folder = cluster.folder / name.format(job)
    assert output.count("sonde: ") == 1 and (cluster.run_folder / "meta.db").exists(), output
    assert (cluster.info()["ranks"], cluster.info()["notes"]) == (4, [])
    cluster.check_counts(output, ["MPI calls", "MPI bytes sent"])
    done = cluster.must("srun", "-N2", "sonde", "analyze", cluster.run_folder)
    assert done.stderr.count("sonde: ") == 1 and "Analysed" in done.stderr


@pytest.mark.parametrize("interface", ["none", "pmi2"])
def test_from_the_login_node(cluster: Trial, interface: str) -> None:
    cluster.record("srun", f"--mpi={interface}", "-p", "test", "-N2", "-n3", "--export=NONE",
                   "/bin/sleep", "0.1")
    assert cluster.info()["ranks"] == 3
    done = cluster.must("srun", f"--mpi={interface}", "-N2", "sonde", "record", "-o", "inner", "true")
    assert done.stderr.count("Recorded") == 1
    assert "“srun … sonde record ./app”" in cluster.sonde("record", "sh", "-c",
                                                          "srun -n2 sleep 0.1").stderr


def test_requeued_job(cluster: Trial) -> None:
    job = submit(cluster, "srun sonde record -o run sh -c 'touch here-$SLURM_PROCID; "
                          "[ -n \"$SLURM_RESTART_COUNT\" ] || sleep 60'", "-N2", "--requeue")
    wait_for(lambda: len(list(cluster.folder.glob("here-*"))) == 2, "the ranks")
    cluster.must("scontrol", "requeue", job)
    wait_for(lambda: cluster.must("squeue", "-h", "-j", job, "-o", "%t").stdout == "PD\n",
             "the requeueing")
    cluster.must("scontrol", "update", f"JobId={job}", "StartTime=now")
    assert await_end(cluster, job).count("requeued. Its earlier attempt") == 1
    for cluster.run_folder in cluster.folder / "run", cluster.folder / f"run-{job}-attempt-1":
        assert cluster.info()["ranks"] == 2
