"""Reading a glTF material's reference to a texture as a `Map`."""

import math

from glide.scene.assets.formats.gltf import schema
from glide.scene.assets.formats.gltf.document import Document, item
from glide.scene.assets.material import Map
from glide.scene.assets.pictures import Picture


def read_map(document: Document, reference: schema.TextureInfo | None, default_uv_set: int = 0) -> Map | None:
    if reference is None or (picture := texture_picture(document, reference.index)) is None:
        return None
    number = document.root.textures[reference.index].sampler
    sampler = schema.Sampler() if number is None else item(document.root.samplers, "samplers", number)
    moved = reference.extensions.transform
    (u, v), (across, down), cos, sin = moved.offset, moved.scale, math.cos(moved.rotation), math.sin(moved.rotation)
    if max(map(abs, (u, v, across, down))) > 1e9:
        raise ValueError(f"a KHR_texture_transform of textures[{reference.index}] is out of range")
    return Map(
        picture,
        next(n for n in (moved.tex_coord, reference.tex_coord, default_uv_set) if n is not None),
        (sampler.wrap_s == schema.CLAMP_TO_EDGE, sampler.wrap_t == schema.CLAMP_TO_EDGE),
        (across * cos, down * sin, u, -across * sin, down * cos, v),
        mirror=(sampler.wrap_s == schema.MIRRORED_REPEAT, sampler.wrap_t == schema.MIRRORED_REPEAT),
        nearest=sampler.mag_filter == schema.NEAREST,
        mipmaps=None if sampler.min_filter is None else sampler.min_filter not in (schema.NEAREST, schema.LINEAR),
    )


def texture_picture(document: Document, index: int) -> Picture | None:
    texture = item(document.root.textures, "textures", index)
    for holder in texture.extensions.webp, texture, texture.extensions.dds:
        if holder and holder.source is not None:
            return document.picture(holder.source)
    document.undrawn.append("textures with no image in a known format")
    return None
