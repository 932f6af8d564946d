"""From 8 bits a channel to RGB565 (section 6.9)."""

import numpy as np

from hw import registers as reg
from hw.model.bits import Ints
from hw.model.state import ChipState

MATRIX_4X4 = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
MATRIX_2X2 = np.array([[2, 10], [14, 6]])


def threshold(chip: ChipState, x: Ints, y: Ints) -> Ints:
    return MATRIX_2X2[y % 2, x % 2] if chip.fbi[reg.FBZ_MODE].dither_2x2 else MATRIX_4X4[y % 4, x % 4]


def to_rgb565(chip: ChipState, color: Ints, x: Ints, y: Ints) -> Ints:
    red, green, blue, _ = color.T
    if chip.fbi[reg.FBZ_MODE].dither:
        m = threshold(chip, x, y)
        red, blue = ((2 * c - (c >> 4) + (c >> 7) + m) >> 4 for c in (red, blue))
        green = (4 * green - (green >> 4) + (green >> 6) + m) >> 4
    else:
        red, green, blue = red >> 3, green >> 2, blue >> 3
    word: Ints = red << 11 | green << 5 | blue
    return word
