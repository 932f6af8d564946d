"""The camera and the time of each frame of an animation."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from glide.scene.arrays import Doubles, rotation
from glide.scene.description.tables import Animation, Camera

TICKS_PER_SECOND = 1193182 / 65536


def frame_cameras(camera: Camera, animation: Animation) -> Iterator[tuple[Camera, int]]:
    """Each frame's camera and tick. `camera` has a position and a target, unless there is a path."""
    waypoints = np.array([(*waypoint.position, *waypoint.target) for waypoint in animation.path], np.float64)
    for frame in range(animation.frames):
        moved = camera
        if animation.path:
            progress = frame / (animation.frames if animation.loop else max(animation.frames - 1, 1))
            pose = _spline_point(waypoints, progress, animation.loop).tolist()
            moved = replace(camera, position=tuple(pose[:3]), target=tuple(pose[3:]))
        elif animation.turntable:
            arm = rotation(1, 360 * frame / animation.frames) @ (np.array(camera.position) - np.array(camera.target))
            moved = replace(camera, position=tuple((camera.target + arm).tolist()))
        yield moved, int(frame / animation.rate * TICKS_PER_SECOND)


def _spline_point(points: Doubles, progress: float, loop: bool) -> Doubles:
    """A point of the Catmull-Rom spline through `points`, which takes equal times from each to the next."""
    span, t = divmod(progress * (len(points) if loop else len(points) - 1), 1)
    before, start, end, after = points.take(int(span) + np.arange(-1, 3), axis=0, mode="wrap" if loop else "clip")
    weights = t * t * (3 - 2 * t), t * (1 - t) ** 2 / 2, t * t * (t - 1) / 2
    return np.asarray(start + weights @ np.array([end - start, end - before, after - start]))
