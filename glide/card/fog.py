"""Fog tables."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.card.arrays import as_bytes
from glide.card.calls.arguments import as_float
from glide.card.calls.session import Session
from glide.errors import UsageError

_ENTRIES = np.arange(64)
_STEEPEST_STEP = 63

FOG_DISTANCES: NDArray[np.float64] = 2.0 ** (3 + _ENTRIES // 4) / (8 - _ENTRIES % 4)
"""The distance w that each entry of a fog table stands for."""
FOG_DISTANCES.flags.writeable = False


def fog_table(
    session: Session, density: float | None, near: float | None, far: float | None, table: ArrayLike | None
) -> NDArray[np.uint8]:
    """The table that the arguments of `Card.fog` ask for."""
    if density is not None and (near, far) == (None, None) and table is None:
        if not as_float("fog: density", density) > 0:
            raise UsageError(f"fog: density must be above 0, not {density}")
        table = session.output(np.uint8, "guFogGenerateExp", None, density)
    elif density is None and far is not None and table is None:
        if not as_float("fog: near", near or 0) < as_float("fog: far", far):
            raise UsageError(f"fog: far must be beyond near, which is {near or 0}, not {far}")
        table = session.output(np.uint8, "guFogGenerateLinear", None, near or 0, far)
    elif table is None or (density, near, far) != (None, None, None):
        raise UsageError("fog: give one of density, near and far, or table")
    return _eased(table, "fog: table")


def _eased(values: ArrayLike, where: str) -> NDArray[np.uint8]:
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
