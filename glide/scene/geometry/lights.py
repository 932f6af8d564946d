"""The local lights of a moment, as tables for the lighting kernels (docs/reference/scene.md §1.3, §1.5)."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Floats, floats, unit
from glide.scene.assets.attachments import PunctualLight
from glide.scene.description.tables import Light
from glide.scene.geometry.instances import Instance

MAX_MODEL_LIGHTS = 4096
_RADIAL_COLUMNS, _PHOTOMETRIC_COLUMNS = 8, 13


class ModelLights(NamedTuple):
    """The lights that the models' files place."""

    radial: Floats
    """Those that follow the rule of a scene's own lights. See `radial_table`."""
    photometric: Floats
    """Each row has a position, a direction, linear light at a distance of 1, a range, the cosine at which a cone ends,
    how fast the light rises inside it, and 1 for a directional light."""

    def __bool__(self) -> bool:
        return bool(len(self.radial) or len(self.photometric))


def radial_table(lights: Iterable[Light], kind: str) -> Floats:
    """Each row has a position, a radius, a colour, and the distance at which the light is cut off."""
    rows = [(*light.position, light.radius, *light.color, np.inf) for light in lights if light.kind == kind]
    return floats(rows).reshape(-1, _RADIAL_COLUMNS)


def model_lights(instances: Sequence[Instance], has_palette: bool) -> ModelLights:
    radial, photometric = [], []
    for instance in instances:
        scale, rule = instance.scale, instance.model.lights
        for light in instance.mesh.lights if rule != "off" else ():
            position = instance.to_world(np.array(light.position))
            color = np.multiply(light.color, light.intensity * instance.model.light_scale)
            reach = np.inf if light.range is None else light.range * scale
            # A game's exporter has only a colour and a radius to give, and leaves the intensity at glTF's default.
            is_a_games = light.intensity == 1 and (has_palette or instance.mesh.generator.startswith("redguard"))
            if light.kind == "point" and light.range and (rule == "range" or (rule is None and is_a_games)):
                radial.append((*position, reach, *(255 * color), reach))
                continue
            if light.kind != "directional":
                color = color * (scale * instance.prepared.units_per_metre) ** 2
            direction = unit(instance.placement[:, :3] @ light.direction)
            photometric.append(
                (*position, *direction, *(color / math.pi), reach, *_cone(light), light.kind == "directional")
            )
    with np.errstate(over="ignore"):
        return ModelLights(
            floats(radial).reshape(-1, _RADIAL_COLUMNS), floats(photometric).reshape(-1, _PHOTOMETRIC_COLUMNS)
        )


def _cone(light: PunctualLight) -> tuple[float, float]:
    if light.kind != "spot":
        return -2, 1
    inner, outer = (math.cos(math.radians(angle)) for angle in light.cone)
    return outer, 1 / max(inner - outer, 1e-3)
