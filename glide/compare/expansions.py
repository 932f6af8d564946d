"""The ways in which RGB565 becomes RGB bytes, and which of them made a picture."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from glide.compare.frame_data import Rgb, Words
from hw import Frame

FIELD_BITS = (5, 6, 5)


def fields(words: Words) -> tuple[Words, Words, Words]:
    return cast(tuple[Words, Words, Words], (words >> 11, words >> 5 & 63, words & 31))


def narrow(picture: Rgb) -> Words:
    """Undoes any widening, since each keeps a field as the top of its byte."""
    red, green, blue = (picture[..., channel].astype(np.uint16) for channel in range(3))
    return cast(Words, red >> 3 << 11 | green >> 2 << 5 | blue >> 3)


@dataclass(frozen=True, eq=False)
class ColorExpansion:
    """`curves` has the byte for each value of red, of green and of blue. Through them, a picture shows `buffer`."""

    buffer: str
    name: str
    curves: tuple[NDArray[np.uint8], ...]

    def apply(self, words: Words) -> Rgb:
        return np.stack([curve.take(field) for curve, field in zip(self.curves, fields(words), strict=True)], axis=-1)

    @cached_property
    def is_lossless(self) -> bool:
        return all(len(set(curve.tolist())) == len(curve) for curve in self.curves)

    @cached_property
    def steps(self) -> list[NDArray[np.uint8]]:
        """For each channel, by 256 * value + byte: how many steps the byte is from showing that value."""
        return [_steps_off(curve, is_widening=self.buffer == "color").ravel() for curve in self.curves]


def _steps_off(curve: NDArray[np.uint8], is_widening: bool) -> NDArray[np.uint8]:
    """A byte stands for its top bits, or under gamma for the values shown nearest to it. Part of a step is one."""
    values, levels = np.arange(len(curve), dtype=np.int16), np.arange(256, dtype=np.int16)
    distance = np.abs(curve[:, None] - levels)
    if is_widening:
        steps = np.abs(values[:, None] - levels * len(curve) // 256)
    else:
        is_nearest = distance == distance.min(axis=0)
        steps = np.where(is_nearest, np.abs(values[:, None] - values)[..., None], np.int16(len(curve))).min(axis=1)
    return np.where(distance, np.maximum(steps, 1), 0).astype(np.uint8)


def _widening(name: str, widen: Callable[[NDArray[np.int64], int], NDArray[Any]]) -> ColorExpansion:
    curves = tuple(widen(np.arange(1 << bits), bits).astype(np.uint8) for bits in FIELD_BITS)
    return ColorExpansion("color", f"the colour buffer, widened {name}", curves)


WIDENINGS = (
    _widening("by repeating the top bits", lambda value, bits: value << 8 - bits | value >> 2 * bits - 8),
    _widening("with zeros", lambda value, bits: value << 8 - bits),
    _widening("by scaling and rounding", lambda value, bits: np.rint(value * 255 / (2**bits - 1))),
    _widening("by scaling and rounding down", lambda value, bits: value * 255 // (2**bits - 1)),
    _widening("with ones", lambda value, bits: (value + 1 << 8 - bits) - 1),
)


def displayed(gamma: NDArray[np.uint8]) -> ColorExpansion:
    return _displayed(gamma.tobytes())


@lru_cache(maxsize=4)
def _displayed(gamma: bytes) -> ColorExpansion:
    ramps = np.arange(64, dtype=np.uint16) << np.array([[11], [5], [0]], np.uint16)
    shown = Frame(ramps, None, np.frombuffer(gamma, np.uint8).reshape(-1, 3)).display
    curves = tuple(shown[channel, : 1 << bits, channel] for channel, bits in enumerate(FIELD_BITS))
    return ColorExpansion("display", "the displayed picture, through the gamma table", curves)


class ChannelHistogram:
    """A colour buffer laid against a picture of its size. Only the `heeded` pixels choose a reading."""

    def __init__(self, words: Words, picture: Rgb, heeded: NDArray[np.bool_] | None = None) -> None:
        self._pairs = [field << 8 | picture[..., channel] for channel, field in enumerate(fields(words))]
        self._counts = [
            np.bincount(pairs.ravel() if heeded is None else pairs[heeded], minlength=256 << bits)
            for pairs, bits in zip(self._pairs, FIELD_BITS, strict=True)
        ]

    def error(self, reading: ColorExpansion) -> int:
        """The steps by which the picture is off, over all pixels and channels."""
        return sum(int(counts @ steps) for counts, steps in zip(self._counts, reading.steps, strict=True))

    def best(self, readings: Iterable[ColorExpansion]) -> ColorExpansion:
        return min(readings, key=self.error)

    def steps(self, reading: ColorExpansion) -> NDArray[np.uint8]:
        """For each pixel, the most by which a channel is off."""
        red, green, blue = (steps.take(pairs) for steps, pairs in zip(reading.steps, self._pairs, strict=True))
        return np.maximum(np.maximum(red, green), blue)

    def own_widening(self) -> ColorExpansion:
        """The low bits that the picture most often gives to each value."""
        curves = []
        for counts, bits in zip(self._counts, FIELD_BITS, strict=True):
            values = np.arange(1 << bits)
            low_bits = counts.reshape(1 << bits, 1 << bits, -1)[values, values].argmax(axis=1)
            curves.append((values << 8 - bits | low_bits).astype(np.uint8))
        return ColorExpansion("color", "the colour buffer, widened in a way of its own", tuple(curves))

    def follows_a_curve(self) -> bool:
        """Whether each value has a byte of its own throughout, and there are too many of them for that to be chance."""
        tables = [counts.reshape(-1, 256) for counts in self._counts]
        bytes_used = sum(int(table.any(axis=0).sum()) for table in tables)
        return bytes_used >= 24 and all(((table > 0).sum(axis=1) <= 1).all() for table in tables)
