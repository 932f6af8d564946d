"""The tone curve, and the pass that applies it to the layers read back (docs/reference/baked.md §1, §2)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.scene.arrays import Array, Bytes
from glide.scene.rendering.baked import _tone

WHITE_POINT = 1.024
"""The exposed light at which the curve has reached white."""

HIGHLIGHT_WEIGHT = 2.1
REFLECTION_WEIGHT = 1.5

Words = NDArray[np.uint16]


def tone(exposed: ArrayLike) -> Array:
    """The display value, from 0 to 1, for linear light times the exposure."""
    x = np.maximum(exposed, 0)
    return np.asarray(1.41 * np.sqrt((np.maximum(x / 4 + 0.75, 1) - (1 - x).clip(0, 1) ** 2) / 2)).clip(0, 1)


class TonePass:
    def __init__(self, full_scale: float) -> None:
        """`full_scale` is the exposed light that white stands for in the first layer."""
        self._tables = _table(32, full_scale), _table(64, full_scale)

    def picture(self, surfaces: Words, highlights: Words | None, reflections: Words | None) -> Words:
        """Combine three layers into a dithered RGB565 picture. A layer that was skipped is None."""
        specular = [np.zeros_like(surfaces) if layer is None else layer for layer in (highlights, reflections)]
        return _tone.combine(surfaces, specular[0], specular[1], *self._tables)


def _table(levels: int, full_scale: float) -> Bytes:
    """A channel's display level, indexed by its value in the third, the second and the first layer."""
    squares = np.linspace(0, 1, levels) ** 2
    light = REFLECTION_WEIGHT * squares[:, None, None] + HIGHLIGHT_WEIGHT * squares[:, None] + squares
    return np.asarray(np.rint(255 * tone(full_scale * light)), np.uint8)
