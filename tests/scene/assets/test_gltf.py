"""glTF's containers, accessors and nodes, and what is refused."""

import copy
import io
import json
import random
import struct
import sys

import DracoPy
import meshopt
import numpy as np
import pytest
from PIL import Image
from scene.assets.gltf_files import TRIANGLE, as_glb, data_uri, prepared, signed_areas
from scene.staging import draw_with_spy, mean_color, models, stage

from glide import AssetError, GlideWarning
from glide.scene import load_mesh, load_scene, render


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
    layers = read.texture, read.with_occlusion_as_lightmap().lightmap, read.normal_map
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
        ("accessors", {"count": 10**12, "bufferView": None}, r"<= 12000000 - at `\$.accessors\[0\].count`"),
        ("accessors", {"byteOffset": -4}, ">= 0 .*byteOffset"),
        ("accessors", {"type": "VEC2"}, "must hold VEC3"),
        ("bufferViews", {"byteLength": 999}, "cut short"),
        ("buffers", {"uri": "../secret.bin"}, r"buffers\[0\].uri: .* is outside"),
        ("buffers", {"uri": "scheme://place/a.bin"}, "network"),
        ("nodes", {"children": [0]}, "its own ancestor"),
        ("nodes", {"mesh": 1}, r"no meshes\[1\]"),
        ("nodes", {"scale": [0, 0, 0]}, "no faces"),
        ("nodes", {"translation": [1e300, 0, 0]}, r"nodes\[0\].translation"),
    ],
)
def test_a_bad_gltf_is_refused_with_its_cause(saved, table, change, message):
    document = gltf()
    document[table][0] |= change
    with pytest.raises(AssetError, match=rf"model\.gltf: .*{message}"):
        load_mesh(saved(document))


def test_a_needed_extension_is_named_and_a_small_file_cannot_multiply_its_triangles(saved):
    with pytest.raises(AssetError, match="needs 'KHR_texture_basisu'"):
        load_mesh(saved(gltf() | {"extensionsRequired": ["KHR_texture_basisu"]}))
    document = gltf([{"children": list(range(1, 100))}] + [{"mesh": 0}] * 99)
    document["accessors"][0] |= {"bufferView": None, "count": 3_000_000}
    with pytest.raises(AssetError, match="limit of 4,000,000 triangles"):
        load_mesh(saved(document))


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def add_everything(file):
    texture = file.texture(np.zeros((2, 2))) | {"extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}
    material = {"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": texture}}
    material |= {"alphaMode": "MASK", "alphaCutoff": 0.2, "emissiveFactor": [1, 0, 0]}
    skinned = {"JOINTS_0": np.zeros((3, 4), np.uint8), "WEIGHTS_0": np.ones((3, 4))}
    file.mesh(material, [{"POSITION": TRIANGLE}], NORMAL=TRIANGLE, **skinned)
    file.document["meshes"][0]["primitives"][0]["indices"] = file.array(np.uint8([0, 1, 2]))
    file.node(mesh=0, skin=file.add("skins", {"joints": [1], "inverseBindMatrices": file.array([np.eye(4)])}))
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}
    file.node(mesh=0, rotation=[0, 0, 0, 1], weights=[1], extensions=instances, children=[2])
    file.node(camera=file.add("cameras", {"perspective": {"yfov": 1}}), scale=[1, 1, 1])
    file.clip(1, "rotation", [0, 1], np.eye(4)[:2])
    file.clip(0, "weights", [0, 1], np.ones(6), "CUBICSPLINE")


@pytest.mark.filterwarnings("ignore::glide.GlideWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_gltf_loads_or_is_refused(file, tmp_path, seed):
    chance, refused = random.Random(seed), 0
    add_everything(file)
    whole = file.document
    for _ in range(40):
        file.document = copy.deepcopy(whole)
        (tmp_path / "cut.glb").write_bytes(as_glb(whole)[: chance.randrange(600)])
        holder, key = chance.choice(list(places(file.document)))
        holder[key] = chance.choice([None, -1, 0, 1, 7, 1e300, float("nan"), 10**30, "", "x", [], [1], {}, True])
        for path in file.save(), tmp_path / "cut.glb":
            try:
                mesh = load_mesh(path).prepared(np.zeros(3), 1, flat=False)
                assert all(np.isfinite(mesh.posed(clip, 0.5).bounds()).all() for clip in mesh.clips)
            except AssetError:
                refused += 1
    assert 40 < refused < 80


def test_a_lone_gltf_does_without_an_image(saved):
    document = gltf(material={"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
    document["images"] = [{"uri": "gone.png"}]
    with pytest.warns(GlideWarning, match=r"images\[0\].uri: there is no file 'gone.png'"):
        assert render(saved(document)).hashes == render(saved(gltf(material={"name": "plain"}))).hashes


def test_other_chunks_and_any_extras_are_passed_over_and_extras_are_kept(tmp_path):
    document = gltf([{"mesh": 0, "extras": "note", "skin": None}]) | {"extras": [1, {"extensions": {"A": None}}]}
    document["accessors"][0]["count"] = 3.0
    data = as_glb(document) + struct.pack("<I4s4s", 4, b"MORE", b"abcd")
    (tmp_path / "a.glb").write_bytes(data[:8] + struct.pack("<I", len(data)) + data[12:])
    assert load_mesh(tmp_path / "a.glb").extras == {"": [1, {"extensions": {"A": None}}], "nodes[0]": "note"}


def test_sparse_rows_replace_those_of_a_quantized_accessor(file):
    file.node(mesh=file.mesh(POSITION=np.int8([(0, 0, 0), (127, 0, 0), (0, 0, 0)])))
    indices = {"bufferView": file.view(bytes([2])), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": file.view(np.int8([0, -128, 0]).tobytes())}}
    file.document["accessors"][0] |= {"normalized": True, "sparse": sparse}
    assert file.load().surfaces[0].positions.tolist() == [[0, 0, 0], [1, 0, 0], [0, -1, 0]]
    indices["bufferView"] = file.view(bytes([3]))
    with pytest.raises(AssetError, match="sparse names row 3, but there are 3"):
        file.load()


def test_instances_are_placed_inside_their_node_and_a_mirrored_one_keeps_its_front(file):
    attributes = {"TRANSLATION": file.array([(0, 0, 0), (5, 0, 0)]), "SCALE": file.array([(1, 1, 1), (-1, 1, 1)])}
    file.node(mesh=file.mesh(), scale=[2, 2, 2], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    (surface,) = file.load().surfaces
    assert surface.positions[:, 0].tolist() == [0, 2, 0, 10, 8, 10]
    assert signed_areas(surface)[:, 2].tolist() == [2, 2]


def test_instances_count_toward_the_limit_of_triangles(file):
    many = {"attributes": {"TRANSLATION": file.array(TRIANGLE, bufferView=None, count=5_000_000)}}
    file.node(mesh=file.mesh(), extensions={"EXT_mesh_gpu_instancing": many})
    with pytest.raises(AssetError, match="limit of 4,000,000 triangles"):
        file.load()


def test_a_hidden_node_hides_its_children(file):
    file.node(children=[file.node(mesh=file.mesh())], extensions={"KHR_node_visibility": {"visible": False}})
    file.node(mesh=0, name="shown")
    assert [surface.node for surface in file.load().surfaces] == ["shown"]


def test_lights_and_cameras_are_placed_by_their_nodes_and_converted_to_units(file):
    spot = {"type": "spot", "color": [1, 0, 0], "intensity": 5, "range": 3, "spot": {"outerConeAngle": np.pi / 6}}
    file.document["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}
    file.add("cameras", {"type": "perspective", "perspective": {"yfov": np.pi / 2, "znear": 0.5}})
    both = {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}
    file.node(mesh=file.mesh(), scale=[2, 2, 2], children=[1])
    file.node(name="eye", translation=[1, 0, 0], rotation=[0, 0.5**0.5, 0, 0.5**0.5], **both)
    mesh = file.load().prepared(np.array([0, 1, 0]), 10, flat=False)
    (light,), (camera,) = mesh.lights, mesh.cameras
    assert (light.kind, light.color, light.intensity, light.range) == ("spot", (1, 0, 0), 5, 30)
    assert (camera.name, camera.vertical_angle, camera.near, camera.far) == ("eye", 90, 5, None)
    assert light.position == camera.position == (20, -10, 0)
    assert [*light.direction, *camera.up, *light.cone] == pytest.approx([-1, 0, 0, 0, 1, 0, 0, 30])


def test_a_negative_light_is_named_and_left_out(file):
    file.document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": -1}]}}
    file.node(mesh=file.mesh(), extensions={"KHR_lights_punctual": {"light": 0}})
    with pytest.warns(GlideWarning, match="not drawn: negative lights"):
        assert file.load().lights == ()


@pytest.mark.parametrize(("scale", "changes"), [(0, {}), (1, {"camera": {"azimuth": 30, "elevation": 20}})])
def test_a_camera_of_no_size_or_one_that_the_user_overrules_is_not_taken(file, scale, changes):
    file.node(mesh=file.mesh())
    without = render(load_scene(file.save(), changes=changes))
    file.node(camera=file.add("cameras", {"perspective": {"yfov": 1}}), scale=[scale] * 3, translation=[0, 0, 9])
    assert render(load_scene(file.save(), changes=changes)).hashes == without.hashes


@pytest.mark.parametrize(("changes", "lamps"), [({}, 2), ({"models": {"lightmaps": True}}, 0), ({"look": "baked"}, 0)])
def test_a_lone_model_with_its_own_light_gets_no_lamps(file, changes, lamps):
    file.node(mesh=file.mesh({"occlusionTexture": file.texture([[99]]) | {"texCoord": 1}}))
    assert len(load_scene(file.save(), changes=changes).lights) == lamps


def test_what_is_not_drawn_is_named_in_one_line(cli, file, tmp_path):
    material = {"pbrMetallicRoughness": {"metallicFactor": 1}, "extensions": {"KHR_materials_sheen": {}}}
    file.node(mesh=file.mesh(material), extensions={"ACME_\x1b[2J": {}, "KHR_xmp_json_ld": {}})
    file.document["meshes"][0]["primitives"] += [{"attributes": {"POSITION": 0}, "mode": mode} for mode in (0, 1, 3)]
    result = cli("render", file.save(), "-o", tmp_path / "out.png")
    assert result.exit_code == 0
    assert "model.gltf: not drawn: points; lines; metal and gloss; KHR_materials_sheen; ACME_?[2J" in result.stderr


def with_draco(file, data):
    file.node(mesh=file.mesh(TEXCOORD_0=np.zeros((3, 2))))
    for accessor in file.document["accessors"]:
        del accessor["bufferView"]
    draco = {"bufferView": file.view(data), "attributes": {"POSITION": 8, "TEXCOORD_0": 7}}
    file.document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    file.document["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    return file


def draco_triangle():
    points = np.float32(TRIANGLE)
    return DracoPy.encode(points, [(0, 1, 2)], preserve_order=True, generic_attributes={7: 3 * points[:, :2]})


def test_draco_is_decoded(file):
    (surface,) = with_draco(file, draco_triangle()).load().surfaces
    assert surface.positions == pytest.approx(np.array(TRIANGLE), abs=1e-3)
    assert surface.uvs[0].tolist() == [[0, 0], [3, 0], [0, 3]]


@pytest.mark.parametrize("length", [0, 4, 12, 30])
def test_cut_draco_data_is_refused(file, length):
    with pytest.raises(AssetError, match=r"bufferViews\[2\]: the Draco data"):
        with_draco(file, draco_triangle()[:length]).load()


def with_meshopt(file, name, **changes):
    file.node(mesh=file.mesh())
    data = meshopt.encode_gltf_buffer(2 * np.float32(TRIANGLE), "ATTRIBUTES")
    packed = file.document["bufferViews"][file.view(data)] | {"byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}
    file.document["bufferViews"][0]["extensions"] = {name: packed | changes}
    del file.document["buffers"][0]["uri"]
    file.document["extensionsRequired"] = [name]
    return file


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt_is_decoded(file, name):
    assert with_meshopt(file, name).load().surfaces[0].positions.tolist() == [[0, 0, 0], [2, 0, 0], [0, 2, 0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"byteLength": 9}, "damaged"),
        ({"filter": "QUATERNION"}, "does not suit"),
        ({"mode": "INDICES"}, "does not suit"),
    ],
)
def test_bad_meshopt_data_is_refused(file, change, message):
    with pytest.raises(AssetError, match=rf"bufferViews\[0\].*{message}"):
        with_meshopt(file, "EXT_meshopt_compression", **change).load()


def test_meshopt_without_its_library_says_what_to_install(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "meshopt", None)
    with pytest.raises(AssetError, match=r"pip install 'softglide\[meshopt\]'"):
        with_meshopt(file, "EXT_meshopt_compression").load()
