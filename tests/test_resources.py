"""`-e io` and `-e memory` count exactly."""
import signal

import pytest

from driver import CC, Trial, cost, need

BYTES = ["Bytes read", "Bytes written"]
HEAP = ["Bytes allocated", "Bytes leaked", "Bytes at peak"]
CXX = "c++ -std=c++17 -O2 -g -pthread"


@pytest.mark.parametrize("flags", ["", "-D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64", "-O0"])
def test_every_form_of_io(trial: Trial, flags: str) -> None:
    trial.build(f"{CC} {flags} @/counted/files.c -o files")
    done = trial.run(trial.command, "record", "-e", "IO", "-o", "run", "./files")
    assert done.returncode == -signal.SIGKILL
    trial.check_counts(done.stdout, BYTES)
    files = {row["file"].replace(f"{trial.folder}/", ""): (row["bytes written"], row["bytes read"])
             for row in trial.rows("files")}
    assert files == {"raw": ("1630", "1360"), "copy": ("300", "0"), "other": ("7", "0"),
                     "text": ("3610", "3610"), "bytes": ("20000", "20000"), "child": ("50", "0"),
                     "<pipes>": (str(len(done.stdout)), "0"), "<other files>": ("0", "0")}
    track = trial.rows("tracks")
    assert sum(float(row["bytes written"]) for row in track) == pytest.approx(
        trial.total("Bytes written"))


@pytest.mark.parametrize("allocator", ["system", "linked", "preloaded"])
def test_heap(trial: Trial, allocator: str) -> None:
    linked = "-Wl,--no-as-needed ./allocator.so" if allocator == "linked" else ""
    trial.build(f"{CXX} -fno-builtin -shared -fPIC @/counted/allocator.cpp -o allocator.so; "
                f"{CXX} @/counted/heap.cpp -o heap {linked}")
    command = ["env", "LD_PRELOAD=./allocator.so"] if allocator == "preloaded" else []
    trial.check_counts(trial.record(*command, "./heap", options=["-e", "MEMLEAK"]).stdout, HEAP)
    assert 1e7 < max(float(row["heap"]) for row in trial.rows("tracks")) < 1.01e7
    assert trial.info()["notes"] == []


def test_allocator_in_the_executable_is_named(trial: Trial) -> None:
    trial.build(f"{CXX} -fno-builtin @/counted/heap.cpp @/counted/allocator.cpp -o heap")
    assert "allocator in the executable" in trial.record("./heap", options=["-e", "memory"]).stderr


def test_fortran(trial: Trial) -> None:
    need("gfortran")
    trial.build("gfortran -O1 -fno-inline -g @/counted/resources.f90 -o resources")
    trial.record("./resources", options=["-e", "io", "-e", "memory"])
    rows = trial.rows("functions")
    assert cost(rows, "steps::store", "Bytes written (I)") == trial.total("Bytes written") == 80000
    assert cost(rows, "steps::fetch", "Bytes read (I)") == trial.total("Bytes read") == 80000
    assert cost(rows, "steps::leak", "Bytes leaked (I)") == 40000


def test_counted_events_take_no_rate(trial: Trial) -> None:
    assert "takes no rate" in trial.refusal("record", "-e", "io@100", "true", status=125)
