"""The array types of the front end, and vector helpers. A vector lies along the last axis."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Array = NDArray[Any]

QUAD = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
"""A square's corners, in order around it."""


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32, order="C")


def dot(a: Array, b: Array) -> Array:
    """The sum is in the order x, y, z with each step rounded, which `@` does not promise."""
    total: Array = a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
    return total


def length(vectors: Array) -> Array:
    lengths: Array = np.sqrt(dot(vectors, vectors))
    return lengths


def unit(vectors: Array) -> Array:
    """Vectors of length 1. A zero vector stays as it is."""
    lengths = length(vectors)[..., None]
    units: Array = vectors / np.where(lengths > 0, lengths, 1)
    return units


def cross(a: Array, b: Array) -> Array:
    """This equals `np.cross`, with much less overhead for each call."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def rotation(axis: int, degrees: float) -> Doubles:
    """The matrix of a rotation that is counter-clockwise when seen from the positive end of the axis."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cos, -sin, sin, cos
    return matrix


def quad_triangles(count: int) -> Indices:
    """The two triangles of each of `count` quads, whose corners are consecutive vertices."""
    firsts = np.arange(0, 4 * count, 4, dtype=np.int32)
    return (firsts[:, None] + np.array([0, 1, 2, 0, 2, 3], np.int32)).reshape(-1, 3)
