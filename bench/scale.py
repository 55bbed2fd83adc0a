"""Analysis of simulated jobs, whose ranks draw their samples from a real run of CPython."""
import json
import re
import shutil
import subprocess
import time
from pathlib import Path

from measuring import HERE, MPIRUN, Command, Setting, bytes_in, heading, row, run, spread


def find_private_megabytes(setting: Setting) -> float:
    process = subprocess.Popen([setting.sonde, "analyze", "job"], stderr=subprocess.DEVNULL)
    sizes = [0]
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        sizes += map(int, re.findall(r"RssAnon:\s*(\d+)", status))
        time.sleep(0.005)
    return max(sizes) / 1024


def time_stages(setting: Setting, analyze: Command) -> str:
    """Profiles two members with Sonde: their CPU time in the two passes, and in all else."""
    shutil.rmtree("own", ignore_errors=True)
    run([setting.sonde, "record", "-o", "own", *MPIRUN, "2", *analyze])
    seconds = {item["name"]: item["CPU time (I)"] for item in json.loads(
        run([setting.sonde, "report", "own", "-v", "functions", "-f", "json"]))}
    shared = seconds["sonde_survey_new"] + seconds["sonde_attribute"]
    whole = seconds["sonde_analyze_run"] + seconds["sonde_team_serve"]
    return f"{shared:.1f} s + {whole - shared:.1f} s"


def report(setting: Setting) -> None:
    run([setting.sonde, "record", "-o", "model", setting.python, HERE / "interpreter.py"])
    model = max(Path("model/measurements").glob("*.samples"), key=lambda path: path.stat().st_size)
    heading("Ranks", "Samples a rank", "One process", "Two MPI processes", "CPU: shared + lead's",
            "Private memory", "Measurements", "Database")
    for ranks, samples in (1000, 2500), (1000, 25000), (4000, 2500):
        run([setting.build / "bench" / "simulate", model, "job", str(ranks), str(samples)])
        measured = bytes_in(Path("job"))
        analyze: Command = [setting.sonde, "analyze", "job"]
        row(f"{ranks:,}", f"{samples:,}", spread(setting.time(analyze)[0], "s"),
            spread(setting.time([*MPIRUN, "2", *analyze])[0], "s"), time_stages(setting, analyze),
            f"{find_private_megabytes(setting):.0f} MB", f"{measured / 1e6:.0f} MB",
            f"{(bytes_in(Path('job')) - measured) / 1e6:,.0f} MB")
        shutil.rmtree("job")
