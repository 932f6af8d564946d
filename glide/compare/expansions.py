"""The ways in which RGB565 becomes RGB bytes, and finding which of them made a picture."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from glide.compare.frame_data import Rgb, Words
from hw import Frame

FIELD_BITS = (5, 6, 5)
DISPLAYED = "the displayed picture, through the gamma table"

# A picture's own widening must differ from every known expansion in this many field values. With fewer, it is more
# likely a known expansion with some wrong pixels.
_MIN_CUSTOM_VALUES = 8
_MIN_CURVE_BYTES = 24


def fields(words: Words) -> tuple[Words, Words, Words]:
    return cast(tuple[Words, Words, Words], (words >> 11, words >> 5 & 63, words & 31))


def narrow(picture: Rgb) -> Words:
    """Undo any widening, since each keeps a field as the top of its byte."""
    red, green, blue = (picture[..., channel].astype(np.uint16) for channel in range(3))
    return cast(Words, red >> 3 << 11 | green >> 2 << 5 | blue >> 3)


@dataclass(frozen=True, eq=False)
class ColorExpansion:
    """`curves` has the byte for each value of red, of green and of blue. A picture made with them shows `buffer`."""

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
        """For each channel, indexed by 256 * value + byte: how many steps the byte is from showing that value."""
        return [_steps_off(curve, is_widening=self.buffer == "color").ravel() for curve in self.curves]


def _steps_off(curve: NDArray[np.uint8], is_widening: bool) -> NDArray[np.uint8]:
    """A byte stands for its top bits or, under gamma, for the values shown nearest to it. Part of a step is one."""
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
    _widening("with half a step", lambda value, bits: 2 * value + 1 << 7 - bits),
)


def displayed(gamma: NDArray[np.uint8]) -> ColorExpansion:
    return _displayed(gamma.tobytes())


@lru_cache(maxsize=4)
def _displayed(gamma: bytes) -> ColorExpansion:
    ramps = np.arange(64, dtype=np.uint16) << np.array([[11], [5], [0]], np.uint16)
    shown = Frame(ramps, None, np.frombuffer(gamma, np.uint8).reshape(-1, 3)).display
    curves = tuple(shown[channel, : 1 << bits, channel] for channel, bits in enumerate(FIELD_BITS))
    return ColorExpansion("display", DISPLAYED, curves)


class ChannelHistogram:
    """Counts how often each field value of a colour buffer meets each byte of a picture, among the `mask`ed pixels."""

    def __init__(self, words: Words, picture: Rgb, mask: NDArray[np.bool_] | None = None) -> None:
        self._pairs = [field << 8 | picture[..., channel] for channel, field in enumerate(fields(words))]
        self._counts = [
            np.bincount(pairs.ravel() if mask is None else pairs[mask], minlength=256 << bits).reshape(-1, 256)
            for pairs, bits in zip(self._pairs, FIELD_BITS, strict=True)
        ]

    def error(self, expansion: ColorExpansion) -> int:
        """The steps by which the picture is off, summed over all pixels and channels."""
        return sum(int(counts.ravel() @ steps) for counts, steps in zip(self._counts, expansion.steps, strict=True))

    def best(self, expansions: Iterable[ColorExpansion]) -> ColorExpansion:
        return min(expansions, key=self.error)

    def steps(self, expansion: ColorExpansion) -> NDArray[np.uint8]:
        """For each pixel, the most by which a channel is off."""
        red, green, blue = (steps.take(pairs) for steps, pairs in zip(expansion.steps, self._pairs, strict=True))
        return np.maximum(np.maximum(red, green), blue)

    def with_custom_widening(self, known: Sequence[ColorExpansion]) -> list[ColorExpansion]:
        """`known`, and then the widening that this picture follows, if that is clearly none of them."""
        curves, seen = [], []
        for counts, bits in zip(self._counts, FIELD_BITS, strict=True):
            values = np.arange(1 << bits)
            low_bits = counts.reshape(1 << bits, 1 << bits, -1)[values, values]
            curves.append((values << 8 - bits | low_bits.argmax(axis=1)).astype(np.uint8))
            seen.append(low_bits.any(axis=1))
        custom, is_seen = np.concatenate(curves), np.concatenate(seen)
        if any((np.concatenate(one.curves) != custom)[is_seen].sum() < _MIN_CUSTOM_VALUES for one in known):
            return list(known)
        return [*known, ColorExpansion("color", "the colour buffer, widened in a way of its own", tuple(curves))]

    def is_consistent(self) -> bool:
        """Whether each field value has the same byte everywhere, as under any widening or gamma table."""
        return all((np.count_nonzero(counts, axis=1) <= 1).all() for counts in self._counts)

    def follows_a_curve(self) -> bool:
        """Whether the picture is consistent, with too many shades for that to be chance."""
        bytes_used = sum(int(counts.any(axis=0).sum()) for counts in self._counts)
        return bytes_used >= _MIN_CURVE_BYTES and self.is_consistent()
