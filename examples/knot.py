"""A chrome knot under Glide 3, which projects the vertices itself. Writes knot.gtrace and knot.png."""

import numpy as np

import glide
from glide import glide3 as gr


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def knot(along, around):
    """Points and normals of a tube round a trefoil."""
    t = np.linspace(0, 2 * np.pi, along)[:, None]
    spine, tangent = (
        np.stack([(2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), 1.4 * np.sin(3 * t)], -1)
        for t in (t, t + 1e-4)
    )
    tangent = unit(tangent - spine)
    side = unit(np.cross(tangent, (0, 0, 1)))
    turn = np.linspace(0, 2 * np.pi, around)[:, None]
    normals = np.cos(turn) * side + np.sin(turn) * np.cross(tangent, side)
    return spine + 0.6 * normals, normals


def mirror_ball():
    """What a polished ball reflects of a desert at dusk."""
    y, x = np.mgrid[-1:1:256j, -1:1:256j]
    height = (
        -2 * y * np.sqrt(np.clip(1 - x * x - y * y, 0.02, 1)) - 0.25 * y + 0.035 * np.sin(9 * x) + 0.02 * np.sin(23 * x)
    )
    stops = [-1.1, -0.5, -0.03, 0, 0.25, 0.7, 1.1]
    colors = [
        (255, 170, 90),
        (150, 60, 40),
        (20, 8, 20),
        (255, 240, 210),
        (255, 170, 170),
        (90, 130, 235),
        (30, 50, 150),
    ]
    picture = np.dstack([np.interp(height, stops, channel) for channel in zip(*colors, strict=True)])
    sun = 400 * np.exp(-40 * ((x + 0.4) ** 2 + (y + 0.42) ** 2))
    return np.minimum(picture + sun[..., None], 255) / 255


points, normals = knot(161, 19)
triangles = glide.grid_triangles(161, 19)

with glide.Card3(640, 480, gamma=1, record="knot.gtrace", title="A chrome knot") as card:
    y, x = np.mgrid[0:480:13j, 0:640:17j]
    glow = np.exp(-((x - 320) ** 2 + (y - 300) ** 2) / 260**2)[..., None]
    backdrop = glide.vertices(np.dstack([x, y]), w=100, rgb=np.rint((8, 8, 24) + glow * (70, 30, 70)))
    chrome = glide.Texture(mirror_ball())
    texture_alone = gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.ONE, gr.CombineLocal.NONE, gr.CombineOther.TEXTURE
    card.grDepthBufferMode(gr.GR_DEPTHBUFFER_WBUFFER)
    card.grDepthMask(True)

    for angle in (0.0, 0.2):
        card.clear()
        card.shade()
        card.draw(backdrop, glide.grid_triangles(13, 17))

        c, s = np.cos(angle), np.sin(angle)
        turn = np.array([(c, 0, s), (0, 1, 0), (-s, 0, c)]) @ [(0.96, 0.28, 0), (-0.28, 0.96, 0), (0, 0, 1)]
        position = points @ turn
        # Each vertex is five floats: x, y and w in clip space, then s and t.
        mesh = np.dstack([position * (2.1, 2.8, 1) + (0, 0, 11.5), 0.5 + 0.49 * (normals @ turn)[..., :2]])
        with card.saved_state():
            card.grReset(gr.GR_VERTEX_PARAMETER)
            for parameter, offset in ((gr.GR_PARAM_XY, 0), (gr.GR_PARAM_W, 8), (gr.GR_PARAM_ST0, 12)):
                card.grVertexLayout(parameter, offset, gr.GR_PARAM_ENABLE)
            card.grCoordinateSpace(gr.GR_CLIP_COORDS)
            card.shade(chrome, wrap=False)
            card.grColorCombine(*texture_alone, False)
            card.draw(mesh, triangles)
        frame = card.swap()

frame.image().save("knot.png")
