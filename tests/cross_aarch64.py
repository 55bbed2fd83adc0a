"""A cross-built Sonde under qemu-user. Only scripts/test-aarch64 runs these."""
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from driver import CC, Trial, cost
from test_aarch64 import EMULATOR
from test_units import CASES

SYSTEM = os.environ["SONDE_ARM64_ROOT"]


# qemu-user has no process_vm_readv, through which test-unwinder reads its own stack.
@pytest.mark.parametrize("program, case", [case for case in CASES if case[0] != "test-unwinder"])
def test_unit(build: Path, program: str, case: str) -> None:
    done = subprocess.run([*EMULATOR, SYSTEM, build / "tests" / program, "-p", case],
                          capture_output=True, text=True)
    assert done.returncode == 0 and f"ok 1 {case}" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("flags", ["", "-mbranch-protection=standard"])
def test_record_and_analyse(trial: Trial, flags: str) -> None:
    """An emulated process cannot exec another, so scripts start the emulator for each."""
    trial.build(f"aarch64-linux-gnu-g{CC} {flags} @/truth.c -o truth")
    for name, program in ("sonde", trial.command), ("program", trial.folder / "truth"):
        (trial.folder / name).write_text(
            '#!/bin/sh\npreload=$LD_PRELOAD; unset LD_PRELOAD\n'
            f'exec {shlex.join([*EMULATOR, SYSTEM])} '
            f'-E "LD_PRELOAD=$preload" {shlex.quote(str(program))} "$@"\n')
        (trial.folder / name).chmod(0o755)
    trial.command = trial.folder / "sonde"
    trial.check_facts(trial.record("./program").stdout, ["CPU time"])
    tree = trial.rows("top-down")
    assert cost(tree, "<partial call paths>") < 0.02 * trial.total()
    (kernel,) = (row for row in tree if row["name"] == "inlined_kernel")
    (loop,) = (row for row in tree if row["parent"] == kernel["id"] and row["kind"] == "loop")
    assert kernel["kind"] == "inline"
    assert cost([loop], loop["name"]) == pytest.approx(cost(tree, "inlined_kernel"), rel=0.05)
