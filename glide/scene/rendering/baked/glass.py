"""Drawing glass from far to near.

A pane is a connected set of triangles. Panes are sorted by their centres, and a pane's back faces are drawn before
its front faces. That order is right for windows and convex shapes, and it draws a pane in a few calls.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glide.scene.arrays import Array, Doubles, Indices, length
from glide.scene.assets.mesh import Surface
from glide.scene.projection.view import View
from glide.scene.rendering.baked.material_passes import HIGHLIGHTS
from glide.scene.rendering.baked.parts import VisiblePart
from glide.scene.rendering.baked.vertex_table import FACE, TRIANGLE_INDEX
from glide.scene.rendering.panes import panes_of
from glide.scene.rendering.passes import Drawer


class GlassPanes(NamedTuple):
    """The pane of each triangle of a surface."""

    of_triangles: Array
    points: Array
    """A vertex for each distinct point, and its pane, as two rows."""

    @classmethod
    def of(cls, surface: Surface) -> "GlassPanes":
        return cls(*panes_of(surface))

    def centres(self, positions: Array) -> Doubles:
        vertices, panes = self.points
        return (
            np.stack([np.bincount(panes, axis) for axis in positions[vertices].T], axis=1) / np.bincount(panes)[:, None]
        )


class _Run(NamedTuple):
    visible: VisiblePart
    face: int
    triangles: Indices


class SortedGlass:
    """All the glass that a frame sees, in the order of drawing."""

    def __init__(self, seen: list[tuple[VisiblePart, GlassPanes]], view: View) -> None:
        self._visible_parts = [visible for visible, _ in seen]
        self._runs: list[_Run] = []
        if not seen:
            return
        keys = np.concatenate([_sort_keys(*pair, owner, view) for owner, pair in enumerate(seen)], axis=1)
        order = np.lexsort(keys[::-1])
        triangles = np.concatenate([visible.triangles for visible, _ in seen])[order]
        owners, faces = keys[[1, -1]][:, order].astype(np.intp)
        starts = np.flatnonzero(np.diff(owners, prepend=-1) | np.diff(faces, prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(order)]):
            self._runs.append(_Run(seen[owners[start]][0], faces[start], triangles[start:stop]))

    def adds_to(self, layer: int) -> bool:
        return any(visible.adds_to(layer) for visible in self._visible_parts)

    def draw_surfaces(self, drawer: Drawer) -> None:
        for visible, _, triangles in self._runs:
            visible.passes.surface[0].draw(drawer, visible.vertices, triangles)

    def draw_specular(self, drawer: Drawer, layer: int) -> None:
        for visible, face, triangles in self._runs:
            passes = visible.passes
            specular = passes.speculars[layer]
            one_pass = specular.faces.get(face, passes.black) if specular else passes.black
            assert one_pass
            one_pass.draw(drawer, visible.vertices, triangles)
            if layer == HIGHLIGHTS and passes.emitted:
                passes.emitted.draw(drawer, visible.vertices, triangles)


def _sort_keys(visible: VisiblePart, panes: GlassPanes, owner: int, view: View) -> Doubles:
    """Five keys for each triangle: minus its pane's distance, its part, its pane, is it a front, its cube face."""
    triangles, placement = visible.triangles, visible.placement
    pane = panes.of_triangles[visible.column(TRIANGLE_INDEX.column, triangles)]
    distances = length(
        panes.centres(visible.part.surface.positions) @ placement[:, :3].T + placement[:, 3] - view.position
    )
    (x0, x1, x2), (y0, y1, y2) = visible.vertices[triangles, :2].T
    is_front = ((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)) * np.linalg.det(placement[:, :3]) < 0
    return np.stack(
        [-distances[pane], np.full(len(pane), owner), pane, is_front, visible.column(FACE.column, triangles)]
    )
