"""What the benchmarks share: running a command, and printing a row of the table."""
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
Command = Sequence[str | Path]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np"]


@dataclass
class Setting:
    build: Path
    python: str
    repeats: int

    @property
    def sonde(self) -> Path:
        return self.build / "cli" / "sonde"

    def repeat(self, take: Callable[[], float]) -> list[float]:
        return [take() for _ in range(self.repeats)]

    def time(self, command: Command) -> tuple[list[float], float]:
        """The seconds of each repeat, and the most megabytes."""
        seconds, megabytes = zip(*(measure(command) for _ in range(self.repeats)))
        return list(seconds), max(megabytes)

    def cost(self, command: Command) -> str:
        seconds, megabytes = self.time(command)
        return f"{spread(seconds, 's')}, {megabytes:.0f} MB"


def run(command: Command, **variables: str) -> str:
    return subprocess.run(command, env=os.environ | variables, check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def measure(command: Command) -> tuple[float, float]:
    """Seconds, and megabytes at the peak, mapped files included."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def figure(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 999.5 else f"{value:,.0f}"


def spread(values: list[float], unit: str) -> str:
    return f"{figure(statistics.median(values))} {unit} ({figure(min(values))}–{figure(max(values))})"


def middle(values: list[float], unit: str) -> str:
    """For many noisy values: the median, and the quartiles."""
    return spread(statistics.quantiles(values), unit)


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def heading(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
