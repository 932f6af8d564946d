"""Drawing blended and additive triangles from far to near (docs/reference/scene.md §9)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Array, Floats, Indices, cross, length
from glide.scene.assets.mesh import Surface
from glide.scene.projection.view import Projected
from glide.scene.rendering.panes import panes_of
from glide.scene.rendering.passes import Pass, PassDrawer

_MAX_FLAT_PANE = 32
_MAX_RUNS = 512


class Translucent(NamedTuple):
    """Projected triangles, with each of their passes and its vertices."""

    passes: list[tuple[Pass, Floats]]
    triangles: Indices
    depths: Array
    """The depth by which each triangle is sorted."""

    def draw(self, drawer: PassDrawer, triangles: Indices) -> None:
        for state, vertices in self.passes:
            drawer.draw(state, Projected(vertices, triangles))


def sorting_groups(surface: Surface) -> Array:
    """A number for each triangle. Those of a small flat pane share one, and so are sorted as a whole.

    If the two halves of a window had their own depths, a parallel window close behind could come between them.
    """
    panes = panes_of(surface)[0]
    a, b, c = surface.positions[surface.triangles].astype(np.float64).swapaxes(0, 1)
    normals = cross(b - a, c - a)
    summed = np.stack([np.bincount(panes, axis) for axis in normals.T], axis=1)
    is_flat = (length(summed) >= 0.999 * np.bincount(panes, length(normals))) & (np.bincount(panes) <= _MAX_FLAT_PANE)
    return np.unique(np.where(is_flat[panes], panes, len(is_flat) + np.arange(len(panes))), return_inverse=True)[1]


def group_depths(depths: Array, triangles: Indices, groups: Array) -> Array:
    """Each triangle's depth for sorting, from the depths of the vertices: the mean over its group."""
    sums = np.bincount(groups, depths[triangles[:, 0]] + depths[triangles[:, 1]] + depths[triangles[:, 2]])
    return np.asarray((sums / (3 * np.bincount(groups)))[groups])


def draw_sorted(drawer: PassDrawer, items: Sequence[Translucent]) -> None:
    items = [item for item in items if len(item.triangles)]
    if not items:
        return
    owners = np.repeat(np.arange(len(items)), [len(item.triangles) for item in items])
    order = np.argsort(-np.concatenate([item.depths for item in items]), kind="stable")
    # Each change of material costs a few calls. If they interleave too finely, they are grouped within slices of depth.
    slices = 4 * _MAX_RUNS
    chosen = order
    while slices > 1 and np.count_nonzero(np.diff(owners[chosen])) > _MAX_RUNS + len(items):
        slices //= 4
        chosen = order[np.lexsort((owners[order], np.arange(len(order)) * slices // len(order)))]
    owners, triangles = owners[chosen], np.concatenate([item.triangles for item in items])[chosen]
    for start, stop in pairwise([*np.flatnonzero(np.diff(owners, prepend=-1)).tolist(), len(owners)]):
        items[owners[start]].draw(drawer, triangles[start:stop])
