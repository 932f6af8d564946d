"""One drawing pass of the baked path: the card's state, and how its vertices come from a projected surface."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glide import Texture
from glide import glide2 as gr
from glide.scene.arrays import Doubles, Floats, Indices
from glide.scene.assets.material import UV_SETS, Map
from glide.scene.projection.view import OOW_COLUMN, Projected
from glide.scene.rendering.baked._pass_vertices import VertexBuilder
from glide.scene.rendering.baked.vertex_table import OPACITY, UVS, VECTOR
from glide.scene.rendering.cubes import FACE_COORDINATES
from glide.scene.rendering.passes import (
    BLEND_LOSS,
    CONSTANT,
    DOUBLED,
    ITERATED,
    LIT_CONSTANT,
    LIT_TEXTURE,
    LOCAL,
    PRODUCT,
    TEXTURE,
    Drawer,
    Mix,
    Pass,
    Sampler,
    packed,
)

OTHER: Mix = gr.GR_COMBINE_FUNCTION_SCALE_OTHER, gr.GR_COMBINE_FACTOR_ONE
DECAL_BLEND: Mix = gr.GR_COMBINE_FUNCTION_BLEND, gr.GR_COMBINE_FACTOR_ONE_MINUS_LOCAL_ALPHA
SIGNED_SUM: Mix = gr.GR_COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL_ALPHA, gr.GR_COMBINE_FACTOR_ONE


class TextureLookup(NamedTuple):
    """A texture, and the columns of a vertex from which its coordinates are computed."""

    texture: Texture
    columns: tuple[int, int, int]
    matrix: Doubles
    """This matrix takes those columns to Glide's homogeneous s, t and w."""
    clamp: tuple[bool, bool] = (True, True)
    lod_bias: float = 0
    bilinear: bool = True
    mipmaps: bool = True

    @classmethod
    def of_map(cls, texture: Texture, texture_map: Map) -> "TextureLookup":
        u = UVS.column + 2 * min(texture_map.uv_set, UV_SETS - 1)
        rows = np.reshape(texture_map.transform, (2, 3)) * np.array(texture.st_scale)[:, None]
        return cls(
            texture,
            (u, u + 1, OOW_COLUMN),
            np.vstack([rows, (0, 0, 1)]),
            texture_map.clamp,
            bilinear=not texture_map.nearest,
            mipmaps=texture_map.mipmaps is not False,
        )

    @classmethod
    def of_face(cls, texture: Texture, face: int, lod_bias: float = 0) -> "TextureLookup":
        x = VECTOR.column
        return cls(texture, (x, x + 1, x + 2), FACE_COORDINATES[face], lod_bias=lod_bias)

    @property
    def has_own_w(self) -> bool:
        return self.columns[2] != OOW_COLUMN


class SurfacePass(NamedTuple):
    state: Pass
    builder: VertexBuilder

    def draw(self, drawer: Drawer, vertices: Floats, triangles: Indices) -> None:
        if len(triangles):
            drawer.draw(self.state, Projected(*self.builder.apply(vertices, triangles)))


def surface_pass(
    lookups: Sequence[TextureLookup],
    color: ArrayLike = 1,
    *,
    mix: Mix = PRODUCT,
    alpha: Mix = OTHER,
    constant_alpha: int | None = None,
    shades: tuple[int, int, int] | None = None,
    has_opacity: bool = False,
    oow: tuple[float, float] = (1, 0),
    **state: Any,
) -> SurfacePass:
    """Make a pass that draws `color` times up to two textures. Of two, the first is on TMU 1.

    `mix` combines the colours of the two textures, and `alpha` their alphas, unless `constant_alpha` replaces those.
    `shades` are the vertex's columns that multiply the colour, and with `has_opacity` the vertex multiplies the alpha.
    The pass's 1/z is the vertex's times `oow[0]`, plus `oow[1]`. Other keywords go to `Pass`.
    """
    by_tmu = lookups[::-1]
    combines = [(*mix, *alpha), (*LOCAL, *LOCAL)][-len(lookups) :]
    samplers, mappings, hint = [], [], gr.GR_STWHINT_ST_DIFF_TMU1 if len(lookups) == 2 else 0
    for tmu, lookup in enumerate(by_tmu):
        samplers.append(
            Sampler(lookup.texture, lookup.bilinear, lookup.clamp, lookup.lod_bias, combines[tmu], lookup.mipmaps)
        )
        periods = np.where(lookup.clamp, 0, lookup.texture.st_scale)
        mappings.append(
            (lookup.columns, lookup.matrix * (1 if lookup.has_own_w else oow[0]), periods, lookup.has_own_w)
        )
        if lookup.has_own_w:
            hint |= (gr.GR_STWHINT_W_DIFF_TMU0, gr.GR_STWHINT_W_DIFF_TMU1)[tmu]
    rgb = np.rint(255 * np.broadcast_to(color, 3).clip(0, 1))
    combine = (LIT_TEXTURE, TEXTURE) if lookups else (ITERATED, CONSTANT)
    if has_opacity:
        combine = combine[0], combine[0]
    if constant_alpha is not None:
        combine, state["constant"] = (
            (combine[0], LIT_CONSTANT if has_opacity else CONSTANT),
            packed((255, 255, 255), constant_alpha),
        )
    return SurfacePass(
        Pass(*combine, tuple(samplers), hint, **state),
        VertexBuilder(rgb, shades, OPACITY.column if has_opacity else 0, oow, mappings),
    )


def multiplying_pass(
    lookups: Sequence[TextureLookup],
    stored_for_one: float = 1,
    mix: Mix = PRODUCT,
    dither: int = gr.GR_DITHER_2x2,
    oow: tuple[float, float] = (1, 0),
) -> SurfacePass:
    """Make a pass that multiplies a drawn surface by textures, in which the value `stored_for_one` means 1.

    The blend doubles its result, so the colour can restore what blending loses and still stay below 1.
    """
    return surface_pass(
        lookups,
        0.5 / stored_for_one * BLEND_LOSS[dither],
        mix=mix,
        oow=oow,
        blend=DOUBLED,
        depth_test=gr.GR_CMP_EQUAL,
        depth_write=False,
        dither=dither,
    )
