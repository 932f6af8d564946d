"""The chroma range, which the FBI tests on pixels and a TMU on texels (sections 14.5 and 14.6)."""

import numpy as np

from hw.model.bits import RGB, Ints, Mask, unpack_argb
from hw.model.state import Fields


def in_chroma_range(colors: Ints, key: Fields, limits: Fields) -> Mask:
    low, high = unpack_argb(key.word)[RGB], unpack_argb(limits.word)[RGB]
    inverted = np.array([limits.invert_red, limits.invert_green, limits.invert_blue], bool)
    matches = ((low <= colors[RGB]) & (colors[RGB] <= high)) != inverted
    return np.asarray(matches.any(axis=-1) if limits.any_channel else matches.all(axis=-1))
