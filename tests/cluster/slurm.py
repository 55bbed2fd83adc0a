"""A Slurm of two nodes on the loopback interface, whose files all lie in one folder."""
import contextlib
import os
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from driver import wait_for

SETTINGS = """\
ClusterName=sonde
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0,requeue_delay=1
SlurmdParameters=config_overrides
MpiDefault=pmix
TmpFS={folder}/tmp-%n
NodeName=one NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=4
NodeName=two NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=4
PartitionName=test Nodes=ALL Default=YES
"""


def find_free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [each.getsockname()[1] for each in sockets]
    return ports


@contextlib.contextmanager
def run_slurm(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the variables by which its commands find it."""
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    environment = os.environ | variables
    folder.chmod(0o755)
    for name in "state", "tmp-one", "tmp-two":
        (folder / name).mkdir()
    (folder / "slurm.conf").write_text(SETTINGS.format(
        host=socket.gethostname().split(".")[0], ports=find_free_ports(3), folder=folder))
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "key").chmod(0o600)
    daemons = []

    def start(*command: str) -> None:
        with open(folder / "log", "a") as log:
            daemons.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log))

    def ask(*command: str) -> str:
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    try:
        start("munged", "--foreground", "--force", *(f"--{name}={folder}/{file}" for name, file in (
            ("socket", "munge.socket"), ("key-file", "key"), ("pid-file", "munged.pid"),
            ("seed-file", "seed"))))
        wait_for((folder / "munge.socket").exists, "munged")
        start("slurmctld", "-D")
        for node in "one", "two":
            start("slurmd", "-D", "-N", node)
        wait_for(lambda: ask("sinfo", "-h", "-o", "%t %D").strip() == "idle 2", "Slurm's nodes")
        yield variables
        ask("scancel", "--partition=test")
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()
