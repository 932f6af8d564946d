"""Recognises the usual reasons why a capture differs all over."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.compare.diffs import diff_frames
from glide.compare.expansions import ChannelHistogram
from glide.compare.frame_data import FrameData
from glide.compare.pairs import Pair
from glide.compare.rules import Rules

Pixels = NDArray[Any]

_MIN_SHARE_OF_SCREEN = 0.02  # A smaller difference is not a mistake of capture.
_MAX_SHARE_LEFT = 0.05  # A correction must remove all but this much of the difference.


def _swap_red_and_blue(pixels: Pixels) -> Pixels:
    return pixels[..., ::-1] if pixels.ndim == 3 else pixels << 11 | pixels & 0x7E0 | pixels >> 11


_CORRECTIONS: dict[str, Callable[[Pixels], Pixels]] = {
    "One side seems to be upside down.": np.flipud,
    "One side seems to have red and blue swapped.": _swap_red_and_blue,
    "One side seems to be big-endian.": lambda pixels: pixels.byteswap(),
    "B seems to lie one pixel to the right of A.": lambda pixels: np.roll(pixels, -1, axis=1),
    "B seems to lie one pixel to the left of A.": lambda pixels: np.roll(pixels, 1, axis=1),
    "B seems to lie one pixel below A.": lambda pixels: np.roll(pixels, -1, axis=0),
    "B seems to lie one pixel above A.": lambda pixels: np.roll(pixels, 1, axis=0),
}


def hints(pair: Pair, rules: Rules) -> Iterator[str]:
    a, b = pair.a, pair.b
    if not (a and b and a.size and b.size):
        return
    if a.size != b.size:
        (width, height), (wider, taller) = sorted([a.size, b.size])
        if width and wider * height == taller * width:
            yield f"One side is the other's size times {wider / width:g}. Capture at the card's own resolution."
        return
    buffers = pair.result.buffers
    different = [diff for diff in pair.diffs if diff.buffer != "aux" and not buffers[diff.buffer].equal]
    if not different:
        return
    diff = different[0]
    if diff.buffer == "display" and "color" in buffers and buffers["color"].equal:
        cause = "the gamma tables" if not (a.picture or b.picture) else "the pictures, or the gamma tables behind them,"
        yield f"The colour buffers are equal, so it is {cause} that differ."
    elif diff.count < _MIN_SHARE_OF_SCREEN * a.size[0] * a.size[1]:
        return
    elif hint := _correction_that_fits(a, b, diff.count, rules):
        yield hint
    elif _differs_by_a_curve(a, b) or _differs_by_a_curve(b, a):
        yield "The picture seems to be the right colour buffer through another gamma table."
    elif buffers[diff.buffer].largest == 1:
        yield "No pixel is off by more than a step, as when dither or rounding differs. --tolerance 1 allows that."


def _correction_that_fits(a: FrameData, b: FrameData, differing: int, rules: Rules) -> str | None:
    for hint, correct in _CORRECTIONS.items():
        color = None if b.color is None else correct(b.color)
        picture = b.picture and replace(b.picture, rgb=correct(b.picture.rgb))
        diffs = diff_frames(a, replace(b, color=color, picture=picture, aux=None), rules)
        if diffs and diffs[0].count <= _MAX_SHARE_LEFT * differing:
            return hint
    return None


def _differs_by_a_curve(buffer: FrameData, other: FrameData) -> bool:
    if buffer.color is None or not other.picture:
        return False
    return ChannelHistogram(buffer.color, other.picture.rgb).follows_a_curve()
