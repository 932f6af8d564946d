"""The camera and the time of each frame of an animation."""

import numpy as np
from msgspec.structs import replace

from glide.scene.arrays import Doubles, rotation
from glide.scene.assets.ticks import TICKS_PER_SECOND
from glide.scene.description.camera import MAX_FIELD, MIN_FIELD, Camera, as_vector
from glide.scene.description.tables import Animation, Waypoint


def frame_ticks(animation: Animation, frame: int) -> float:
    """The time from the first frame to this one."""
    return frame / animation.rate * TICKS_PER_SECOND


def frame_camera(camera: Camera, animation: Animation, frame: int) -> Camera:
    """The camera of one frame. `camera` has a position and a target, unless there is a path."""
    if animation.path:
        progress = frame / (animation.frames if animation.loop else max(animation.frames - 1, 1))
        pose = spline_point(np.array([_pose(point, camera) for point in animation.path]), progress, animation.loop)
        moved = replace(camera, position=as_vector(pose[:3]), target=as_vector(pose[3:6]), roll=float(pose[6]))
        if any(point.field_of_view for point in animation.path):
            moved.field_of_view = float(np.clip(pose[7], MIN_FIELD, MAX_FIELD))
        return moved
    if animation.turntable:
        arm = rotation(1, 360 * frame / animation.frames) @ (np.array(camera.position) - np.array(camera.target))
        return replace(camera, position=as_vector(camera.target + arm))
    return camera


def _pose(waypoint: Waypoint, camera: Camera) -> tuple[float, ...]:
    roll = camera.roll if waypoint.roll is None else waypoint.roll
    return *waypoint.position, *waypoint.target, roll, waypoint.field_of_view or camera.degrees


def spline_point(points: Doubles, progress: float, loop: bool) -> Doubles:
    """A point of the Catmull-Rom spline through `points`, which takes equal times from each to the next."""
    span, t = divmod(progress * (len(points) if loop else len(points) - 1), 1)
    before, start, end, after = points.take(int(span) + np.arange(-1, 3), axis=0, mode="wrap" if loop else "clip")
    weights = t * t * (3 - 2 * t), t * (1 - t) ** 2 / 2, t * t * (t - 1) / 2
    return np.asarray(start + weights @ np.array([end - start, end - before, after - start]))
