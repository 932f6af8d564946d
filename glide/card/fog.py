"""Fog tables."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.card.arrays import as_bytes
from glide.errors import UsageError

_ENTRIES = np.arange(64)
_STEEPEST_STEP = 63

FOG_DISTANCES: NDArray[np.float64] = 2.0 ** (3 + _ENTRIES // 4) / (8 - _ENTRIES % 4)
"""The distance w that each entry of a fog table stands for."""
FOG_DISTANCES.flags.writeable = False


def as_fog_table(values: ArrayLike, where: str) -> NDArray[np.uint8]:
    """A table that the card can interpolate. It keeps each step in six bits, so a steeper one would wrap round."""
    table = as_bytes(values, where)
    if table.shape != _ENTRIES.shape:
        raise UsageError(f"{where} must have 64 entries, not shape {table.shape}")
    falls = np.flatnonzero(table[1:] < table[:-1])
    if len(falls):
        raise UsageError(f"{where} falls after entry {falls[0]}, but the card's fog can only thicken with distance")
    # A rise that is too steep begins earlier, so the fog is still full where it should be.
    slope = _STEEPEST_STEP * _ENTRIES
    eased = np.maximum.accumulate((table - slope)[::-1])[::-1] + slope
    return eased.astype(np.uint8)
