"""A level viewer: a program with its own geometry. Fly through it with W, A, S, D and the arrows or the mouse."""

import numpy as np

import glide
from glide import glide2 as gr

PLAN = ["#########", "#...#...#", "#.#.....#", "#...#.#.#", "##.##...#", "#.....#.#", "#########"]
CELL, HAZE = 100, (24, 20, 28)

is_wall = np.array([[letter == "#" for letter in row] for row in PLAN])
square = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])  # Counter-clockwise, from the upper left.
floors, walls = [], []
for z, x in np.argwhere(~is_wall):
    floors += [[(x + u, 0, z + v) for u, v in square], [(x + u, 1, z + v) for u, v in square[::-1]]]
    for dx, dz in (0, -1), (1, 0), (0, 1), (-1, 0):
        if is_wall[z + dz, x + dx]:
            walls += [
                [(x + 0.5 + dx / 2 - dz * (u - 0.5), 1 - v, z + 0.5 + dz / 2 + dx * (u - 0.5)) for u, v in square]
            ]

row, column = np.indices((64, 64))
grain = np.random.default_rng(0).uniform(0.8, 1, (64, 64, 1))
bricks = np.where((row % 8 == 0) | ((column + row // 8 * 8) % 16 == 0), 0.5, 1)[..., None] * grain * (0.9, 0.55, 0.4)
flags = np.where((row % 32 == 0) | (column % 32 == 0), 0.5, 1)[..., None] * grain * (0.6, 0.65, 0.6)
parts = [(glide.Texture(picture), CELL * np.array(quads)) for picture, quads in ((bricks, walls), (flags, floors))]

camera = glide.Camera(position=(150, 50, 550), target=(400, 45, 480), near=2)
with glide.Card(640, 480, gamma=1.3) as card, glide.Window("A level") as window:
    card.grDepthBufferMode(gr.GR_DEPTHBUFFER_WBUFFER)
    card.grDepthMask(True)
    card.fog(HAZE, density=0.003)
    while window.is_open:
        window.steer(camera, speed=150)
        card.clear(HAZE)
        for texture, quads in parts:
            triangles = 4 * np.arange(len(quads))[:, None] + (0, 1, 2, 0, 2, 3)
            card.shade(texture)
            card.draw(*camera.project(card, quads, triangles, st=256 * square))
        window.show(card.swap())
