"""The baked path's tables and keys of a scene file (docs/reference/scene-files.md)."""

from typing import Annotated, Literal

from msgspec import Meta, field

from glide.scene.assets.material import UV_SETS
from glide.scene.description.values import Color, ImageSource, MeshSource, Number, Positive, Settings

FamilyName = Literal[
    "base",
    "default",
    "decal",
    "tiled_decal",
    "reflective",
    "simple_reflective",
    "alpha_tested",
    "diffuse",
    "tree",
    "animated_tree",
    "proxy",
    "emissive",
    "glass",
    "classic",
]
Factor = Annotated[float, Meta(ge=0, le=1000)]
UvSet = Annotated[int, Meta(ge=0, lt=UV_SETS)]


class BakedKeys(Settings, kw_only=True):
    """The keys of a material that make it a baked one."""

    family: FamilyName | None = None
    """By default the family follows from the maps that are given, and from the model's file."""
    lightmap: ImageSource | None = None
    lightmap_uv: UvSet = 1
    decal: ImageSource | None = None
    decal_uv: UvSet = 2
    macro: ImageSource | None = None
    macro_scale: Factor = 0
    macro_opacity: Factor = 0
    normal_map: ImageSource | None = None
    detail_map: ImageSource | None = None
    detail_scale: Factor = 0
    mask: ImageSource | None = None
    """Red is the highlight's strength, green its sharpness, and blue the reflection's strength."""
    mask_color: Color | None = None
    """A mask of one colour."""
    cube: Annotated[list[ImageSource], Meta(max_length=6)] = field(default_factory=list)
    """The faces +X, -X, +Y, -Y, +Z and -Z, as OpenGL has them."""
    cutout: bool | None = None
    tint: tuple[Factor, Factor, Factor] = (1, 1, 1)
    """This multiplies the linear light of the `tree` family."""
    tree_wall: bool = False

    def __post_init__(self) -> None:
        if self.mask is not None and self.mask_color is not None:
            raise ValueError("a material takes a mask or a mask_color, not both")


def asks_for_baking(keys: BakedKeys) -> bool:
    """Whether a table asks for a baked material. The keys left out here only adjust a map."""
    images = keys.lightmap, keys.decal, keys.macro, keys.normal_map, keys.mask, keys.mask_color, *keys.cube
    asked = keys.family or keys.tree_wall or keys.cutout or any(image is not None for image in images)
    return bool(asked) and keys.family != "classic"


class Dome(Settings):
    panorama: ImageSource
    gradient: ImageSource | None = None
    """This image's top row is the sun's glow, from the sun outward."""
    mesh: MeshSource | None = None
    """By default the dome is a sphere, around which the panorama is wrapped with north in its middle."""
    radius: Positive = 20000
    """The radius of that sphere."""
    height: Number = 0
    scale: Positive = 0.75
    multiplier: Factor = 0.35


class Environment(Settings):
    parent: str | None = None
    sky: Dome | None = None


class Baked(Settings):
    exposure: Annotated[float, Meta(ge=0.01, le=1000)] = 2.5
    multiplier: Factor = 1
    every_material: bool = False
    """Whether models with no lightmap and no baked key are baked too."""
    sky: Dome | None = None
    environment: str | None = None
    environments: dict[str, Environment] = field(default_factory=dict)
    debug_foliage: bool = False
