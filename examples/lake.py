"""A mountain lake at sunset: two TMUs, a palette, fog, a mirror image and blending. Writes lake.gtrace and lake.png."""

import numpy as np

import glide
from glide import glide2 as gr

FOCUS, HORIZON, EYE = 520, 285, 26
SUN = np.array([0.20, 0.19, 0.96])  # To the right, up, and ahead.
HAZE = (238, 164, 132)
random = np.random.default_rng(7)


def noise(size, smoothness):
    """A random pattern that tiles, with a mean of 0 and a deviation of 1."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 2)) + 1.5
    pattern = np.fft.ifft2(np.fft.fft2(random.normal(size=(size, size))) / frequency**smoothness).real
    return (pattern - pattern.mean()) / pattern.std()


def ramp(values, stops):
    """Colours between those that `stops` gives for some values."""
    return np.stack([np.interp(values, list(stops), channel) for channel in zip(*stops.values(), strict=True)], -1)


RELIEF = 1.5 - abs(noise(512, 2.1))


def height(x, z):
    (i, u), (j, v) = np.divmod(x / 9, 1), np.divmod(z / 9, 1)
    a, b, c, d = (RELIEF[(i.astype(int) + n % 2) % 512, (j.astype(int) + n // 2) % 512] for n in range(4))
    relief = (a * (1 - u) + b * u) * (1 - v) + (c * (1 - u) + d * u) * v
    inland = np.tanh((abs(x - 0.15 * z + 80 * np.cos(z / 300)) / (560 + z / 12)) ** 2 + (z / 3700) ** 6)
    return inland * (330 + 230 * relief) + 9 * relief - 44


def ground(rows, columns):
    """A grid that fans out from the eye, so that nothing needs clipping and its detail suits the screen."""
    z = np.geomspace(3800, 66, rows)[:, None] * np.ones(columns)
    return z * np.linspace(-0.63, 0.63, columns), z


def project(x, y, z, **fields):
    return glide.vertices(np.dstack([320 + FOCUS * x / z, HORIZON + FOCUS * (EYE - y) / z]), w=z, **fields)


def lightmap():
    """The land's colour under the sun, with its shadows, and under the sky."""
    x, z = ground(256, 256)
    y, step = height(x, z), 3 + z / 300
    normal = np.dstack([height(x - step, z) - height(x + step, z), 2 * step, height(x, z - step) - height(x, z + step)])
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    light = np.array([0.80, 0.42, 0.43])
    gaps = [(y + d * light[1] - height(x + d * light[0], z + d * light[2])) / d for d in np.geomspace(12, 1200, 24)]
    sunlit = np.clip(normal @ light, 0, 1) * np.clip(1 + 8 * np.min(gaps, axis=0), 0, 1)
    zones = {0: (0.6, 0.5, 0.35), 8: (0.2, 0.36, 0.14), 110: (0.27, 0.35, 0.17), 170: (0.45, 0.36, 0.32)}
    land = ramp(
        y + 130 * (normal[..., 1] - 0.8) * np.clip(y / 150, 0, 1), zones | {235: (0.5, 0.42, 0.4), 255: (1, 1, 1)}
    )
    return np.clip(land * (sunlit[..., None] * (2.3, 1.45, 0.8) + normal[..., 1:2] * (0.48, 0.52, 0.85)), 0, 1)


def blend(card, destination=gr.GR_BLEND_ONE_MINUS_SRC_ALPHA):
    card.grAlphaBlendFunction(gr.GR_BLEND_SRC_ALPHA, destination, gr.GR_BLEND_ONE, gr.GR_BLEND_ZERO)


def draw_grid(card, vertices):
    card.draw(vertices, glide.grid_triangles(*vertices.shape))


def draw_sky(card, up):
    y, x = np.meshgrid(np.linspace(0, 0.6, 21), np.linspace(-0.63, 0.63, 17), indexing="ij")
    glow = np.exp(-((x - SUN[0]) ** 2 + 3 * (y - SUN[1]) ** 2) / 0.12)[..., None] * (70, 46, 5)
    sky = ramp(y, {0.03: HAZE, 0.16: (205, 140, 145), 0.33: (100, 105, 170), 0.6: (30, 55, 125)}) + glow
    card.shade()
    draw_grid(card, project(9000 * x, up * 9000 * y, 9000 + 0 * x, rgb=np.rint(sky.clip(0, 250))))
    z = 900 / y.clip(0.04)
    tint = ramp(y, {0.1: (250, 205, 150), 0.3: (240, 165, 150), 0.6: (170, 130, 165)}) + glow
    st = np.dstack([x * z, 1.3 * z]) / 14
    with card.saved_state():
        blend(card)
        card.shade(CLOUDS)
        draw_grid(
            card, project(x * z, up * y * z, z, st=st, rgb=tint.clip(0, 250), alpha=np.clip(1300 * y - 80, 0, 240))
        )
        draw_glare(card, up, 0.11, 255)


def draw_glare(card, up, size, strength):
    y, x = np.mgrid[-1:1:2j, -1:1:2j]
    blend(card, gr.GR_BLEND_ONE)
    card.shade(GLARE, wrap=False)
    where = 9000 * (SUN[0] + size * x), 9000 * up * (SUN[1] + size * y), 9000 + 0 * x
    draw_grid(card, project(*where, st=128 + 128 * np.dstack([x, y]), alpha=strength))


def draw_land(card, up):
    x, z = ground(76, 84)
    y = height(x, z)
    triangles = glide.grid_triangles(*y.shape)
    st1 = np.dstack(np.meshgrid(np.linspace(0.5, 255.5, 84), np.linspace(0.5, 255.5, 76)))
    card.shade(ROCK, LIGHT)
    land = project(x, y if up > 0 else -y.clip(0), z, st=1.4 * np.dstack([x + y, z - y]), st1=st1)
    card.draw(land, triangles[(y.ravel()[triangles] > 0).any(axis=1)])


def draw_water(card):
    x, z = ground(16, 2)
    with card.saved_state():
        blend(card)
        card.shade(RIPPLES)
        card.grTexLodBiasValue(0, -1.25)  # At a glancing angle, the level that suits the depth blurs the width.
        st = np.dstack([1.1 * x, 2.2 * z])
        draw_grid(card, project(x, 0, z, st=st, alpha=np.clip(20 + 640 * EYE / z, 0, 250)))
        z = z[:, :1] * np.ones(3)  # The sun's path over the water fades out to each side.
        x = z * (SUN[0] + np.array([-1, 0, 1]) * (0.03 + 9 / z))
        blend(card, gr.GR_BLEND_ONE)
        card.grDepthBufferFunction(gr.GR_CMP_ALWAYS)
        card.fog(None)
        card.shade(GLITTER)
        st = np.dstack([2 * x, 4 * z])
        draw_grid(card, project(x, 0, z, st=st, rgb=(250, 190, 110), alpha=(3, 250, 3)))


radius = np.hypot(*np.mgrid[-1:1:128j, -1:1:128j])
GLARE = glide.Texture(
    ramp(radius, {0.12: (1, 1, 0.9), 0.17: (0.6, 0.45, 0.25), 0.45: (0.2, 0.12, 0.05), 1: (0, 0, 0)}), "P_8"
)
vapour = noise(256, 1.65)
CLOUDS = glide.Texture(np.dstack([np.clip(1.1 - vapour / 5, 0, 1), np.clip(vapour / 1.3, 0, 1)]))
ROCK = glide.Texture(np.clip(0.8 + noise(128, 1.0) / 9, 0, 1))
RIPPLES = glide.Texture(
    ramp(noise(128, 1.0), {-2: (0, 0.06, 0.16, 0.9), 0.6: (0.1, 0.14, 0.26, 0.35), 2.6: (1, 0.7, 0.55, 0.7)}), "AP_88"
)
GLITTER = glide.Texture(np.clip(0.2 + noise(128, 0.8) / 2, 0, 1))
LIGHT = glide.Texture(lightmap(), mipmaps=False)

with glide.Card(640, 480, gamma=1.1, record="lake.gtrace", title="A mountain lake at sunset") as card:
    for up in (-1, 1):  # First the mirror image, and then the water and the world over it.
        draw_sky(card, up)
        with card.saved_state():
            card.grDepthBufferMode(gr.GR_DEPTHBUFFER_WBUFFER)
            card.grDepthMask(True)
            card.grColorMask(False, False)
            card.clear()
            card.grColorMask(True, False)
            card.fog(HAZE, table=1 - np.exp(-((glide.FOG_DISTANCES / 3600) ** 1.5)))
            if up > 0:
                draw_water(card)
            draw_land(card, up)
    with card.saved_state():
        draw_glare(card, 1, 0.5, 70)
    card.swap().image().save("lake.png")
