"""Start-up time and memory, each in a process of its own."""

import subprocess
import sys

import pytest
from benchmarks.processes import GLIDE, cost_of
from benchmarks.scenery import picture, sheet

import glide

DRAW = "import glide; card = glide.Card(); card.clear(); card.swap()"

RECORD = """
import glide, numpy as np
with glide.Card(record=sys.argv[1]) as card:
    for frame in range(int(sys.argv[2])):
        card.shade(glide.Texture.from_texels([np.full((256, 256), frame)], "RGB_565"))
        card.draw(glide.vertices([(0, 0), (64, 0), (0, 64)] * 1000))
        card.swap()
"""


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def record(recording, frames):
    card, trace = recording
    card.shade(glide.Texture(picture(64)))
    triangles = sheet(20, 15)
    for frame in range(frames):
        card.clear(frame)
        card.draw(triangles)
        card.grBufferSwap(1)
    card.close()
    return trace


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize("way", ["Python with NumPy alone", "glide replay --hashes", "glide.Card"])
def test_start_up(recording, best_seconds, report, way):
    arguments = {
        "Python with NumPy alone": ["-c", "import numpy"],
        "glide replay --hashes": ["-m", "glide", "replay", record(recording, 1), "--hashes"],
        "glide.Card": ["-c", DRAW],
    }[way]
    report(
        "from start, through one frame, to exit",
        {"Way": way, "Seconds": f"{best_seconds(lambda: python(*arguments)):.3f}"},
    )


@pytest.mark.benchmark(group="memory")
@pytest.mark.parametrize("frames", [100, 1000])
@pytest.mark.parametrize("job", ["replay", "draw new textures and record"])
def test_memory(recording, tmp_path, benchmark, report, job, frames):
    if job == "replay":
        arguments = [GLIDE, "replay", record(recording, frames), "--hashes"]
    else:
        arguments = [RECORD, tmp_path / "out.gtrace", frames]
    mebibytes = benchmark.pedantic(cost_of, arguments).mebibytes
    benchmark.extra_info["peak_mib"] = mebibytes
    report("peak memory", {"Job": job, "Frames": frames, "MiB": f"{mebibytes:.0f}"})
