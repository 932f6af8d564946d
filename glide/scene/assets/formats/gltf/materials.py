"""Reading the parts of a glTF material that a fixed-function card can use."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageChops

from glide.scene.arrays import Array, unit
from glide.scene.assets.formats.gltf import schema
from glide.scene.assets.formats.gltf.document import Document, item
from glide.scene.assets.formats.gltf.rgpre import with_animation
from glide.scene.assets.formats.gltf.textures import read_map
from glide.scene.assets.material import BLACK, WHITE, Map, Material
from glide.scene.assets.srgb import color_bytes, to_linear, to_srgb

_CLEAR_GLASS_ALPHA = 0.3
_MIN_MATTE_ROUGHNESS = 0.5  # A rougher surface that is no metal has no highlight that would be missed.
_MAX_METAL_DIFFUSE = 0.04
_LEVELS = np.linspace(0, 1, 256)


def read_material(document: Document, index: int | None, has_vertex_colors: bool) -> Material:
    if index is None:
        return Material()
    source = item(document.root.materials, "materials", index)
    material = with_animation(document, index, _base(document, source, index))
    if source.extensions.unlit:
        return replace(material, emissive=True, brightness=255)
    document.undrawn += _undrawn(source)
    material = _with_surface_maps(document, source, _with_emission(document, source, material))
    is_black = material.color == BLACK and material.alpha_mode == "opaque"
    if is_black and material.emission != BLACK and not has_vertex_colors:
        emitting = replace(material, color=material.emission, texture=material.emission_map, occlusion=None)
        return replace(emitting, emissive=True, brightness=255, emission=BLACK, emission_map=None)
    return material


def _base(document: Document, source: schema.Material, index: int) -> Material:
    if glossy := source.extensions.glossy:
        (*color, opacity), reference = glossy.diffuse_factor, glossy.diffuse_texture
    else:
        metallic = source.pbr_metallic_roughness
        (*color, opacity), reference = metallic.base_color_factor, metallic.base_color_texture
    texture, mode = read_map(document, reference), source.alpha_mode
    if glossy:
        color, texture = _with_metal(document, glossy, color, texture)
    passed = source.extensions.transmission.transmission_factor * (1 - _CLEAR_GLASS_ALPHA)
    alpha = (opacity if mode == "BLEND" else 1) * (1 - passed)
    return Material(
        name=source.name or f"materials[{index}]",
        color=color_bytes(to_srgb(color)),
        texture=texture and replace(texture, animation=document.animation(texture.picture)),
        alpha_mode="mask" if mode == "MASK" else "blend" if mode == "BLEND" else "opaque",
        alpha=round(255 * min(max(alpha, 0), 1)),
        two_sided=source.double_sided,
        lightmap=read_map(document, source.extensions.lightmap, default_uv_set=1),
        cutoff=_cutoff(source.alpha_cutoff, opacity) if mode == "MASK" else None,
    )


def _with_metal(
    document: Document, glossy: schema.SpecularGlossiness, color: list[float], diffuse: Map | None
) -> tuple[list[float], Map | None]:
    """In the specular-glossiness model, a metal has a black diffuse and keeps its colour in the specular."""
    specular = read_map(document, glossy.specular_glossiness_texture)
    if diffuse is None:
        is_metal = specular is None and max(color) < _MAX_METAL_DIFFUSE
        return list(glossy.specular_factor) if is_metal and glossy.specular_factor else color, None
    if specular is None or (specular.uv_set, specular.transform) != (diffuse.uv_set, diffuse.transform):
        return color, diffuse
    shares = _table(1 - (to_linear(_LEVELS) / _MAX_METAL_DIFFUSE).clip(0, 1))
    tint = color_bytes(to_srgb(glossy.specular_factor or (1, 1, 1)))

    def combined(image: Image.Image) -> Image.Image:
        image, metal = image.convert("RGBA"), specular.picture.image().convert("RGB").resize(image.size)
        metal = ImageChops.multiply(metal, Image.new("RGB", image.size, tint))
        metal.putalpha(image.getchannel("A"))
        return Image.composite(metal, image, image.convert("RGB").convert("HSV").getchannel("V").point(shares))

    return color, replace(diffuse, picture=diffuse.picture.derived((specular.picture, tint), combined))


def _cutoff(cutoff: float, opacity: float) -> int:
    """The least alpha of a texel that, times `opacity`, reaches the cut-off."""
    if cutoff <= 0:
        return 0
    return 256 if cutoff > opacity else math.ceil(255 * cutoff / opacity - 1e-4)


def _with_emission(document: Document, source: schema.Material, material: Material) -> Material:
    light = np.maximum(source.emissive_factor, 0) * source.extensions.strength.emissive_strength
    if not light.any():
        return material
    texture = read_map(document, source.emissive_texture)
    if texture is None and source.emissive_texture:  # Without its image, the whole surface would glow.
        return material
    if texture is None or light.max() <= 1:
        return replace(material, emission=color_bytes(to_srgb(light)), emission_map=texture)
    # A tint cannot brighten, so the texels are multiplied instead.
    tables = _table(to_srgb(light[:, None] * to_linear(_LEVELS)))
    brightened = texture.picture.derived(("times", *light), lambda image: image.convert("RGB").point(tables))
    return replace(material, emission=WHITE, emission_map=replace(texture, picture=brightened))


def _with_surface_maps(document: Document, source: schema.Material, material: Material) -> Material:
    if source.normal_texture and (normals := read_map(document, source.normal_texture)):
        material = replace(material, normal_map=_scaled_normals(normals, source.normal_texture.scale))
    if source.occlusion_texture and (occlusion := read_map(document, source.occlusion_texture)):
        strength = source.occlusion_texture.strength
        table = _table(to_srgb(1 + strength * (_LEVELS - 1)))
        grey = occlusion.picture.derived(("occlusion", strength), lambda image: _red(image).point(table))
        material = replace(material, occlusion=replace(occlusion, picture=grey))
        if occlusion.uv_set:
            roughness = read_map(document, source.pbr_metallic_roughness.metallic_roughness_texture)
            is_packed = roughness is not None and roughness.picture == occlusion.picture
            light = occlusion.picture.derived(("light", is_packed), _red if is_packed else _light)
            material = replace(material, occlusion_as_lightmap=replace(occlusion, picture=light))
    return material


def _scaled_normals(normals: Map, scale: float) -> Map:
    def scaled(image: Image.Image) -> Image.Image:
        vectors = unit((np.asarray(image.convert("RGB"), np.float32) / 127.5 - 1) * np.array([scale, scale, 1], "f4"))
        return Image.fromarray(np.rint(127.5 * (vectors + 1)).astype(np.uint8))

    return normals if scale == 1 else replace(normals, picture=normals.picture.derived(("relief", scale), scaled))


def _table(fractions: Array) -> list[int]:
    return [round(255 * fraction) for fraction in fractions.ravel().tolist()]


def _red(image: Image.Image) -> Image.Image:
    return image.convert("RGBA").getchannel("R")


def _light(image: Image.Image) -> Image.Image:
    """Occlusion is in red. The other channels count only if they hold a picture."""
    red, green, blue, _ = image.convert("RGBA").split()
    is_blank = all(len(set(channel.getextrema())) == 1 for channel in (green, blue))
    return red if is_blank else Image.merge("RGB", (red, green, blue))


def _undrawn(source: schema.Material) -> Iterator[str]:
    metallic, extensions = source.pbr_metallic_roughness, source.extensions
    is_shiny = (metallic.metallic_factor or 0) > 0 or metallic.roughness_factor < _MIN_MATTE_ROUGHNESS
    if is_shiny or metallic.metallic_roughness_texture or extensions.glossy:
        yield "metal and gloss"
    if extensions.transmission.transmission_factor > 0:
        yield "refraction (such surfaces are blended)"
        if extensions.transmission.transmission_texture:
            yield "transmission textures"
    if extensions.lightmap and extensions.lightmap.intensity != 1:
        yield "the intensity of a lightmap"
