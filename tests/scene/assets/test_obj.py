"""OBJ and MTL files, as tools really write them."""

import random

import numpy as np
import pytest
from PIL import Image
from scene.assets.gltf_files import prepared, signed_areas

from glide import AssetError, GlideWarning
from glide.scene import load_mesh, render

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
    (folder / "plain.obj").write_text((folder / "quad.obj").read_text().replace("mtllib", "#").replace("usemtl", "#"))
    (folder / "quad.mtl").unlink()
    if mtl:
        (folder / "quad.mtl").write_text(mtl)
    alone, in_scene = (cli("render", folder / name, "-o", folder / "out.png") for name in ("quad.obj", "scene.toml"))
    assert (alone.exit_code, in_scene.exit_code) == (0, 2)
    assert message in alone.stderr
    assert message in in_scene.stderr
    assert np.array_equal(Image.open(folder / "out.png"), render(folder / "plain.obj").display)


def test_a_lone_model_is_still_refused_a_file_outside_its_folder(folder):
    (folder / "quad.mtl").rename(folder.parent / "quad.mtl")
    (folder / "quad.obj").write_text((folder / "quad.obj").read_text().replace("quad.mtl", "../quad.mtl"))
    with pytest.raises(AssetError, match="is outside"):
        render(folder / "quad.obj")


POINTS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\n"
FACE = "usemtl a\nf 1/1 2/2 3/3\n"


@pytest.fixture
def load(tmp_path):
    """Returns the prepared surfaces of a model whose folder has red.png and ramp.png."""
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.png")
    Image.linear_gradient("L").save(tmp_path / "ramp.png")

    def load(mtl="", obj=FACE, encoding="utf-8"):
        (tmp_path / "m.mtl").write_text(f"newmtl a\n{mtl}", encoding)
        (tmp_path / "m.obj").write_text(f"mtllib m.mtl\n{POINTS}{obj}", encoding)
        return prepared(tmp_path / "m.obj")

    return load


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("-s 4 2 1 red.png", [(0, 1), (4, 1), (4, -1)]),
        ("-s 2 red.png", [(0, 1), (2, 1), (2, 0)]),
        ("-o 0,5 .25 -blendu on -bm 1 red.png # why", [(0.5, 0.75), (1.5, 0.75), (1.5, -0.25)]),
        ('"red.png" -S 2 2', [(0, 1), (2, 1), (2, -1)]),
    ],
)
def test_a_map_s_options_scale_and_shift_its_coordinates(load, statement, expected):
    (surface,) = load(f"map_Kd {statement}")
    assert surface.coordinates(surface.material.texture) == pytest.approx(np.array(expected))


def test_a_map_is_clamped_and_its_levels_are_changed(load):
    texture = load("map_Kd -clamp on -mm 0.2 0.4 red.png")[0].material.texture
    assert (texture.clamp, texture.picture.rgba()[0, 0].tolist()) == ((True, True), [153, 51, 51, 255])


@pytest.mark.parametrize(
    ("mtl", "field", "expected"),
    [
        ("Kd 0.2", "color", (51, 51, 51)),
        ("KD 1 0 0#red", "color", (255, 0, 0)),
        ("Kd xyz 0.4124 0.2126 0.0193", "color", (255, 0, 0)),
        ("Kd 0.2 0.4 1\nmap_Kd red.png", "color", (51, 102, 255)),
        ("Kd 0.588 0.588 0.588\nmap_Kd red.png", "color", None),
        ("d 0", "alpha", 0),
        ("Tr 0.2", "alpha", 204),
        ("Tr 1", "alpha", 255),
        ("d 0.2\nTr 0.2", "alpha", 51),
        ("Ke 1 0.2 0", "emission", (255, 51, 0)),
        ("Ke 0 0 0\nmap_Ke red.png", "emission", (255, 255, 255)),
        ("illum 0", "emissive", True),
        ("map_Kd red.png\nmap_d ramp.png", "alpha_mode", "blend"),
        ("map_Kd ramp.png\nmap_d -imfchan r red.png", "alpha_mode", "mask"),
        ("Ks 0 0 0\nTf 1 1 1\nNs 9\nKa 1 1 1\nmap_Kd\nKd", "color", (204, 204, 204)),
    ],
)
def test_a_material_s_statements(load, mtl, field, expected):
    assert getattr(load(mtl)[0].material, field) == expected


def test_an_opacity_map_needs_no_texture(load):
    material = load("Kd 1 0 0\nmap_d ramp.png")[0].material
    assert (material.color, material.texture.picture.rgba()[70, 0].tolist()) == ((255, 0, 0), [255, 255, 255, 70])


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1251", ("Стена", "Крыша")), ("cp1252", ("é", "è")), ("cp932", ("表", "能"))]
)
def test_names_in_a_code_page_stay_apart_and_find_their_files(load, tmp_path, encoding, names):
    first, second = names
    Image.new("RGB", (1, 1), "blue").save(tmp_path / f"{second}.png")
    mtl = f"newmtl {first}\nKd 1 0 0\nnewmtl {second}\nmap_Kd {second}.png"
    one, other = load(mtl, f"usemtl {first}\nf 1 2 3\nusemtl {second}\nf 1 3 4", encoding)
    assert one.material.color == (255, 0, 0)
    assert other.material.texture.picture.rgba().tolist() == [[[0, 0, 255, 255]]]


def test_the_two_files_may_differ_in_their_encoding(load, tmp_path):
    load("newmtl Стена\nKd 1 0 0", "usemtl Стена\nf 1 2 3", "cp1251")
    (tmp_path / "m.mtl").write_text("newmtl Стена\nKd 0 1 0", "utf-8")
    assert prepared(tmp_path / "m.obj")[0].material.color == (0, 255, 0)


@pytest.mark.parametrize(
    "face",
    [
        "f 1 2 3 #note",
        "f 1 2 3#note",
        "\tF\t1/1 2 3//",
        "fo -4 -3 -2",
        "f 1/0/1 2/0/1 3/0/1",
        "v 1 1 0 0.5\nvt 0.5\nf 1/4 2/4 -1/4\nv 7 7 7",
        "v 1.0, 1.0, 0.0\nf 1 2 5",
        "vn -nan(ind) 1.#QNAN 0\nf 1//1 2//1 3//1",
        "usemtl a #note\nf 1 2 \\\n3\n\x1a",
    ],
)
def test_short_and_odd_statements_give_the_same_face(load, face):
    (surface,) = load(obj=face)
    assert surface.positions[surface.triangles].tolist() == [[[0, 0, 0], [1, 0, 0], [1, 1, 0]]]
    assert (surface.normals.tolist(), surface.colors) == ([[0, 0, 1]] * 3, None)


@pytest.mark.parametrize(
    ("second", "shared"), [("s 1", (0, 0.5**0.5, 0.5**0.5)), ("s 2", (0, 0, 1)), ("s off", (0, 0, 1))]
)
def test_faces_of_one_smoothing_group_share_their_normals(load, second, shared):
    (surface,) = load(obj=f"v 0 0 1\ns 1\nf 1 2 3\n{second}\nf 2 1 5")
    assert surface.normals[surface.triangles[0]] == pytest.approx(np.array([shared, shared, (0, 0, 1)]))


def test_negative_indices_hold_across_the_blocks_of_a_long_file(load):
    (surface,) = load(obj="".join(f"v {n} 0 0\nv {n} 1 0\nv {n} 0 1\nf -3 -2 -1\n" for n in range(30_000)))
    assert (surface.positions[surface.triangles][..., 0] == np.arange(30_000)[:, None]).all()


@pytest.mark.parametrize(
    ("mtl", "obj", "message"),
    [
        ("", "v 1 abc 1", "m.obj: line 9: 'abc' is not a number"),
        ("", "v 1 1", "m.obj: line 9: v needs 3"),
        ("", "f 1 2 3\nf 1 2 x", "m.obj: line 10: 'x' is not the corner"),
        ("", "f 1 2 -5", "line 9: a face names vertex -5"),
        ("Kd 1 red 0", FACE, "m.mtl: line 2: Kd: 'red' is not a number"),
        ("d nan", FACE, "m.mtl: line 2: d: a number is not finite"),
        ("map_Kd -s 1e99 red.png", FACE, "m.mtl: line 2: map_Kd: -s is out of range"),
    ],
)
def test_what_is_no_number_is_refused_with_its_line(load, mtl, obj, message):
    with pytest.raises(AssetError, match=message):
        load(mtl, obj)


@pytest.mark.parametrize(
    ("mtl", "obj", "message"),
    [
        ("", "usemtl A\nf 1 2 3", "usemtl: no MTL file defines 'A'"),
        ("", FACE + "p 1\ncurv 0 1\ncall x", "m.obj: not drawn: points; curves and curved surfaces; .*'call'"),
        ("", FACE + "v nan 0 0\nf 1 2 5", "not drawn: 1 triangles whose corners are not finite"),
        ("Ks 1 1 1\nbump x.png\nKd spectral x", FACE, "m.mtl: not drawn: colours .* spectra; highlights; bump maps"),
    ],
)
def test_what_is_not_drawn_is_named(load, mtl, obj, message):
    with pytest.warns(GlideWarning, match=message):
        assert len(load(mtl, obj)[0].triangles) == 1


@pytest.mark.filterwarnings("ignore::glide.GlideWarning")
def test_a_damaged_obj_loads_or_is_refused(load):
    chance, refused = random.Random(0), 0
    mtl, obj = (
        "Kd 1 1 1 \n d 1 \n map_Kd -s 1 -mm 0 1 red.png",
        "vn 0 0 1 \n s 1 \n usemtl a \n v 3 1 0 \n f 1/1/1 2 5 4",
    )
    for _ in range(150):
        texts = [mtl.split(" "), obj.split(" ")]
        words = chance.choice(texts)
        words[chance.randrange(len(words))] = chance.choice(["", "\n", "#", "\\\n", "-1", "1e999", "9" * 30, "/", "f"])
        try:
            load(*map(" ".join, texts))
        except AssetError:
            refused += 1
    assert 0 < refused < 150
