"""Materials, and the maps that they lay over a surface."""

from dataclasses import dataclass, replace
from typing import Literal

from glide.scene.assets.pictures import Picture
from glide.scene.assets.texture_animation import TextureAnimation

UV_SETS = 4
MIN_OPAQUE_ALPHA = 254
BLACK = 0, 0, 0
WHITE = 255, 255, 255
PLAIN_COLOR = 200, 200, 200
"""The colour of a surface that has no colour, texture or vertex colours."""


@dataclass(frozen=True)
class Map:
    """A picture laid over a surface."""

    picture: Picture
    uv_set: int = 0
    clamp: tuple[bool, bool] = (False, False)
    transform: tuple[float, float, float, float, float, float] = (1, 0, 0, 0, 1, 0)
    """The two rows of a matrix by which (u, v, 1) is multiplied."""
    mirror: tuple[bool, bool] = (False, False)
    """Whether every other repeat is reversed, along u and along v."""
    nearest: bool = False
    """Whether the nearest texel is taken, in place of a blend of four."""
    mipmaps: bool | None = None
    """Whether the file asks for mip-maps. It is None if the file does not say."""
    animation: TextureAnimation | None = None
    """Pictures that take the place of `picture` as time passes."""


@dataclass(frozen=True)
class Material:
    name: str = ""
    color: tuple[int, int, int] | None = None
    """The sRGB colour of a solid face, or a tint on a textured one."""
    texture: Map | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    """How the alpha of the texture and of the vertices is used."""
    alpha: int = 255
    two_sided: bool = False
    brightness: int = 0
    normal_map: Map | None = None
    lightmap: Map | None = None
    emissive: bool = False
    """Whether `color` and `texture` are light given off, and not light reflected."""
    cutoff: int | None = None
    """A mask keeps what has at least this alpha, from 0 to 256. With None, the drawing path's own value holds."""
    emission: tuple[int, int, int] = BLACK
    """sRGB light that is added to the lit colour. It is multiplied by `emission_map`."""
    emission_map: Map | None = None
    additive: bool = False
    """Whether the surface is added to what lies behind it."""
    occlusion: Map | None = None
    """A grey picture that darkens the light."""
    occlusion_as_lightmap: Map | None = None
    """The lightmap that the file means, if its exporter keeps lightmaps in the place of occlusion."""

    @property
    def maps(self) -> list[Map]:
        return [m for m in (self.texture, self.normal_map, self.lightmap, self.emission_map, self.occlusion) if m]

    def with_occlusion_as_lightmap(self) -> "Material":
        if self.lightmap or not self.occlusion_as_lightmap:
            return self
        return replace(self, lightmap=self.occlusion_as_lightmap, occlusion=None)
