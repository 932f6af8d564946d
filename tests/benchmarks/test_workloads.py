"""The five workloads beside llvmpipe, in one run."""

import ctypes.util
import json
import subprocess
import sys
from pathlib import Path

import pytest
from benchmarks.scenery import WORKLOADS

# The multiple of llvmpipe's rate that makes two to five times the fastest peer's.
TARGETS = {"terrain": 4.5, "lightmap": 3.5, "particles": 4, "mesh": 6, "gouraud": 10}


def llvmpipe_fps(trace, threads):
    if not ctypes.util.find_library("OSMesa"):
        return None
    command = [sys.executable, Path(__file__).with_name("llvmpipe.py"), trace, "--threads", str(threads)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["fps"]


@pytest.fixture(scope="module")
def one_thread_fps():
    return {}


@pytest.mark.benchmark(group="workloads", max_time=2)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", TARGETS)
def test_workload(benchmark, frame_seconds, report, one_thread_fps, name, threads):
    trace = WORKLOADS / f"{name}.jsonl.xz"
    fps, peer = 1 / frame_seconds(trace, threads), llvmpipe_fps(trace, threads)
    if threads == 1:
        one_thread_fps[name] = fps
    benchmark.extra_info.update(fps=fps, llvmpipe_fps=peer)
    row = {
        "Workload": name,
        "Threads": threads,
        "Frames a second": f"{fps:.0f}",
        "llvmpipe": f"{peer:.0f}" if peer else "needs libosmesa6",
        "Ratio": f"{fps / peer:.1f}" if peer else "",
        "Target": TARGETS[name],
        "Over one thread": f"{fps / one_thread_fps[name]:.2f}" if threads > 1 and name in one_thread_fps else "",
    }
    report("workloads beside llvmpipe", row)
