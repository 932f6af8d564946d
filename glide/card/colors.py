"""Single colours, as users give them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glide.card.arrays import as_bytes, describe
from glide.card.calls.arguments import as_integer
from glide.errors import UsageError

Color: TypeAlias = int | Sequence[float] | NDArray[Any]
"""0xRRGGBB, or red, green and blue as integers to 255 or floats to 1."""


def pack_color(color: Color, where: str) -> int:
    if isinstance(color, int | np.integer):
        return as_integer(where, range(1 << 32), None, color)
    channels = as_bytes(color, where)
    if channels.shape != (3,):
        raise UsageError(f"{where} must be 0xRRGGBB or (red, green, blue), not {describe(color)}")
    return int.from_bytes(channels.tobytes(), "big")
