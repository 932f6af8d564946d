"""A plasma stored straight into the frame buffer, with triangles blended over it. Writes plasma.png."""

import numpy as np

import glide
from glide import glide2 as gr

with glide.Card(640, 480, gamma=1) as card:
    y, x = np.indices((card.height, card.width)) / 40
    waves = np.sin(x / 2) + np.sin(y / 3 + np.sin(x / 4)) + np.sin(np.hypot(x - 11, y - 4))
    red, green, blue = ((127.5 + 127.5 * np.sin(waves + phase)).astype(np.uint32) for phase in (0, 1.2, 2.8))
    with card.lock_for_writing("back", gr.GR_LFBWRITEMODE_888) as pixels:
        pixels[:] = red << 16 | green << 8 | blue

    card.shade()
    card.grAlphaBlendFunction(gr.GR_BLEND_SRC_ALPHA, gr.GR_BLEND_ONE_MINUS_SRC_ALPHA, gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO)
    shadow = glide.vertices([[(0, 280), (640, 280)], [(0, 480), (640, 480)]], rgb=0, alpha=[[0], [255]])
    card.draw(shadow, glide.grid_triangles(2, 2))
    card.swap().image().save("plasma.png")
