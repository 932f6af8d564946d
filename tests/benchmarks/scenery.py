"""Geometry and textures that the benchmarks share."""

from pathlib import Path

import numpy as np

import glide

WORKLOADS = Path(__file__).parent / "workloads"
SCREEN_PIXELS = 640 * 480


def sheet(columns, rows, distance=1.0):
    """Triangles that cover the screen once, as a tilted plane with every parameter changing across it."""
    v, u = np.meshgrid(np.linspace(0, 1, rows + 1), np.linspace(0, 1, columns + 1), indexing="ij")
    w = 1 / (0.25 + 0.15 * u + 0.6 * v)
    st = np.dstack([u, v]) * w[..., None] * 200
    grid = glide.vertices(
        np.dstack([640 * u, 480 * v]),
        rgb=np.dstack([40 + 200 * u, 40 + 200 * v, 240 - 200 * u * v]),
        alpha=60 + 160 * u,
        z=1000 * distance + 500 * u,
        w=w * distance,
        st=st,
        st1=st / 3,
    )
    return grid.ravel()[glide.grid_triangles(*grid.shape)]


def picture(side, seed=0):
    """Blotches of 64 colours, some of them clear and some black."""
    random = np.random.default_rng(seed)
    colors = random.integers(0, 256, (64, 4), np.uint8)
    colors[:8] = 0
    return colors[random.integers(0, 64, (side // 4, side // 4))].repeat(4, axis=0).repeat(4, axis=1)
