"""The notation of section 1. Numbers are int64, so `s64` is what NumPy does by itself."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Number = TypeVar("Number", int, Ints)

# A colour is red, green, blue and alpha on an array's last axis. Both slices keep that axis, so that they broadcast.
RGB = np.s_[..., :3]
ALPHA = np.s_[..., 3:]


def bits(value: Number, high: int, low: int) -> Number:
    return (value >> low) & ((1 << (high - low + 1)) - 1)


def signed(value: Number, width: int) -> Number:
    sign = 1 << (width - 1)
    return ((value & (2 * sign - 1)) ^ sign) - sign


def clamp(value: ArrayLike, low: ArrayLike, high: ArrayLike) -> Ints:
    """If the limits cross, `high` wins."""
    clamped: Ints = np.minimum(np.maximum(value, low), high)
    return clamped


def saturate(value: ArrayLike) -> Ints:
    return clamp(value, 0, 255)


def top_bit(value: Ints) -> Ints:
    """The position of the highest set bit, for values from 1 to 2**53."""
    return np.frexp(value)[1].astype(np.int64) - 1


def widen(field: Number, width: int) -> Number:
    """A field as 8 bits, by repeating its own."""
    while width < 8:
        field, width = field << width | field, 2 * width
    return field >> (width - 8)


def compare(function: int, new: ArrayLike, old: ArrayLike) -> Mask:
    """Bits 0, 1 and 2 of `function` pass less, equal and greater."""
    passed: Mask = (function >> (np.sign(np.subtract(new, old)) + 1)) & 1 == 1
    return passed


def unpack_argb(word: ArrayLike) -> Ints:
    color: Ints = (np.asarray(word, np.int64)[..., None] >> np.array([16, 8, 0, 24])) & 255
    return color


def unpack_fields(word: ArrayLike, order: str, widths: dict[str, int]) -> Ints:
    """The colour whose fields run in `order`, such as "ARGB", from the most significant. No alpha means opaque."""
    rest = np.asarray(word, np.int64)
    color = np.full((*rest.shape, 4), 255)
    for channel in reversed(order):
        if width := widths.get(channel):
            color[..., "RGBA".index(channel)] = widen(bits(rest, width - 1, 0), width)
            rest = rest >> width
    return color


def with_alpha(rgb: Ints, alpha: ArrayLike) -> Ints:
    """A colour for each row of `rgb`, given a column of alphas or one for all."""
    color = np.empty((*rgb.shape[:-1], 4), np.int64)
    color[RGB], color[ALPHA] = rgb, alpha
    return color


def swizzle(word: int, *, reverse_bytes: int, swap_halves: int) -> int:
    if reverse_bytes:
        word = int.from_bytes(word.to_bytes(4, "little"), "big")
    return (word >> 16 | word << 16) & 0xFFFFFFFF if swap_halves else word
