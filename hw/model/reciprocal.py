"""The TMU's tables of reciprocals and logarithms (section 7.3)."""

import numpy as np

from hw.model.bits import Ints, bits, top_bit

_STEPS = np.arange(513)
RECIPROCALS = 2**31 // (512 + _STEPS)
LOGARITHMS = np.floor(2**22 * np.log2(1 + _STEPS / 512)).astype(np.int64)


def _interpolate(table: Ints, mantissa: Ints) -> Ints:
    index, fraction = bits(mantissa, 16, 8), bits(mantissa, 7, 0)
    return (table[index] * (256 - fraction) + table[index + 1] * fraction) >> 8


def reciprocal_and_log(value: Ints) -> tuple[Ints, Ints]:
    """For a value with 32 fraction bits: about 1/value with 15 of them, and about log2(1/|value|) with 8."""
    magnitude = np.abs(value) % 2**48
    magnitude = np.where(magnitude >= 2**32, magnitude & ~0xFFFF, magnitude)
    top = top_bit(np.maximum(magnitude, 1))
    mantissa = (magnitude << (47 - top)) >> 30

    reciprocal = (_interpolate(RECIPROCALS, mantissa) << 25) >> top
    log = 256 * (32 - top) - ((_interpolate(LOGARITHMS, mantissa) + 8192) >> 14)

    zero, negative = magnitude == 0, value < 0
    reciprocal = np.where(zero, np.where(negative, 2**31, 2**31 - 1), np.where(negative, -reciprocal, reciprocal))
    return reciprocal, np.where(zero, 256000, log)
