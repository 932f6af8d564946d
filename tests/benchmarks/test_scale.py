"""Each command at a usual size and at ten times that or more. Neither time nor memory may grow faster than the job."""

from functools import cache

import numpy as np
import pytest
from benchmarks.processes import GLIDE, cost_of
from benchmarks.scenery import hills, picture, sheet, torus
from PIL import Image

import glide


def long_trace(folder, frames):
    """A small screen and light frames, so that the cost of a frame as such is what shows."""
    triangles = sheet(4, 4)
    triangles["x"] /= 8
    triangles["y"] /= 8
    for name, last_color in ("a", 0), ("b", 255):
        with glide.Card(512, 256, threads=1) as card, card.record(folder / f"{name}.gtrace", live=False):
            card.shade(glide.Texture(picture(64)))
            card.grClipWindow(0, 0, 80, 64)
            for frame in range(1, frames + 1):
                card.clear(frame if frame < frames else last_color)
                card.draw(triangles)
                card.grBufferSwap(1)
    return frames - 1


def heavy_trace(folder, count):
    """An empty frame, then one that large. The two traces part early in their calls, and late in their pixels."""
    triangles = sheet(500, count // 1000)
    for name, shade in ("a", 0), ("b", 255):
        with glide.Card(threads=1) as card, card.record(folder / f"{name}.gtrace", live=False):
            card.grBufferSwap(1)
            card.grFogColorValue(shade)
            card.draw(triangles)
            card.draw(glide.vertices([(0, 0), (9, 0), (0, 9)], rgb=shade))
            card.grBufferSwap(1)
    return 1


def heightmap(folder, side):
    Image.fromarray((32768 + 64 * hills(side)).astype(np.uint16)).save(folder / "hills.png", compress_level=1)
    camera = "[camera]\nposition = [9000, 2500, -2000]\ntarget = [9000, 1000, -6000]\nfar = 12288"
    (folder / "hills.toml").write_text(f"{camera}\n[terrain]\nheightmap = 'hills.png'")


def model(folder, triangles):
    (surface,) = torus(triangles // 500, 250).surfaces
    with (folder / "torus.obj").open("w") as file:
        np.savetxt(file, surface.positions, "v %.5f %.5f %.5f")
        np.savetxt(file, surface.normals, "vn %.4f %.4f %.4f")
        np.savetxt(file, surface.triangles.repeat(2, axis=1) + 1, "f %d//%d %d//%d %d//%d")


def small_scene(folder, frames):
    (folder / "one.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (folder / "one.toml").write_text("size = [512, 256]\nmodels = [{ mesh = 'one.obj' }]")
    return frames


ON_TRACES = [
    "replay a.gtrace",
    "convert a.gtrace out.jsonl",
    "compare a.gtrace b.gtrace",
    "trim a.gtrace --frames {} -o out.gtrace",
    "info a.gtrace",
]

# By what grows: what writes the files and gives the number for a command's {}, the two sizes, and the commands.
JOBS = {
    "frames": (long_trace, (1000, 10_000), ON_TRACES),
    "triangles in a frame": (heavy_trace, (50_000, 500_000), ON_TRACES),
    "frames of a scene": (small_scene, (1000, 10_000), ["render one.toml --frames {} -o out.gtrace"]),
    "samples a side": (heightmap, (1025, 4097), ["render hills.toml -o out.png", "render hills.png -o out.png"]),
    "triangles in a model": (model, (100_000, 1_000_000), ["render torus.obj -o out.png"]),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    @cache
    def written(write, size):
        folder = tmp_path_factory.mktemp(write.__name__)
        return folder, write(folder, size)

    return written


@pytest.mark.parametrize(("unit", "command"), [(unit, command) for unit, job in JOBS.items() for command in job[2]])
def test_growth(inputs, report, monkeypatch, unit, command):
    write, sizes, _ = JOBS[unit]
    costs = []
    for size in sizes:
        folder, number = inputs(write, size)
        monkeypatch.chdir(folder)
        costs.append(cost_of(GLIDE, *command.format(number).split(), status=command.startswith("compare")))
    row = {"Command": " ".join(command.split()[:2]), "Job": "{:,} → {:,} {}".format(*sizes, unit)}
    seconds, mebibytes = zip(*costs, strict=True)
    report("scale", row | {"CPU s": "{:.1f} → {:.1f}".format(*seconds), "MiB": "{:.0f} → {:.0f}".format(*mebibytes)})
