"""CUDA, through a stand-in that replays what CUPTI delivered on an H100."""
import csv
import shutil
from pathlib import Path

import pytest

from driver import ROOT, Done, Row, Trial, Word, cost, need, path_to

DATA = ROOT / "tests" / "gpu"
H100_PHASES = ["4", "1", "201", "101", "1"]
BLUR, SCALE = "blur(float const*, float*)", "scale(float*, float)"
GPU, OPERATIONS = "GPU time (I)", "GPU operations (I)"
MIB_64 = 64 << 20
LAUNCH = "runtime,211,cudaLaunchKernel", "driver,307,cuLaunchKernel"
COPY = "runtime,31,cudaMemcpy", "driver,276,cuMemcpyHtoD_v2"
OTHER_WORK = {"kernel": "kernel,_Z4stepv,", "memset": "memset,,4096"}


class Gpu:
    """A trial on a machine that seems to have one."""

    def __init__(self, trial: Trial, folder: Path) -> None:
        self.trial, self.program = trial, folder / "replay"
        (trial.folder / "libcuda.so.1").symlink_to(folder / "libcupti.so")
        trial.environment["LD_LIBRARY_PATH"] = f"{trial.folder}:{folder}"
        for name in "callbacks.csv", "activities.csv":
            shutil.copy(DATA / name, trial.folder)

    def record(self, phases: list[str] = H100_PHASES, launcher: tuple[Word, ...] = (),
               **variables: str) -> Done:
        return self.trial.record(self.program, *phases, options=["-e", "gpu"], launcher=launcher,
                                 **variables)

    def invent(self, *calls: tuple[str, float, float]) -> None:
        """Each call is a kind of work, the seconds of the CPU before it, and its own. It blocks."""
        callbacks, activities, now = ["header"], ["header"], 10**18
        for number, (kind, before, seconds) in enumerate(calls, 1):
            runtime, driver = LAUNCH if kind == "kernel" else COPY
            start = now + round(before * 1e9)
            now = start + round(seconds * 1e9)
            callbacks += [f"{call},{number},{site}" for call, site in (
                (runtime, f"enter,{start}"), (driver, f"enter,{start}"),
                (driver, f"exit,{now}"), (runtime, f"exit,{now}"))]
            what = OTHER_WORK.get(kind, f"memcpy,{kind},4096")
            sort, rest = what.split(",", 1)
            activities.append(f"{sort},{number},0,7,{start},{now},{rest},1024,128,32")
        (self.trial.folder / "callbacks.csv").write_text("\n".join(callbacks))
        (self.trial.folder / "activities.csv").write_text("\n".join(activities))


@pytest.fixture
def gpu(trial: Trial, build: Path) -> Gpu:
    if not (build / "tests" / "gpu" / "replay").exists():
        pytest.skip("the CUDA toolkit is not installed, so Sonde was built without CUPTI")
    return Gpu(trial, build / "tests" / "gpu")


def delivered_seconds(**wanted: str) -> float:
    with open(DATA / "activities.csv") as file:
        return sum(int(row["end_ns"]) - int(row["start_ns"]) for row in csv.DictReader(file)
                   if wanted.items() <= row.items()) / 1e9


def below(rows: list[Row], caller: str, name: str, column: str) -> float:
    return sum(float(row[column]) for row in rows
               if row["name"] == name and caller in path_to(rows, row))


def test_work_is_charged_to_the_path_that_launched_it(gpu: Gpu) -> None:
    gpu.record()
    tree, functions = gpu.trial.rows("top-down"), gpu.trial.rows("functions")
    assert [below(tree, *where, OPERATIONS) for where in (
        ("smooth", BLUR), ("smooth", SCALE), ("polish", BLUR), ("polish", SCALE),
        ("upload", "<copy to GPU>"), ("download", "<copy from GPU>"))] == [200, 0, 50, 50, 1, 1]
    parts: dict[str, dict[str, str]]
    parts = {"smooth": {"stream": "13"}, "polish": {"stream": "14"}, "upload": {"name": "HtoD"},
             BLUR: {"name": "_Z4blurPKfPf"}, "main": {}}
    for function, wanted in parts.items():
        assert cost(functions, function, GPU) == pytest.approx(delivered_seconds(**wanted), rel=1e-9)
    for function, metric in ("upload", "Bytes to GPU"), ("download", "Bytes from GPU"):
        assert cost(functions, function, f"{metric} (I)") == gpu.trial.total(metric) == MIB_64
    syncs = [cost(functions, name, "GPU syncs (I)") for name in ("smooth", "polish", "main")]
    assert syncs == [1, 1, 2]
    main, = (row for row in gpu.trial.rows("functions", "--statistics", "min") if row["name"] == "main")
    assert float(main["CPU time (I) min"]) == pytest.approx(float(main["CPU time (I)"]))
    assert float(main[f"{GPU} min"]) > 0
    scale = next(row for row in tree if row["name"] == SCALE)
    assert path_to(tree, scale)[-2:] == ["cudaLaunchKernel", SCALE]


def test_streams_are_rows_on_the_threads_clock(gpu: Gpu) -> None:
    gpu.invent(("HtoD", 0, 0.1), ("kernel", 0.2, 0.1), ("DtoD", 0, 0.01), ("memset", 0, 0.01))
    gpu.record(["0", "1", "1", "2"])
    spans = gpu.trial.rows("timeline", "--depth", "2")
    on_gpu = next(row for row in spans if row["gpu_stream"] == "0" and row["name"] == "smooth")
    on_cpu = [row for row in spans if row["thread"] == "0" and row["name"] == "smooth"]
    assert float(on_gpu["end"]) - float(on_gpu["start"]) == pytest.approx(0.1)
    assert float(on_gpu["end"]) == pytest.approx(float(on_cpu[-1]["end"]), abs=0.05)
    assert gpu.trial.total("Bytes within GPUs") == 8192
    half = f'{float(on_gpu["start"]) + 0.025}:{float(on_gpu["start"]) + 0.075}'
    functions = gpu.trial.rows("functions", "--time", half)
    assert cost(functions, "step()", GPU) == pytest.approx(0.05, rel=1e-3)


def test_idle_time_is_charged_to_what_the_cpu_did(gpu: Gpu) -> None:
    gpu.invent(("kernel", 0, 0.3), ("kernel", 0.3, 0.001))
    gpu.record(["0", "0", "1", "1"])
    functions = gpu.trial.rows("functions")
    idle = cost(functions, "polish", "GPU idle (I)")
    assert idle == pytest.approx(cost(functions, "polish"), abs=0.06)
    assert idle > 0.1 > cost(functions, "smooth", "GPU idle (I)")


def test_summary_lists_kernels_and_copies(gpu: Gpu) -> None:
    gpu.record()
    blur, scale = gpu.trial.rows("kernels")
    assert [(row["name"], row["count"], row["blocks"], row["threads per block"], row["registers"])
            for row in (blur, scale)] == [
        (BLUR, "250", "65536", "256", "16"), (SCALE, "50", "65536", "256", "16")]
    assert float(blur["time"]) == pytest.approx(delivered_seconds(name="_Z4blurPKfPf"))
    assert float(blur["min"]) < float(blur["mean"]) < float(blur["max"]) < 1e-4
    upload, download = gpu.trial.rows("copies")
    assert (upload["name"], download["name"]) == ("<copy to GPU>", "<copy from GPU>")
    assert int(upload["bytes"]) == MIB_64
    assert float(upload["bytes per second"]) == pytest.approx(MIB_64 / delivered_seconds(name="HtoD"))
    assert "3 GPU streams" in gpu.trial.sonde("report", "run").stdout


@pytest.mark.parametrize("kind, calls", [
    (None, [("kernel", 0, 0.003)] * 100), ("gpu-idle", [("kernel", 0.3, 0.001)]),
    ("gpu-copies", [("HtoD", 0, 0.003)] * 100), ("tiny-kernels", [("kernel", 0, 3e-6)] * 20000)],
    ids=["healthy", "idle", "copies", "tiny"])
def test_findings(gpu: Gpu, kind: str | None, calls: list[tuple[str, float, float]]) -> None:
    gpu.invent(("HtoD", 0, 0.01), ("kernel", 0, 0.1), *calls)
    gpu.record(["0", "1", "1", str(len(calls))])
    found = {row["kind"]: row["scope"] for row in gpu.trial.rows("findings")
             if row["kind"] in ("gpu-idle", "gpu-copies", "tiny-kernels")}
    assert (found.get(kind) in ("polish", "make_calls")) if kind else not found


def test_each_rank_has_its_streams(gpu: Gpu) -> None:
    need("mpirun.openmpi")
    gpu.record(launcher=("mpirun.openmpi", "-np", "2"))
    assert cost(gpu.trial.rows("functions", "--ranks", "1"), BLUR, OPERATIONS) == 250
    rows = {(row["rank"], row["gpu_stream"]) for row in gpu.trial.rows("timeline")}
    assert rows == {(rank, stream) for rank in "01" for stream in ("", "0", "1", "2")}


@pytest.mark.parametrize("variables, note, count", [
    ({"STAND_IN_FAULT": "drops"}, "7 GPU operations were dropped", 295),
    ({"STAND_IN_FAULT": "no-subscription"}, "CUPTI would not start", 0)])
def test_every_loss_is_told(gpu: Gpu, variables: dict[str, str], note: str, count: int) -> None:
    assert note in gpu.record(H100_PHASES, (), **variables).stderr
    assert gpu.trial.total("GPU operations") == count


def test_an_abrupt_end_loses_only_the_last_moment(gpu: Gpu) -> None:
    gpu.invent(("kernel", 0, 0.001), ("kernel", 0, 0.001), ("HtoD", 1.2, 0.0001))
    done = gpu.record(["0", "0", "2", "1"], (), END_ABRUPTLY="1")
    assert cost(gpu.trial.rows("functions"), "step()", OPERATIONS) == 2
    assert "last GPU operations are missing" in done.stderr or gpu.trial.total("GPU operations") == 3


@pytest.mark.parametrize("variables, cause", [
    ({"STAND_IN_FAULT": "no-device"}, "the stand-in has no device"),
    ({"STAND_IN_FAULT": "old-driver"}, "CUPTI does not start (CUPTI_ERROR_NOT_INITIALIZED)"),
    ({"CUDA_INJECTION64_PATH": "/opt/other.so"}, "one tool at a time")])
def test_refusal_names_the_cause(gpu: Gpu, variables: dict[str, str], cause: str) -> None:
    assert cause in gpu.trial.refusal("record", "-e", "gpu=nvidia", "touch", "ran", status=125,
                                      **variables)
    assert not (gpu.trial.folder / "ran").exists()


def test_refusal_without_a_gpu(trial: Trial) -> None:
    assert "Cannot measure a GPU" in trial.refusal("record", "-e", "gpu", "touch", "ran", status=125,
                                                   CUDA_VISIBLE_DEVICES="")
    assert not (trial.folder / "ran").exists()
