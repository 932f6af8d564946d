"""Fog tables (docs/reference/scene.md §6)."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from glide.errors import AssetError
from glide.scene.arrays import Array
from glide.scene.description.tables import Fog
from glide.scene.projection.view import DEFAULT_FAR

ENTRIES = 64
SCENE_POINTS = (0, 0), (32, 0), (36, 6), (40, 14), (44, 38), (48, 255)
SKY_POINTS = (0, 0), (32, 0), (62, 240), (63, 255)

_LARGEST_STEP = 63  # The card keeps four times each step in a byte.


def table_from(points: Sequence[tuple[int, int]]) -> bytes:
    """Join (index, density) points by straight lines, rounding down."""
    table = np.full(ENTRIES, points[0][1])
    for (start, low), (end, high) in itertools.pairwise(points):
        if end <= start:
            raise AssetError(f"fog.table: indices must rise, but {end} follows {start}")
        table[start:] = low + (high - low) * np.arange(ENTRIES - start).clip(max=end - start) // (end - start)
    for index, step in enumerate(np.diff(table)):
        if not 0 <= step <= _LARGEST_STEP:
            raise AssetError(
                f"fog.table: the density changes by {step} from entry {index} to the next, "
                f"but the card can only step by 0 to {_LARGEST_STEP}"
            )
    return table.astype(np.uint8).tobytes()


def scene_table(fog: Fog, far: float) -> bytes:
    if fog.table is not None:
        return table_from(fog.table)
    shift = round(4 * math.log2(far / DEFAULT_FAR))
    return np.frombuffer(table_from(SCENE_POINTS), np.uint8).take(np.arange(ENTRIES) - shift, mode="clip").tobytes()


def density_at(table: bytes, depths: Array) -> Array:
    """Interpolate the table linearly. The card's own density is within 1.2 of the result."""
    fractions, exponents = np.frexp(depths)
    indices = 4 * (exponents - 1) + 8 * (1 - 0.5 / fractions)
    return np.asarray(np.interp(indices, np.arange(ENTRIES), np.frombuffer(table, np.uint8)))
