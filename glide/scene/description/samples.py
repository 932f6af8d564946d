"""Sampling a model's faces, to choose a side to see it from and to cast its shadow."""

from collections.abc import Sequence

import numpy as np

from glide.scene.arrays import Doubles, cross, length
from glide.scene.assets.mesh import Mesh

SAMPLES = 60_000


def surface_samples(meshes: Sequence[Mesh]) -> tuple[Doubles, Doubles]:
    """Points spread evenly over some meshes, and the unit normals of their faces."""
    random = np.random.default_rng(0)
    step = sum(mesh.triangle_count for mesh in meshes) // 200_000 + 1
    corners = np.concatenate([s.positions[s.triangles[::step]] for mesh in meshes for s in mesh.surfaces], dtype=float)
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.maximum(length(normals), 1e-300)
    faces = np.searchsorted(np.cumsum(areas), random.random(SAMPLES) * areas.sum()).clip(max=len(areas) - 1)
    weights = np.diff(np.sort(random.random((SAMPLES, 2))), prepend=0, append=1)
    return (weights[..., None] * corners[faces]).sum(axis=1), normals[faces] / areas[faces, None]
