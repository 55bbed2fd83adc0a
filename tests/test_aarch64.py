"""The unwinder on AArch64 code, under qemu-user."""
import platform
import shlex

import pytest

from driver import ROOT, Trial, call_script, need

pytestmark = pytest.mark.skipif(platform.machine() == "aarch64", reason="all tests run natively")
# This kind of signature is quick to emulate.
EMULATOR = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L"]


@pytest.fixture(scope="module")
def system() -> str:
    """Debian's arm64 packages, unpacked."""
    need("qemu-aarch64", "aarch64-linux-gnu-gcc")
    return call_script("unpack_debian", "bookworm", "arm64", "libunwind-dev")


def test_unwinder_agrees_with_the_runtimes(trial: Trial, system: str) -> None:
    root, record = shlex.quote(system), shlex.quote(str(ROOT / "backend" / "record"))
    compiler = (f"aarch64-linux-gnu-gcc --sysroot={root} -std=gnu2x -D_GNU_SOURCE -I{record} "
                f"-idirafter {root}/usr/include/aarch64-linux-gnu")
    libraries = f"{root}/usr/lib/aarch64-linux-gnu"
    trial.shell(f"{compiler} -c {record}/unwind/*.c")
    for flags in "-O0", "-O2 -fomit-frame-pointer", "-O2 -mbranch-protection=standard":
        trial.shell(f"{compiler} {flags} @/unwind-self.c *.o -o unwind -L{libraries} "
                    f"-Wl,-rpath-link,{libraries}:{root}/lib/aarch64-linux-gnu -lunwind-aarch64")
        done = trial.must(*EMULATOR, system, "./unwind")
        compared, wrong = map(int, done.stdout.split())
        assert compared >= 400 and wrong == 0, flags
