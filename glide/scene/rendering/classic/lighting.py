"""Light at polygon corners, with every operation rounded to single precision (docs/reference/scene.md §1)."""

from typing import NamedTuple, Self

import numpy as np

from glide.scene import budget
from glide.scene.arrays import Array, Bytes, Doubles, Floats, cross, dot, floats, unit
from glide.scene.description.tables import Lighting
from glide.scene.rendering.classic import _lighting


class GlobalLight(NamedTuple):
    """The ambient and the directional light."""

    ambient: Floats
    color: Floats
    direction: Floats

    @classmethod
    def of(cls, lighting: Lighting) -> Self:
        direction = unit(np.array(lighting.direction, np.float64))
        return cls(floats(lighting.ambient), floats(lighting.color), floats(direction))

    @property
    def direct_share(self) -> float:
        """About how much of the light on a typical face is not ambient."""
        direct = float(self.color.mean()) / 2 * bool(self.direction.any())
        return direct / max(direct + float(self.ambient.mean()), 1)

    def in_model_space(self, matrix: Floats) -> Self:
        """The matrix's transpose takes the light into the model's space."""
        return self._replace(direction=dot(matrix.T, self.direction))

    def on_model(self, normals: Floats, brightness: float = 0) -> Floats:
        """The base light, not yet clamped."""
        ambient = self.ambient + brightness if brightness else self.ambient
        return _lighting.global_light(normals, ambient, self.color, self.direction)

    def on_terrain(self, normals: Floats) -> Floats:
        """The clamped light on the terrain, whose normals are (east, north, up)."""
        east, up, south = self.direction
        rows = floats(normals).reshape(-1, 3)
        return clamped(_lighting.global_light(rows, self.ambient, self.color, floats([east, -south, up]))).reshape(
            normals.shape
        )


def clamped(light: Array) -> Floats:
    return floats(np.minimum(np.maximum(light, 0), 255))


def tinted(light: Floats, tint: Floats) -> Floats:
    """The light is clamped before it is tinted. `tint` is in 256ths, and has one row or one for each vertex."""
    return _lighting.tinted(light, tint)


def rounded(rgb: Floats) -> Bytes:
    return np.rint(rgb).astype(np.uint8)


def admitted(lights: Floats, origin: Floats, radius: float) -> Floats:
    """The rows of the lights that reach an instance at `origin`, whose model has the bounding `radius`."""
    if not len(lights):
        return lights
    budget.spend_on_lights(len(lights), 0)
    away, bound = lights[:, :3] - origin, np.float32(radius)
    return lights[dot(away, away) - bound * bound <= lights[:, 3] * lights[:, 3]]


def radial_light(
    lights: Floats, positions: Floats, normals: Floats, matrix: Floats, origins: Floats, radii: Floats
) -> Floats:
    """What lights add to instances that share a matrix. Positions and normals are (instance, vertex, axis)."""
    budget.spend_on_lights(len(lights), positions.size // 3)
    return _lighting.radial_light(lights, positions, normals, matrix, origins, radii)


def with_photometric(light: Floats, lights: Floats, positions: Floats, normals: Floats, placement: Doubles) -> Floats:
    """Add the lights of glTF to encoded light. They add up in linear light, for which squares stand in."""
    budget.spend_on_lights(len(lights), len(positions))
    matrix = placement[:, :3]
    cofactors = cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]]) * np.sign(np.linalg.det(matrix))
    linear = _lighting.photometric_light(
        lights, floats(positions @ matrix.T + placement[:, 3]), floats(unit(normals @ cofactors.T))
    )
    return floats(np.sqrt(np.square(clamped(light)) + 255**2 * linear))
