"""Giving pictures a size that Glide takes, and making their mip-maps. Sizes are (width, height)."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glide.api.constants import Aspect3, Lod3

MAX_SIDE = 1 << max(Lod3)
MAX_ASPECT = 1 << max(Aspect3)

Rounding = Literal["nearest", "up"]
Resampling = Literal["bicubic", "area", "nearest"]

_ROUNDINGS: dict[str, Callable[[float], int]] = {"nearest": round, "up": math.ceil}
_PILLOW_FILTERS = {"bicubic": Image.Resampling.BICUBIC, "nearest": Image.Resampling.NEAREST}


def power_of_two(side: int, rounding: Rounding = "nearest") -> int:
    """The power of two that is nearest to `side` as a ratio, or the next one up. 130 gives 128 or 256."""
    return 1 << _ROUNDINGS[rounding](math.log2(side))


def fit_size(width: int, height: int, rounding: Rounding = "nearest") -> tuple[int, int]:
    """Powers of two up to MAX_SIDE. The shorter side is lengthened until the shape is within MAX_ASPECT."""
    width, height = (min(power_of_two(side, rounding), MAX_SIDE) for side in (width, height))
    return max(width, height // MAX_ASPECT), max(height, width // MAX_ASPECT)


def resize(pixels: NDArray[np.uint8], size: tuple[int, int], resampling: Resampling = "bicubic") -> NDArray[np.uint8]:
    """Resize a (row, column) or (row, column, channel) array.

    "bicubic" weights colours by alpha, "area" treats every channel alike, and "nearest" suits palette indices.
    """
    if resampling == "area":
        return _area_average(pixels, size)
    return np.asarray(Image.fromarray(pixels).resize(size, _PILLOW_FILTERS[resampling]))


def mip_levels(pixels: NDArray[np.uint8], *, weight_by_alpha: bool = True) -> list[NDArray[np.uint8]]:
    """The picture and each halving of it, down to one texel.

    With `weight_by_alpha` the picture is RGBA, and the colour under a cut-out does not tint its edge. Without it, the
    channels may mean anything, and each level is the rounded mean of the level before.
    """
    if weight_by_alpha:
        return _alpha_weighted_levels(pixels)
    levels = [pixels]
    while max(levels[-1].shape[:2]) > 1:
        height, width = levels[-1].shape[:2]
        levels.append(_area_average(levels[-1], (max(width // 2, 1), max(height // 2, 1))))
    return levels


def _alpha_weighted_levels(rgba: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """Each level is made from unrounded sums, so errors do not build up."""
    weight = rgba[..., 3:] + 1e-6  # Where every pixel is clear, the small constant gives the plain mean.
    sums = np.dstack([rgba[..., :3] * weight, weight])
    levels = [rgba]
    while sums.shape[:2] != (1, 1):
        if sums.shape[0] > 1:
            sums = (sums[::2] + sums[1::2]) / 2
        if sums.shape[1] > 1:
            sums = (sums[:, ::2] + sums[:, 1::2]) / 2
        levels.append(np.rint(np.dstack([sums[..., :3] / sums[..., 3:], sums[..., 3]])).astype(np.uint8))
    return levels


def _area_average(pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """Weight each pixel by the share of it that a texel covers. Pillow's box filter takes only whole pixels."""
    values: NDArray[Any] = pixels
    for count in reversed(size):
        if count != len(values):
            edges = np.arange(count + 1) * len(values) / count
            rows = []
            for low, high in pairwise(edges):
                first, last = int(low), int(np.ceil(high))
                shares = np.diff(np.arange(first, last + 1).clip(low, high)) / (high - low)
                rows.append(np.tensordot(shares.astype(np.float32), values[first:last], 1))
            values = np.stack(rows)
        values = values.swapaxes(0, 1)
    return np.asarray(np.floor(values + np.float32(0.5)), np.uint8)
