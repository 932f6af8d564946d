"""A small scene file cannot cause minutes of work, or read a file outside its folder."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scene.staging import at_pixel, stage

from glide.errors import AssetError
from glide.scene import Hud, Light, Mesh, Model, Renderer, Surface, budget, load_scene, render


def repeated(corners, count):
    return Mesh([Surface(np.array([at_pixel(*corner) for corner in corners]), [(0, 1, 2)] * count)])


@pytest.mark.parametrize(
    ("corners", "count"), [([(0, 0), (0, 480), (640, 0)], 8000), ([(9, 0), (9, 480), (9.1, 0)], 600_000)]
)
def test_too_much_to_draw_is_refused_before_it_is_drawn(corners, count):
    with pytest.raises(AssetError, match=r"a frame takes more than the limit.*triangles"):
        render(stage(models=[Model(repeated(corners, count))]))


@pytest.mark.parametrize(("kind", "task"), [("static", "loading"), ("dynamic", "a frame")])
def test_lights_times_models_have_a_limit(monkeypatch, kind, task):
    monkeypatch.setattr(budget, "FOR_LOADING", 10**5)
    monkeypatch.setattr(budget, "FOR_A_FRAME", 10**5)
    mesh, lights = repeated([(0, 0), (0, 1), (1, 0)], 1), [Light((0, 0, 0), 1000, kind=kind)] * 20
    render(stage(models=[Model(mesh)], lights=lights))
    with pytest.raises(AssetError, match=f"{task} takes more than the limit.*lights"):
        render(stage(models=[Model(mesh)] * 20, lights=lights))


def test_images_may_have_as_many_pixels_as_their_file_sizes_allow(monkeypatch, tmp_path):
    monkeypatch.setattr(budget, "FOR_LOADING", 0)
    Image.new("1", (1024, 1024)).save(tmp_path / "plain.png")
    Image.effect_noise((64, 64), 50).save(tmp_path / "real.png")
    Renderer(stage(hud=[Hud(tmp_path / "real.png")]))
    with pytest.raises(AssetError, match=r"plain\.png and the images before it have too many pixels"):
        Renderer(stage(hud=[Hud(tmp_path / "plain.png")]))


def test_a_heightmap_cannot_be_one_endless_row(cli, tmp_path):
    Image.new("1", (65537, 2)).save(tmp_path / "row.png")
    result = cli("render", tmp_path / "row.png", "-o", tmp_path / "out.png")
    assert result.exit_code == 2
    assert "limit of 65,536" in result.stderr


def test_only_the_user_can_ask_for_a_long_animation(cli, folder):
    scene = folder / "long.toml"
    scene.write_text('models = [{mesh = "quad.obj"}]\n[animation]\nframes = 100000')
    result = cli("render", scene, "-o", folder / "film.gtrace")
    assert result.exit_code == 2
    assert "add --frames 100000" in result.stderr
    assert cli("render", scene, "-o", folder / "film.gtrace", "--frames", 2).exit_code == 0
    assert cli("render", scene, "-o", folder / "still.png").exit_code == 0


def test_links_too_deep_to_resolve_do_not_lead_outside(folder, tmp_path, monkeypatch):
    (tmp_path / "private.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (folder / "deep.toml").write_text(f'models = [{{mesh = "{"a/" * 17}link.obj"}}]')
    monkeypatch.chdir(folder)
    for _ in range(17):
        Path("d" * 250).mkdir()
        Path("a").symlink_to("d" * 250)
        os.chdir("a")
    Path("link.obj").symlink_to(tmp_path / "private.obj")
    os.chdir(folder)
    with pytest.raises(AssetError, match="cannot be looked up"):
        load_scene(folder / "deep.toml")
