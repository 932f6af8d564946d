"""A camera: the `[camera]` table of a scene, which a program can also use for its own geometry."""

import math
from typing import Annotated, Protocol

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from glide.errors import UsageError
from glide.scene.arrays import Doubles, length, rotation
from glide.scene.description.values import Number, Settings, Vector
from glide.scene.projection.triangles import project_arrays
from glide.scene.projection.view import DEFAULT_FAR, DEFAULT_NEAR, DEFAULT_TANGENT, MAX_FAR, Projected, View

MIN_FIELD, MAX_FIELD = 1, 170
_MAX_PITCH = 89

FieldOfView = Annotated[float, Meta(ge=MIN_FIELD, le=MAX_FIELD)]
Depth = Annotated[float, Meta(ge=1, le=MAX_FAR)]


class Screen(Protocol):
    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...


class Camera(Settings):
    """A point of view in a right-handed world, with Y up.

    In a scene, a camera without a position frames the whole scene, and one without a target looks at its middle.
    """

    position: Vector | None = None
    target: Vector | None = None
    field_of_view: FieldOfView | None = None
    """The horizontal angle in degrees. By default the tangent of half of it is 0.788."""
    near: Depth | None = None
    far: Depth | None = None
    azimuth: Number = 30
    """Where a camera without a position stands: degrees from the south of its target toward the east."""
    elevation: Annotated[float, Meta(ge=-90, le=90)] = 20
    roll: Number = 0
    """Degrees by which the camera leans to its right. The picture turns counter-clockwise."""
    from_model: bool | int | str | None = None
    """The name or number of a camera in the models' files, or False for none. By default the first stands in for a
    camera that has no place of its own."""

    def __post_init__(self) -> None:
        if isinstance(self.near, int | float) and isinstance(self.far, int | float) and self.near >= self.far:
            raise ValueError(f"near ({self.near:g}) must be less than far ({self.far:g})")

    @property
    def tangent(self) -> float:
        """The tangent of half the horizontal field."""
        if self.field_of_view is None:
            return DEFAULT_TANGENT
        if not MIN_FIELD <= self.field_of_view <= MAX_FIELD:
            raise UsageError(f"camera: field_of_view must be from {MIN_FIELD} to {MAX_FIELD}, not {self.field_of_view}")
        return math.tan(math.radians(self.field_of_view / 2))

    @property
    def degrees(self) -> float:
        """The horizontal field, even if it is the default."""
        return self.field_of_view or 2 * math.degrees(math.atan(DEFAULT_TANGENT))

    def view(self, size: tuple[int, int]) -> View:
        position, target = self._points()
        near = DEFAULT_NEAR if self.near is None else self.near
        far = DEFAULT_FAR if self.far is None else self.far
        return View.looking(position, target - position, self.roll, size, self.tangent, near, far)

    def project(
        self,
        card: Screen,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        rgb: ArrayLike | None = None,
        alpha: ArrayLike | None = None,
        st: ArrayLike | None = None,
        st1: ArrayLike | None = None,
        transform: ArrayLike | None = None,
        two_sided: bool = False,
    ) -> Projected:
        """Transform, cull, clip and project triangles. Returns the vertices and the indices that `card.draw` takes.

        `positions` has x, y and z on its last axis. Each three make a triangle, or else each three of `indices`. The
        front is the side from which the corners run counter-clockwise, and the back is dropped unless `two_sided`.
        `rgb`, `alpha`, `st` and `st1` are as in `glide.vertices`. `transform` is a 3x4 or 4x4 matrix, which takes a
        position as a column to the world.
        """
        view = self.view((card.width, card.height))
        return project_arrays(view, positions, indices, rgb, alpha, st, st1, transform, two_sided)

    def move(self, right: float = 0, up: float = 0, ahead: float = 0) -> None:
        """Move the camera and its target. `up` is the world's, and the other two follow the line of sight."""
        position, target = self._points()
        step = np.array([right, 0, ahead]) @ self.view((1, 1)).level_axes + (0, up, 0)
        self.position, self.target = as_vector(position + step), as_vector(target + step)

    def turn(self, right: float = 0, up: float = 0) -> None:
        """Swing the target about the camera, by degrees. It stops just short of straight up and straight down."""
        position, target = self._points()
        east, rise, south = sight = target - position
        yaw = math.degrees(math.atan2(-east, -south)) if east or south else 0
        pitch = min(max(math.degrees(math.atan2(rise, math.hypot(east, south))) + up, -_MAX_PITCH), _MAX_PITCH)
        self.target = as_vector(position - length(sight) * (rotation(1, yaw - right) @ rotation(0, pitch))[:, 2])

    def _points(self) -> tuple[Doubles, Doubles]:
        try:
            position, target = np.array([self.position, self.target], np.float64).reshape(2, 3)
        except (TypeError, ValueError):
            raise UsageError(
                f"camera: position and target must each be x, y and z, not {self.position!r} and {self.target!r}"
            ) from None
        return position, target


def as_vector(values: ArrayLike) -> tuple[float, float, float]:
    x, y, z = np.asarray(values).tolist()
    return x, y, z
