"""Light at polygon corners, with every operation rounded to single precision (docs/reference/scene.md §1)."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from glide.scene import budget
from glide.scene.arrays import Array, Bytes, Floats, Mask, dot, floats, unit
from glide.scene.description.tables import Light, Lighting
from glide.scene.geometry.approx_sqrt import approx_rsqrt, approx_sqrt


class GlobalLight(NamedTuple):
    """The ambient and the directional light."""

    ambient: Floats
    color: Floats
    direction: Floats

    @classmethod
    def of(cls, lighting: Lighting) -> Self:
        direction = unit(np.array(lighting.direction, np.float64))
        return cls(floats(lighting.ambient), floats(lighting.color), floats(direction))

    def on_model(self, normals: Floats, matrix: Floats, brightness: Floats | int = 0) -> Floats:
        """The base light, not yet clamped. The matrix's transpose takes the light into the model's space."""
        facing = np.maximum(0, -dot(dot(matrix.T, self.direction), normals))
        return floats(self.ambient + brightness + self.color * facing[..., None])

    def on_terrain(self, normals: Floats) -> Floats:
        """The clamped light on the terrain, whose normals are (east, north, up)."""
        east, up, south = self.direction
        facing = np.maximum(0, -dot(floats([east, -south, up]), normals))
        return clamped(self.ambient + self.color * facing[..., None])


def clamped(light: Array) -> Floats:
    return floats(light.clip(0, 255))


def solid(light: Floats, color: Array) -> Floats:
    """The colours at the corners of a solid face. The light is clamped before it is tinted."""
    return clamped(light) * floats(color) / 256


def rounded(rgb: Floats) -> Bytes:
    return np.rint(rgb).astype(np.uint8)


def admits(light: Light, origins: Floats, radii: Floats) -> Mask:
    """Whether a light reaches instances at `origins`, whose models have the bounding `radii`."""
    away, radius = floats(light.position) - origins, np.float32(light.radius)
    admitted: Mask = dot(away, away) - radii * radii <= radius * radius
    return admitted


def admitted(lights: Sequence[Light], origin: Floats, radius: float) -> list[Light]:
    budget.spend_on_lights(len(lights), 0)
    return [light for light in lights if admits(light, origin, floats(radius))]


def local_light(light: Light, positions: Floats, normals: Floats, matrix: Floats, origins: Floats) -> Floats:
    """The light that one source adds at positions in the model's space. `origins` is broadcast against `positions`."""
    budget.spend_on_lights(1, positions.size // 3)
    radius = np.float32(light.radius)
    away = positions - dot(matrix.T, (floats(light.position) - origins)[..., None, :])
    with np.errstate(all="ignore"):  # A distance of 0 divides by zero, and is masked out below.
        squared = dot(away, away)
        distance = approx_sqrt(squared)
        cosine = -dot(away * approx_rsqrt(squared)[..., None], normals)
        falloff = (2 * radius + radius * radius + radius) / 256 / (2 * distance + squared + distance)
        share = np.where((squared > 0) & (cosine > 0) & (falloff >= 0), falloff * cosine, 0)
        return floats(floats(light.color) * share[..., None])


def with_lights(
    base: Array, lights: Sequence[Light], positions: Floats, normals: Floats, matrix: Floats, origin: Floats
) -> Floats:
    """`base` plus the sum of the lights in their order, not yet clamped."""
    if not lights:
        return floats(base)
    return floats(base + sum(local_light(light, positions, normals, matrix, origin) for light in lights))
