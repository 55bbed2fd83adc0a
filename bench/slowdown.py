"""How much longer a program takes when it is recorded with the default settings."""
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from measuring import HERE, MPIRUN, Command, Setting, heading, measure, middle, row, run
from recording import record

MPI_LOOPS = {"test": "`MPI_Test`", "probe": "`MPI_Iprobe`", "testany": "`MPI_Testany` on 130 requests",
             "waitany": "`MPI_Waitany` on 1,000", "exchange": "`MPI_Irecv`, `MPI_Isend`, `MPI_Waitall`",
             "reduce": "`MPI_Allreduce`", "put": "`MPI_Put` and flush"}
OTHER_LOOPS = {"lock": "An OpenMP lock", "critical": "A critical section", "fork": "`fork` and exit"}
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def compare(setting: Setting, n_pairs: int, seconds: Callable[[Command], float], launcher: Command,
            program: Command) -> list[float]:
    return [seconds([*launcher, *record(setting, *program)]) / seconds([*launcher, *program])
            for _ in range(n_pairs)]


def loops(setting: Setting, names: dict[str, str], builds: dict[str, tuple[Command, Command]]) -> None:
    heading("A loop of nothing but", *builds)
    for i, (compiler, _) in enumerate(builds.values()):
        run([*compiler, "-O2", "-g", "-fopenmp", HERE / "only-calls.c", "-o", f"only-calls-{i}"])
    for loop, name in names.items():
        ratios = [compare(setting, setting.repeats, lambda command: float(run(command)), launcher,
                          [f"./only-calls-{i}", loop])
                  for i, (_, launcher) in enumerate(builds.values())]
        row(name, *(f"{statistics.median(column):.2f}" for column in ratios))


def write_hpcc_input() -> None:
    lines = HPCC_INPUT.read_text().splitlines()
    lines[5], lines[10] = "3000 Ns", "1 Ps"
    Path("hpccinf.txt").write_text("\n".join(lines) + "\n")


def programs(setting: Setting) -> None:
    heading("Program", "Elapsed time, recorded against not")
    two_ranks = [*MPIRUN, "2"]
    jobs: dict[str, tuple[Command, Command]] = {
        "CPython": ([], [setting.python, HERE / "interpreter.py"])}
    if shutil.which("lmp"):
        jobs["LAMMPS, 2 ranks"] = (two_ranks, ["lmp", "-log", "none", "-screen", "none", "-in",
                                               HERE / "liquid.lmp"])
    if HPCC_INPUT.exists():
        write_hpcc_input()
        jobs["HPCC, 2 ranks"] = (two_ranks, ["hpcc"])
    for name, job in jobs.items():
        ratios = compare(setting, 3 * setting.repeats, lambda command: measure(command)[0], *job)
        row(name, middle(ratios, "times"))


def report(setting: Setting) -> None:
    open_mpi = [*MPIRUN, "1"]
    loops(setting, MPI_LOOPS, {"Open MPI": (["mpicc.openmpi"], open_mpi),
                               "MPICH": (["mpicc.mpich"], ["mpirun.mpich", "-np", "1"])})
    loops(setting, OTHER_LOOPS, {"GCC": (["mpicc.openmpi"], open_mpi),
                                 "LLVM": (["env", "OMPI_CC=clang", "mpicc.openmpi"], open_mpi)})
    programs(setting)
