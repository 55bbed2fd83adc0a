"""An emulated AArch64 machine with Debian 11's kernel, which runs commands for the tests.

Its CPU timers signal inside system calls, as those of Linux 4.18 do, and it has hardware counters.
Its clock goes by instructions, so other work on the host changes no time in it.
"""
import os
import select
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from driver import Done, Trial, Word
from test_aarch64 import EMULATOR

SYSTEM, KERNEL = (Path(os.environ[f"SONDE_ARM64_{name}"]) for name in ("ROOT", "KERNEL"))
MODULES = "virtio virtio_ring virtio_mmio 9pnet 9pnet_virtio fscache 9p"
INIT = f"""#!/busybox sh
/busybox --install -s /
export PATH=/
for name in {MODULES}; do insmod $name.ko; done
mkdir system host proc; mount -t proc proc proc
mount -t 9p -o trans=virtio,msize=262144,cache=loose,ro system system
mount -t 9p -o trans=virtio,msize=262144 host host
mount -t proc proc system/proc; mount -t sysfs sys system/sys; mount -t devtmpfs dev system/dev
mount -t tmpfs tmp system/tmp
stty -echo; echo done
while read -r job; do sh "host/$job" >&2; echo done; done
"""


def write_emulator_script(script: Path, program: Path) -> Path:
    """An emulated process cannot exec another, so a script starts qemu-user for each."""
    script.write_text('#!/bin/sh\npreload=$LD_PRELOAD; unset LD_PRELOAD\n'
                      f'exec {shlex.join([*EMULATOR, str(SYSTEM)])} '
                      f'-E "LD_PRELOAD=$preload" {shlex.quote(str(program))} "$@"\n')
    script.chmod(0o755)
    return script


class Machine:
    def __init__(self, folder: Path) -> None:
        (folder / "init").write_text(INIT)
        (folder / "init").chmod(0o755)
        shutil.copy(SYSTEM / "bin/busybox", folder)
        for name in MODULES.split():
            shutil.copy(next(KERNEL.rglob(f"{name}.ko")), folder)
        subprocess.run("ls | cpio --quiet -o -H newc >.initrd", shell=True, cwd=folder, check=True)
        for name in "proc", "sys", "dev", "tmp":
            (SYSTEM / name).mkdir(exist_ok=True)
        shared = [word for tag, path in (("system", SYSTEM), ("host", tempfile.gettempdir()))
                  for word in ("-fsdev", f"local,id={tag},path={path},security_model=none",
                               "-device", f"virtio-9p-device,fsdev={tag},mount_tag={tag}")]
        self.process = subprocess.Popen(
            ["qemu-system-aarch64", "-accel", "tcg", "-M", "virt", "-cpu", "cortex-a57", "-m", "2G",
             "-icount", "shift=2", "-nographic", "-monitor", "none", "-nic", "none", "-no-reboot",
             "-kernel", next(KERNEL.glob("boot/vmlinuz*")), "-initrd", folder / ".initrd",
             "-append", "quiet panic=-1 mitigations=off", *shared],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.await_prompt()

    def await_prompt(self) -> None:
        assert self.process.stdout
        said = b""
        while not said.endswith(b"done\r\n"):
            assert select.select([self.process.stdout], [], [], 300)[0], f"the machine hangs: {said!r}"
            piece = os.read(self.process.stdout.fileno(), 4096)
            assert piece, f"the machine has stopped: {said!r}"
            said += piece

    def run(self, trial: Trial, *command: Word, paranoia: int = 2) -> Done:
        """Runs as nobody in a copy of the trial's folder, with `sonde` on the path."""
        assert self.process.stdin
        folder, prefix = (shlex.quote(str(path.relative_to(tempfile.gettempdir())))
                          for path in (trial.folder, trial.prefix))
        (trial.folder / "job").write_text(f"""
            echo {paranoia} >proc/sys/kernel/perf_event_paranoid
            [ -d system/tmp/sonde ] || cp -a host/{prefix} system/tmp/sonde
            cp -a host/{folder} system/tmp; cd system/tmp/{folder}
            env -i HOME=/tmp LC_ALL=C.UTF-8 PATH=/tmp/sonde/bin:/usr/bin:/bin /chroot /system \\
              /usr/bin/env -C /tmp/{folder} setpriv --reuid=65534 --regid=65534 --clear-groups \\
              {shlex.join(map(str, command))} </system/dev/null >out 2>err
            echo $? >status
            cp -r out err status /host/{folder}; [ ! -d run ] || cp -r run /host/{folder}
            cd /; rm -rf system/tmp/{folder}
            """)
        self.process.stdin.write(f"{trial.folder.name}/job\n".encode())
        self.process.stdin.flush()
        self.await_prompt()
        status, out, err = ((trial.folder / name).read_text() for name in ("status", "out", "err"))
        return subprocess.CompletedProcess(command, int(status), out, err)

    def record(self, trial: Trial, *words: Word, paranoia: int = 2) -> Done:
        """qemu-user analyses and reports, which is quicker."""
        done = self.run(trial, "sonde", "record", "--no-analyze", "-o", "run", *words,
                        paranoia=paranoia)
        assert trial.run_folder.exists(), done.stderr
        trial.command = write_emulator_script(trial.folder / "sonde", trial.prefix / "bin/sonde")
        trial.sonde("analyze", "run")
        return done

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
