"""Which pixels a triangle covers (section 5.3): the chip's only floating-point arithmetic, all of it single."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hw.model.bits import Ints

Floats = NDArray[np.float32]


class Spans(NamedTuple):
    """For each y, in rising order, the pixels with left <= x < right."""

    y: Ints
    left: Ints
    right: Ints

    def pixels(self, which: slice) -> tuple[Ints, Ints]:
        """The x and y of every pixel in some of the spans, in drawing order."""
        y, left, right = (array[which] for array in self)
        lengths = right - left
        first = np.cumsum(lengths) - lengths
        return np.arange(lengths.sum()) + np.repeat(left - first, lengths), np.repeat(y, lengths)


def _snap(value: ArrayLike) -> Ints:
    whole = np.floor(value)
    snapped: Ints = whole.astype(np.int64) + (value - whole > 0.5)
    return snapped


def _edge(start: Floats, end: Floats, centers: Floats) -> Ints:
    if not len(centers):  # As with every level edge, whose slope would be a division by zero.
        return np.empty(0, np.int64)
    (x0, y0), (x1, y1) = start, end
    return _snap(x0 + (centers - y0) * ((x1 - x0) / (y1 - y0)))


def cover(vertices: Sequence[int]) -> Spans:
    """`vertices` holds Ax, Ay, Bx, By, Cx and Cy, in sixteenths."""
    points = np.array(vertices, np.float32).reshape(3, 2) / np.float32(16)
    top, middle, bottom = points[np.argsort(points[:, 1])]
    y = np.arange(int(_snap(top[1])), int(_snap(bottom[1])))
    centers = y.astype(np.float32) + np.float32(0.5)
    upper = centers < middle[1]
    long_side = _edge(top, bottom, centers)
    short_sides = np.concatenate([_edge(top, middle, centers[upper]), _edge(middle, bottom, centers[~upper])])
    return Spans(y, np.minimum(long_side, short_sides), np.maximum(long_side, short_sides))
