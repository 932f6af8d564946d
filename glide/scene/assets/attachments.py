"""The lights and cameras that a model's file places."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from glide.scene.arrays import Array, Doubles, unit

Point = tuple[float, float, float]


def _point(values: Doubles) -> Point:
    x, y, z = values.tolist()
    return x, y, z


@dataclass(frozen=True, kw_only=True)
class _Attachment:
    name: str = ""
    position: Point = (0, 0, 0)
    direction: Point = (0, 0, -1)
    up: Point = (0, 1, 0)
    joint: int | None = field(default=None, repr=False)
    """The joint of the mesh's rig that it follows, if a clip moves it."""

    def placed(self, matrix: Array) -> Self:
        """Put it at the origin of a 3x4 matrix, facing along -Z."""
        _, up, back = unit(matrix[:, :3].T)
        return replace(self, position=_point(matrix[:, 3]), direction=_point(0 - back), up=_point(up))

    def _converted(self, origin: Doubles, scale: float) -> Self:
        return replace(self, position=_point((self.position - origin) * scale))


@dataclass(frozen=True, kw_only=True)
class PunctualLight(_Attachment):
    kind: Literal["point", "spot", "directional"] = "point"
    color: Point = (1, 1, 1)
    """Linear light, from 0 to 1."""
    intensity: float = 1
    """In candelas or, for a directional light, in lux."""
    range: float | None = None
    cone: tuple[float, float] = (0, 45)
    """The degrees from a spot light's axis at which it begins to fade, and at which it ends."""

    def converted(self, origin: Doubles, scale: float) -> Self:
        return replace(self._converted(origin, scale), range=self.range and self.range * scale)


@dataclass(frozen=True, kw_only=True)
class ModelCamera(_Attachment):
    vertical_angle: float | None = None
    """The field of view in degrees. An orthographic camera has none."""
    aspect: float | None = None
    near: float = 0
    far: float | None = None

    def converted(self, origin: Doubles, scale: float) -> Self:
        return replace(self._converted(origin, scale), near=self.near * scale, far=self.far and self.far * scale)
