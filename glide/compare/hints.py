"""Recognises the usual reasons why a capture differs all over."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.compare.diffs import find
from glide.compare.expansions import ChannelHistogram
from glide.compare.frame_data import FrameData
from glide.compare.pairs import Pair
from glide.compare.rules import Rules

Pixels = NDArray[Any]

_ALL_OVER = 0.02  # Of the screen.
_NEARLY_CURED = 0.05  # Of the pixels that differed.


def _swap_red_and_blue(pixels: Pixels) -> Pixels:
    return pixels[..., ::-1] if pixels.ndim == 3 else pixels << 11 | pixels & 0x7E0 | pixels >> 11


_CURES: dict[str, Callable[[Pixels], Pixels]] = {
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
    different = [finding for finding in pair.findings if finding.buffer != "aux" and not buffers[finding.buffer].equal]
    if not different:
        return
    finding = different[0]
    if finding.buffer == "display" and "color" in buffers and buffers["color"].equal:
        yield "The colour buffers are equal, so it is the gamma tables that differ."
    elif finding.count < _ALL_OVER * a.size[0] * a.size[1]:
        return
    elif cure := _cure(a, b, finding.count, rules):
        yield cure
    elif _differs_by_a_curve(a, b) or _differs_by_a_curve(b, a):
        yield "The picture seems to be the right colour buffer through another gamma table."
    elif buffers[finding.buffer].largest == 1:
        yield "No pixel is off by more than a step, as when dither or rounding differs. --tolerance 1 allows that."


def _cure(a: FrameData, b: FrameData, differing: int, rules: Rules) -> str | None:
    for hint, cure in _CURES.items():
        color, picture = (None if pixels is None else cure(pixels) for pixels in (b.color, b.picture))
        findings = find(a, replace(b, color=color, picture=picture, aux=None), rules)
        if findings and findings[0].count <= _NEARLY_CURED * differing:
            return hint
    return None


def _differs_by_a_curve(buffer: FrameData, other: FrameData) -> bool:
    if buffer.color is None or other.picture is None:
        return False
    return ChannelHistogram(buffer.color, other.picture).follows_a_curve()
