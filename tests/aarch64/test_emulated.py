"""A cross-built Sonde under qemu-user. Only scripts/test-aarch64 runs these."""
import subprocess
from pathlib import Path

import pytest
from machine import SYSTEM, write_emulator_script

from driver import CC, Trial, cost
from test_aarch64 import EMULATOR
from test_units import CASES


# qemu-user has no process_vm_readv, through which test-unwinder reads its own stack.
@pytest.mark.parametrize("program, case", [case for case in CASES if case[0] != "test-unwinder"])
def test_unit(build: Path, program: str, case: str) -> None:
    done = subprocess.run([*EMULATOR, SYSTEM, build / "tests" / program, "-p", case],
                          capture_output=True, text=True)
    assert done.returncode == 0 and f"ok 1 {case}" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("flags", ["", "-mbranch-protection=standard"])
def test_record_and_analyse(trial: Trial, flags: str) -> None:
    trial.build(f"aarch64-linux-gnu-g{CC} {flags} @/truth.c -o truth")
    write_emulator_script(trial.folder / "program", trial.folder / "truth")
    trial.command = write_emulator_script(trial.folder / "sonde", trial.command)
    trial.check_facts(trial.record("./program").stdout, ["CPU time"])
    tree = trial.rows("top-down")
    assert cost(tree, "<partial call paths>") < 0.02 * trial.total()
    (kernel,) = (row for row in tree if row["name"] == "inlined_kernel")
    (loop,) = (row for row in tree if row["parent"] == kernel["id"] and row["kind"] == "loop")
    assert kernel["kind"] == "inline"
    assert cost([loop], loop["name"]) == pytest.approx(cost(tree, "inlined_kernel"), rel=0.05)
