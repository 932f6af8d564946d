"""Cutting polygons into triangles: a fan if the polygon is convex, and ear clipping if it is not."""

from typing import Any

import mapbox_earcut
import numpy as np

from glide.scene.arrays import Array, cross, dot


def triangulate(points: Array, sizes: Array) -> tuple[Array, Array]:
    """`points` are the corners of polygons of `sizes` corners, one polygon after another.

    Returns the triangles as rows of `points`, and the polygon that each came from, in the polygons' order.
    """
    starts = np.cumsum(sizes) - sizes
    triangles, sources = [np.empty((0, 3), np.intp)], [np.empty(0, np.intp)]
    for size in np.unique(sizes[sizes >= 3]):
        polygons = np.flatnonzero(sizes == size)
        convex: Any = np.ones(len(polygons), bool)
        if size > 3:
            corners = points[starts[polygons, None] + np.arange(size)]
            corners -= corners[:, :1]
            following = np.roll(corners, -1, axis=1)
            normals, edges = cross(corners, following).sum(axis=1), following - corners
            convex = ~(dot(cross(np.roll(edges, 1, axis=1), edges), normals[:, None]) < 0).any(axis=1)
            for n in np.flatnonzero(~convex):
                triangles.append(starts[polygons[n]] + _clip_ears(corners[n], normals[n]))
                sources.append(polygons[n].repeat(len(triangles[-1])))
        fan = np.stack([np.zeros(size - 2, np.intp), np.arange(1, size - 1), np.arange(2, size)], axis=1)
        triangles.append((starts[polygons[convex], None, None] + fan).reshape(-1, 3))
        sources.append(polygons[convex].repeat(size - 2))
    source = np.concatenate(sources)
    order = np.argsort(source, kind="stable")
    return np.concatenate(triangles)[order], source[order]


def _clip_ears(corners: Array, normal: Array) -> Array:
    outline = np.ascontiguousarray(np.delete(corners, np.abs(normal).argmax(), axis=1))
    triangles = mapbox_earcut.triangulate_float64(outline, np.array([len(outline)], np.uint32)).reshape(-1, 3)
    a, b, c = corners[triangles.T]
    backward = dot(cross(b - a, c - a), normal) < 0
    return np.where(backward[:, None], triangles[:, ::-1], triangles).astype(np.intp)
