"""Baked materials that come from scene files and from glTF."""

import base64
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scene.baked import formula
from scene.baked.boards import baked_stage, board, look, solid
from scene.staging import mean_color, stage

import glide
from glide.errors import AssetError
from glide.scene import Baked, Finish, Fog, Model, Renderer, load_scene, render

ROOT = Path(__file__).parents[3]
D, L = np.full(3, 132 / 255), np.array([198, 160, 120]) / 255
LIGHT = solid(198, 160, 120)
LIGHT[0, 0] = 0  # Otherwise its green and blue would count as blank.
LIGHTMAP = {"occlusionTexture": {"index": 1, "texCoord": 1}}
SCENE = """\
units_per_metre = 1
models = [{ mesh = "board.gltf" }]
camera = { position = [0, 0, 0], target = [0, 0, -1], field_of_view = 90 }
lighting = { direction = [-1, -1, -1] }
"""


def data_uri(data):
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def write_gltf(folder, material, alpha=255, light=LIGHT):
    """The board, with a diffuse, a lightmap and a normal map as textures 0, 1 and 2."""
    (surface,) = board().surfaces
    arrays = [np.asarray(rows, np.float32)[np.ravel(surface.triangles)] for rows in (surface.positions, surface.uvs[0])]
    images = solid(132, 132, 132, alpha), light, solid(153, 128, 252)
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1}, "material": 0}]}],
        "materials": [{"name": "board", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}} | material],
        "textures": [{"source": n} for n in range(3)],
        "images": [{"uri": data_uri(png(pixels))} for pixels in images],
        "buffers": [{"uri": data_uri(array.tobytes()), "byteLength": array.nbytes} for array in arrays],
        "bufferViews": [{"buffer": n, "byteLength": array.nbytes} for n, array in enumerate(arrays)],
        "accessors": [{"bufferView": n, "componentType": 5126, "count": 6, "type": f"VEC{3 - n}"} for n in range(2)],
    }
    (folder / "board.gltf").write_text(json.dumps(document))
    return folder / "board.gltf"


def write_scene(folder, text):
    write_gltf(folder, {})
    (folder / "light.png").write_bytes(png(LIGHT))
    (folder / "scene.toml").write_text(SCENE + text)
    return folder / "scene.toml"


def shown(scene):
    return mean_color(render(scene), 320, 240)


def near(lin):
    return pytest.approx(formula.displayed(lin), abs=6)


def test_a_gltf_lightmap_needs_no_settings(tmp_path):
    path = write_gltf(tmp_path, {"extensions": {"MOZ_lightmap": {"index": 1}, "KHR_materials_unlit": {}}})
    assert shown(baked_stage(path)) == near(formula.lin("base", D, L))
    assert Renderer(load_scene(path)).is_baked


@pytest.mark.filterwarnings("ignore:.*metal and gloss")
def test_gltf_occlusion_is_red_alone_when_the_other_channels_are_no_picture(tmp_path):
    packed = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}}}
    for material, light in ((packed, LIGHT), ({}, solid(198, 255, 255)), ({}, solid(198, 0, 0))):
        path = write_gltf(tmp_path, LIGHTMAP | material, light=light)
        assert shown(baked_stage(path, baked=Baked())) == near(formula.lin("base", D, L[[0, 0, 0]]))


def test_a_gltf_normal_map_alpha_mode_and_sides_map_across(tmp_path):
    def scene(material, alpha=255):
        return baked_stage(write_gltf(tmp_path, LIGHTMAP | material, alpha), baked=Baked())

    lit = formula.lin("base", D, L)
    assert shown(scene({"normalTexture": {"index": 2}})) == near(lit * 1.19331 / 0.93429)
    assert shown(scene({}, alpha=0)) == near(lit)
    assert shown(scene({"alphaMode": "MASK"}, alpha=29)) == near(0)
    assert shown(scene({"alphaMode": "MASK"}, alpha=30)) == near(lit)
    assert shown(scene({"alphaMode": "BLEND"}, alpha=204)) == near(D**2 * L**2 * 0.8 * 0.8**4)
    assert shown(look(scene({}), (0, 0, -640), (0, 0, 0))) == near(0)
    assert shown(look(scene({"doubleSided": True}), (0, 0, -640), (0, 0, 0))) == near(lit)


def test_a_gltf_alone_does_not_make_a_classic_scene_baked(tmp_path):
    def is_baked(material, **settings):
        return Renderer(stage(models=[Model(write_gltf(tmp_path, material))], **settings)).is_baked

    assert not is_baked({"occlusionTexture": {"index": 1}})
    assert not is_baked(LIGHTMAP)
    assert is_baked(LIGHTMAP, look="baked")
    assert not is_baked(LIGHTMAP, fog=Fog((170, 190, 220)))
    assert not is_baked(LIGHTMAP, materials={"board": Finish(family="classic")})
    assert is_baked(LIGHTMAP, fog=Fog((170, 190, 220)), baked=Baked())


def test_a_model_with_nothing_baked_is_lit_classically_unless_every_material_is_asked_for(tmp_path):
    path = write_gltf(tmp_path, {})
    assert shown(stage(models=[Model(path)], baked=Baked())) == near(D**2 / 2.5)
    assert shown(stage(models=[Model(path)], baked=Baked(every_material=True))) == near(formula.lin("base", D))


def test_a_scene_file_declares_what_python_does(tmp_path):
    path = write_scene(
        tmp_path, "[baked]\nexposure = 2\n[materials.board]\nlightmap = 'light.png'\nmask_color = [9, 0, 0]"
    )
    finish = Finish(lightmap=LIGHT, mask_color=(9, 0, 0))
    assert (
        render(path).hashes
        == render(baked_stage(tmp_path / "board.gltf", baked=Baked(exposure=2), board=finish)).hashes
    )


@pytest.mark.parametrize(
    "text",
    [
        "[materials.board]\nlightmap = 'bad.png'",
        "[materials.board]\nnormal_map = 'bad.png'",
        "[materials.board]\nnormal_map = 'light.png'\ndetail_map = 'bad.png'\ndetail_scale = 2",
        f"[materials.board]\nmask = 'light.png'\ncube = {['light.png'] * 5 + ['bad.png']}",
        "[baked.sky]\npanorama = 'bad.png'",
        "[baked.sky]\npanorama = 'light.png'\ngradient = 'bad.png'",
    ],
)
def test_an_unreadable_asset_is_named_at_load(tmp_path, text):
    path = write_scene(tmp_path, text)
    with pytest.raises(AssetError, match=r"there is no file 'bad\.png'"):
        load_scene(path)
    (tmp_path / "bad.png").write_bytes(png(LIGHT)[:50])
    with pytest.raises(AssetError, match=r"bad\.png: the image is damaged"):
        Renderer(load_scene(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[materials.board]\nfamily = 'wood'", r"materials\.board\.family: .*'tiled_decal'"),
        ("[materials.board]\nlightmaps = 'light.png'", "Did you mean 'lightmap'"),
        ("[materials.board]\nlightmap = '../light.png'", "is outside"),
        ("[materials.board]\nmask = 'light.png'\nmask_color = [1, 2, 3]", "not both"),
        ("[baked]\nexposure = nan", r"baked\.exposure"),
        ("[baked]\nenvironment = 'moon'", r"baked\.environment: there is no environment 'moon'"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    with pytest.raises(AssetError, match=message):
        render(write_scene(tmp_path, text))


def test_debug_foliage_on_the_command_line(cli, tmp_path):
    out = tmp_path / "out.png"
    assert (
        cli(
            "render", write_scene(tmp_path, "[materials.board]\nfamily = 'tree'"), "-o", out, "--debug-foliage"
        ).exit_code
        == 0
    )
    with Image.open(out) as picture:
        assert picture.getpixel((320, 240)) == pytest.approx((255, 0, 255), abs=1)  # Through the gamma table.
    result = cli("render", write_scene(tmp_path, ""), "-o", out, "--debug-foliage")
    assert result.exit_code == 2
    assert "needs a scene with baked materials" in result.stderr


def test_the_sample_of_version_1_is_read(folder):
    shutil.copy(ROOT / "tests/scene/samples/version1_baked.toml", folder)
    scene = load_scene(folder / "version1_baked.toml")
    assert (scene.baked.environments["town"].sky.height, scene.materials["paint"].detail_scale) == (-5, 4)
    with pytest.warns(glide.GlideWarning, match=r"materials\.(paint\.decal|hedge\.mask_color), since the family"):
        assert len(np.unique(render(scene).color)) > 100


@pytest.mark.parametrize(
    ("model", "text"),
    [
        ("scale = 0", ""),
        ("scale = [1, -1, 0]", ""),
        ("scale = 1e9", ""),
        ("position = [0, 0, 320]", ""),
        ("", "[baked]\nmultiplier = 0\nexposure = 0.01"),
        ("", "[baked]\nmultiplier = 1000\nexposure = 1000"),
        ("", "[baked.sky]\npanorama = 'light.png'\ngradient = 'light.png'\nradius = 1e-9\nscale = 1e-9"),
        ("", "[baked.sky]\npanorama = 'light.png'\ngradient = 'light.png'\nheight = 1e9\nmultiplier = 0"),
    ],
)
@pytest.mark.parametrize("family", ["reflective", "glass"])
def test_extreme_settings_draw_without_a_warning(tmp_path, family, model, text):
    maps = "".join(f"{key} = 'light.png'\n" for key in ["lightmap", "mask"] + ["normal_map"] * (family != "glass"))
    path = write_scene(tmp_path, f"{text}\n[materials.board]\nfamily = '{family}'\n{maps}cube = {['light.png'] * 6}")
    path.write_text(path.read_text().replace('"board.gltf"', f'"board.gltf"{model and ", "}{model}'))
    assert render(path).color.shape == (480, 640)


def test_the_plaza_is_the_picture_in_the_docs_and_in_its_trace(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/plaza/generate.py", tmp_path], check=True)
    (replayed,) = glide.replay(ROOT / "traces/plaza.gtrace")
    with Image.open(ROOT / "docs/images/plaza.png") as kept:
        assert (np.asarray(kept) == np.asarray(replayed.image())).all()
    # Its assets come from floating-point noise and fitted palettes, whose last bits vary between machines.
    drawn, kept = (np.asarray(frame.image().reduce(8), int) for frame in (render(tmp_path / "plaza.toml"), replayed))
    assert np.abs(drawn - kept).mean() < 2
