"""Clips, animated textures, and the lights and cameras that a model's file places."""

import numpy as np
import pytest
from PIL import Image
from scene.assets.gltf_files import File
from scene.staging import DARK, lit_colors, mean_color, models, panel, plain, rgb, stage

from glide import AssetError, GlideWarning
from glide.scene import (
    Animation,
    Baked,
    Camera,
    Finish,
    Flat,
    Hud,
    Light,
    Lighting,
    Model,
    Renderer,
    Scene,
    Terrain,
    render,
)
from glide.scene.assets.ticks import TICKS_PER_SECOND as SECOND

LOOKS = [{}, {"baked": Baked(every_material=True)}]
SQUARE = [(-10, -10, 0), (10, -10, 0), (10, 10, 0), (-10, -10, 0), (10, 10, 0), (-10, 10, 0)]
WHITE = {"pbrMetallicRoughness": {"metallicFactor": 0}}
RED, GREEN = (255, 0, 0), (0, 255, 0)


@pytest.fixture
def slider(tmp_path):
    """A square that slides 100 to the right in the clip "right", and 500 to the left in "left". Each takes a second."""
    file = File(tmp_path)
    node = file.node(mesh=file.mesh(WHITE, POSITION=SQUARE))
    for name, x in ("right", 100), ("left", -500):
        file.clip(node, "translation", [0, 1], [(0, 0, 0), (x, 0, 0)], name=name)
    return file.save()


def x_of(frame):
    return np.nonzero(rgb(frame)[240, :, 1] > 100)[0].mean() + 0.5 - 320


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize(
    ("keys", "seconds", "x"),
    [
        ({}, 0.3, 30),
        ({}, 1.3, 30),
        ({"clip_loop": False}, 1.3, 100),
        ({"clip": False}, 0.3, 0),
        ({"clip": "left"}, 0.3, -150),
        ({"clip": 1}, 0.3, -150),
        ({"clip_speed": 2, "clip_start": 0.1}, 0.3, 70),
    ],
)
def test_a_clip_plays_as_its_keys_say(slider, look, keys, seconds, x):
    scene = stage(models=[Model(slider, (0, 0, -320), **keys)], **look)
    assert x_of(render(scene, tick=seconds * SECOND)) == pytest.approx(x, abs=0.6)


def test_motion_is_smooth_at_more_frames_than_ticks(slider):
    renderer = Renderer(stage(models=[Model(slider, (0, 0, -320))], animation=Animation(frames=4, rate=50)))
    with renderer.open_card() as card:
        assert [x_of(frame) for frame in renderer.frames(card)] == pytest.approx([0, 2, 4, 6], abs=0.1)


def test_a_model_that_moves_into_view_is_not_culled_and_an_actor_may_change_its_clip(slider):
    model = Model(slider, (450, 0, -320), clip="left", actor=True)
    renderer = Renderer(stage(models=[model]))
    with renderer.open_card() as card:
        assert x_of(renderer.frame(card, tick=0.9 * SECOND)) == pytest.approx(0, abs=0.6)
        model.clip, model.position = "right", (0, 0, -320)
        assert x_of(renderer.frame(card, tick=0.9 * SECOND)) == pytest.approx(90, abs=0.6)


def test_a_missing_clip_is_named_with_those_that_there_are(slider):
    with pytest.raises(AssetError, match=r"models\[0\]\.clip: .*no clip 'up'. It has 0 'right', 1 'left'"):
        Renderer(stage(models=[Model(slider, clip="up")]))


def test_a_turning_face_is_lit_again_even_beside_static_lights(tmp_path):
    file = File(tmp_path)
    file.clip(file.node(mesh=file.mesh(WHITE, POSITION=SQUARE)), "rotation", [0, 1], [(0, 0, 0, 1), (0, 0.5, 0, 0.866)])
    lamp = Light((0, 0, 10000), 160000, (200, 200, 200), "static")
    scene = stage(
        models=[Model(file.save(), (0, 0, -100), clip_loop=False)], lights=[lamp], lighting=Lighting(DARK, DARK)
    )
    first, last = (mean_color(render(scene, tick=tick), 320, 240)[1] for tick in (0, SECOND))
    assert last == pytest.approx(first / 2, abs=4)


def test_the_command_plays_a_bare_model_s_clip_once_from_a_still_camera(cli, slider, tmp_path):
    assert cli("render", slider, "-o", tmp_path / "a.toml", "--clip", "left", "--frames", 3).exit_code == 0
    assert "turntable" not in (tmp_path / "a.toml").read_text()
    assert cli("render", slider, "-o", tmp_path / "a.gif", "--size", "512x384").exit_code == 0
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 30


@pytest.fixture
def blinker(tmp_path):
    """Red for 0.1 s, then green for 0.3 s."""
    red, green = (Image.new("RGB", (8, 8), color) for color in (RED, GREEN))
    red.save(tmp_path / "blink.gif", save_all=True, append_images=[green], duration=[100, 300])
    return tmp_path / "blink.gif"


@pytest.mark.parametrize("kind", ["material", "baked", "frames", "flat", "tile"])
def test_an_animated_image_shows_each_frame_for_its_time(blinker, kind):
    wall = models(panel(name="wall"))
    frames = [plain(RED), *[plain(GREEN)] * 3]
    scene = {
        "material": stage(models=wall, materials={"wall": Finish(texture=blinker)}),
        "baked": stage(models=wall, materials={"wall": Finish(texture=blinker, family="emissive")}),
        "frames": stage(models=wall, materials={"wall": Finish(frames=frames, frame_rate=10)}),
        "flat": stage(flats=[Flat(blinker, (0, 0, -100), scale=4)]),
        "tile": stage(
            terrain=Terrain(np.zeros((9, 9), np.uint8), tiles=[blinker]),
            camera=Camera((900, 300, -900), (900, 0, -901)),
        ),
    }[kind]
    shown = [mean_color(render(scene, tick=seconds * SECOND), 320, 240).argmax() for seconds in (0.05, 0.35, 0.45)]
    assert shown == [0, 1, 0]


def test_an_animation_where_only_a_still_image_is_drawn_is_named(blinker):
    with pytest.warns(GlideWarning, match=r"blink\.gif: not drawn: all frames but the first, since hud\.image"):
        Renderer(stage(hud=[Hud(blinker)]))


def test_frames_of_different_sizes_are_refused():
    finish = Finish(frames=[plain(RED), plain(GREEN, (4, 4))])
    with pytest.raises(AssetError, match="must all have one size"):
        Renderer(stage(models=models(panel(name="wall")), materials={"wall": finish}))


@pytest.mark.parametrize("family", [None, "emissive"])
def test_a_texture_scrolls_by_its_speed(family):
    stripe = np.zeros((64, 64), np.uint8)
    stripe[:, 30:34] = 255
    scene = stage(
        models=models(panel(image=stripe, name="wall")), materials={"wall": Finish(scroll=(0.25, 0), family=family)}
    )
    assert [x_of(render(scene, tick=seconds * SECOND)) for seconds in (0, 1, 4001)] == pytest.approx(
        [0, -64, -64], abs=1
    )


def lit_file(folder, light, place=(0, 0, 2), **node):
    """A triangle whose first corner is the origin, facing a light."""
    file = File(folder)
    file.node(mesh=file.mesh(WHITE))
    file.node(translation=place, extensions={"KHR_lights_punctual": {"light": 0}}, **node)
    file.document["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    return file.save()


@pytest.mark.parametrize(
    ("light", "linear"),
    [
        ({"type": "point", "intensity": 2}, 2 / 4),
        ({"type": "point", "intensity": 2, "range": 4}, 2 / 4 * (1 - 0.5**4)),
        ({"type": "point", "intensity": 2, "range": 1.9}, 0),
        ({"type": "spot", "intensity": 2, "spot": {}}, 2 / 4),
        ({"type": "directional", "intensity": 2}, 2),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"size": 500}, {"rotation": 70, "position": (5, 6, 7)}])
def test_a_file_s_light_follows_the_formula_of_gltf_at_any_scale(tmp_path, light, linear, keys):
    scene = Scene(models=[Model(lit_file(tmp_path, light), **keys)], lighting=Lighting((30, 30, 30), DARK))
    expected = np.sqrt(30**2 + 255**2 * linear / np.pi) * 255 / 256
    assert lit_colors(scene)[0] == pytest.approx([expected] * 3, abs=0.1)


def test_a_spot_light_ends_at_its_cone_and_lights_can_be_scaled_or_turned_off(tmp_path):
    path = lit_file(tmp_path, {"type": "spot", "intensity": 2, "spot": {"outerConeAngle": 0.3}})

    def reds(**keys):
        return lit_colors(Scene(models=[Model(path, **keys)], lighting=Lighting(DARK, DARK)))[:, 0]

    assert reds()[1:].tolist() == [0, 0]
    assert reds(light_scale=0.25)[0] == pytest.approx(reds()[0] / 2, abs=0.1)
    assert not reds(lights="off").any()


def test_beside_a_palette_a_light_of_only_a_range_is_a_scene_s_light_of_that_radius(tmp_path):
    path = lit_file(tmp_path, {"type": "point", "color": [1, 0.5, 0], "range": 20})
    dark = {"lighting": Lighting(DARK, DARK), "palette": plain(RED)}
    own = lit_colors(
        Scene(models=[Model(path, lights="off")], lights=[Light((0, 0, 40), 400, (255, 127.5, 0))], **dark)
    )
    assert own[0, 0] > 80
    assert (lit_colors(Scene(models=[Model(path)], **dark)) == own).all()


def test_a_file_s_light_reaches_other_models_and_moves_with_its_clip(tmp_path):
    file = File(tmp_path)
    file.node(mesh=file.mesh(WHITE))
    lamp = file.node(extensions={"KHR_lights_punctual": {"light": 0}})
    file.document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 1e5}]}}
    file.clip(lamp, "translation", [0, 1], [(0, 0, 0), (0, 0, -800)])
    scene = stage(models=[Model(file.save()), Model(panel(color=(255, 255, 255)))], lighting=Lighting(DARK, DARK))
    assert mean_color(render(scene), 320, 240)[0] > 100
    assert mean_color(render(scene, tick=0.9 * SECOND), 320, 240)[0] == 0


@pytest.fixture
def filmed(tmp_path):
    """A square, a camera that rides toward it, one that leans 30 degrees to its right, and an orthographic one."""
    file = File(tmp_path)
    file.node(mesh=file.mesh(WHITE, POSITION=SQUARE))
    perspective = {"type": "perspective", "perspective": {"yfov": np.pi / 2, "znear": 1}}
    riding = file.node(camera=file.add("cameras", perspective | {"name": "ride"}), translation=[0, 0, 120])
    lean = [0, 0, -np.sin(np.pi / 12), np.cos(np.pi / 12)]
    file.node(camera=file.add("cameras", perspective | {"name": "lean"}), translation=[0, 0, 50], rotation=lean)
    flat = {"type": "orthographic", "name": "flat", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}}
    file.node(camera=file.add("cameras", flat))
    file.clip(riding, "translation", [0, 2], [(0, 0, 120), (0, 0, 0)])
    return file.save()


def test_a_scene_without_a_camera_looks_through_its_model_s_first(filmed):
    widths = [
        (render(stage(models=[Model(filmed)], camera=Camera()), tick=tick).aux[240] < 0xFFFF).sum()
        for tick in (0, SECOND)
    ]
    assert widths == [40, 80]
    assert (render(filmed).aux[240] < 0xFFFF).sum() == 40


def test_a_model_s_camera_is_chosen_by_name_or_number_and_keeps_its_roll(filmed):
    def camera(choice):
        return Renderer(stage(models=[Model(filmed)], camera=Camera(from_model=choice))).camera()

    assert (camera("lean").position, camera(1).roll) == ((0, 0, 50), pytest.approx(30))
    assert camera(False).position[1] > 0
    with pytest.raises(AssetError, match="'flat' is orthographic"):
        camera("flat")
    with pytest.raises(AssetError, match=r"no such camera\. The models have 0 'ride', 1 'lean'"):
        camera("other")
