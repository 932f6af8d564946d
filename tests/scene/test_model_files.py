import base64
import copy
import io
import json
import random
import struct

import numpy as np
import pytest
from PIL import Image
from scene.staging import draw_with_spy, mean_color, models, stage

from glide import AssetError, GlideWarning
from glide.scene import load_mesh, render

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def prepared(path):
    return load_mesh(path).prepared(np.zeros(3), 1, flat=False).surfaces


def signed_areas(surface):
    a, b, c = surface.positions[surface.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def gltf(nodes=None, material=None, mode=4, **attributes):
    """A document of one primitive, whose attributes are interleaved, and its buffer."""
    attributes = {name: np.float32(values) for name, values in ({"POSITION": TRIANGLE} | attributes).items()}
    rows = np.hstack(list(attributes.values()))
    starts = np.cumsum([0] + [4 * values.shape[1] for values in attributes.values()]).tolist()
    primitive = {"attributes": {name: n for n, name in enumerate(attributes)}, "mode": mode, "material": 0}
    image = io.BytesIO()
    Image.new("RGBA", (3, 5), (0, 255, 0, 100)).save(image, "PNG")
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes or [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [material or {}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": 33071}],
        "images": [{"uri": data_uri(image.getvalue())}],
        "accessors": [
            {"bufferView": 0, "byteOffset": start, "componentType": 5126, "count": len(v), "type": f"VEC{v.shape[1]}"}
            for start, v in zip(starts, attributes.values(), strict=False)
        ],
        "bufferViews": [{"buffer": 0, "byteLength": rows.nbytes, "byteStride": starts[-1]}],
        "buffers": [{"byteLength": rows.nbytes, "uri": data_uri(rows.tobytes())}],
    }


@pytest.fixture
def saved(tmp_path):
    def save(document):
        (tmp_path / "model.gltf").write_text(json.dumps(document))
        return tmp_path / "model.gltf"

    return save


def as_glb(document):
    document = copy.deepcopy(document)
    data = base64.b64decode(document["buffers"][0].pop("uri").partition(",")[2])
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def test_embedded_binary_and_separate_buffers_give_the_same_frame(saved, tmp_path):
    document = gltf()
    embedded = render(saved(document))
    (tmp_path / "MODEL.GLB").write_bytes(as_glb(document))
    (tmp_path / "é b.bin").write_bytes(np.float32(TRIANGLE).tobytes())
    document["buffers"][0]["uri"] = "%C3%A9%20b.bin"
    assert render(saved(document)).hashes == render(tmp_path / "MODEL.GLB").hashes == embedded.hashes


def test_node_transforms_are_folded_in_and_normals_keep_their_length(saved):
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]
    nodes = [{"children": [1], "translation": [0, 0, 5], "rotation": quarter_turn}, {"mesh": 0, "scale": [2, 1, 1]}]
    (surface,) = prepared(saved(gltf(nodes, NORMAL=[(0.3, 0.4, 0)] * 3)))
    assert surface.positions == pytest.approx(np.array([(0, 0, 5), (0, 0, 3), (0, 1, 5)]), abs=1e-6)
    assert surface.normals[0] == pytest.approx(np.array([0, 0.4, -0.15]) * 0.5 / np.hypot(0.4, 0.15), abs=1e-6)


def test_a_mirroring_node_keeps_its_faces_fronts(saved):
    (surface,) = prepared(saved(gltf([{"mesh": 0, "scale": [-1, 1, 1]}], NORMAL=[(0, 0, 1)] * 3)))
    assert signed_areas(surface).tolist() == [[0, 0, 0.5]]
    assert surface.normals[0].tolist() == [0, 0, 1]


def test_a_skin_follows_its_joints(saved):
    document = gltf([{"mesh": 0, "skin": 0, "children": [1]}, {"translation": [0, 0, 7]}], WEIGHTS_0=[(1, 0, 0, 0)] * 3)
    document["skins"] = [{"joints": [1]}]
    document["accessors"].append({"componentType": 5121, "count": 3, "type": "VEC4"})
    document["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = 2
    assert prepared(saved(document))[0].positions[:, 2].tolist() == [7, 7, 7]


@pytest.mark.parametrize(("mode", "last_two"), [(5, [(0, 1, 0), (1, 1, 0)]), (6, [(1, 1, 0), (0, 1, 0)])])
def test_strips_and_fans_keep_their_winding(saved, mode, last_two):
    (surface,) = prepared(saved(gltf(mode=mode, POSITION=TRIANGLE[:2] + last_two)))
    assert signed_areas(surface)[:, 2].tolist() == [0.5, 0.5]


def test_a_gltf_s_material_and_all_its_uv_sets_are_read(saved):
    moved = {"KHR_texture_transform": {"offset": [1, 2], "scale": [3, 3]}}
    material = {
        "name": "leaf",
        "pbrMetallicRoughness": {
            "baseColorFactor": [1, 0.5, 0, 1],
            "baseColorTexture": {"index": 0, "extensions": moved},
        },
        "normalTexture": {"index": 0, "texCoord": 2},
        "occlusionTexture": {"index": 0, "texCoord": 1},
        "alphaMode": "MASK",
        "doubleSided": True,
    }
    sets = {f"TEXCOORD_{n}": np.full((3, 2), n + 1) for n in range(3)}
    (surface,) = prepared(saved(gltf(material=material, COLOR_0=[(0.5, 1, 0, 1)] * 3, **sets)))
    read = surface.material
    assert (read.name, read.color, read.alpha_mode, read.two_sided) == ("leaf", (255, 188, 0), "mask", True)
    assert read.texture.clamp == (True, False)
    layers = read.texture, read.lightmap, read.normal_map
    assert [surface.coordinates(layer)[0].tolist() for layer in layers] == [[4, 5], [2, 2], [3, 3]]
    assert surface.colors[0] == pytest.approx((0.7354, 1, 0), abs=1e-4)


@pytest.mark.parametrize(("mode", "green"), [("OPAQUE", 255), ("MASK", 0), ("BLEND", 100)])
def test_a_texture_s_alpha_follows_the_alpha_mode(saved, mode, green):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": mode}
    frame, _ = draw_with_spy(stage(models=models(saved(gltf(material=material)), size=100, position=(0, 0, -320))))
    assert mean_color(frame, 340, 220)[1] == pytest.approx(green, abs=4)


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("accessors", {"count": 4}, "reaches outside bufferViews"),
        ("accessors", {"count": 10**12, "bufferView": None}, "count must be from 0"),
        ("accessors", {"byteOffset": -4}, "reaches outside"),
        ("accessors", {"type": "VEC2"}, "must hold VEC3"),
        ("bufferViews", {"byteLength": 999}, "cut short"),
        ("buffers", {"uri": "../secret.bin"}, r"buffers\[0\].uri: .* is outside"),
        ("buffers", {"uri": "scheme://place/a.bin"}, "network"),
        ("nodes", {"children": [0]}, "its own ancestor"),
        ("nodes", {"mesh": -1}, r"no meshes\[-1\]"),
        ("nodes", {"scale": [0, 0, 0]}, "no faces"),
        ("nodes", {"translation": [1e300, 0, 0]}, "positions are not numbers"),
    ],
)
def test_a_bad_gltf_is_refused_with_its_cause(saved, table, change, message):
    document = gltf()
    document[table][0] |= change
    with pytest.raises(AssetError, match=rf"model\.gltf: .*{message}"):
        load_mesh(saved(document))


def test_compression_is_named_and_a_small_file_cannot_multiply_its_triangles(saved):
    with pytest.raises(AssetError, match="needs KHR_draco_mesh_compression"):
        load_mesh(saved(gltf() | {"extensionsRequired": ["KHR_draco_mesh_compression"]}))
    document = gltf([{"children": list(range(1, 100))}] + [{"mesh": 0}] * 99)
    document["accessors"][0] |= {"bufferView": None, "count": 3_000_000}
    with pytest.raises(AssetError, match="limit of 4,000,000 triangles"):
        load_mesh(saved(document))


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_gltf_loads_or_is_refused(saved, tmp_path, seed):
    chance, refused = random.Random(seed), 0
    material = {"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0}}}
    for _ in range(40):
        document = gltf([{"mesh": 0, "rotation": [0, 0, 0, 1]}], copy.deepcopy(material), NORMAL=TRIANGLE)
        (tmp_path / "cut.glb").write_bytes(as_glb(document)[: chance.randrange(600)])
        holder, key = chance.choice(list(places(document)))
        holder[key] = chance.choice([None, -1, 0, 7, 1e300, float("nan"), 10**30, "", "x", [], [1], {}, True])
        for path in saved(document), tmp_path / "cut.glb":
            try:
                prepared(path)
            except AssetError:
                refused += 1
    assert 40 < refused < 80


BLENDER = """\
# Blender 4.2
mtllib my things.mtl
o Thing
v 0 0 0 1 0 0
v 2 0 0 1 0 0
v 2 2 0 1 0 0
v 1 0.5 0 1 0 0
v 0 2 0 1 0 0
v 9 9 9
vn 0 0 0.5
vt 0.25 0.25
s 0
usemtl Red paint.001
f 3/1/1 4/1/1 5/1/1 \\
  1/1/1 2/1/1
usemtl Red glass
f -6 -5 -4
f 1 1 2
l 1 6
"""


def test_an_obj_as_tools_write_it(tmp_path):
    (tmp_path / "a.OBJ").write_bytes(BLENDER.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "My Things.MTL").write_text("newmtl Red paint.001\nKd 1 0 0.5\n\nnewmtl Red glass\nd 0.5\n")
    concave, glass = prepared(tmp_path / "a.OBJ")
    assert (concave.material.name, concave.material.color) == ("Red paint.001", (255, 0, 128))
    assert (glass.material.color, glass.material.alpha) == ((204, 204, 204), 128)
    assert signed_areas(concave)[:, 2].sum() == 2.5
    assert (signed_areas(concave)[:, 2] > 0).all()
    assert (concave.normals[0].tolist(), glass.normals[0].tolist()) == ([0, 0, 0.5], [0, 0, 1])
    assert (concave.uvs[0][0].tolist(), concave.colors[0].tolist()) == ([0.25, 0.75], [1, 0, 0])
    assert len(glass.triangles) == 1


@pytest.mark.parametrize(
    "name", ["Maps\\Old Tile.PNG", "-s 1 1 1 maps/old tile.png", "C:\\Users\\me\\tile.png", "/home/me/art/tile.png"]
)
def test_an_obj_s_textures_are_found_however_they_are_spelt(folder, name):
    expected = render(folder / "quad.obj")
    (folder / "maps").mkdir()
    (folder / "maps/old tile.png").write_bytes((folder / "tile.png").read_bytes())
    (folder / "quad.mtl").write_text(f"newmtl paint\nmap_Kd {name}\n")
    assert render(folder / "quad.obj").hashes == expected.hashes


@pytest.mark.parametrize(
    ("plain", "variant"),
    [
        ("0.5", "0,5"),
        ("map_Kd", "map_kd"),
        ("\n", " # why\n"),
        ("mtllib", "# From C:\\art\\\nmtllib"),
        ("paint", "Material #25"),
    ],
)
def test_an_exporter_s_spellings_change_nothing(folder, plain, variant):
    (folder / "quad.obj").write_text((folder / "quad.obj").read_text().replace("v 1 1 0", "v 1 0.5 0"))
    expected = render(folder / "quad.obj")
    for path in folder / "quad.obj", folder / "quad.mtl":
        path.write_text(path.read_text().replace(plain, variant))
    assert render(folder / "quad.obj").hashes == expected.hashes


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("quad.obj", "", "no faces"),
        ("quad.mtl", "newmtl paint".encode("utf-16-le").decode(), "not text in UTF-8"),
        ("quad.obj", "v 0 0 0\nf 1 2 3", "does not exist"),
        ("quad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1/5 2/5 3/5\nvt 0 0", "does not exist"),
        ("quad.obj", "v 0 0 0\nf 0 1 1", "line 2"),
        ("quad.obj", "v 0 0 0\nf" + " 1" * 3000, "limit of 2,048 corners"),
        ("quad.obj", "mtllib gone.mtl\nusemtl a", "mtllib: there is no file 'gone.mtl'"),
        ("quad.mtl", "newmtl paint\nmap_Kd gone.png", "map_Kd: there is no file 'gone.png'"),
        ("quad.mtl", "newmtl paint\nmap_Kd ../secret.png", "is outside"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_obj_is_refused_with_its_cause(folder, file, text, message):
    Image.new("RGB", (1, 1)).save(folder.parent / "secret.png")
    (folder / file).write_text(text)
    with pytest.raises(AssetError, match=f"{file}: .*{message}"):
        load_mesh(folder / "quad.obj")


@pytest.mark.parametrize(
    ("mtl", "message"),
    [
        (None, "quad.obj: mtllib: there is no file 'quad.mtl'"),
        ("newmtl paint\nKd 0 0 0\nmap_Kd gone.png", "quad.mtl: map_Kd: there is no file 'gone.png'"),
        ("newmtl paint\nKd 0 0 0\nmap_Kd ../art/gone.png", "quad.mtl: map_Kd: '../art/gone.png' is outside"),
    ],
)
def test_only_a_lone_model_does_without_its_materials(cli, folder, mtl, message):
    (folder / "plain.obj").write_text((folder / "quad.obj").read_text().replace("mtllib quad.mtl", ""))
    (folder / "quad.mtl").unlink()
    if mtl:
        (folder / "quad.mtl").write_text(mtl)
    alone, in_scene = (cli("render", folder / name, "-o", folder / "out.png") for name in ("quad.obj", "scene.toml"))
    assert (alone.exit_code, in_scene.exit_code) == (0, 2)
    assert message in alone.stderr
    assert message in in_scene.stderr
    assert np.array_equal(Image.open(folder / "out.png"), render(folder / "plain.obj").display)


def test_a_lone_gltf_does_without_an_image(saved):
    document = gltf(material={"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
    document["images"] = [{"uri": "gone.png"}]
    with pytest.warns(GlideWarning, match=r"images\[0\].uri: there is no file 'gone.png'"):
        assert render(saved(document)).hashes == render(saved(gltf(material={"name": "plain"}))).hashes


def test_a_lone_model_is_still_refused_a_file_outside_its_folder(folder):
    (folder / "quad.mtl").rename(folder.parent / "quad.mtl")
    (folder / "quad.obj").write_text((folder / "quad.obj").read_text().replace("quad.mtl", "../quad.mtl"))
    with pytest.raises(AssetError, match="is outside"):
        render(folder / "quad.obj")
