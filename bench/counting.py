"""What counting calls costs: MPI, OpenMP, the heap beside heaptrack, and functions beside uftrace."""
import re
import shutil

from measuring import HERE, MPIRUN, Command, Setting, heading, measure, row, run, spread
from recording import record


def find_microseconds(command: Command) -> float:
    found = re.search(r"_us=([\d.]+)", run(command))
    assert found
    return float(found[1])


def added(setting: Setting, what: str, launcher: Command, program: str, *options: str) -> None:
    pairs = [(find_microseconds([*launcher, program]),
              find_microseconds([*launcher, *record(setting, *options, program)]))
             for _ in range(2 * setting.repeats + 1)]
    costs = [recorded - alone for alone, recorded in pairs]
    row(what, spread(costs, "µs"), f"the call alone: {spread([alone for alone, _ in pairs], 'µs')}")


def heap(setting: Setting) -> None:
    run(["cc", "-O2", "-g", HERE / "allocate.c", "-o", "allocate"])
    ours, peers = [], []
    for _ in range(2 * setting.repeats + 1):
        alone = measure(["./allocate"])[0]
        ours.append(measure(record(setting, "-e", "memory", "./allocate"))[0] - alone)
        if shutil.which("heaptrack"):
            peers.append(measure(["heaptrack", "-o", "peer", "./allocate"])[0] - alone)
    row("Added to 4.9 million allocations by `-e memory`", spread(ours, "s"),
        f"heaptrack: {spread(peers, 's')}" if peers else "")


def calls(setting: Setting, flag: str) -> None:
    run(["cc", "-O2", "-g", flag, HERE / "calls.c", "-o", "calls"])
    ours, peers = [], []
    for _ in range(2 * setting.repeats + 1):
        alone = measure(["./calls"])[0]
        ours.append((measure(record(setting, "-e", "calls", "./calls"))[0] - alone) / 15e-3)
        if shutil.which("uftrace"):
            peers.append((measure(["uftrace", "record", "--no-libcall", "./calls"])[0] - alone) / 15e-3)
    row(f"Added to a call by `-e calls`, with `{flag}`", spread(ours, "ns"),
        f"uftrace: {spread(peers, 'ns')}" if peers else "")


def report(setting: Setting) -> None:
    heading("What", "Sonde", "Yardstick")
    for name, mpi, launcher in (("Open MPI", "openmpi", MPIRUN),
                                ("MPICH", "mpich", ["mpirun.mpich", "-np"])):
        run([f"mpicc.{mpi}", "-O2", "-g", HERE / "ping-pong.c", "-o", "ping-pong"])
        added(setting, f"Added to an MPI call by `-e mpi`, {name}", [*launcher, "2"], "./ping-pong",
              "-e", "mpi")
    for name, compiler in ("libgomp", "gcc"), ("LLVM's runtime", "clang"):
        run([compiler, "-O2", "-g", "-fopenmp", HERE / "regions.c", "-o", "regions"])
        added(setting, f"Added to a parallel region, {name}", [], "./regions")
    heap(setting)
    for flag in "-finstrument-functions", "-pg":
        calls(setting, flag)
