"""The portable archive needs nothing of the host but glibc, and leaves the host's programs alone."""
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from driver import AS_NOBODY, CC, Trial, call_script, cost
from hazards import build_hazard


def test_contents(pytestconfig: pytest.Config, trial: Trial) -> None:
    archive = Path(pytestconfig.getoption("--archive"))
    top = f"sonde-{trial.sonde('--version').stdout.split()[1]}-{os.uname().machine}"
    assert archive.name == f"{top}.tar.gz" and archive.stat().st_size < 15e6
    with tarfile.open(archive) as file:
        assert {name.split("/")[0] for name in file.getnames()} == {top}
    assert [path.name for path in (trial.prefix / "bin").iterdir()] == ["sonde"]
    licences = (trial.prefix / "licenses/README").read_text()
    for name in "glib", "elfutils", "libunwind", "papi", "cupti", "dejavu", "libiberty":
        assert name in licences
    home = str(Path.home()).encode() + b"/"
    assert not [path for path in trial.prefix.glob("[bl]i*/**/*") if path.is_file()
                and home in path.read_bytes()]


def test_host_with_nothing_but_glibc(trial: Trial) -> None:
    if os.geteuid() or trial.run("unshare", "-m", "true").returncode:
        pytest.skip("a root folder of its own takes root, and a namespace")
    tools = call_script("glibc_tools", "2.28")
    trial.build(f"{tools}/bin/*-conda-linux-gnu-g{CC} @/truth.c -o truth")
    root = trial.folder / "root"
    trial.shell("mkdir -p root/proc root/sys root/dev root/lib64 root/opt; mkdir -m 777 root/tmp;"
                "mv truth root; cd root;"
                f"cp -a '{trial.prefix}' 'opt/my sonde';"
                f"cp -L {tools}/*/sysroot/lib64/ld-linux* lib64; "
                "for name in c m dl pthread rt resolv; do "
                f"cp -L {tools}/*/sysroot/lib64/lib$name.so.? lib64; done")
    trial.command = trial.folder / "inside"
    trial.command.write_text(
        "#!/bin/sh\nexec unshare -m sh -c 'mount -t proc proc root/proc; "
        "mount --rbind /dev root/dev; mount --rbind /sys root/sys; "
        "HOME=/tmp exec chroot --userspec=65534:65534 root "
        "\"/opt/my sonde/bin/sonde\" \"$@\"' sh \"$@\"\n")
    trial.command.chmod(0o755)
    trial.run_folder = Path("/tmp/run")
    counter = ["-e", "perf::PAGE-FAULTS@1"] if "page-faults" in trial.sonde("events").stdout else []
    trial.check_facts(trial.record("/truth", options=counter).stdout)
    assert trial.info()["audit"]["complete_stacks"] > 0.99 and (root / "tmp/run/meta.db").exists()
    assert not counter or trial.total(counter[1][:-2]) > 0
    assert cost(trial.rows("top-down"), "inlined_kernel") > 0
    picture = trial.sonde("report", "/tmp/run", "-v", "flame", "-f", "svg")
    assert picture.stderr == "" and len(set(re.findall(r'id="(glyph[^"]*)"', picture.stdout))) > 15
    assert "inlined_kernel" in trial.sonde("report", "/tmp/run", "-f", "html").stdout


def test_libraries_stay_apart(trial: Trial) -> None:
    """A module or a conda environment puts libraries of the same names first."""
    program = build_hazard(trial, "process-state.c")
    for name in "libglib-2.0.so.0", "libunwind.so.8", "libdw.so.1", "libzstd.so.1":
        (trial.folder / name).write_text("not a library")
    trial.environment["LD_LIBRARY_PATH"] = str(trial.folder)
    done = trial.record(program, launcher=AS_NOBODY)
    assert [line for line in done.stdout.splitlines() if "=" in line] == [
        line for line in trial.must(*AS_NOBODY, program).stdout.splitlines() if "=" in line]
    trial.check_facts(done.stdout)
    shutil.rmtree(trial.run_folder)
    mapped = set(re.findall(rf"{trial.prefix}/\S*/(\S+)",
                            trial.record("cat", "/proc/self/maps").stdout))
    assert mapped and all(re.match(r"libsonde-(preload|rules|with-unwind)", name) for name in mapped)
    assert "True" not in trial.sonde("record", "-o", "python", "/usr/bin/python3", "-c", (
        "import ctypes; print([hasattr(ctypes.CDLL(None), name) for name in "
        "('g_malloc', '_Ux86_64_step', 'unw_backtrace', 'ZSTD_compress')])")).stdout
