"""The baked path: the plaza's frame rate, lowering included."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from glide.scene import Camera, Renderer, load_scene

FRAMES = 30


@pytest.fixture(scope="module")
def plaza(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plaza")
    subprocess.run([sys.executable, Path(__file__).parents[2] / "examples/plaza/generate.py", folder], check=True)
    return Renderer(load_scene(folder / "plaza.toml"))


@pytest.mark.parametrize("threads", [1, 2])
def test_plaza(plaza, threads, best_seconds, report):
    """A walk into the plaza from where its picture is taken. Every frame has all three layers."""
    start = plaza.scene.camera
    positions = np.linspace(start.position, (-60, 40, -160), FRAMES)
    cameras = [Camera(tuple(position), start.target, start.field_of_view) for position in positions]
    with plaza.open_card(threads=threads) as card:

        def walk():
            for camera in cameras:
                plaza.draw(card, camera)
                card.swap()

        walk()
        triangles = card.grTriStats()[0] // FRAMES
        seconds = best_seconds(walk) / FRAMES
    row = {"Threads": threads, "Triangles drawn": f"{triangles:,}", "ms a frame": f"{1000 * seconds:.1f}"}
    report("The plaza at 640x480", row | {"fps": f"{1 / seconds:.0f}"})
