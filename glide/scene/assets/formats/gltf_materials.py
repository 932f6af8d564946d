"""Reading the parts of a glTF material that a fixed-function card can use."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from glide.scene.arrays import Array
from glide.scene.assets.formats.gltf_document import Document
from glide.scene.assets.mesh import Map, Material
from glide.scene.assets.pictures import Picture

_CLAMP_TO_EDGE = 33071
_CLEAR_GLASS_ALPHA = 0.3


def to_srgb(linear: ArrayLike) -> Array:
    """glTF's factors and vertex colours are linear light. This gives them the sRGB encoding of its textures."""
    light: Array = np.nan_to_num(np.asarray(linear)).clip(0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def read_material(document: Document, index: int | None) -> Material:
    if index is None:
        return Material()
    material = document.item("materials", index)
    extensions = material.extensions or {}
    factor, texture = None, None
    if metallic := material.pbrMetallicRoughness:
        factor, texture = metallic.baseColorFactor, metallic.baseColorTexture
    if glossy := extensions.get("KHR_materials_pbrSpecularGlossiness"):
        factor, texture = glossy.get("diffuseFactor"), glossy.get("diffuseTexture")
    *color, alpha = factor or (1, 1, 1, 1)

    emission = material.emissiveFactor or (0, 0, 0)
    only_emits = max(emission) > max(color) or (max(emission) > 0 and material.emissiveTexture and not texture)
    if only_emits:
        color, texture = emission, material.emissiveTexture
    emissive = bool(only_emits) or "KHR_materials_unlit" in extensions

    transmission = extensions.get("KHR_materials_transmission", {}).get("transmissionFactor", 0)
    alpha = (alpha if material.alphaMode == "BLEND" else 1) * (1 - transmission * (1 - _CLEAR_GLASS_ALPHA))
    red, green, blue = np.rint(255 * to_srgb(color)).astype(int).tolist()
    return Material(
        name=str(material.name or f"materials[{index}]"),
        color=(red, green, blue),
        texture=_map(document, texture),
        alpha_mode="mask" if material.alphaMode == "MASK" else "blend" if material.alphaMode == "BLEND" else "opaque",
        alpha=round(255 * min(max(alpha, 0), 1)),
        two_sided=bool(material.doubleSided),
        brightness=255 if emissive else 0,
        normal_map=_map(document, material.normalTexture),
        lightmap=_lightmap(document, material),
        emissive=emissive,
    )


def _lightmap(document: Document, material: Any) -> Map | None:
    """glTF has no lightmap slot. Exporters use an extension, or the occlusion texture on a UV set of its own."""
    if reference := (material.extensions or {}).get("MOZ_lightmap"):
        return _map(document, {"texCoord": 1} | reference)
    occlusion = _map(document, material.occlusionTexture)
    if occlusion is None or not occlusion.uv_set:
        return None
    picture = occlusion.picture
    roughness = _map(document, getattr(material.pbrMetallicRoughness, "metallicRoughnessTexture", None))
    is_packed = roughness is not None and roughness.picture == picture

    def light() -> Image.Image:
        """Occlusion is in red. The other channels count only if they hold a picture, and not some other map."""
        red, green, blue, _ = picture.image().convert("RGBA").split()
        is_blank = all(len(set(channel.getextrema())) == 1 for channel in (green, blue))
        return red if is_packed or is_blank else Image.merge("RGB", (red, green, blue))

    return replace(occlusion, picture=Picture((picture.key, "light", is_packed), picture.name, light))


def _map(document: Document, reference: Any) -> Map | None:
    if not reference:
        return None
    fields = reference if isinstance(reference, dict) else vars(reference)  # Extensions are left as dictionaries.
    texture = document.item("textures", fields["index"])
    source = (texture.extensions or {}).get("EXT_texture_webp", {}).get("source", texture.source)
    picture = None if source is None else document.picture(source)
    if picture is None:
        return None
    clamp = False, False
    if texture.sampler is not None:
        sampler = document.item("samplers", texture.sampler)
        clamp = sampler.wrapS == _CLAMP_TO_EDGE, sampler.wrapT == _CLAMP_TO_EDGE

    transform = (fields.get("extensions") or {}).get("KHR_texture_transform", {})
    (u, v), (across, down) = transform.get("offset", (0, 0)), transform.get("scale", (1, 1))
    if not all(abs(value) < 1e9 for value in (u, v, across, down, transform.get("rotation", 0))):
        raise ValueError("a KHR_texture_transform is out of range")
    cos, sin = math.cos(transform.get("rotation", 0)), math.sin(transform.get("rotation", 0))
    uv_set = int(transform.get("texCoord", fields.get("texCoord") or 0))
    return Map(picture, uv_set, clamp, (across * cos, down * sin, u, -across * sin, down * cos, v))
