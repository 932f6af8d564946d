"""Looking through a camera that a model's file places."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from glide.errors import AssetError
from glide.scene.arrays import length, unit
from glide.scene.assets.ticks import TICKS_PER_SECOND
from glide.scene.assets.undrawn import report_undrawn
from glide.scene.description.camera import MAX_FIELD, MIN_FIELD, Camera, as_vector
from glide.scene.geometry.instances import Instance
from glide.scene.geometry.world import World
from glide.scene.projection.view import MAX_FAR


class ModelCameraChoice(NamedTuple):
    instance: Instance
    number: int

    def camera(self, settings: Camera, size: tuple[int, int], tick: float) -> Camera:
        """The camera at a time. A field, `near` or `far` in the settings wins, and the rolls add up."""
        instance = self.instance
        instance.pose(tick / TICKS_PER_SECOND)
        own = instance.mesh.cameras[self.number]
        assert own.vertical_angle
        position = instance.to_world(np.array(own.position))
        forward, up = (unit(instance.placement[:, :3] @ axis) for axis in (own.direction, own.up))
        low, high = instance.bounds()
        # The target is level with the model's middle, so that a turntable circles the model.
        distance = max(float(((low + high) / 2 - position) @ forward), float(length(high - low)) / 20, 1e-3)
        tangent = math.tan(math.radians(own.vertical_angle / 2)) * size[0] / size[1]
        near = settings.near or min(max(own.near * instance.scale, 1), (settings.far or MAX_FAR) / 2)
        camera = Camera(
            as_vector(position),
            as_vector(position + distance * forward),
            settings.field_of_view or min(max(2 * math.degrees(math.atan(tangent)), MIN_FIELD), MAX_FIELD),
            near,
            settings.far or min(max((own.far or math.inf) * instance.scale, 2 * near), MAX_FAR),
        )
        right, down, _ = camera.view(size).axes
        return replace(camera, roll=round(math.degrees(math.atan2(up @ right, -up @ down)), 6) + settings.roll)


def chosen_model_camera(settings: Camera, world: World) -> ModelCameraChoice | None:
    """The camera that `from_model` names. By default, the first stands in for a camera that has no place."""
    wanted = settings.from_model
    place = settings.position, settings.target
    is_turned = (settings.azimuth, settings.elevation) != (Camera().azimuth, Camera().elevation)
    if wanted is False or (wanted is None and (is_turned or any(point is not None for point in place))):
        return None
    cameras = [
        (ModelCameraChoice(instance, number), own)
        for instance in world.instances
        for number, own in enumerate(instance.prepared.mesh.cameras)
    ]
    for number, (choice, own) in enumerate(cameras):
        is_named = wanted is not None and wanted is not True and wanted in (number, own.name)
        matrix = choice.instance.placement[:, :3]
        has_direction = np.cross(matrix @ own.direction, matrix @ own.up).any()
        if own.vertical_angle and has_direction and (is_named or wanted is None or wanted is True):
            return choice
        if is_named and not has_direction:
            raise AssetError(f"camera.from_model: {wanted!r} has no direction, since it is scaled to nothing")
        if is_named:
            raise AssetError(f"camera.from_model: {wanted!r} is orthographic, and the front end draws in perspective")
    if wanted is not None:
        known = ", ".join(f"{number} {own.name!r}" for number, (_, own) in enumerate(cameras[:20]))
        raise AssetError(f"camera.from_model: there is no such camera. The models have {known or 'none'}")
    if cameras and not cameras[0][1].vertical_angle:
        report_undrawn(cameras[0][0].instance.mesh.name, ["the view of its orthographic camera"])
    return None
