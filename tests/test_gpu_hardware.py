"""CUDA on a real GPU, with its own driver and CUPTI."""
import os
import re
import signal

import pytest

from driver import Trial, cost, need, without_facts

COUNTS = ["GPU operations", "GPU syncs", "Bytes to GPU", "Bytes from GPU", "Bytes within GPUs"]
PYTORCH = """
import sys, torch
from torch.profiler import ProfilerActivity, profile
def work():
    model = torch.nn.Sequential(torch.nn.Linear(2048, 2048), torch.nn.ReLU()).cuda()
    data = torch.ones(4096, 2048).cuda()
    for _ in range(200):
        model(data).sum().backward()
    torch.cuda.synchronize()
if sys.argv[1:]:
    with profile(activities=[ProfilerActivity.CUDA]) as own:
        work()
    done = [event for event in own.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    print("operations", len(done), "seconds", sum(event.device_time for event in done) / 1e6)
else:
    work()
"""


@pytest.fixture
def host(trial: Trial) -> Trial:
    need("nvidia-smi", "nvcc")
    trial.environment |= {name: value for name, value in os.environ.items()
                          if name.startswith(("CUDA_", "LD_LIBRARY_PATH"))}
    if trial.run("nvidia-smi").returncode:
        pytest.skip("nvidia-smi finds no GPU")
    return trial


def build_work(trial: Trial) -> None:
    trial.build("nvcc -O2 -g -arch=native @/gpu-work.cu -o gpu-work")


def test_each_kind_of_work_is_charged_to_its_caller(host: Trial) -> None:
    build_work(host)
    done = host.record("./gpu-work", options=["-e", "gpu"])
    assert without_facts(done.stdout) == ["copied 7"] and host.info()["notes"] == []
    host.check_counts(done.stdout, COUNTS)
    rows = host.rows("functions")
    assert [cost(rows, name, "GPU time (I)") for name in ("launch_on_stream", "launch_graph")] == (
        pytest.approx([0.3, 0.15], rel=0.02))


def test_ranks_that_share_a_gpu(host: Trial) -> None:
    need("mpiexec")
    build_work(host)
    done = host.record("mpiexec", "-n", "2", "./gpu-work", "1000", options=["-e", "gpu"])
    assert (host.info()["ranks"], host.info()["notes"]) == (2, [])
    host.check_counts(done.stdout, ["GPU operations"])


def test_a_killed_program_keeps_its_work(host: Trial) -> None:
    build_work(host)
    done = host.run(host.command, "record", "-e", "gpu", "-o", "run", "./gpu-work", "10", "killed")
    assert done.returncode == -signal.SIGKILL
    host.check_counts(done.stdout, ["GPU operations"])


def test_overhead(host: Trial) -> None:
    def time_launch(*words: str) -> float:
        outputs = [host.must(*words, "./gpu-work", "100000").stdout for _ in range(3)]
        return min(float(without_facts(output)[0].split()[0]) for output in outputs)

    build_work(host)
    alone, sampled = time_launch(), time_launch(str(host.command), "record")
    measured = time_launch(str(host.command), "record", "-e", "gpu")
    print(f"A launch takes {alone} us alone, {sampled} us sampled, and {measured} us with -e gpu")
    assert 0 < sampled < 1.25 * alone and measured < alone + 10


def test_pytorch_agrees_with_its_own_profiler(host: Trial) -> None:
    if host.run("python3", "-c", "import torch").returncode:
        pytest.skip("PyTorch is not installed")
    own = re.search(r"operations (\d+) seconds (\S+)",
                    host.must("python3", "-c", PYTORCH, "own").stdout)
    host.record("python3", "-c", PYTORCH, options=["-e", "gpu"])
    assert own and host.total("GPU operations") == int(own[1])
    assert host.total("GPU time") == pytest.approx(float(own[2]), rel=0.05)
