"""The families of baked materials, and the maps that a material of each one uses (docs/reference/baked.md §1)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Doubles
from glide.scene.assets.material import MIN_OPAQUE_ALPHA, PLAIN_COLOR, UV_SETS, WHITE, Map, Material
from glide.scene.assets.mesh import Surface
from glide.scene.assets.pictures import Picture
from glide.scene.description.baked_tables import Baked, BakedKeys, FamilyName
from glide.scene.description.values import ImageSource
from glide.scene.geometry.materials import material_of

RELIEF_GAIN = 2.39562
RELIEF_WEIGHTS = np.array([0.58, 0.62, 0.39])
FLAT_RELIEF = RELIEF_GAIN * 0.39
MIN_ALPHA = 30

_CLAMPED = True, True


class Family(NamedTuple):
    factor: float
    """This multiplies the linear light of the diffuse term."""
    maps: str = ""
    multiplied: bool = True
    """Whether the scene's multiplier applies."""
    unit_normal: bool = True
    cutout: bool = False
    foliage: bool = False


FAMILIES: dict[FamilyName, Family] = {
    "base": Family(FLAT_RELIEF, "lightmap macro normal detail mask"),
    "default": Family(FLAT_RELIEF, "lightmap macro normal mask", unit_normal=False),
    "decal": Family(FLAT_RELIEF, "lightmap decal macro normal detail mask"),
    "tiled_decal": Family(FLAT_RELIEF, "lightmap decal macro normal detail mask"),
    "reflective": Family(FLAT_RELIEF, "lightmap macro normal detail mask cube"),
    "simple_reflective": Family(FLAT_RELIEF, "lightmap macro normal detail mask cube", unit_normal=False),
    "alpha_tested": Family(FLAT_RELIEF, "lightmap macro mask", cutout=True),
    "diffuse": Family(FLAT_RELIEF, "lightmap macro mask"),
    "tree": Family(0.3435, "lightmap", multiplied=False, cutout=True, foliage=True),
    "animated_tree": Family(0.3435, "lightmap", multiplied=False, cutout=True, foliage=True),
    "proxy": Family(0.45, multiplied=False),
    "emissive": Family(1, multiplied=False),
    "glass": Family(1, "lightmap mask cube"),
}


class BakedMaterial(NamedTuple):
    """A baked surface's material. A map that its family lacks, or whose inputs are missing, is None."""

    name: FamilyName
    source: Material
    tint: tuple[int, int, int]
    """This multiplies the diffuse texture."""
    keys: BakedKeys
    factor: Doubles
    """The family's factor for red, green and blue, times the scene's multiplier or a tree's tint."""
    multiplier: float
    cutout: bool
    diffuse: Map
    lightmap: Map | None
    decal: Map | None
    macro: Map | None
    normal: Map | None
    detail: Map | None
    mask: Map | None
    cube: tuple[Picture, ...] | None
    has_vertex_alpha: bool

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def is_glass(self) -> bool:
        return self.name == "glass"

    def frames(self) -> list["BakedMaterial"]:
        """The material with each frame of its texture's animation."""
        pictures = self.diffuse.animation.frames if self.diffuse.animation else [self.diffuse.picture]
        return [self._replace(diffuse=replace(self.diffuse, picture=picture)) for picture in pictures]

    def unused_keys(self) -> Iterator[str]:
        """The maps that the material's table gives, but that are left out."""
        keys = self.keys
        for key, given, used in (
            ("lightmap", keys.lightmap, self.lightmap),
            ("decal", keys.decal, self.decal),
            ("macro", keys.macro, self.macro),
            ("normal_map", keys.normal_map, self.normal),
            ("detail_map", keys.detail_map, self.detail),
            ("mask", keys.mask, self.mask),
            ("mask_color", keys.mask_color, self.mask),
            ("cube", keys.cube or None, self.cube),
        ):
            if given is not None and used is None:
                yield f"{key}, since the family {self.name!r} lacks it, or something that it needs is missing"
        if tuple(keys.tint) != (1, 1, 1) and self.name != "tree":
            yield "tint, since the family is not 'tree'"

    def undrawn(self) -> Iterator[str]:
        """What the model's file gives the material, but its family does not draw."""
        source = self.source
        if source.occlusion:
            yield "occlusion textures of baked materials"
        if source.lightmap and not self.lightmap and self.keys.lightmap is None:
            yield f"lightmaps in the family {self.name!r}"
        if source.normal_map and not self.normal:
            yield f"normal maps in the family {self.name!r}"
        if self.cutout and source.cutoff not in (None, 128):
            yield f"alphaCutoff, since baked materials are cut at {MIN_ALPHA}/255"
        if source.emission_map and source.emission_map.animation:
            yield "the animation of a baked material's emission"


def baked_material_of(surface: Surface, keys: BakedKeys, settings: Baked) -> BakedMaterial:
    material = surface.material
    diffuse = material.texture or Map(_solid(WHITE))

    def over_diffuse(source: ImageSource | None, scale: float | None = None) -> Map | None:
        if source is None or scale == 0:
            return None
        texture_map = replace(diffuse, picture=Picture.of(source), animation=None)
        if scale is None:
            return texture_map
        a, b, c, d, e, f = (scale * value for value in diffuse.transform)
        return replace(texture_map, clamp=(False, False), transform=(a, b, c, d, e, f))

    def with_coordinates(texture_map: Map | None) -> Map | None:
        return (
            texture_map if texture_map and texture_map.uv_set in surface.uvs and texture_map.uv_set < UV_SETS else None
        )

    lightmap = with_coordinates(material.lightmap and replace(material.lightmap, clamp=_CLAMPED))
    name = keys.family or _implied_family(material, keys, lightmap is not None)
    family = FAMILIES[name]
    allowed = family.maps.split()

    def if_allowed(kind: str, texture_map: Map | None) -> Map | None:
        return texture_map if kind in allowed else None

    decal = None if keys.decal is None else Map(Picture.of(keys.decal), keys.decal_uv, (name == "decal",) * 2)
    normal = if_allowed("normal", with_coordinates(over_diffuse(keys.normal_map) or material.normal_map))
    mask = if_allowed("mask", over_diffuse(keys.mask if keys.mask_color is None else _solid(keys.mask_color)))
    multiplier = settings.multiplier if family.multiplied else 1
    keyed = material_of(surface).keyed
    cutout = (family.cutout or material.alpha_mode == "mask") if keyed is None else keyed
    cutout = cutout if keys.cutout is None else keys.cutout
    return BakedMaterial(
        name,
        material,
        material.color or (PLAIN_COLOR if material.texture is None and surface.colors is None else WHITE),
        keys,
        family.factor * multiplier * np.array(keys.tint if name == "tree" else (1, 1, 1), np.float64),
        multiplier,
        cutout and name != "glass",
        diffuse,
        if_allowed("lightmap", lightmap),
        if_allowed("decal", with_coordinates(decal)),
        if_allowed("macro", over_diffuse(keys.macro, keys.macro_scale)) if keys.macro_opacity else None,
        normal,
        normal and if_allowed("detail", over_diffuse(keys.detail_map, keys.detail_scale)),
        mask,
        tuple(map(Picture.of, keys.cube)) if mask and "cube" in allowed and len(keys.cube) == 6 else None,
        surface.alphas is not None and material.alpha_mode != "opaque",
    )


def _implied_family(material: Material, keys: BakedKeys, has_lightmap: bool) -> FamilyName:
    if material.alpha_mode == "blend" or material.alpha < MIN_OPAQUE_ALPHA:
        return "glass"
    if keys.decal is not None:
        return "decal"
    if len(keys.cube):
        return "reflective"
    return "emissive" if material.emissive and not has_lightmap else "base"


def _solid(color: tuple[int, int, int]) -> Picture:
    pixel = np.array([[color]], np.uint8)
    return replace(Picture.of(pixel), key=("solid", pixel.tobytes()))
