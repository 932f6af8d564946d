"""Panes: the connected sets of a surface's triangles, by which blended faces are sorted."""

import numpy as np

from glide.scene.arrays import Array
from glide.scene.assets.mesh import Surface


def panes_of(surface: Surface) -> tuple[Array, Array]:
    """The pane of each triangle, and one vertex for each distinct point with the pane that it is in, as two rows."""
    points, firsts, welded = np.unique(surface.positions, axis=0, return_index=True, return_inverse=True)
    corners = welded.ravel()[surface.triangles]
    roots = np.arange(len(points))  # This is a union-find over the points.
    while np.ptp(ends := roots[corners], axis=1).any():
        np.minimum.at(roots, ends, ends.min(axis=1, keepdims=True))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    panes = np.unique(roots, return_inverse=True)[1]
    return panes[corners[:, 0]], np.stack([firsts, panes])
