"""Frame rates with everything counted, at 640x480: skinned models on the valley, and the Python camera."""

import copy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from benchmarks.scenery import hills, speckled
from scene.assets.gltf_files import File

import glide
from glide import glide2 as gr
from glide.scene import Model, Renderer, load_scene

FRAMES = 30
JOINTS, RINGS, SIDES = 24, 50, 20


def write_skinned_model(folder):
    """A textured column of 2,000 triangles that sways. Each vertex follows four of its 24 joints."""
    file, step = File(folder), 3 / JOINTS
    u, v = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, SIDES + 1), np.linspace(0, 1, RINGS + 1)))
    normals = np.stack([np.cos(2 * np.pi * u), 0 * u, np.sin(2 * np.pi * u)], axis=1)
    positions = normals * (0.15 + 0.45 * np.sin(np.pi * v))[:, None] + np.outer(v, (0, 3, 0))
    joints = np.uint8((v[:, None] * JOINTS + (-1, 0, 1, 2)).clip(0, JOINTS - 1))
    material = {"pbrMetallicRoughness": {"baseColorTexture": file.texture(speckled(0, (250, 190, 120)))}}
    weights = np.tile((0.125, 0.375, 0.375, 0.125), (len(v), 1))
    mesh = file.mesh(
        material, POSITION=positions, NORMAL=normals, TEXCOORD_0=np.c_[u, v], JOINTS_0=joints, WEIGHTS_0=weights
    )
    triangles = np.uint16(glide.grid_triangles(RINGS + 1, SIDES + 1)[:, ::-1])
    file.document["meshes"][0]["primitives"][0]["indices"] = file.array(triangles.ravel())
    unbind = np.tile(np.eye(4), (JOINTS, 1, 1))
    unbind[:, 3, 1] = -step * np.arange(JOINTS)
    times, samplers, channels = np.linspace(0, 2, 61), [], []
    for n in range(JOINTS):
        file.node(translation=[0, step * bool(n), 0], children=[n + 1] * (n + 1 < JOINTS))
        half = 0.06 * np.sin(np.pi * times + n / 4)
        samplers.append(
            {"input": file.array(times), "output": file.array(np.c_[0 * half, 0 * half, np.sin(half), np.cos(half)])}
        )
        channels.append({"sampler": n, "target": {"node": n, "path": "rotation"}})
    file.node(
        mesh=mesh, skin=file.add("skins", {"joints": list(range(JOINTS)), "inverseBindMatrices": file.array(unbind)})
    )
    file.add("animations", {"samplers": samplers, "channels": channels})
    return file.save()


def crowded_valley(folder):
    """Each of the 20 models is in view, at its own time in the clip."""
    subprocess.run([sys.executable, Path(__file__).parents[2] / "examples/valley/generate.py", folder], check=True)
    scene, path = load_scene(folder / "valley.toml"), write_skinned_model(folder)
    places = [(5900 + 90 * (n % 5), 0, -2300 - 110 * (n // 5)) for n in range(20)]
    scene.models += [Model(path, place, on_ground=True, clip_start=n / 10) for n, place in enumerate(places)]
    return Renderer(scene)


@pytest.mark.parametrize("threads", [1, 2])
def test_skinned_models_on_the_valley(tmp_path, threads, best_seconds, report):
    """The camera walks and turns, the water moves, and every model is posed and lit in each frame."""
    renderer = crowded_valley(tmp_path)
    seen = renderer.world.instances_in(renderer.camera().view((640, 480)))
    assert sum(instance.mesh.triangle_count == 2000 for instance in seen) == 20
    start = renderer.camera()
    with renderer.open_card(threads=threads) as card:

        def draw_all():
            for frame in range(FRAMES):
                camera = copy.copy(start)
                camera.move(ahead=frame)
                camera.turn(right=frame / 10)
                renderer.draw(card, camera, tick=frame * 18.2 / 60)
                card.swap()

        seconds = best_seconds(draw_all) / FRAMES
    row = {"Threads": threads, "ms a frame": f"{1000 * seconds:.1f}", "fps": f"{1 / seconds:.0f}"}
    report("20 skinned models of 2,000 triangles on the valley", row)


def flight_over_hills(card):
    """Returns a function that draws frames of 20,000 textured, lit and fogged triangles, nearly all of them in view."""
    south, east = np.indices((101, 101))
    positions = np.float32(np.dstack([40 * east, hills(101) / 5, 40 * south]))
    rgb, st = np.float32(170 + positions[..., 1:2].repeat(3, axis=2)), np.float32(64 * np.dstack([east, south]))
    indices = glide.grid_triangles(101, 101)[:, ::-1].copy()
    card.grDepthBufferMode(gr.GR_DEPTHBUFFER_WBUFFER)
    card.grDepthMask(True)
    card.shade(glide.Texture(speckled(0, (120, 200, 90))))
    card.fog(0xAABEDC, near=2000, far=9000)

    def draw_all():
        for frame in range(FRAMES):
            camera = glide.Camera((2000 + frame, 2400, 4700), (2000, 0, 2500), far=9000)
            card.clear(0xAABEDC)
            card.draw(*camera.project(card, positions, indices, rgb=rgb, st=st))
            card.swap()

    return draw_all


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("way", ["Python camera", "Replay"])
def test_the_python_camera_and_its_replay(tmp_path, way, threads, best_seconds, frame_seconds, report):
    with glide.Card(threads=threads) as card:
        draw_all = flight_over_hills(card)
        with card.record(tmp_path / "hills.gtrace"):
            draw_all()
        triangles = card.grTriStats()[0] // FRAMES
        seconds = (
            frame_seconds(tmp_path / "hills.gtrace", threads) if way == "Replay" else best_seconds(draw_all) / FRAMES
        )
    row = {"Drawn by": way, "Threads": threads, "Triangles drawn": f"{triangles:,}"}
    report("20,000 triangles through the Python camera", row | {"ms a frame": f"{1000 * seconds:.2f}"})
