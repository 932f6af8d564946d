"""Projecting a program's own arrays. `Camera.project` documents the arguments."""

import numpy as np
from numpy.typing import ArrayLike

from glide.card.arrays import as_numbers
from glide.card.geometry import checked_triangles
from glide.errors import UsageError
from glide.scene.arrays import Doubles, Floats, floats
from glide.scene.projection.view import ALPHA, OOW_COLUMN, OOZ_COLUMN, RGB, ST0, ST1, Projected, View

_FARTHEST_Z = 65534  # A cleared buffer holds 65535, and the usual test is LESS.


def project_arrays(
    view: View,
    positions: ArrayLike,
    indices: ArrayLike | None,
    rgb: ArrayLike | None,
    alpha: ArrayLike | None,
    st: ArrayLike | None,
    st1: ArrayLike | None,
    transform: ArrayLike | None,
    two_sided: bool,
) -> Projected:
    points = as_numbers(positions, "project: positions")
    if points.shape[-1:] != (3,):
        raise UsageError(f"project: positions must have x, y and z on its last axis, but has shape {points.shape}")
    shape = points.shape[:-1]
    given = (
        (RGB, "rgb", rgb, (3,)),
        (ALPHA, "alpha", alpha, ()),
        (ST0, "st", st, (2,)),
        (ST1, "st1", st if st1 is None else st1, (2,)),
    )
    attributes = {slot: _rows(values, name, shape, last) for slot, name, values, last in given if values is not None}
    rows = floats(points).reshape(-1, 3)
    projected = view.project(
        rows,
        checked_triangles(indices, len(rows), "project", "positions"),
        attributes,
        _matrix(transform),
        two_sided=two_sided,
    )
    # A Z buffer needs a depth that is linear on the screen, as 1/w is.
    scale = _FARTHEST_Z / (1 / view.near - 1 / view.far)
    projected.vertices[:, OOZ_COLUMN] = (1 / view.near - projected.vertices[:, OOW_COLUMN]).clip(0) * scale
    return projected


def _rows(values: ArrayLike, name: str, shape: tuple[int, ...], last: tuple[int, ...]) -> Floats:
    array = as_numbers(values, f"project: {name}")
    try:
        return floats(np.broadcast_to(array, shape + last)).reshape(-1, last[0] if last else 1)
    except ValueError:
        raise UsageError(
            f"project: {name} has shape {array.shape}, which does not broadcast to {shape + last}"
        ) from None


def _matrix(transform: ArrayLike | None) -> Doubles | None:
    if transform is None:
        return None
    matrix = as_numbers(transform, "project: transform").astype(np.float64)
    if matrix.shape not in ((3, 4), (4, 4)) or not np.isfinite(matrix).all():
        raise UsageError(f"project: transform must be a 3x4 or 4x4 matrix of numbers, not of shape {matrix.shape}")
    if len(matrix) == 4 and not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise UsageError("project: transform's last row must be 0, 0, 0, 1. If it holds the translation, transpose it")
    return matrix[:3]
