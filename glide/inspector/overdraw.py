"""Counts the triangles that cover each pixel, by the rule of `hw.model.coverage`, for many triangles at once."""

import numpy as np
from numpy.typing import NDArray

from glide.inspector.shapes import Rasters, ShapeKind, Shapes

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

_SPANS_AT_ONCE = 1 << 18


def overdraw(shapes: Shapes, rasters: Rasters, width: int, height: int) -> NDArray[np.uint16]:
    """How many of these triangles cover each pixel inside their clip window."""
    shapes = shapes[(shapes["kind"] == ShapeKind.TRIANGLE) & rasters["has_buffer"][shapes["state"]]]
    raster = rasters[shapes["state"]]
    points = shapes["numbers"].reshape(-1, 3, 2).astype(np.float32) / np.float32(16)
    points = np.take_along_axis(points, np.argsort(points[:, :, 1], kind="stable")[:, :, None], axis=1)

    # Only the rows that the picture shows are visited.
    top = np.where(raster["flips"], raster["y_origin"] + 1 - height, 0)
    first = np.maximum(np.maximum(_snap(points[:, 0, 1]), top), np.where(raster["clips"], raster["low"], top))
    end = np.minimum(_snap(points[:, 2, 1]), top + height)
    lengths = np.maximum(np.minimum(end, np.where(raster["clips"], raster["high"], end)) - first, 0)

    # A span adds 1 where it starts and subtracts 1 where it ends, so the sums along a row are the counts.
    edges = np.zeros(height * (width + 1), np.int64)
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // _SPANS_AT_ONCE)) + 1
    for part in np.split(np.arange(len(shapes)), cuts):
        owner = np.repeat(part, lengths[part])
        y = first[owner] + np.arange(len(owner)) - np.repeat(np.cumsum(lengths[part]) - lengths[part], lengths[part])
        flips, y_origin, clips, left, right = (
            raster[name][owner] for name in ("flips", "y_origin", "clips", "left", "right")
        )
        row_start = np.where(flips, y_origin - y, y) * (width + 1)
        bounds = np.where(clips, left, 0), np.where(clips, right, width)
        for x, sign in zip(_spans(points[owner], y), (1, -1), strict=True):
            edges += sign * np.bincount(row_start + np.minimum(np.clip(x, *bounds), width), minlength=len(edges))
    counts = np.cumsum(edges.reshape(height, -1)[:, :width], axis=1)
    return np.minimum(counts, 0xFFFF).astype(np.uint16)


def _snap(value: Floats) -> Ints:
    whole = np.floor(value)
    snapped: Ints = whole.astype(np.int64) + (value - whole > 0.5)
    return snapped


def _spans(points: Floats, y: Ints) -> tuple[Ints, Ints]:
    """The left and right ends of row `y` of each triangle, whose points run from top to bottom."""
    top, middle, bottom = points.transpose(1, 2, 0)
    centers = y.astype(np.float32) + np.float32(0.5)
    upper = centers < middle[1]
    long_side = _edge(top, bottom, centers)
    short_side = _edge(np.where(upper, top, middle), np.where(upper, middle, bottom), centers)
    return np.minimum(long_side, short_side), np.maximum(long_side, short_side)


def _edge(start: Floats, end: Floats, centers: Floats) -> Ints:
    (x0, y0), (x1, y1) = start, end
    return _snap(x0 + (centers - y0) * ((x1 - x0) / (y1 - y0)))
