"""The scene front end, its geometry included: a fly-over."""

import numpy as np
import pytest
from benchmarks.scenery import hills, speckled, torus

from glide.scene import Camera, Fog, Model, Renderer, Scene, Terrain

CELL = 256
FRAMES = 30
MODELS = 50


def fly_over(side):
    """A renderer, and the cameras of a flight over the same ground whatever the grid's side."""
    layout = np.zeros((side, side, 3), np.uint8)
    layout[..., 0] = np.digitize(hills(side), [-150, 0, 150])
    tiles = [speckled(n, color) for n, color in enumerate([(200, 190, 130), (90, 160, 60), (60, 110, 50), (150,) * 3])]
    mesh, x, z = torus(40, 25), 128 * CELL, -100 * CELL
    places = [(x + (n % 10 - 4.5) * 640, 900 + n // 10 * 330, z - 6500 - n // 10 * 600) for n in range(MODELS)]
    scene = Scene(
        terrain=Terrain(hills(side)[::-1], scale=1, tiles=tiles, map=layout[::-1], split="hash"),
        models=[Model(mesh, place, rotation=7 * n) for n, place in enumerate(places)],
        fog=Fog((170, 190, 220)),
    )
    cameras = [Camera((x, 1300, z - 64 * n), (x + 8 * n, 600, z - 64 * n - 4000), far=48 * CELL) for n in range(FRAMES)]
    return Renderer(scene), cameras


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("side", [257, 1025])
def test_fly_over(side, threads, scene_figures, report):
    renderer, cameras = fly_over(side)
    for camera in cameras:
        assert len(renderer.world.instances_in(camera.view((640, 480)))) == MODELS
    report("Fly-over with 50 models", {"Terrain": f"{side}x{side}"} | scene_figures(renderer, cameras, threads))
