"""A lit, textured, fogged, spinning cube. Writes cube.gtrace, and its last frame as cube.png."""

import numpy as np

import glide
from glide import glide2 as gr

u, v = np.mgrid[-1:1:128j, -1:1:128j]
rings = np.cos(14 * np.hypot(u, v) + 2 * np.cos(8 * np.arctan2(u, v)))[..., None] / 2 + 0.5
tile = np.where(
    np.maximum(abs(u), abs(v))[..., None] > 0.88, (1, 0.75, 0.3), rings * (0.9, 0.6, 0.3) + (0.05, 0.35, 0.65)
)

square = np.array([(-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, 1, 1)])
faces = np.array([np.roll(square * side, axis, axis=1) for axis in range(3) for side in (1, -1)])
indices = 4 * np.arange(6)[:, None, None] + glide.grid_triangles(2, 2)
haze, light = (16, 22, 48), np.array([0.45, -0.6, -0.66])

with glide.Card(640, 480, gamma=1.2, record="cube.gtrace", title="A spinning cube") as card:
    card.grDepthBufferMode(gr.GR_DEPTHBUFFER_WBUFFER)
    card.grDepthMask(True)
    card.shade(glide.Texture(tile))
    card.fog(haze, near=3.5, far=6.5)
    for angle in np.linspace(0, 2 * np.pi, 60, endpoint=False) + 0.7:
        c, s = np.cos(angle), np.sin(angle)
        turned = faces @ [(c, 0, s), (0, 1, 0), (-s, 0, c)] @ [(1, 0, 0), (0, 0.85, 0.527), (0, -0.527, 0.85)]
        brightness = np.clip(110 + 190 * turned.mean(axis=1) @ light, 60, 255)[:, None, None]
        w = turned[..., 2] + 4.8
        xy = (320, 230) + 580 * turned[..., :2] / w[..., None]
        card.clear(haze)
        card.draw(glide.vertices(xy, w=w, rgb=brightness, st=128 + 128 * square[:, :2]), indices)
        frame = card.swap()

frame.image().save("cube.png")
