"""Drawing glass from far to near.

A pane is a set of triangles that hang together. Panes are ordered by their middles, and a pane's far side comes
before its near one. That is right for windows and convex shapes, and keeps a pane's triangles in a few draws.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Array, Doubles, Indices, length
from glide.scene.baked.parts import Sighting
from glide.scene.baked.steps import FACE, NUMBER
from glide.scene.mesh import Surface
from glide.scene.painter import Painter
from glide.scene.view import View


class Panes(NamedTuple):
    of_triangles: Array
    middles: Doubles

    @classmethod
    def of(cls, surface: Surface) -> "Panes":
        points, welded = np.unique(surface.positions, axis=0, return_inverse=True)
        corners = welded.ravel()[surface.triangles]
        roots = np.arange(len(points))
        while np.ptp(ends := roots[corners], axis=1).any():
            np.minimum.at(roots, ends, ends.min(axis=1, keepdims=True))
            while (roots != roots[roots]).any():
                roots = roots[roots]
        panes = np.unique(roots, return_inverse=True)[1]
        middles = np.stack([np.bincount(panes, axis) for axis in points.T], axis=1) / np.bincount(panes)[:, None]
        return cls(panes[corners[:, 0]], middles)


class _Run(NamedTuple):
    sighting: Sighting
    face: int
    triangles: Indices


class Glazing:
    """All the glass that a frame sees, in the order of drawing."""

    def __init__(self, seen: list[tuple[Sighting, Panes]], view: View) -> None:
        self._sightings = [sighting for sighting, _ in seen]
        self._runs: list[_Run] = []
        if not seen:
            return
        keys = np.concatenate([_sort_keys(*pair, owner, view) for owner, pair in enumerate(seen)], axis=1)
        order = np.lexsort(keys[::-1])
        triangles = np.concatenate([sighting.triangles for sighting, _ in seen])[order]
        owners, faces = keys[[1, -1]][:, order].astype(np.intp)
        starts = np.flatnonzero(np.diff(owners, prepend=-1) | np.diff(faces, prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(order)]):
            self._runs.append(_Run(seen[owners[start]][0], faces[start], triangles[start:stop]))

    def shines_in(self, layer: int) -> bool:
        return any(sighting.shines_in(layer) for sighting in self._sightings)

    def draw_surfaces(self, painter: Painter) -> None:
        for sighting, _, triangles in self._runs:
            sighting.part.lowering.surface[0].draw(painter, sighting.vertices, triangles)

    def draw_shine(self, painter: Painter, layer: int) -> None:
        for sighting, face, triangles in self._runs:
            lowering = sighting.part.lowering
            shine = lowering.shines[layer]
            step = shine.faces.get(face, lowering.black) if shine else lowering.black
            step.draw(painter, sighting.vertices, triangles)


def _sort_keys(sighting: Sighting, panes: Panes, owner: int, view: View) -> Doubles:
    """For each triangle: minus its pane's distance, its sighting, its pane, whether it is a front, and its face."""
    triangles, placement = sighting.triangles, sighting.placement
    pane = panes.of_triangles[sighting.column(NUMBER.column, triangles)]
    distances = length(panes.middles @ placement[:, :3].T + placement[:, 3] - view.position)
    (x0, x1, x2), (y0, y1, y2) = sighting.vertices[triangles, :2].T
    is_front = ((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)) * np.linalg.det(placement[:, :3]) < 0
    return np.stack(
        [-distances[pane], np.full(len(pane), owner), pane, is_front, sighting.column(FACE.column, triangles)]
    )
