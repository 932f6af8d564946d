"""A camera's view of the world: what it can see, and where that lands on the screen (docs/reference/scene.md §4)."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from glide.errors import UsageError
from glide.scene.arrays import (
    Array,
    Doubles,
    Floats,
    Indices,
    Mask,
    cross,
    dot,
    floats,
    length,
    quad_triangles,
    rotation,
    unit,
)
from glide.scene.projection import _projection

DEFAULT_TANGENT = 0.788
DEFAULT_NEAR = 7
DEFAULT_FAR = 3800
MAX_FAR = 65000

_CULLING_MARGIN = 1.0  # Rounding to single precision moves a vertex by less than this.

clip_triangles = _projection.clip_triangles


class Slot(NamedTuple):
    """The column of a GrVertex at which an attribute starts, and whether projection multiplies it by 1/z."""

    column: int
    perspective: bool = False


RGB = Slot(3)
ALPHA = Slot(7)
ST0 = Slot(9, perspective=True)
ST1 = Slot(12, perspective=True)
OOZ_COLUMN = 6
OOW_COLUMN = 8
VERTEX_COLUMNS = 15


class Projected(NamedTuple):
    """Triangles on the screen. Passes that keep their x, y and oow have equal depths."""

    vertices: Floats
    triangles: Indices


def blank_vertices(count: int) -> Floats:
    """Vertices that are white and opaque, at a depth of 1."""
    vertices = np.zeros((count, VERTEX_COLUMNS), np.float32)
    vertices[:, RGB.column : RGB.column + 3] = vertices[:, ALPHA.column] = 255
    vertices[:, OOW_COLUMN] = 1
    return vertices


Side = Literal["front", "back", "both"]
_HANDEDNESS = {"front": 1, "back": -1, "both": 0}


@dataclass(frozen=True, eq=False)
class View:
    position: Doubles
    level_axes: Doubles
    """The camera's right, down and forward before its roll, as rows."""
    size: tuple[int, int] = (640, 480)
    tangent: float = DEFAULT_TANGENT
    near: float = DEFAULT_NEAR
    far: float = DEFAULT_FAR
    roll: float = 0

    @classmethod
    def looking(
        cls,
        position: Doubles,
        sight: Doubles,
        roll: float,
        size: tuple[int, int],
        tangent: float,
        near: float,
        far: float,
    ) -> Self:
        """The view along a line of sight. If that is straight up or down, the camera heads north."""
        forward = unit(sight)
        if not (np.isfinite(forward).all() and forward.any()):
            raise UsageError("camera: the position and the target must be two different points")
        if not 1 <= near < far <= MAX_FAR:
            raise UsageError(f"camera: 1 <= near < far <= {MAX_FAR} must hold, but near is {near:g} and far is {far:g}")
        if not math.isfinite(roll):
            raise UsageError(f"camera: roll must be a number of degrees, not {roll}")
        right = unit(np.array([-forward[2], 0, forward[0]])) if forward[[0, 2]].any() else np.array([1.0, 0, 0])
        return cls(position, np.array([right, cross(forward, right), forward]), size, tangent, near, far, roll)

    def from_origin(self, near: float, far: float) -> Self:
        """The same view for positions that are relative to the camera, with other limits of depth."""
        return replace(self, position=np.zeros(3), near=near, far=far)

    @cached_property
    def axes(self) -> Doubles:
        """The camera's right, down and forward, as rows."""
        return rotation(2, -self.roll) @ self.level_axes if self.roll else self.level_axes

    @property
    def heading(self) -> Doubles:
        """The horizontal unit vector ahead."""
        return np.array([self.level_axes[0, 2], 0, -self.level_axes[0, 0]])

    def project(
        self,
        positions: Floats,
        triangles: Indices,
        attributes: dict[Slot, Floats],
        placement: Doubles | None = None,
        *,
        two_sided: bool = False,
    ) -> Projected:
        """Transform, cull, clip, project and fan some triangles.

        Each attribute has a row for each position. A slot past the end of a GrVertex widens the vertices, to carry
        values for later passes. `placement` is a 3x4 matrix from the positions' space to the world,
        which must not be changed in place while the view is in use.
        """
        return self.project_side(positions, triangles, attributes, placement, "both" if two_sided else "front")[0]

    def project_side(
        self,
        positions: Floats,
        triangles: Indices,
        attributes: dict[Slot, Floats],
        placement: Doubles | None,
        side: Side,
    ) -> tuple[Projected, Indices]:
        """Project the triangles that show this side. Also returns which triangle each projected one is a piece of."""
        if self._latest[0] is not placement:  # The surfaces of a model come one after another.
            self._latest[:] = placement, *self._placed(placement)
        _, matrix, handedness = self._latest
        vertices, fans, sources = self._projector.run(
            positions, triangles, matrix, _HANDEDNESS[side] * handedness, attributes
        )
        return Projected(vertices, fans), sources

    def project_quads(self, corners: Array, attributes: Mapping[Slot, Array]) -> Projected:
        """Project quads that are seen from both sides. Every array is (quad, corner, value)."""
        rows = {slot: floats(values).reshape(-1, values.shape[-1]) for slot, values in attributes.items()}
        return self.project(floats(corners).reshape(-1, 3), quad_triangles(len(corners)), rows, two_sided=True)

    def sees_boxes(self, lows: Array, highs: Array) -> Mask:
        """False for each box, given by two opposite corners, that lies wholly outside one of the six planes."""
        normals, offsets = self._planes
        reach = (lows + highs) / 2 @ normals.T + (highs - lows) / 2 @ np.abs(normals).T
        seen: Mask = (reach + offsets >= -_CULLING_MARGIN).all(axis=-1)
        return seen

    def bounds(self) -> tuple[Doubles, Doubles]:
        """The bounding box of the view volume."""
        signs = np.array(list(itertools.product((-1, 1), (-1, 1), (1,))))
        rays = signs * (self.tangent, self.tangent * self.size[1] / self.size[0], 1) @ self.axes
        corners = self.position + np.concatenate([self.near * rays, self.far * rays])
        return corners.min(axis=0) - _CULLING_MARGIN, corners.max(axis=0) + _CULLING_MARGIN

    @cached_property
    def _to_view_volume(self) -> Doubles:
        """This matrix turns and stretches the world so that the view volume is |x| <= z and |y| <= z."""
        width, height = self.size
        return np.asarray(self.axes * np.array([[1 / self.tangent], [width / height / self.tangent], [1]]))

    @cached_property
    def _matrix(self) -> Doubles:
        return np.column_stack([self._to_view_volume, -self._to_view_volume @ self.position])

    @cached_property
    def _planes(self) -> tuple[Doubles, Doubles]:
        x, y, z = self._to_view_volume
        normals = np.array([z, -z, z + x, z - x, z + y, z - y])
        normals /= length(normals)[:, None]
        return normals, np.array([-self.near, self.far, 0, 0, 0, 0]) - dot(normals, self.position)

    @cached_property
    def _projector(self) -> _projection.Projector:
        return _projection.Projector(self.near, self.far, *self.size, blank_vertices(1)[0])

    @cached_property
    def _latest(self) -> list[Any]:
        """The last placement, with its matrix and its handedness."""
        return [None, self._matrix, 1.0]

    def _placed(self, placement: Doubles | None) -> tuple[Doubles, float]:
        if placement is None:
            return self._matrix, 1.0
        matrix = self._to_view_volume @ placement
        matrix[:, 3] += self._matrix[:, 3]
        (a, b, c, _), (d, e, f, _), (g, h, i, _) = placement.tolist()
        return matrix, math.copysign(1, a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
