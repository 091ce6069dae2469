"""profile = true on pretend GPUs, whose kernels a stand-in for CUPTI reports at planted times."""

import json
import os
import sys

import pytest
from program import csv_rows, records_in, scalelab

FAKE_CUPTI = os.environ.get("SCALELAB_FAKE_CUPTI")
pytestmark = pytest.mark.skipif(not FAKE_CUPTI, reason="this build has no CUPTI")

# It loads the profiler as the CUDA driver does. A kernel's times are in seconds.
PROGRAM = f"""
import ctypes, os, sys
cupti = ctypes.CDLL({FAKE_CUPTI!r})
cupti.fake_time.restype = ctypes.c_uint64
rank, ranks = int(os.environ["SLURM_PROCID"]), int(sys.argv[1])

def start_cuda():
    ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()

def kernel(start, end, name="_Z6forcesP11ncclDevComm", gpu=0):
    cupti.fake_kernel(gpu, name.encode(), *(ctypes.c_uint64(round(1e9 * time)) for time in (start, end)))
"""
NCCL = "_Z40ncclDevKernel_AllReduce_Sum_f32_RING_LL24ncclDevKernelArgsStorageILm4096EE"


def submit(study, body, keys=""):
    (study.out.parent / "program.py").write_text(PROGRAM + body)
    text = f"command = ['{sys.executable}', 'program.py', '{{ranks}}']\ndevice = 'gpu'\nprofile = true\n"
    study.submit(text + "timeout = 60\n" + keys, "[gpu]\npartition = 'gpu'", "--wait")
    return records_in(study.out)


def test_the_efficiency_is_split_by_the_time_in_kernels(study, tmp_path):
    body = f"""
start_cuda()
if ranks == 1:
    kernel(1, 7), kernel(5, 9), kernel(10, 11)
else:
    kernel(1, 4 + 3 * rank), kernel(2, 8, {NCCL!r}), kernel(8.5, 9, {NCCL!r})
    cupti.fake_device_reset()
print("took", 10 if ranks == 1 else 8)
"""
    submit(study, body, "ranks = [1, 2]\nmetric = { pattern = 'took (\\d+)', unit = 's' }")
    one, two = csv_rows(study.out)
    shares = ("gpu_profiled_seconds", "gpu_kernel_share", "gpu_nccl_share", "gpu_idle_share")
    assert [float(one[key]) for key in shares] == pytest.approx([10, 0.9, 0, 0.1])
    assert [float(two[key]) for key in shares] == pytest.approx([8, 4.5 / 8, 3 / 8, 0.5 / 8])
    factors = ("load_balance", "communication_efficiency", "computation_scaling", "start_up")
    assert [float(two[key]) for key in factors] == pytest.approx([0.75, 0.75 / 0.9, 1, 1])
    assert "profile" not in one["warnings"] + two["warnings"]

    report = scalelab("report", study.out, "--out", tmp_path / "report").stdout
    assert "Time on the GPUs" in report and "CUPTI" in report.split("Methods")[1]
    assert "At 2, a GPU is in NCCL for 38% of the time and idle for 6%" in " ".join(report.split())
    specs = json.loads((tmp_path / "report/figures.json").read_text())
    parts = next(spec for spec in specs if spec["name"].startswith("breakdown"))["rows"][1]["parts"]
    assert parts == pytest.approx({"computation": 56.25, "imbalance": 18.75, "NCCL or idle": 25})


def test_a_program_that_stops_scaling_is_told_of_the_profile(study):
    text = "command = ['echo', 'took 10']\ndevice = 'gpu'\nranks = [1, 2]\n"
    study.submit(
        text + "metric = { pattern = 'took (\\d+)', unit = 's' }", "[gpu]\npartition = 'gpu'", "--wait"
    )
    assert "Add profile = true" in scalelab("report", study.out).stdout


@pytest.mark.parametrize(
    "region",
    [
        "start_cuda(); cupti.fake_profiler_start(); cupti.fake_profiler_stop()",
        "from mpi4py import MPI; MPI.Pcontrol(1); start_cuda(); MPI.Pcontrol(0)",
    ],
)
def test_a_marked_region_leaves_out_the_kernels_round_it(study, region):
    if "mpi4py" in region:
        pytest.importorskip("mpi4py")
    body = (
        f"{region}\nnow = cupti.fake_time() / 1e9\nkernel(1e-9, now), kernel(now + 100, now + 200, {NCCL!r})"
    )
    profile = submit(study, body)[0]["gpu_profile"]
    (gpu,) = profile["gpus"]
    assert profile["regions"] and gpu["kernel_seconds"] == gpu["seconds"] < 60 and gpu["nccl_seconds"] == 0


def test_one_process_may_drive_several_gpus_and_fork(study):
    body = (
        "start_cuda(); kernel(1, 2), kernel(1, 5, gpu=1)\nif os.fork(): os.wait()\nelse: kernel(1, 9, gpu=2)"
    )
    gpus = submit(study, body, "launcher = 'per-node'\nranks = 2")[0]["gpu_profile"]["gpus"]
    assert [(gpu["seconds"], gpu["kernel_seconds"]) for gpu in gpus] == [(4, 1), (4, 4)]


@pytest.mark.parametrize(
    ("body", "keys", "why"),
    [
        ("", "", "no process was seen to start CUDA"),
        (
            "assert os.environ['CUDA_INJECTION64_PATH'] == 'mine'",
            "env.CUDA_INJECTION64_PATH = 'mine'",
            "another tool",
        ),
        ("start_cuda(); kernel(1, 2); os._exit(0)", "", "exited normally"),
        ("start_cuda(); rank or kernel(1, 2)", "ranks = 2", "kernels ran on only 1 of 2 GPUs"),
        (
            "start_cuda(); kernel(1, 2)",
            "ranks = 2\nranks_per_gpu = 2",
            "several processes ran kernels on one GPU",
        ),
        ("start_cuda(); kernel(1, 2); kernel(0, 0)", "", "could not time a kernel"),
        ("start_cuda(); kernel(1, 2)", "env.FAKE_CUPTI_DROPS = '1'", "dropped some kernels"),
        (
            "start_cuda(); kernel(1, 2)",
            "env.FAKE_CUPTI_IS_TAKEN = '1'",
            "cuptiSubscribe failed with a planted error",
        ),
        ("start_cuda(); rank or cupti.fake_profiler_start(); kernel(1, 1e9)", "ranks = 2", "unlike spans"),
    ],
)
def test_gpus_that_cannot_be_seen_get_no_split_and_the_reason(study, body, keys, why):
    (record,) = submit(study, body, keys)
    assert record["status"] == "ok" and not record.get("gpu_profile")
    assert why in str(record["warnings"])
