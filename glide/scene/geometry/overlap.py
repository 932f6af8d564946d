"""Counting the triangles that two sets of materials share (docs/reference/baked.md §3)."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glide.errors import UsageError
from glide.scene.arrays import Array, Doubles
from glide.scene.description.tables import Scene
from glide.scene.description.validation import check_scene
from glide.scene.geometry.world import World

_KEY = np.dtype((np.void, 9 * 8))


class Overlap(NamedTuple):
    """Counts of distinct triangles, to the millimetre and whichever way they are wound."""

    first: int
    second: int
    shared: int
    only_first: int
    only_second: int


def overlap(scene: Scene, first: Iterable[str], second: Iterable[str], box: ArrayLike | None = None) -> Overlap:
    """Compare the triangles of two sets of materials, given by names or by patterns such as `tree_*`.

    With a `box`, which is two opposite corners in the scene's units, only triangles whose centres lie in it count.
    """
    check_scene(scene, "Scene")
    corners = None if box is None else np.asarray(box, np.float64)
    if corners is not None and (corners.size != 6 or np.isnan(corners).any()):
        raise UsageError("box must be two opposite corners, each with x, y and z")
    limits = None if corners is None else np.sort(corners.reshape(2, 3), axis=0)
    world = World(scene)
    in_first, in_second = (
        _keys(world, _matching(patterns, world.material_names()), limits) for patterns in (first, second)
    )
    shared = len(np.intersect1d(in_first, in_second, assume_unique=True))
    return Overlap(len(in_first), len(in_second), shared, len(in_first) - shared, len(in_second) - shared)


def _matching(patterns: Iterable[str], names: set[str]) -> set[str]:
    chosen: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        matches = {pattern} & names or {name for name in names if fnmatchcase(name, pattern)}
        if not matches:
            raise UsageError(f"no model has a material like {pattern!r}. There are: {sorted(names - {''})[:20]}")
        chosen |= matches
    return chosen


def _keys(world: World, names: set[str], box: Doubles | None) -> Array:
    keys = [np.empty(0, _KEY)]
    for instance in world.instances:
        for surface in instance.prepared.mesh.surfaces:
            if surface.material.name not in names:
                continue
            corners = instance.to_world(surface.positions)[surface.triangles]
            if box is not None:
                centres = corners.mean(axis=1)
                corners = corners[((box[0] <= centres) & (centres <= box[1])).all(axis=1)]
            millimetres = np.rint(corners * 1000 / world.scene.units_per_metre) + 0.0  # Adding 0 turns -0 into 0.
            points = np.ascontiguousarray(millimetres).view((np.void, 3 * 8))
            keys.append(np.sort(points.reshape(-1, 3), axis=1).view(_KEY).ravel())
    return np.unique(np.concatenate(keys))
