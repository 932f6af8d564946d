import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glide.scene import Animation, Camera, Renderer, Scene, Terrain, Waypoint, load_scene, render
from glide.scene.description.preview import BACKDROP
from glide.scene.geometry.camera_path import frame_camera, frame_ticks

ROOT = Path(__file__).parents[2]


def assert_well_shown(frame):
    """The subject is whole, large, centred, and neither dark nor overexposed. Its hue tells it from the floor."""
    picture = frame.display.astype(int)
    subject = picture[..., 2] < picture[..., 1]
    assert BACKDROP[2] > BACKDROP[1]
    rows, columns = subject.nonzero()
    margins = np.array([(rows.min(), 479 - rows.max()), (columns.min(), 639 - columns.max())]) / [[480], [640]]
    assert 0.03 < margins.min() < 0.09
    assert np.ptp(margins, axis=1).max() < 0.03
    assert 70 < picture[subject].max(axis=1).mean() < 245


def write_octahedron(path, size, origin):
    corners = np.concatenate([np.eye(3), -np.eye(3)]) * (size, 0.6 * size, size) + origin
    faces = ["1 2 3", "2 4 3", "4 5 3", "5 1 3", "2 1 6", "4 2 6", "5 4 6", "1 5 6"]
    lines = [f"v {x!r} {y!r} {z!r} 1 0.8 0.1" for x, y, z in corners.tolist()] + [f"f {face}" for face in faces]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(("size", "origin"), [(1, 0), (1e-6, 0), (1e7, 0), (2, 4e8)])
def test_a_model_is_well_shown_whatever_its_size_and_origin(tmp_path, size, origin):
    assert_well_shown(render(write_octahedron(tmp_path / "a.obj", size, origin)))


@pytest.mark.parametrize(("shape", "relief"), [((65, 65), 60000), ((100, 700), 40), ((30, 20), 0), ((1, 1), 0)])
def test_a_heightmap_is_well_shown_whatever_its_size_and_range(tmp_path, shape, relief):
    north, east = np.indices(shape) / max(shape)
    hills = 1000 + relief * (0.5 + 0.5 * np.sin(20 * east) * np.cos(15 * north)) ** 2 * east
    Image.fromarray(hills.astype(np.uint16)).save(tmp_path / "a.png")
    assert_well_shown(render(tmp_path / "a.png"))


def test_a_terrain_too_large_to_frame_is_seen_from_over_its_middle():
    scene = Scene(terrain=Terrain(np.indices((33, 33)).sum(axis=0).astype(np.uint8), cell_size=20_000))
    assert render(scene).display[240:].mean() > 40


def test_a_turntable_keeps_the_model_whole(tmp_path):
    scene = load_scene(write_octahedron(tmp_path / "a.obj", 1, 0))
    scene.models[0].shadow, scene.models[0].scale = False, (1, 1, 0.2)
    scene.animation = Animation(frames=7, turntable=True)
    renderer = Renderer(scene)
    with renderer.open_card() as card:
        drawn = [frame.aux != 0xFFFF for frame in renderer.frames(card)]
    assert len({mask.tobytes() for mask in drawn}) == 7
    assert not any(mask[[0, -1]].any() or mask[:, [0, -1]].any() for mask in drawn)


def test_a_path_goes_through_its_waypoints_and_time_does_not_depend_on_the_rate():
    path = [Waypoint(position, (0, 0, -9)) for position in ((0, 0, 0), (10, 0, 0), (10, 8, 0))]
    animation = Animation(frames=5, rate=2, path=path)
    assert [frame_camera(Camera(), animation, n).position for n in (0, 2, 4)] == [point.position for point in path]
    assert [int(frame_ticks(animation, n)) for n in range(5)] == [0, 9, 18, 27, 36]
    looped = Animation(frames=3, path=path, loop=True)
    assert [frame_camera(Camera(), looped, n).position for n in range(3)] == [point.position for point in path]


def test_a_frame_does_not_depend_on_the_card_s_state_or_threads(folder):
    renderer = Renderer(load_scene(folder / "scene.toml"))
    with renderer.open_card(threads=3) as card:
        card.fog(0xFF0000, density=0.1)
        card.grClipWindow(5, 5, 9, 9)
        card.grGammaCorrectionValue(2)
        first, again = (next(renderer.frames(card)) for _ in range(2))
    assert first.hashes == again.hashes == render(folder / "scene.toml", threads=1).hashes


def test_a_trace_replays_to_the_same_hashes_without_the_assets(folder, cli):
    renderer, trace = Renderer(load_scene(folder / "scene.toml")), folder.parent / "out.gtrace"
    with renderer.open_card() as card:
        expected = [{"frame": n} | frame.hashes for n, frame in enumerate(renderer.frames(card))]
    assert cli("render", folder / "scene.toml", "-o", trace).exit_code == 0
    shutil.rmtree(folder)
    assert [json.loads(line) for line in cli("replay", trace, "--hashes").stdout.splitlines()] == expected
    assert len({frame["color"] for frame in expected}) == 3


def test_the_command_writes_pictures_and_animations(folder, cli):
    assert cli("render", folder / "quad.obj", "-o", folder / "new/A.PNG").exit_code == 0
    assert (np.asarray(Image.open(folder / "new/A.PNG")) == render(folder / "quad.obj").display).all()
    assert cli("render", folder / "quad.obj", "-o", folder / "a.gif", "--frames", 3, "--size", "512x256").exit_code == 0
    with Image.open(folder / "a.gif") as film:
        assert (film.n_frames, film.size) == (3, (512, 256))


def test_the_command_filters_a_picture_only_if_asked(folder, cli):
    frame = render(folder / "quad.obj")
    assert cli("render", folder / "quad.obj", "-o", folder / "a.png", "--filter").exit_code == 0
    with Image.open(folder / "a.png") as picture:
        assert np.array_equal(picture, frame.picture(filter=True))
        assert not np.array_equal(picture, frame.display)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hills.png", "-o", "hills.png"], "also an input"),
        (["quad.obj", "-o", "tile.png"], "also an input"),
        (["scene.toml", "-o", "hills.png"], "also an input"),
        (["quad.obj", "-o", "a.bmp"], "must end in"),
        (["quad.obj", "-o", "shot.jpg"], "must end in"),
        (["quad.obj", "-o", "a.png", "--card", "voodoo1-2mb", "--size", "960x720"], "960x720"),
        (["quad.obj", "-o", "a.gtrace", "--filter"], "--filter is for pictures"),
        (["quad.obj", "-o", "a.png", "--turntable"], "holds one frame"),
        (["quad.obj", "-o", "a.png", "--size", "100x100"], "size must be one of"),
        (["quad.obj", "-o", "a.gif", "--frames", "999999999"], "animation.frames"),
        (["quad.mtl", "-o", "a.png"], "not a scene, a model or a heightmap"),
        (["gone.glb", "-o", "a.png"], "gone.glb: cannot read"),
    ],
)
def test_the_command_refuses_and_changes_nothing(folder, cli, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = cli("render", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_valley_is_the_picture_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/valley")
    runpy.run_path(str(ROOT / "examples/valley/generate.py"))["generate"](tmp_path)
    # Its assets come from floating-point noise and a fitted palette, whose last bits vary between machines.
    drawn = render(tmp_path / "valley.toml").image().reduce(8)
    with Image.open(ROOT / "docs/images/valley.png") as kept:
        assert np.abs(np.asarray(drawn, int) - np.asarray(kept.reduce(8))).mean() < 2


def test_the_crypt_is_the_picture_in_the_docs(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/crypt/generate.py", tmp_path], check=True)
    drawn = render(tmp_path / "crypt.toml").image().reduce(8)
    with Image.open(ROOT / "docs/images/crypt.png") as kept:
        assert np.abs(np.asarray(drawn, int) - np.asarray(kept.convert("RGB").reduce(8))).mean() < 2
