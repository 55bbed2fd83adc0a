"""Rules name a planted problem, and keep silent about its healthy twin."""
import json
import os
import platform
import shutil
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

from driver import CC, Trial, need


def findings(trial: Trial, *command: str, **how: Any) -> dict[str, Any]:
    shutil.rmtree(trial.run_folder, ignore_errors=True)
    trial.record(*command, **how)
    found = json.loads(trial.sonde("report", trial.run_folder, "-v", "findings", "-f", "json").stdout)
    seconds = [finding["seconds"] for finding in found]
    assert seconds == sorted(seconds, reverse=True)
    return {finding["kind"]: finding for finding in reversed(found)}


@pytest.mark.parametrize("problem, event, kind, scope", [
    pytest.param("lock", "cpu", "lock-contention", "burn", marks=pytest.mark.alone),
    ("divide", "cpu", "division", "loop at planted.c"),
    ("call", "cpu", "library-calls", "loop at planted.c"),
    ("churn", "cpu", "allocation-churn", "churn"),
    ("leak", "memory", "leak", "leak"),
    ("pieces", "io", "small-io", "write_pieces"),
    ("again", "io", "repeated-io", "read_again"),
])
def test_planted_and_healthy(trial: Trial, problem: str, event: str, kind: str, scope: str) -> None:
    trial.build(f"{CC} @/planted.c -o planted -lm")
    found = findings(trial, "./planted", problem, options=["-e", event])
    assert found[kind]["scope"].startswith(scope)
    assert kind not in findings(trial, "./planted", problem, "healthy", options=["-e", event])


@pytest.mark.parametrize("kind, flags, healthy_flags", [
    ("unoptimised", "-O0", "-O2"),
    ("scalar-loop", "-fno-tree-vectorize", "-O3"),
])
def test_how_it_was_built(trial: Trial, kind: str, flags: str, healthy_flags: str) -> None:
    trial.build(f"{CC} {flags} @/planted.c -o slow -lm; {CC} {healthy_flags} @/planted.c -o fast -lm")
    assert findings(trial, "./slow", "multiply")[kind]["place"].startswith("planted.c:")
    assert kind not in findings(trial, "./fast", "multiply")


def test_narrow_vectors(trial: Trial) -> None:
    if platform.machine() != "x86_64" or "avx2" not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip("this processor has no vectors wider than 128 bits")
    trial.build(f"{CC} -O3 @/planted.c -o slow -lm; {CC} -O3 -mavx2 @/planted.c -o fast -lm")
    assert "vectors of 128 bits" in findings(trial, "./slow", "multiply")["narrow-vectors"]["text"]
    assert not {"narrow-vectors", "scalar-loop"} & set(findings(trial, "./fast", "multiply"))


@pytest.mark.parametrize("problem, kind, scope", [
    ("late", "late-sender", "prepare"),
    ("pieces", "tiny-messages", "send_pieces"),
    ("wander", "binding", ""),
])
@pytest.mark.alone
def test_planted_among_ranks(trial: Trial, problem: str, kind: str, scope: str) -> None:
    need("mpicc.mpich")
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("two ranks need two processors")
    trial.build("mpicc.mpich -D_GNU_SOURCE -O2 -g @/planted-ranks.c -o planted")
    launcher = ["mpirun.mpich", "-np", "2"]
    assert findings(trial, "./planted", problem, launcher=launcher)[kind]["scope"] == scope
    assert kind not in findings(trial, "./planted", problem, "healthy", launcher=launcher)


@pytest.mark.alone
def test_oversubscription(trial: Trial) -> None:
    trial.build(f"{CC} @/planted.c -o planted -lm")
    processors = sorted(os.sched_getaffinity(0))
    command = ("./planted", "solve", "healthy")
    found = findings(trial, *command, launcher=["taskset", "-c", str(processors[0])])
    assert found["oversubscription"]["text"].startswith("2 busy threads share 1 processor")
    assert ("oversubscription" in findings(trial, *command)) == (len(processors) < 2)


@pytest.mark.alone
def test_serial_section(trial: Trial) -> None:
    trial.build("gcc -O2 -g -fopenmp @/counted/openmp.c -o openmp")
    assert findings(trial, "./openmp", "unbalanced")["serial"]["scope"] == "alone"
    assert "serial" not in findings(trial, "./openmp", "tasks")


@pytest.mark.alone
def test_late_rank(trial: Trial) -> None:
    need("mpicc.openmpi")
    trial.build("mpicc.openmpi -O2 -g @/ranks.c -o ranks")
    found = findings(trial, "./ranks", launcher=["mpirun.openmpi", "-np", "4"])
    assert found["imbalance"]["scope"] == "solve"
    assert "late-sender" not in found


def test_web_page_keeps_text_as_text(trial: Trial) -> None:
    trial.build(f"{CC} @/planted.c -o planted -lm")
    trial.record("./planted", "divide")
    page = trial.sonde("report", trial.run_folder, "--format", "html").stdout
    root = ElementTree.fromstring(page)
    assert "divide" in root.findtext(".//h1", "")
    assert root.findall(".//svg/rect") and root.findall(".//article")
    shutil.rmtree(trial.run_folder)
    shutil.copy(trial.folder / "planted", trial.folder / "<script>&")
    trial.record("./<script>&", "multiply")
    root = ElementTree.fromstring(trial.sonde("report", trial.run_folder, "--format", "html").stdout)
    assert not root.findall(".//script") and "<script>&" in "".join(root.itertext())
