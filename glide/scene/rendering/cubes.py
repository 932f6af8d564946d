"""Cube maps on a card that has none: triangles are clipped so that each sees one face (docs/reference/baked.md §2)."""

import numpy as np

from glide.scene.arrays import Doubles, Floats, unit
from glide.scene.projection import _projection

FACES = np.array(
    [
        [(0, 0, -1), (0, -1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, -1)],
    ],
    np.float64,
)
"""For each face in OpenGL's order, the directions to its right, down it, and through its middle."""

FACE_COORDINATES = np.array([(128, 0, 128), (0, 128, 128), (0, 0, 1)]) @ FACES
"""For each face, the matrix from a vector to Glide's homogeneous s, t and w."""

_FACE_PLANES = np.array([(1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1)]) @ FACES


def texel_directions(side: int) -> Doubles:
    """The unit vector through each texel's centre, as (face, row, column, axis)."""
    across, down = np.meshgrid(*[(2 * np.arange(side) + 1) / side - 1] * 2)
    return unit(np.stack([across, down, np.ones_like(across)], axis=-1) @ FACES[:, None])


def clip_by_face(corners: Floats, column: int, keep_unclipped: bool) -> Floats:
    """Clip (triangle, corner, value) into pieces whose vectors each see one face. The kernel documents the rest."""
    return _projection.clip_by_cube_face(corners, column, _FACE_PLANES, keep_unclipped)
