"""Choosing a camera's missing position or target, so that the whole scene is in the picture."""

import math

import numpy as np
from msgspec.structs import replace

from glide.scene.arrays import Doubles, length, rotation
from glide.scene.description.camera import Camera, as_vector
from glide.scene.geometry.instances import poses_of
from glide.scene.geometry.world import World
from glide.scene.projection.view import DEFAULT_FAR, DEFAULT_NEAR, MAX_FAR

_FILL = 0.88  # The scene fills this share of the picture's width or height.
_MAX_POINTS = 300_000
_TURNTABLE_ANGLES = range(0, 360, 15)


def framed(camera: Camera, world: World, *, from_all_sides: bool = False) -> Camera:
    """Supply a missing position or target. A supplied position comes with a `near` and `far` that suit it."""
    points = _sample_points(world)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    target = middle if camera.target is None else np.array(camera.target, np.float64)
    if camera.position is not None:
        return replace(camera, target=as_vector(target))

    backward = rotation(1, camera.azimuth) @ rotation(0, -camera.elevation) @ (0, 0, 1)
    view = Camera(as_vector(backward), (0, 0, 0), camera.field_of_view, roll=camera.roll).view(world.scene.size)
    tangents = _FILL * view.tangent * np.array([1, view.size[1] / view.size[0]])
    turns = [rotation(1, angle) for angle in (_TURNTABLE_ANGLES if from_all_sides else [0])]
    aim = target
    if camera.target is None and not from_all_sides:
        aim = target + _centring((points - target) @ view.axes.T, tangents) @ view.axes[:2]
    radius = float(length(points - aim).max())
    distance = max(_distance((points - aim) @ (turn @ view.axes.T), tangents) for turn in turns)
    distance = max(distance, radius + (camera.near or 1))

    if distance + radius > (camera.far or MAX_FAR):  # The scene is too large, so look at its middle from close by.
        aim, distance = target, (camera.far or MAX_FAR) / 8
        if camera.target is None and world.terrain is not None:
            aim[1] = world.terrain.bounds()[1][1]
    near = camera.near or max(min(distance / 20, abs(distance - radius), DEFAULT_NEAR), 1)
    # The default fog is slight up to a quarter of `far`.
    far = camera.far or min(max(4 * (distance + radius), DEFAULT_FAR, 2 * near), MAX_FAR)
    return replace(camera, position=as_vector(aim + distance * backward), target=as_vector(aim), near=near, far=far)


def _distance(points: Doubles, tangents: Doubles) -> float:
    """How far back a camera must stand to see points that are given in its own axes."""
    return float((np.abs(points[:, :2]) / tangents - points[:, 2:]).max())


def _centring(points: Doubles, tangents: Doubles) -> Doubles:
    """How far to move the camera right and down so that opposite margins are equal."""
    shift = np.zeros(2)
    for _ in range(8):
        moved = points - (*shift, 0)
        distance = _distance(moved, tangents)
        slopes = moved[:, :2] / np.maximum(moved[:, 2:] + distance, 1e-3 * distance + 1e-9)
        shift += 0.7 * distance * (slopes.min(axis=0) + slopes.max(axis=0)) / 2
    return shift


def _sample_points(world: World) -> Doubles:
    """Sample points of everything in the scene. `landscape` models count only if there are no other models."""
    instances = [i for i in world.instances if i.model.category != "landscape"] or world.instances
    allowance = _MAX_POINTS // max(len(instances), 1)
    poses_each = int(np.clip(_MAX_POINTS * 4 // max(sum(i.mesh.triangle_count for i in instances), 1), 2, 24))
    groups = []
    for instance in instances:
        poses = poses_of(instance.prepared.mesh, instance.clip, poses_each)
        points = np.concatenate([surface.positions for mesh in poses for surface in mesh.surfaces])
        if len(points) > allowance:
            extremes = np.concatenate([points.argmin(axis=0), points.argmax(axis=0)])
            points = np.concatenate([points[:: math.ceil(len(points) / max(allowance, 1))], points[extremes]])
        groups.append(instance.to_world(points))
    if world.terrain is not None:
        low, high = world.terrain.bounds()
        x, z = np.meshgrid(np.linspace(low[0], high[0], 129), np.linspace(low[2], high[2], 129))
        ground = np.stack([x, world.terrain.heights_at(x, z), z], axis=-1).reshape(-1, 3)
        groups.append(ground[~np.isnan(ground[:, 1])])
    reach = world.flats.half_sizes[:, [0, 1, 0]]
    groups += [world.flats.centres - reach, world.flats.centres + reach]
    points = np.concatenate(groups)
    return points if len(points) else np.array([[-100.0, -100, -100], [100, 100, 100]])
