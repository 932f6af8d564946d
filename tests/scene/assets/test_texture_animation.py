"""Animated pictures, and what the exporter of redguard-preservation says about its materials."""

import numpy as np
import pytest
from PIL import Image

from glide import AssetError, GlideWarning
from glide.scene import Picture, load_mesh
from glide.scene.assets import pictures
from glide.scene.assets.texture_animation import AnimationIndex, TextureAnimation

FRAMES = [np.uint8([[(level, 0, 0, 255)], [(0, 0, 255, 255)]]) for level in (40, 80, 120)]


def animated(path, frames=FRAMES):
    first, *others = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=others, duration=[100, 200, 100], lossless=True)
    return Picture.of(path)


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_each_frame_lasts_as_long_as_its_file_says(tmp_path, name):
    animation = TextureAnimation.of(animated(tmp_path / name))
    assert np.array_equal([frame.rgba() for frame in animation.frames], FRAMES)
    assert [animation.index_at(seconds) for seconds in (0, 0.1, 0.29, 0.3, 0.4, -0.05)] == [0, 1, 1, 2, 0, 2]


def test_an_obj_s_texture_is_animated_only_if_its_file_is(folder):
    assert load_mesh(folder / "quad.obj").surfaces[0].material.texture.animation is None
    animated(folder / "tile.png")
    assert load_mesh(folder / "quad.obj").surfaces[0].material.texture.animation.durations == (0.1, 0.2, 0.1)


def test_the_frames_of_a_texture_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_FRAMES", 2)
    with pytest.raises(AssetError, match=r"a\.gif: an animated texture may have 2 frames"):
        TextureAnimation.of(animated(tmp_path / "a.gif"))


@pytest.mark.parametrize("step", [1, -1])
def test_an_animation_is_found_by_its_first_frame_either_way_up(tmp_path, step):
    index = AnimationIndex([animated(tmp_path / "a.gif")])
    assert np.array_equal(index.find(Picture.of(FRAMES[0][::step])).frames[2].rgba(), FRAMES[2][::step])
    assert index.find(Picture.of(FRAMES[1])) is None


def test_two_animations_with_one_first_frame_are_reported(tmp_path):
    other = animated(tmp_path / "b.gif", [FRAMES[0], FRAMES[2], FRAMES[1]])
    with pytest.warns(GlideWarning, match=r"b\.gif: not drawn: its frames, since .*a\.gif"):
        AnimationIndex([animated(tmp_path / "a.gif"), other])


@pytest.fixture
def export(file):
    file.document["asset"]["generator"] = "redguard-preservation 0.9.0"
    return file


def textured(file, pixels, **keys):
    return {"pbrMetallicRoughness": {"baseColorTexture": file.texture(pixels, magFilter=9728)}, **keys}


@pytest.mark.parametrize(("delay", "ticks"), [(0, 1), (71, 1), (500, 9)])
def test_an_export_s_frames_last_whole_ticks(export, delay, ticks):
    frames = {"version": 1, "delay_ms": delay, "textures": [export.texture(frame)["index"] for frame in FRAMES]}
    material = export.material(textured(export, FRAMES[0], extras={"rgpre_texture_animation": frames}))
    animation = material.texture.animation
    assert [animation.index_at(tick * 65536 / 1193182) for tick in range(40)] == [
        tick // ticks % 3 for tick in range(40)
    ]
    assert np.array_equal(animation.frames[1].rgba(), FRAMES[1])


def test_frames_of_another_version_are_named(export):
    with pytest.warns(GlideWarning, match="not drawn: rgpre_texture_animation of an unknown form"):
        export.material(textured(export, FRAMES[0], extras={"rgpre_texture_animation": {"version": 2}}))


@pytest.mark.parametrize(("flags", "expected"), [(None, (False, "mask")), (0, (False, "opaque")), (3, (True, "mask"))])
def test_a_node_s_attributes_choose_the_filter_and_the_key(export, flags, expected):
    mesh = export.mesh(textured(export, FRAMES[0], alphaMode="MASK"))
    export.node(mesh=mesh, extras={"rgpre_render": {"version": 1, "rob_attributes": flags}})
    material = export.load().surfaces[0].material
    assert (material.texture.nearest, material.alpha_mode) == expected


def test_an_export_s_solid_faces_are_solid_again(export):
    material = export.material(textured(export, np.full((8, 8, 3), (10, 20, 30))))
    assert (material.texture, material.color) == (None, (10, 20, 30))
    assert export.material({"pbrMetallicRoughness": {"baseColorFactor": [0.2, 0.4, 0, 1]}}).color == (51, 102, 0)


def test_an_export_s_faces_have_their_own_brightness(export):
    lighting = {"version": 5, "vertices": [[0, 0]] * 3 + [[252, 0]] * 3}
    positions = np.vstack([np.eye(3), 2 * np.eye(3)])
    export.node(mesh=export.mesh({}, extras={"rgpre_lighting": lighting}, POSITION=positions))
    assert [(s.material.brightness, s.positions.max()) for s in export.load().surfaces] == [(0, 1), (252, 2)]
