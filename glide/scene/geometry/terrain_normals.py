"""The normals of a terrain's samples (docs/reference/scene.md §3.3). Vectors are (east, north, up)."""

import numpy as np

from glide.scene.arrays import Floats, Mask, cross, floats, length, unit
from glide.scene.geometry.approx_sqrt import approx_unit

SW, SE, NW, NE = range(4)
SPLITS = np.array([[(SW, SE, NW), (SE, NE, NW)], [(SW, SE, NE), (SW, NE, NW)]], np.int32)
"""A cell's two triangles with the falling diagonal, then with the rising one."""

_SHORTEST_SUM = np.float32(0.0002)


def incident_normals(points: Floats, rising: Mask, counted: Mask, quantized: bool) -> Floats:
    """The normal of each inner point, summed over its triangles in the cells that are `counted`."""
    normalized = approx_unit if quantized else unit
    rising, counted = rising[..., None], counted[..., None]
    sw, se, nw, ne = points[:, :-1, :-1], points[:, :-1, 1:], points[:, 1:, :-1], points[:, 1:, 1:]
    with np.errstate(over="ignore"):  # A cliff too high for single precision has no normal, and is left out.
        first = normalized(cross(se - sw, np.where(rising, ne, nw) - sw)) * counted
        start = np.where(rising, sw, se)
        second = normalized(cross(ne - start, nw - start)) * counted

    # Floating-point sums depend on their order, which is that of the cells: row by row from the south-west.
    low, high = slice(None, -1), slice(1, None)
    total = np.zeros_like(points[:, 1:-1, 1:-1])
    for corner, rows, columns in ((NE, low, low), (NW, low, high), (SE, high, low), (SW, high, high)):
        for n, normals in enumerate((first, second)):
            touches = np.where(rising[:, rows, columns], corner in SPLITS[1, n], corner in SPLITS[0, n])
            total += normals[:, rows, columns] * touches
    return np.where(length(total)[..., None] < _SHORTEST_SUM, floats([0, 0, 1]), normalized(total))


def central_normals(points: Floats) -> Floats:
    # Points beyond the grid repeat its edge, which makes the differences there one-sided.
    eastward, northward = points[:, 1:-1, 2:] - points[:, 1:-1, :-2], points[:, 2:, 1:-1] - points[:, :-2, 1:-1]
    slopes = -eastward[..., 2] / eastward[..., 0], -northward[..., 2] / northward[..., 1]
    return unit(np.stack([*slopes, np.ones_like(slopes[0])], axis=-1))
