"""Each MPI that can be installed, with its own launcher, on what that takes for two hosts."""
from pathlib import Path
from typing import NamedTuple

import pytest

from driver import Trial, call_script, contents

TWO_HOSTS = ["-launcher", "fork", "-hosts", "localhost,127.0.0.1", "-ppn", "1"]
# A package, its library, the package that has the header, and the launcher's options.
MPIS = {
    "open-mpi-5": ("openmpi=5", "mpi", "openmpi=5", ["--oversubscribe"]),
    "mpich-5": ("mpich=5", "mpi", "mpich=5", TWO_HOSTS),
    "mpich-5-standard-abi": ("mpich=5", "mpi_abi", "mpich=5", TWO_HOSTS),
    "mvapich": ("mvapich", "mpi", "mvapich", TWO_HOSTS),
    "intel": ("impi_rt", "mpi", "mvapich", TWO_HOSTS),
    "intel-standard-abi": ("impi_rt", "mpi_abi", "mpich=5", TWO_HOSTS),
}


class Mpi(NamedTuple):
    launcher: list[str]
    flags: str


def install(package: str) -> Path:
    return Path(call_script("conda_prefix", package.split("=")[0], package))


@pytest.fixture(params=MPIS)
def mpi(request: pytest.FixtureRequest, trial: Trial) -> Mpi:
    package, library, headers, options = MPIS[request.param]
    prefix = install(package)
    trial.environment |= {"PATH": f"{prefix}/bin:{trial.environment['PATH']}", "FI_PROVIDER": "tcp",
                          "FI_TCP_IFACE": "lo", "MPIR_CVAR_CH4_NETMOD": "ofi", "I_MPI_FABRICS": "ofi",
                          "OMPI_MCA_btl": "self,sm", "OMPI_MCA_pml": "ob1"}
    return Mpi([f"{prefix}/bin/mpiexec", *options],
               f"{'-DMPI_ABI' * (library == 'mpi_abi')} -I{install(headers)}/include -L{prefix}/lib "
               f"-l{library} -Wl,-rpath,{prefix}/lib")


def test_counts_and_shared_analysis(trial: Trial, mpi: Mpi) -> None:
    trial.build(f"cc -O2 -g -w @/counted/messages.c -o messages {mpi.flags}")
    done = trial.record("./messages", launcher=[*mpi.launcher, "-n", "3"])
    assert done.stderr.count("sonde: ") == 1 and (trial.info()["ranks"],
                                                  trial.info()["notes"]) == (3, [])
    trial.check_counts((trial.folder / "facts").read_text(),
                       ["MPI calls", "MPI bytes sent", "MPI bytes received"])
    alone = contents(trial.run_folder)
    done = trial.must(*mpi.launcher, "-n", "2", trial.command, "analyze", "run")
    assert done.stderr.count("sonde: ") == 1 and "Analysed" in done.stderr
    assert contents(trial.run_folder) == alone


def test_launcher_as_the_command(trial: Trial, mpi: Mpi) -> None:
    trial.build(f"cc -O2 -g @/ranks.c -o ranks {mpi.flags}")
    done = trial.record(*mpi.launcher, "-n", "2", "./ranks")
    assert done.stderr.count("sonde: ") == 1 and trial.info()["ranks"] == 2
    trial.check_facts(done.stdout, tolerance=0.15)
    trial.check_counts(done.stdout, ["MPI calls", "MPI bytes sent"])
