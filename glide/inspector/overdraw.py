"""Counts the triangles that cover each pixel, from a frame's shapes and without playing it again."""

import numpy as np
from numpy.typing import NDArray

from glide.inspect.triangles import spans
from glide.inspector.shapes import Rasters, ShapeKind, Shapes


def overdraw(shapes: Shapes, rasters: Rasters, width: int, height: int) -> NDArray[np.uint16]:
    """How many of these triangles cover each pixel inside their clip window."""
    shapes = shapes[(shapes["kind"] == ShapeKind.TRIANGLE) & rasters["has_buffer"][shapes["state"]]]
    raster = rasters[shapes["state"]]
    flips, y_origin, clips = raster["flips"], raster["y_origin"], raster["clips"]
    left, right = np.where(clips, raster["left"], 0), np.where(clips, raster["right"], width)
    top = np.where(flips, y_origin + 1 - height, 0)  # This is the lowest y that the picture shows.
    low = np.where(clips, np.maximum(raster["low"], top), top)
    high = np.where(clips, np.minimum(raster["high"], top + height), top + height)

    # A span adds 1 where it starts and subtracts 1 where it ends, so the sums along a row are the counts.
    edges = np.zeros(height * (width + 1), np.int64)
    for owner, y, *ends in spans(shapes["numbers"], low, high):
        row_start = np.where(flips[owner], y_origin[owner] - y, y) * (width + 1)
        for x, sign in zip(ends, (1, -1), strict=True):
            column = np.minimum(np.clip(x, left[owner], right[owner]), width)
            edges += sign * np.bincount(row_start + column, minlength=len(edges))
    counts = np.cumsum(edges.reshape(height, -1)[:, :width], axis=1)
    return np.minimum(counts, 0xFFFF).astype(np.uint16)
