"""The values that a baked vertex carries through clipping and projection, as rows of one table."""

import itertools

import numpy as np

from glide.scene.arrays import Array, Doubles, Floats, Indices, floats
from glide.scene.assets.material import UV_SETS
from glide.scene.assets.mesh import Surface
from glide.scene.projection.view import VERTEX_COLUMNS, Projected, Slot, View
from glide.scene.rendering.cubes import FACES, clip_by_face

# These columns follow the GrVertex in a projected vertex.
UVS = Slot(VERTEX_COLUMNS, perspective=True)
VECTOR = Slot(UVS.column + 2 * UV_SETS, perspective=True)
"""The direction in which a cube map is looked up."""
SHADES = Slot(VECTOR.column + 3)
"""The vertex's own red, green and blue, then its light for a highlight and for a reflection."""
OPACITY = Slot(SHADES.column + 5)
"""The factor on a pass's alpha."""
LOCAL_LIGHT = Slot(OPACITY.column + 1)
"""The red, green and blue of the local lights, times the vertex's own."""
TRIANGLE_INDEX = Slot(LOCAL_LIGHT.column + 3)
"""The index of the source triangle."""
FACE = Slot(TRIANGLE_INDEX.column + 1)
"""The face of the cube that the triangle sees. It is the last column."""

UNCLIPPED = len(FACES)
"""This value of FACE marks a whole triangle, which is kept beside the pieces that it was clipped into."""

TO_TABLE = 3 - UVS.column
"""Add this to a column above to find it in a table, whose rows start with a position and have no GrVertex."""


def vertex_table(surface: Surface) -> Floats:
    table = np.zeros((len(surface.positions), TO_TABLE + FACE.column + 1), np.float32)
    table[:, :3] = surface.positions
    for number in surface.uvs.keys() & range(UV_SETS):
        table[:, TO_TABLE + UVS.column + 2 * number :][:, :2] = surface.uvs[number]
    table[:, TO_TABLE + SHADES.column : TO_TABLE + LOCAL_LIGHT.column] = 1
    if surface.colors is not None:
        table[:, TO_TABLE + SHADES.column :][:, :3] = surface.colors.clip(0, 1)
    return table


def with_faces(corners: Floats, vectors: Array, *, keep_unclipped: bool = False) -> Floats:
    """Clip (triangle, corner, column) into pieces that each see one face of a cube, and sort them by face."""
    corners[..., TO_TABLE + VECTOR.column :][..., :3] = vectors
    return clip_by_face(corners, TO_TABLE + VECTOR.column, keep_unclipped)


def split_by_face(projected: Projected) -> list[Indices]:
    """The triangles of each face, followed by those that are `UNCLIPPED`."""
    vertices, triangles = projected
    starts = vertices[triangles[:, 0], FACE.column].searchsorted(np.arange(UNCLIPPED + 2)).tolist()
    return [triangles[start:stop] for start, stop in itertools.pairwise(starts)]


class TableGeometry:
    """A table in the form that `View.project` takes. Without `triangles`, every three rows make a triangle."""

    def __init__(self, table: Floats, triangles: Indices | None = None) -> None:
        table = table.reshape(-1, table.shape[-1])
        self._positions = floats(table[:, :3])
        self._triangles = np.arange(len(table), dtype=np.int32).reshape(-1, 3) if triangles is None else triangles
        self._attributes = {
            UVS: floats(table[:, TO_TABLE + UVS.column : TO_TABLE + SHADES.column]),
            SHADES: floats(table[:, TO_TABLE + SHADES.column :]),
        }

    def project(self, view: View, placement: Doubles, two_sided: bool) -> Projected:
        return view.project(self._positions, self._triangles, self._attributes, placement, two_sided=two_sided)
