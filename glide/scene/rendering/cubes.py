"""Cube maps on a card that has none: triangles are clipped so that each sees one face (docs/reference/baked.md §2)."""

import numpy as np

from glide.scene.arrays import Array, Doubles, Floats, unit
from glide.scene.projection.view import clip_triangles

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


def clip_by_face(corners: Floats, column: int) -> tuple[list[Floats], Floats]:
    """Group (triangle, corner, value) by the face at which the vector in three values from `column` points.

    Returns each face's triangles and pieces, and the triangles that had to be clipped.
    """
    vectors = corners[..., column : column + 3]
    faces: Array = (vectors @ FACES[:, 2].T.astype(np.float32)).argmax(axis=-1)
    face = np.where((faces[:, 0] == faces[:, 1]) & (faces[:, 0] == faces[:, 2]), faces[:, 0], -1)
    mixed = corners[face < 0]
    planes = np.zeros((*_FACE_PLANES.shape[:2], corners.shape[2]))
    planes[..., column : column + 3] = _FACE_PLANES
    return [np.concatenate([corners[face == n], clip_triangles(mixed, planes[n])]) for n in range(len(FACES))], mixed
