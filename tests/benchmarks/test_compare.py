"""Comparing two traces of 1,000 frames, against replaying both. Each job is a process of its own."""

import pytest
from benchmarks.processes import GLIDE, cost_of
from benchmarks.scenery import picture, sheet

import glide

BOTH = """
import glide
for _ in zip(glide.replay(sys.argv[1]), glide.replay(sys.argv[2])): pass
"""


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """A trace of textured, depth-tested frames, in which those from `changed_from` on are drawn darker."""
    folder = tmp_path_factory.mktemp("compare")

    def make(frames, changed_from):
        path = folder / f"{frames}-{changed_from}.gtrace"
        if not path.exists():
            with glide.Card(record=path) as card:
                card.shade(glide.Texture(picture(64)))
                card.grDepthBufferMode(glide.glide2.GR_DEPTHBUFFER_WBUFFER)
                card.grDepthMask(True)
                for frame in range(frames):
                    triangles = sheet(20, 15, distance=1 + frame / frames)
                    triangles["g"] /= 1 + (frame >= changed_from)
                    card.clear()
                    card.draw(triangles)
                    card.grBufferSwap(1)
        return path

    return make


@pytest.mark.benchmark(group="compare")
@pytest.mark.parametrize(
    ("job", "frames", "differing"),
    [
        ("replay both", 1000, 0),
        ("compare", 100, 0),
        ("compare", 1000, 0),
        ("compare", 1000, 1),
        ("compare", 1000, 1000),
    ],
)
def test_compare(record, benchmark, report, job, frames, differing):
    traces = record(frames, frames), record(frames, frames - differing)
    program = [GLIDE, "compare"] if job == "compare" else [BOTH]
    cost = benchmark.pedantic(cost_of, (*program, *traces), {"status": bool(differing)})
    figures = {"CPU seconds": f"{cost.cpu_seconds:.1f}", "MiB": f"{cost.mebibytes:.0f}"}
    report("two traces", {"Job": job, "Frames": frames, "That differ all over": differing, **figures})
