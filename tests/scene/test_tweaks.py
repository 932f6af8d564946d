"""Changing a scene from the command line, writing it out, numbered PNGs, and a scene as a side of a comparison."""

import tomllib

import numpy as np
import pytest
from PIL import Image
from scene.staging import models, panel, stage

from glide import GlideWarning, UsageError
from glide.compare import compare
from glide.scene import Animation, Finish, Model, Scene, Waypoint, load_scene, render, write_scene


@pytest.fixture
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return folder


def written(cli, *arguments):
    result = cli("render", *arguments, "-o", "out.toml")
    assert (result.exit_code, result.stderr) == (0, "")
    with open("out.toml", "rb") as file:  # noqa: PTH123
        return tomllib.load(file)


@pytest.mark.parametrize("source", ["quad.obj", "hills.png", "scene.toml"])
def test_a_written_scene_draws_the_same_frame(cli, inside, source):
    written(cli, source)
    assert render("out.toml").hashes == render(source).hashes


def test_a_scene_written_elsewhere_says_what_to_allow(cli, inside):
    result = cli("render", "quad.obj", "-o", "../else/out.toml")
    assert f"draw it with --allow '{inside}'" in result.stderr
    assert render(load_scene("../else/out.toml", [inside])).hashes == render("quad.obj").hashes


def test_any_text_survives_in_a_written_scene_and_what_is_in_memory_is_refused(inside):
    name = 'a "b".\n[c]\\é'
    scene = load_scene("quad.obj")
    scene.models[0].material, scene.materials[name] = name, Finish(brightness=9)
    write_scene(scene, "out.toml")
    assert load_scene("out.toml").materials == {name: Finish(brightness=9)}
    with pytest.raises(UsageError, match=r"models\[0\]\.mesh is in memory"):
        write_scene(stage(models=models(panel())), "out.toml")


@pytest.mark.parametrize(
    ("arguments", "table", "expected"),
    [
        ("--position 1 2 -3 --target 4 5 6", "camera", {"position": [1, 2, -3], "target": [4, 5, 6]}),
        (
            "--roll -4.5 --fov 50 --azimuth 100 --elevation 5",
            "camera",
            {"roll": -4.5, "field_of_view": 50, "azimuth": 100},
        ),
        ("--background 1,2,3", "fog", {"color": [1, 2, 3], "table": [[0, 0]]}),
        ("--background #ff8000", "fog", {"color": [255, 128, 0]}),
        ("--no-mipmaps", "textures", {"mipmaps": False}),
        ("--set sky.texture=tile.png --set sky.level=900", "sky", {"texture": "tile.png", "level": 900}),
    ],
)
def test_an_option_sets_its_key(cli, inside, arguments, table, expected):
    assert written(cli, "quad.obj", *arguments.split())[table].items() >= expected.items()


def test_set_changes_one_entry_of_a_list_or_all_of_them(cli, inside):
    lights = written(cli, "quad.obj", "--set", "lights.radius=5", "--set", "lights.1.color=[1,2,3]")["lights"]
    assert [(light["radius"], light["color"] == [1, 2, 3]) for light in lights] == [(5, False), (5, True)]


def test_the_camera_s_options_win_over_the_scene_s_own_camera_and_path(cli, inside):
    document = written(cli, "scene.toml", "--azimuth", "90")
    assert "position" not in document["camera"]
    assert "path" not in document["animation"]


def test_a_bare_model_s_lights_turn_with_its_camera(inside):
    front, back = (
        render(load_scene("quad.obj", changes={"camera": {"azimuth": a, "elevation": 0}, "models": {"rotation": a}}))
        for a in (0, 170)
    )
    assert np.abs(front.display.astype(int) - back.display).mean() < 0.5


def test_the_shadow_follows_the_background(inside):
    picture = render(load_scene("quad.obj", changes={"fog": {"color": [255, 255, 255]}})).display
    assert picture[-1].min() > 128
    assert (picture[-40:] < 240).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set camera.rol=3", "camera.rol: unknown key. Did you mean 'roll'?"),
        ("--set camera", "--set takes KEY=VALUE"),
        ("--set lights.5.radius=1", "lights.5: there is no such entry"),
        ("--set flats.scale=1", "flats: the scene has none to change"),
        ("--relief 5", "terrain: the scene has none to change"),
        ("--roll nan", "camera.roll"),
        ("--fov 0", "camera.field_of_view"),
        ("--background plaid", "--background takes R,G,B"),
        ("--clip walk", "there is no clip 'walk'"),
        ("--camera 0", "there is no such camera"),
        ("--palette none.col", "none.col: cannot read"),
    ],
)
def test_a_bad_option_is_named(cli, inside, arguments, message):
    result = cli("render", "quad.obj", "-o", "out.png", *arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_a_file_that_an_option_names_is_never_overwritten(cli, inside):
    result = cli("render", "hills.png", "--palette", "tile.png", "-o", "tile.png")
    assert "also an input" in result.stderr


def test_a_key_that_another_overrules_is_named():
    animation = Animation(turntable=True, path=[Waypoint((0, 0, 0), (0, 0, -1))])
    with pytest.warns(GlideWarning, match=r"no effect: animation\.turntable, since there is a path"):
        render(stage(animation=animation))


def test_a_folder_gets_numbered_pictures_and_loses_those_of_a_longer_run(cli, inside):
    assert cli("render", "scene.toml", "-o", "frames", "--frames", 5).exit_code == 0
    assert cli("render", "scene.toml", "-o", "frames").exit_code == 0
    assert sorted(path.name for path in inside.glob("frames/*.png")) == [f"frame-0000{n}.png" for n in range(3)]
    assert cli("compare", "scene.toml", "frames").exit_code == 0


def test_a_scene_is_compared_by_its_frames(cli, inside):
    assert cli("render", "scene.toml", "-o", "film.gtrace").exit_code == 0
    assert cli("compare", "film.gtrace", "scene.toml").exit_code == 0
    assert cli("render", "scene.toml", "-o", "short.gtrace", "--frames", 1).exit_code == 0
    assert cli("compare", "short.gtrace", "scene.toml").exit_code == 1
    assert cli("compare", "short.gtrace", "scene.toml", "--frames", 0).exit_code == 0


def test_one_wrong_pixel_in_a_screenshot_differs_from_its_scene(inside):
    scene = Scene(models=[Model("quad.obj")])
    picture = render(scene, card="voodoo2").display.copy()
    assert compare(scene, Image.fromarray(picture), card="voodoo2").equal
    picture[5, 5] = 255
    assert not compare(scene, Image.fromarray(picture), card="voodoo2").equal
