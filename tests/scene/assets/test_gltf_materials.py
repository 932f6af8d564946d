"""What is read from a glTF material and its textures."""

import numpy as np
import pytest
from PIL import Image

from glide import GlideWarning

RED = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}


def textured(texture, factor=(1, 1, 1, 1), **keys):
    return {"pbrMetallicRoughness": {"baseColorTexture": texture, "baseColorFactor": factor}, **keys}


def glowing(factor, strength, **keys):
    extensions = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
    return {"emissiveFactor": factor, "extensions": extensions, **keys}


def test_emission_times_its_strength_comes_on_top_of_the_colour(file):
    material = file.material(RED | glowing([0, 0.125, 1], 4))
    assert (material.color, material.emission, material.emissive) == ((255, 0, 0), (0, 188, 255), False)


def test_a_strength_above_1_brightens_the_texels(file):
    material = file.material(RED | glowing([1, 0.5, 0], 2, emissiveTexture=file.texture([[188]])))
    assert material.emission == (255, 255, 255)
    assert material.emission_map.picture.rgba().tolist() == [[[255, 188, 0, 255]]]


def test_a_black_material_that_emits_is_unlit(file):
    material = file.material(textured(None, (0, 0, 0, 1), emissiveFactor=[0, 1, 0]))
    assert (material.color, material.emission, material.emissive) == ((0, 255, 0), (0, 0, 0), True)


def test_an_unlit_material_has_no_emission(file):
    material = file.material(RED | {"emissiveFactor": [0, 1, 0], "extensions": {"KHR_materials_unlit": {}}})
    assert (material.color, material.emission, material.brightness) == ((255, 0, 0), (0, 0, 0), 255)


@pytest.mark.filterwarnings("ignore:.*metal and gloss")
def test_a_glossy_material_is_its_diffuse_and_its_specular_where_it_is_metal(file):
    diffuse, specular = file.texture([[(0, 0, 0), (0, 90, 0)]]), file.texture([[(250, 200, 0)]])
    glossy = {"diffuseTexture": diffuse, "specularGlossinessTexture": specular}
    material = file.material({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})
    assert material.texture.picture.rgba()[0, :, :3].tolist() == [[250, 200, 0], [0, 90, 0]]


def test_occlusion_is_the_red_channel_at_its_strength(file):
    material = file.material({"occlusionTexture": file.texture([[(0, 9, 9), (255, 0, 0)]]) | {"strength": 0.5}})
    assert material.occlusion.picture.rgba()[0, :, :3].tolist() == [[188] * 3, [255] * 3]


def test_a_normal_map_is_flattened_by_its_scale(file):
    material = file.material({"normalTexture": file.texture([[(218, 128, 218)]]) | {"scale": 0}})
    assert material.normal_map.picture.rgba()[0, 0, :3].tolist() == [128, 128, 255]


@pytest.mark.parametrize(
    ("cutoff", "factor", "least"),
    [(None, 1, 128), (0.2, 1, 51), (0.2, 0.5, 102), (0, 0, 0), (1, 1, 255), (0.6, 0.5, 256)],
)
def test_the_cutoff_allows_for_the_factor(file, cutoff, factor, least):
    material = file.material(textured(None, (1, 1, 1, factor), alphaMode="MASK", alphaCutoff=cutoff))
    assert (material.cutoff, material.alpha) == (least, 255)


@pytest.mark.parametrize(("mode", "alphas"), [("OPAQUE", None), ("MASK", [0, 0.5, 1]), ("BLEND", [0, 0.5, 1])])
def test_vertex_alpha_counts_unless_the_material_is_opaque(file, mode, alphas):
    file.node(mesh=file.mesh({"alphaMode": mode}, COLOR_0=[(1, 1, 1, alpha) for alpha in (0, 0.5, 1)]))
    (surface,) = file.prepared().surfaces
    assert (None if surface.alphas is None else surface.alphas.tolist()) == alphas


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        ({}, ((False, False), (False, False), False, None)),
        ({"wrapS": 33648, "wrapT": 33071, "minFilter": 9987}, ((False, True), (True, False), False, True)),
        ({"magFilter": 9728, "minFilter": 9729}, ((False, False), (False, False), True, False)),
    ],
)
def test_a_sampler_s_wrapping_and_filters(file, sampler, expected):
    texture = file.material(textured(file.texture([[0]], **sampler))).texture
    assert (texture.clamp, texture.mirror, texture.nearest, texture.mipmaps) == expected


def test_a_texture_transform_scales_then_turns_then_shifts(file):
    moved = {"scale": [2, 3], "rotation": np.pi / 2, "offset": [10, 20], "texCoord": 1}
    texture = file.texture([[0]]) | {"extensions": {"KHR_texture_transform": moved}}
    file.node(mesh=file.mesh(textured(texture), TEXCOORD_1=[(0, 0), (1, 0), (0, 1)]))
    (surface,) = file.prepared().surfaces
    assert surface.coordinates(surface.material.texture) == pytest.approx(np.array([(10, 20), (10, 18), (13, 20)]))


def test_a_model_s_texture_is_taken_as_it_is_stored(file, tmp_path):
    exif = Image.Exif()
    exif[0x112] = 3
    Image.fromarray(np.uint8([[0, 255]])).save(tmp_path / "100%25.png", exif=exif)
    texture = file.texture([[0]])
    file.document["images"] = [{"uri": "100%25.png"}]
    assert file.material(textured(texture)).texture.picture.rgba()[0, :, 0].tolist() == [0, 255]


def test_a_map_on_a_fifth_uv_set_is_named(file):
    with pytest.warns(GlideWarning, match="not drawn: maps on TEXCOORD_4"):
        file.material(textured(file.texture([[0]]) | {"texCoord": 4}))
