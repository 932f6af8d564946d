"""What rgpre, the exporter of redguard-preservation, says in its extras about how its game draws a surface."""

from dataclasses import replace
from typing import Annotated, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from glide.scene.assets.formats.gltf import schema
from glide.scene.assets.formats.gltf.document import Document
from glide.scene.assets.formats.gltf.textures import texture_picture
from glide.scene.assets.material import WHITE, Material
from glide.scene.assets.mesh import Surface
from glide.scene.assets.pictures import MAX_FRAMES
from glide.scene.assets.srgb import color_bytes
from glide.scene.assets.texture_animation import TextureAnimation
from glide.scene.assets.ticks import TICKS_PER_SECOND

GENERATOR = "redguard-preservation"

_POINT_SAMPLED, _KEYED = 1, 2
_TICKS_PER_MS = 0.0182  # The game rounds the rate so.
_SOLID_SIZE = 8, 8
_SURFACE_COST = 1000  # Making a surface takes about as long as reading so many numbers.

Byte = Annotated[int, Meta(ge=0, le=255)]
_Extra = TypeVar("_Extra", bound=Struct)


class _Frames(Struct):
    version: Literal[1]
    delay_ms: Annotated[int, Meta(ge=-(1 << 15), lt=1 << 15)]
    textures: Annotated[list[schema.Index], Meta(min_length=1, max_length=MAX_FRAMES)]


class _Lighting(Struct):
    version: Annotated[int, Meta(ge=4)]
    """Earlier versions have the brightness on another scale."""
    vertices: list[tuple[Byte, int]]
    """The brightness of each vertex, and whether its face is solid."""
    solid_rgb: tuple[Byte, Byte, Byte] | None = None


class _Render(Struct):
    rob_attributes: Byte | None = None


class _Flat(Struct):
    pass


def with_animation(document: Document, index: int | None, material: Material) -> Material:
    found = _extra(document, f"materials[{index}]", "rgpre_texture_animation", _Frames)
    if found is None or material.texture is None:
        return material
    frames = tuple(texture_picture(document, number) or material.texture.picture for number in found.textures)
    ticks = max(round(found.delay_ms * _TICKS_PER_MS), 1)
    animation = TextureAnimation(frames, (ticks / TICKS_PER_SECOND,) * len(frames))
    return replace(material, texture=replace(material.texture, animation=animation))


class GameRules:
    """The exporter suits its materials to ordinary viewers. This gives them back what the game does."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._lighting: dict[tuple[int, int], _Lighting | None] = {}
        self._solids: dict[Material, Material] = {}

    def surfaces(self, surface: Surface, node: int, mesh: int, number: int) -> list[Surface]:
        """The surface of a node's primitive, split by the brightness of its faces."""
        document = self._document
        if (mesh, number) not in self._lighting:
            place = f"meshes[{mesh}].primitives[{number}]"
            self._lighting[mesh, number] = _extra(document, place, "rgpre_lighting", _Lighting)
        lighting = self._lighting[mesh, number]
        if _extra(document, f"nodes[{node}]", "rgpre_flat", _Flat):
            document.undrawn.append("the turning of flats toward the camera")

        material = self._solid(surface.material, document.root.meshes[mesh].primitives[number].material)
        if lighting and lighting.solid_rgb:
            material = replace(material, texture=None, color=lighting.solid_rgb)
        material = _sampled(material, _extra(document, f"nodes[{node}]", "rgpre_render", _Render) or _Render())
        if lighting is None or len(lighting.vertices) != len(surface.positions):
            return [replace(surface, material=material)]
        levels = np.array([level for level, _ in lighting.vertices], np.uint8)[surface.triangles[:, 0]]
        document.count_numbers(len(distinct := np.unique(levels).tolist()) * (surface.positions.size + _SURFACE_COST))
        return [
            replace(surface, triangles=surface.triangles[levels == level], material=replace(material, brightness=level))
            for level in distinct
        ]

    def _solid(self, material: Material, index: int | None) -> Material:
        """A solid face has a small texture of one colour, or else a factor that is not made linear."""
        if material not in self._solids:
            self._solids[material] = material
            if material.texture is None and index is not None:
                factor = self._document.root.materials[index].pbr_metallic_roughness.base_color_factor
                self._solids[material] = replace(material, color=color_bytes(factor[:3]))
            elif material.texture and material.color == WHITE and not material.texture.animation:
                texels = material.texture.picture.rgba()
                if texels.shape[:2] == _SOLID_SIZE and (texels == (*texels[0, 0, :3], 255)).all():
                    self._solids[material] = replace(material, texture=None, color=color_bytes(texels[0, 0, :3] / 255))
        return self._solids[material]


def _sampled(material: Material, render: _Render) -> Material:
    if material.texture is None:
        return material
    flags = render.rob_attributes
    texture = replace(material.texture, nearest=bool((flags or 0) & _POINT_SAMPLED))
    is_opaque = flags is not None and not flags & _KEYED
    return replace(material, texture=texture, alpha_mode="opaque" if is_opaque else material.alpha_mode)


def _extra(document: Document, place: str, key: str, kind: type[_Extra]) -> _Extra | None:
    extras = document.extras.get(place)
    if not isinstance(extras, dict) or extras.get(key) is None:
        return None
    try:
        return msgspec.convert(extras[key], kind)
    except msgspec.ValidationError:
        document.undrawn.append(f"{key} of an unknown form or version")
        return None
