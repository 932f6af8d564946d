"""Geometry and textures that the benchmarks share."""

from pathlib import Path

import numpy as np

import glide
from glide.scene import Map, Material, Mesh, Picture, Surface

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


def hills(side):
    north, east = np.indices((side, side), np.float32)
    return 300 * np.sin(east / 5) * np.cos(north / 7) + 120 * np.sin(east / 2 + north / 3)


def speckled(seed, color):
    return (color * np.random.default_rng(seed).uniform(0.7, 1, (64, 64, 1))).astype(np.uint8)


def torus(rings, sides):
    """Of 2 * rings * sides triangles."""
    u, v = np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, rings + 1))
    outward = np.stack([np.cos(2 * np.pi * v), np.sin(2 * np.pi * v), 0 * v], axis=-1).reshape(-1, 3)
    angle = 2 * np.pi * u.reshape(-1, 1)
    normals = outward * np.cos(angle) - np.sin(angle) * (0, 0, 1)
    material = Material(texture=Map(Picture.of(speckled(0, (250, 190, 120)))))
    uvs = {0: np.stack([u, 4 * v], axis=-1).reshape(-1, 2)}
    triangles = glide.grid_triangles(rings + 1, sides + 1)
    return Mesh([Surface(10 * outward + 4 * normals, triangles, normals, uvs, material=material)])
