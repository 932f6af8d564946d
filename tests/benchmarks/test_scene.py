"""The scene front end, lowering included: a fly-over, and how loading and drawing grow with the job."""

import time
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import glide
from glide.scene import Camera, Fog, Map, Material, Mesh, Model, Picture, Renderer, Scene, Surface, Terrain, render
from glide.scene.view import View

CELL = 256
FRAMES = 30
MODELS = 50


def hills(side):
    north, east = np.indices((side, side), np.float32)
    return 300 * np.sin(east / 5) * np.cos(north / 7) + 120 * np.sin(east / 2 + north / 3)


def speckled(seed, color):
    return (color * np.random.default_rng(seed).uniform(0.7, 1, (64, 64, 1))).astype(np.uint8)


def torus(rings, sides):
    """Of 2 * rings * sides triangles."""
    u, v = np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, rings + 1))
    outward = np.stack([np.cos(2 * np.pi * v), np.sin(2 * np.pi * v), 0 * v], axis=-1).reshape(-1, 3)
    angle = 2 * np.pi * u.reshape(-1, 1)
    normals = outward * np.cos(angle) - np.sin(angle) * (0, 0, 1)
    material = Material(texture=Map(Picture.of(speckled(0, (250, 190, 120)))))
    uvs = {0: np.stack([u, 4 * v], axis=-1).reshape(-1, 2)}
    triangles = glide.grid_triangles(rings + 1, sides + 1)
    return Mesh([Surface(10 * outward + 4 * normals, triangles, normals, uvs, material=material)])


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
def test_fly_over(side, threads, best_seconds, report):
    renderer, cameras = fly_over(side)
    for camera in cameras:
        assert len(renderer.world.instances_in(View.of(camera, (640, 480)))) == MODELS
    with renderer.open_card(threads=threads) as card:

        def fly():
            for camera in cameras:
                renderer.draw(card, camera)
                card.swap()

        fly()
        triangles = card.grTriStats()[0] // FRAMES
        seconds = best_seconds(fly) / FRAMES
    row = {"Terrain": f"{side}x{side}", "Threads": threads, "Triangles drawn": f"{triangles:,}"}
    report("Fly-over with 50 models", row | {"ms a frame": f"{1000 * seconds:.1f}", "fps": f"{1 / seconds:.0f}"})


def write_heightmap(folder, side):
    Image.fromarray((32768 + 64 * hills(side)).astype(np.uint16)).save(folder / "hills.png", compress_level=1)
    camera = "[camera]\nposition = [9000, 2500, -2000]\ntarget = [9000, 1000, -6000]\nfar = 12288"
    (folder / "hills.toml").write_text(f"{camera}\n[terrain]\nheightmap = 'hills.png'")
    return folder / "hills.toml"


def write_model(folder, triangles):
    (surface,) = torus(triangles // 500, 250).surfaces
    with (folder / "torus.obj").open("w") as file:
        np.savetxt(file, surface.positions, "v %.5f %.5f %.5f")
        np.savetxt(file, surface.normals, "vn %.4f %.4f %.4f")
        np.savetxt(file, surface.triangles.repeat(2, axis=1) + 1, "f %d//%d %d//%d %d//%d")
    return folder / "torus.obj"


@pytest.mark.parametrize(
    ("job", "write", "size"),
    [
        ("1025x1025 heightmap", write_heightmap, 1025),
        ("4097x4097 heightmap", write_heightmap, 4097),
        ("OBJ of 100,000 triangles", write_model, 100_000),
        ("OBJ of 1,000,000 triangles", write_model, 1_000_000),
    ],
)
def test_first_frame_of_a_large_file(job, write, size, tmp_path, report):
    path = write(tmp_path, size)
    start = time.perf_counter()
    frame = render(path)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    try:
        assert render(path).hashes == frame.hashes
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    report(
        "Loading a scene and drawing its first frame",
        {"Job": job, "s": f"{seconds:.2f}", "Peak of arrays, MiB": peak >> 20},
    )
