"""The pictures of the valley's walls, roofs, trees and sky. Each is (row, column, RGB or RGBA), from 0 to 255."""

import numpy as np
from noise import Field, mix, noise, ramp
from PIL import Image, ImageDraw

SIDE = 64


def courses(seed: int, width: int, height: int, dark: tuple[int, ...], light: tuple[int, ...], gap: float) -> Field:
    """Staggered rows of stones or roof tiles, each of its own shade."""
    y, x = np.indices((SIDE, SIDE))
    x = (x + y // height * width // 2) % SIDE
    shades = np.random.default_rng(seed).random((SIDE, SIDE))[y // height, x // width]
    relief = np.where((y % height == height - 1) | (x % width == 0), gap, 1.06 - 0.14 * (y % height) / height)
    return mix(dark, light, shades) * (relief + 0.025 * noise(SIDE, seed, 8, 2))[..., None]


def wall() -> Field:
    """One storey of plaster in a timber frame, with a shuttered window."""
    plaster = mix((232, 216, 184), (252, 244, 222), ramp(noise(128, 30, 40, 4), -2, 2))
    image = Image.fromarray(plaster.astype(np.uint8))
    pen, timber = ImageDraw.Draw(image), (92, 60, 40)
    for line in ((0, 2, 128, 2), (0, 125, 128, 125), (2, 0, 2, 128), (125, 0, 125, 128), (0, 86, 128, 86)):
        pen.line(line, timber, 6)
    for line in ((4, 124, 46, 88), (124, 124, 82, 88), (64, 88, 64, 124)):
        pen.line(line, timber, 5)
    pen.rectangle((28, 28, 100, 76), (58, 104, 92))
    pen.rectangle((44, 26, 84, 78), (252, 208, 112), timber, 4)
    pen.line((64, 26, 64, 78), timber, 3)
    pen.line((44, 50, 84, 50), timber, 3)
    return np.asarray(image, float)


def planks() -> Field:
    wood = mix((116, 80, 50), (166, 122, 78), ramp(noise(SIDE, 31, 8, 2, 8), -2, 2))
    wood[::8] *= 0.6
    return wood


def grain() -> Field:
    """The detail overlay. It is neutral where its grey, times the light, equals its alpha."""
    grey = (92 + 17 * noise(SIDE, 32, 5, 2)).clip(0, 255)
    return np.stack([grey, grey, grey, np.full_like(grey, 64)], axis=-1)


def tree(seed: int, shade: tuple[int, ...], lit: tuple[int, ...], *, conifer: bool) -> Field:
    """Leaves are drawn from the back to the front, and are lighter toward the sun, at the upper left."""
    random = np.random.default_rng(seed)
    width, height = (128, 256) if conifer else (208, 208)
    image = Image.new("RGBA", (width, height))
    pen, middle = ImageDraw.Draw(image), width / 2
    pen.polygon([(middle - 8, height), (middle - 3, 80), (middle + 3, 80), (middle + 8, height)], (74, 52, 38))

    def color(light: float) -> tuple[int, ...]:
        return tuple(mix(shade, lit, np.clip(light + random.normal(0, 0.1), 0, 1)).astype(int))

    if conifer:
        for top in np.linspace(196, 2, 13):
            for _ in range(int(top) + 30):
                side, out = random.uniform(-1, 1), random.uniform(0.3, 1)
                x, y = middle + side * out * (7 + 0.28 * top), top + out * (18 + 0.1 * top) * (1 - 0.25 * side**2)
                pen.line((x - 7 * side, y - 7, x, y), color(0.75 * out**2 - 0.35 * side * out), 2)
    else:
        boughs = random.normal(size=(46, 3))
        for across, down, _ in sorted(boughs / np.linalg.norm(boughs, axis=1, keepdims=True), key=lambda b: abs(b[2])):
            for dx, dy in random.normal(0, 0.45, (130, 2)).clip(-1, 1):
                x, y = middle + 72 * across + 25 * dx, 88 + 60 * down + 21 * dy
                pen.ellipse((x - 2, y - 2, x + 2, y + 1), color(0.45 - 0.2 * (across + down) - 0.25 * dx - 0.35 * dy))
    return np.asarray(image, float)


def flowers() -> Field:
    random = np.random.default_rng(39)
    image = Image.new("RGBA", (64, 32))
    pen = ImageDraw.Draw(image)
    for n, (x, height) in enumerate(zip(random.normal(32, 10, 70).clip(8, 56), random.uniform(8, 28, 70), strict=True)):
        tip_x, tip_y = x + (x - 32) * 0.25, 32 - height * (1 - abs(x - 32) / 50)
        pen.line((x, 32, tip_x, tip_y), tuple(mix((44, 96, 40), (150, 190, 72), np.array(height / 28)).astype(int)))
        if n > 54:
            petals = [(252, 248, 236), (252, 212, 64), (228, 64, 52)][n % 3]
            pen.ellipse((tip_x - 1.5, tip_y - 1.5, tip_x + 1.5, tip_y + 1.5), petals)
    return np.asarray(image, float)


def road() -> Field:
    """Packed earth with two ruts, which run down the picture. Grass grows into its ragged edges."""
    across = np.abs(np.linspace(-1, 1, 128))
    earth = mix((158, 128, 88), (204, 178, 132), ramp(noise(128, 40, 12, 2), -2.5, 2.5))
    earth *= 1 - 0.24 * ramp(np.abs(across - 0.38) + 0.03 * noise(128, 41, 30, 6), 0.16, 0.03)[..., None]
    return np.dstack([earth, 255 * ramp(across + 0.07 * noise(128, 42, 14, 3), 0.92, 0.72)])


def buttercups() -> Field:
    specks = ramp(noise(128, 44, 3, 2), 1.0, 1.7)
    return np.dstack([mix((150, 178, 56), (255, 222, 60), specks), 90 + 165 * specks])


def clouds() -> Field:
    density = noise(256, 43, 70, 3)
    thickness = ramp(np.roll(density, (4, 3), axis=(0, 1)), 0.7, 2.4)
    return mix((10, 88, 216), mix((255, 252, 244), (176, 178, 206), thickness), ramp(density, 0.3, 1.6))


def sun() -> Field:
    radius = np.hypot(*(np.indices((128, 128)) - 63.5)) / 64
    return 255 * np.maximum(ramp(radius, 0.125, 0.085), 0.9 * (1 - radius).clip(0) ** 2.4)


def world_pictures() -> dict[str, Field]:
    """Those that share the world palette with the terrain's tiles."""
    return {
        "wall": wall(),
        "planks": planks(),
        "stone": courses(33, 16, 8, (160, 152, 142), (214, 204, 186), 0.68),
        "roof": courses(34, 8, 8, (176, 70, 44), (222, 112, 66), 0.66),
        "slate": courses(35, 8, 8, (70, 86, 116), (104, 122, 150), 0.7),
        "flowers": flowers(),
        "pine": tree(36, (14, 44, 38), (96, 146, 70), conifer=True),
        "oak": tree(37, (24, 62, 34), (160, 196, 74), conifer=False),
        "maple": tree(38, (110, 50, 26), (252, 190, 66), conifer=False),
    }
