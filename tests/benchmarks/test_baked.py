"""The baked path: the plaza's frame rate, its geometry included."""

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
def test_plaza(plaza, threads, scene_figures, report):
    """A walk into the plaza from where its picture is taken. Every frame has all three layers."""
    start = plaza.scene.camera
    positions = np.linspace(start.position, (-60, 40, -160), FRAMES)
    cameras = [Camera(tuple(position), start.target, start.field_of_view) for position in positions]
    report("The plaza at 640x480", scene_figures(plaza, cameras, threads))
