import re
import shutil
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from scene.staging import models, panel, stage

from glide import AssetError, GlideError
from glide.scene import Camera, Mesh, Model, Scene, Surface, Terrain, load_scene, render
from glide.scene.assets.formats.heights import read_heights


def edited(folder, old, new):
    text = (folder / "scene.toml").read_text()
    assert old in text
    (folder / "edited.toml").write_text(text.replace(old, new))
    return folder / "edited.toml"


def test_a_file_gives_the_same_frame_as_the_same_objects_in_python(folder):
    (folder / "short.toml").write_text("[camera]\nazimuth = 10\n[terrain]\nheightmap = 'hills.png'\ncell_size = 64")
    terrain = Terrain(np.asarray(Image.open(folder / "hills.png")), cell_size=64)
    frame = render(Scene(camera=Camera(azimuth=10), terrain=terrain))
    assert frame.color.any()
    assert render(folder / "short.toml").hashes == frame.hashes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n\r\n"),
        ("# Every", "\ufeff# Every"),
        ("version = 1\n", ""),
        ("version = 1", "version = 1.0"),
        ("version = 1", "version = '1'"),
        ("[textures]", "[textures]\nstride_256 = 1.0"),
        ("[512, 384]", "[512.0, 384.0]"),
        ("brightness = 20", "brightness = 20.0"),
        ('"quad.obj"', "'.\\QUAD.OBJ'"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_frame(folder, old, new):
    assert render(edited(folder, old, new)).hashes == render(folder / "scene.toml").hashes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("on_ground = true\n", "on_gruond = true\n", "models[0].on_gruond: unknown key. Did you mean 'on_ground'?"),
        ("[sun]", "[moon_and_stars]", "moon_and_stars: unknown key. There are: version, size"),
        ("brightness = 20", "brightnes = 20", "materials.paint.brightnes: unknown key. Did you mean 'brightness'?"),
        ("brightness = 20", "brightness = 256", "materials.paint.brightness: Expected `int` <= 255"),
        ("far = 5000", "far = 'a mile'", "camera.far: Expected `float | null`, got `str`"),
        ("far = 5000", "far = nan", "camera.far: Expected `float` >= 1"),
        ("far = 5000", "far = 5", "camera: 1 <= near < far"),
        ("size = 200", "scale = inf", "models[0]: scale must be between"),
        ('"hash"', '"random"', "terrain.split: Invalid enum value 'random'. It may be 'fixed', 'hash'"),
        ('"quad.obj"', '"cube.obj"', "models[0].mesh: there is no file 'cube.obj'"),
        ('"quad.obj"', '"tile.png"', "models[0].mesh: "),
        ('"quad.obj"', '"a\\u0000.obj"', "models[0].mesh: "),
        ('"quad.obj"', '"models\\quad.obj"', "'single quotes'"),
        ('"hills.png"', '"quad.obj"', "quad.obj: not an image"),
        ('"hills.png"', "3", "terrain.heightmap: Expected a file's name"),
        ('"hills.png"', '"scheme://place/hills.png"', "nothing is read from the network"),
        ("[900, 0, -600]", "[-900, 0, -600]", "models[0].on_ground: there is no terrain at x=-900"),
        ("materials.paint", "materials.pain", "materials.pain: no model has that material. There are: ['paint']"),
        ('palette = "tile.png"', 'palette = "hills.png"', "must be an indexed image"),
        ("scale = 1\n", "map = 'tile.png'\n", "terrain.map must be 17x17"),
        ("[512, 384]", "[0, 0]", "size must be one of"),
        ("version = 1", "version = 2\nfog_machine = 1", "version: this softglide reads version 1, not 2"),
        ("[sun]", "[sun", "not valid TOML"),
        ("far = 5000", "far =\xa05000", r"(at line 15, column 6): 'far =\xa05000'"),
        ("version = 1", "version = " + "[" * 2000, "nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_named_with_its_file_and_key(folder, old, new, message):
    with pytest.raises(GlideError, match=rf"edited\.toml: .*{re.escape(message)}"):
        render(edited(folder, old, new))


def test_an_empty_file_is_not_taken_for_a_black_scene(tmp_path):
    (tmp_path / "a.toml").write_text("# Nothing yet")
    with pytest.raises(AssetError, match="the scene is empty"):
        load_scene(tmp_path / "a.toml")


def test_objects_in_python_are_held_to_the_same_rules():
    with pytest.raises(AssetError, match=r"models\[0\]\.position: Expected `array` of length 3"):
        render(stage(models=models(panel(), position=(1, 2))))
    with pytest.raises(AssetError, match="a face names a vertex that does not exist"):
        render(stage(models=[Model(Mesh([Surface(np.eye(3), [(0, 1, 3)])]))]))
    with pytest.raises(AssetError, match=r"nowhere\.png: cannot read"):
        render(stage(terrain=Terrain("nowhere.png")))


@pytest.mark.parametrize("how", ["relative", "absolute", "link"])
def test_a_file_outside_the_scene_s_tree_is_read_only_if_allowed(folder, how):
    outside = folder.parent / "outside.png"
    shutil.copy(folder / "hills.png", outside)
    (folder / "link.png").symlink_to(outside)
    path = edited(
        folder, "hills.png", {"relative": "../outside.png", "absolute": str(outside), "link": "link.png"}[how]
    )
    with pytest.raises(AssetError, match=r"terrain\.heightmap: .* is outside"):
        load_scene(path)
    assert render(load_scene(path, allow=[folder.parent])).hashes == render(folder / "scene.toml").hashes


def png(path, width, height, depth, color_type, rows):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))
    return path


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize(("color_type", "channels", "colors"), [(0, 1, 1), (4, 2, 1), (2, 3, 3), (6, 4, 3)])
def test_a_heightmap_keeps_every_bit(tmp_path, depth, color_type, channels, colors):
    pixels = np.random.default_rng(0).integers(0, 1 << depth, (3, 5, channels)).astype(f">u{depth // 8}")
    rows = [row.tobytes() for row in pixels]
    levels, white = read_heights(png(tmp_path / "a.png", 5, 3, depth, color_type, rows))
    assert white == (1 << depth) - 1
    assert levels == pytest.approx(pixels[..., :colors].mean(axis=-1), abs=0.01)


@pytest.mark.parametrize(("side", "message"), [(9000, "limit"), (100_000, "limit"), (500, "damaged")])
def test_a_huge_or_cut_image_is_refused(tmp_path, side, message):
    path = png(tmp_path / "a.png", side, side, 8, 0, [])
    path.write_bytes(path.read_bytes()[:43])
    with pytest.raises(AssetError, match=rf"a\.png: .*{message}"):
        render(path)
