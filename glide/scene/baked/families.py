"""Which materials are baked, and what each is made of (docs/reference/baked.md §9.1)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Doubles
from glide.scene.baked.settings import Baked, FamilyName, Layers
from glide.scene.classic.style import LEAST_OPAQUE_ALPHA
from glide.scene.mesh import UV_SETS, Map, Material, Surface
from glide.scene.pictures import Picture
from glide.scene.values import ImageSource
from glide.scene.world import World

RELIEF_GAIN = 2.39562
RELIEF_WEIGHTS = np.array([0.58, 0.62, 0.39])
FLAT_RELIEF = RELIEF_GAIN * 0.39

_CLAMPED = True, True
_NO_KEYS = Layers()


class Family(NamedTuple):
    factor: float
    """On the linear light of the diffuse term."""
    layers: str = ""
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


class Recipe(NamedTuple):
    """A baked surface's material. A layer that its family lacks, or whose inputs are missing, is None."""

    name: FamilyName
    material: Material
    keys: Layers
    factor: Doubles
    """The family's, with the multiplier or the tint, for red, green and blue."""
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

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def is_glass(self) -> bool:
        return self.name == "glass"


def is_baked(world: World) -> bool:
    """A model's own lightmap is enough, unless the scene has something that only the classic path draws."""
    scene = world.scene
    if scene.baked is not None or any(_has_keys(keys) for keys in scene.materials.values()):
        return True
    has_fog = any(scene.fog.color) if scene.fog.table is None else any(density for _, density in scene.fog.table)
    return not (scene.sky or scene.sun or has_fog) and bool(baked_materials(world))


def baked_materials(world: World) -> set[Material]:
    """Those of each model in which some material has a lightmap or a baked key, less any that are called classic."""
    tables = world.scene.materials
    every = world.scene.baked is not None and world.scene.baked.every_material
    chosen: set[Material] = set()
    for shape in {instance.shape for instance in world.instances}:
        materials = [s.material for s in shape.mesh.surfaces]
        materials = [m for m in materials if tables.get(m.name, _NO_KEYS).family != "classic"]
        if every or any(m.lightmap or _has_keys(tables.get(m.name, _NO_KEYS)) for m in materials):
            chosen.update(materials)
    return chosen


def recipe_of(surface: Surface, keys: Layers, settings: Baked) -> Recipe:
    material = surface.material
    diffuse = material.texture or Map(_solid((255, 255, 255)))

    def over_diffuse(source: ImageSource | None, scale: float | None = None) -> Map | None:
        if source is None or scale == 0:
            return None
        layer = replace(diffuse, picture=Picture.of(source))
        if scale is None:
            return layer
        a, b, c, d, e, f = (scale * value for value in diffuse.transform)
        return replace(layer, clamp=(False, False), transform=(a, b, c, d, e, f))

    def with_coordinates(layer: Map | None) -> Map | None:
        return layer if layer and layer.uv_set in surface.uvs and layer.uv_set < UV_SETS else None

    lightmap = material.lightmap if keys.lightmap is None else Map(Picture.of(keys.lightmap), keys.lightmap_uv)
    lightmap = with_coordinates(lightmap and replace(lightmap, clamp=_CLAMPED))
    name = keys.family or _implied_family(material, keys, lightmap is not None)
    family = FAMILIES[name]
    allowed = family.layers.split()

    def kept(kind: str, layer: Map | None) -> Map | None:
        return layer if kind in allowed else None

    decal = None if keys.decal is None else Map(Picture.of(keys.decal), keys.decal_uv, (name == "decal",) * 2)
    normal = kept("normal", with_coordinates(over_diffuse(keys.normal_map) or material.normal_map))
    mask = kept("mask", over_diffuse(keys.mask if keys.mask_color is None else _solid(keys.mask_color)))
    multiplier = settings.multiplier if family.multiplied else 1
    cutout = (family.cutout or material.alpha_mode == "mask") if keys.cutout is None else keys.cutout
    return Recipe(
        name,
        material,
        keys,
        family.factor * multiplier * np.array(keys.tint if name == "tree" else (1, 1, 1), np.float64),
        multiplier,
        cutout and name != "glass",
        diffuse,
        kept("lightmap", lightmap),
        kept("decal", with_coordinates(decal)),
        kept("macro", over_diffuse(keys.macro, keys.macro_scale)) if keys.macro_opacity else None,
        normal,
        normal and kept("detail", over_diffuse(keys.detail_map, keys.detail_scale)),
        mask,
        tuple(map(Picture.of, keys.cube)) if mask and "cube" in allowed and len(keys.cube) == 6 else None,
    )


def _has_keys(keys: Layers) -> bool:
    """Whether a table asks for a baked material. The keys left out here only adjust a layer."""
    images = keys.lightmap, keys.decal, keys.macro, keys.normal_map, keys.mask, keys.mask_color, *keys.cube
    asked = keys.family or keys.tree_wall or keys.cutout or any(image is not None for image in images)
    return bool(asked) and keys.family != "classic"


def _implied_family(material: Material, keys: Layers, has_lightmap: bool) -> FamilyName:
    if material.alpha_mode == "blend" or material.alpha < LEAST_OPAQUE_ALPHA:
        return "glass"
    if keys.decal is not None:
        return "decal"
    if len(keys.cube):
        return "reflective"
    return "emissive" if material.emissive and not has_lightmap else "base"


def _solid(color: tuple[int, int, int]) -> Picture:
    pixel = np.array([[color]], np.uint8)
    return replace(Picture.of(pixel), key=("solid", pixel.tobytes()))
