"""One drawing pass of the baked path: the card's state, and how its vertices come from a projected surface."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glide import Texture
from glide import glide2 as gr
from glide.scene.arrays import Doubles, Floats, Indices
from glide.scene.baked._corners import Layout
from glide.scene.baked.cubes import FACE_COORDINATES
from glide.scene.mesh import UV_SETS, Map
from glide.scene.painter import CONSTANT, ITERATED, LIT_TEXTURE, TEXTURE, Painter, Pass, Sampler
from glide.scene.view import OOW_COLUMN, VERTEX_COLUMNS, Projected, Slot

# What a projected vertex carries past its GrVertex.
UVS = Slot(VERTEX_COLUMNS, perspective=True)
VECTOR = Slot(UVS.column + 2 * UV_SETS, perspective=True)
"""What a cube is looked up by."""
SHADES = Slot(VECTOR.column + 3)
"""The vertex's own red, green and blue, then the light at it for a highlight and for a reflection."""
NUMBER = Slot(SHADES.column + 5)
"""That of the surface's triangle, of which this may be a piece."""
FACE = Slot(NUMBER.column + 1)

Mix = tuple[int, int]
"""The function and factor of a TMU's combiner."""

OWN: Mix = gr.GR_COMBINE_FUNCTION_LOCAL, gr.GR_COMBINE_FACTOR_NONE
OTHER: Mix = gr.GR_COMBINE_FUNCTION_SCALE_OTHER, gr.GR_COMBINE_FACTOR_ONE
PRODUCT: Mix = gr.GR_COMBINE_FUNCTION_SCALE_OTHER, gr.GR_COMBINE_FACTOR_LOCAL
COVERED: Mix = gr.GR_COMBINE_FUNCTION_BLEND, gr.GR_COMBINE_FACTOR_ONE_MINUS_LOCAL_ALPHA
SIGNED_SUM: Mix = gr.GR_COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL_ALPHA, gr.GR_COMBINE_FACTOR_ONE

# A colour is stored times 31/255 (green 63/255) but read back times 8 (4), and each product is rounded down. Under the
# 4x4 dither the blender adds up to 7 (3) to what it reads. That has less grain, but would turn shadows purple.
_BLEND_LOSS: dict[int, Doubles] = {
    gr.GR_DITHER_2x2: np.array([1.045, 1.03, 1.045]),
    gr.GR_DITHER_4x4: np.array([1, 1.015, 1]),
}


class Lookup(NamedTuple):
    """A texture, and where a vertex finds its place in it."""

    texture: Texture
    columns: tuple[int, int, int]
    matrix: Doubles
    """From those columns to Glide's homogeneous s, t and w."""
    clamp: tuple[bool, bool] = (True, True)
    lod_bias: float = 0

    @classmethod
    def of_map(cls, texture: Texture, layer: Map) -> "Lookup":
        u = UVS.column + 2 * min(layer.uv_set, UV_SETS - 1)
        rows = np.reshape(layer.transform, (2, 3)) * np.array(texture.st_scale)[:, None]
        return cls(texture, (u, u + 1, OOW_COLUMN), np.vstack([rows, (0, 0, 1)]), layer.clamp)

    @classmethod
    def of_face(cls, texture: Texture, face: int, lod_bias: float = 0) -> "Lookup":
        x = VECTOR.column
        return cls(texture, (x, x + 1, x + 2), FACE_COORDINATES[face], lod_bias=lod_bias)

    @property
    def has_own_w(self) -> bool:
        return self.columns[2] != OOW_COLUMN


class Step(NamedTuple):
    state: Pass
    layout: Layout

    def draw(self, painter: Painter, vertices: Floats, triangles: Indices) -> None:
        if len(triangles):
            painter.draw(self.state, Projected(*self.layout.apply(vertices, triangles)))


def step(
    lookups: Sequence[Lookup],
    color: ArrayLike = 1,
    *,
    mix: Mix = PRODUCT,
    alpha: Mix = OTHER,
    shades: tuple[int, int, int] | None = None,
    oow: tuple[float, float] = (1, 0),
    **state: Any,
) -> Step:
    """`color` times up to two textures, of which the first is on TMU 1 if there are two.

    `mix` and `alpha` combine the two. `shades` are columns by which to multiply the colour. The depth is that of the
    vertex's own 1/z times `oow[0]`, plus `oow[1]`. The rest is for `Pass`.
    """
    by_tmu = lookups[::-1]
    combines = [(*mix, *alpha), (*OWN, *OWN)][-len(lookups) :]
    samplers, units, hint = [], [], gr.GR_STWHINT_ST_DIFF_TMU1 if len(lookups) == 2 else 0
    for tmu, lookup in enumerate(by_tmu):
        samplers.append(Sampler(lookup.texture, clamp=lookup.clamp, lod_bias=lookup.lod_bias, combine=combines[tmu]))
        periods = np.where(lookup.clamp, 0, lookup.texture.st_scale)
        units.append((lookup.columns, lookup.matrix * (1 if lookup.has_own_w else oow[0]), periods, lookup.has_own_w))
        if lookup.has_own_w:
            hint |= (gr.GR_STWHINT_W_DIFF_TMU0, gr.GR_STWHINT_W_DIFF_TMU1)[tmu]
    rgb = np.rint(255 * np.broadcast_to(color, 3).clip(0, 1))
    combine = (LIT_TEXTURE, TEXTURE) if lookups else (ITERATED, CONSTANT)
    return Step(Pass(*combine, tuple(samplers), hint, **state), Layout(rgb, shades, oow, units))


def multiplying_step(
    lookups: Sequence[Lookup], stored_for_one: float = 1, mix: Mix = PRODUCT, dither: int = gr.GR_DITHER_2x2
) -> Step:
    """Multiply what a surface has drawn. The blend doubles, which leaves room to make up for what reading it loses."""
    return step(
        lookups,
        0.5 / stored_for_one * _BLEND_LOSS[dither],
        mix=mix,
        blend=(gr.GR_BLEND_DST_COLOR, gr.GR_BLEND_SRC_COLOR),
        depth_test=gr.GR_CMP_EQUAL,
        depth_write=False,
        dither=dither,
    )
