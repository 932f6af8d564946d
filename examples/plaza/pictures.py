"""The plaza's textures, sky and HUD. Each is (row, column, channel), from 0 to 255."""

import numpy as np
from charts import unit
from noise import Field, mix, noise, ramp
from PIL import Image, ImageDraw, ImageFont


def blocks(side: int, seed: int, width: int, height: int) -> tuple[Field, Field]:
    """Staggered courses: a random shade for each block, and a height that falls to 0 in the joints."""
    y, x = np.indices((side, side))
    x = (x + y // height * width // 2) % side
    edge = np.minimum(np.minimum(x % width, width - 1 - x % width), np.minimum(y % height, height - 1 - y % height))
    return np.random.default_rng(seed).random((side, side))[y // height, x // width], ramp(edge, -0.7, 1.8)


def masonry(side: int, seed: int, size: tuple[int, int], dark: tuple[int, ...], light: tuple[int, ...]) -> Field:
    shades, height = blocks(side, seed, *size)
    return mix(dark, light, shades) * (0.74 + 0.26 * height + 0.018 * noise(side, seed, 20, 1.5))[..., None]


def normal_map(height: Field) -> Field:
    slopes = [np.roll(height, 1, axis) - np.roll(height, -1, axis) for axis in (1, 0)]
    return 127.5 + 127.5 * unit(np.dstack([slopes[0], -slopes[1], np.ones_like(height)]))


def drawn(side: int, background: tuple[int, ...]) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (side, side), background)
    return image, ImageDraw.Draw(image)


def reduced(image: Image.Image, factor: int) -> Field:
    """Shrink each channel separately, so that a hole keeps the colour that it was given."""
    return np.dstack([channel.reduce(factor) for channel in image.split()]).astype(float)


def polar(radius: float, turns: float) -> tuple[float, float]:
    return 256 + radius * np.sin(2 * np.pi * turns), 256 - radius * np.cos(2 * np.pi * turns)


def disc(pen: ImageDraw.ImageDraw, radius: float, color: tuple[int, ...]) -> None:
    pen.ellipse((256 - radius, 256 - radius, 256 + radius, 256 + radius), color)


def compass_rose() -> Field:
    slate, cream, red = (58, 76, 98), (236, 224, 198), (168, 66, 48)
    image, pen = drawn(512, (*slate, 0))
    for radius, color in ((250, slate), (238, cream), (226, red), (204, cream), (196, (112, 140, 148))):
        disc(pen, radius, color)
    for count, reach, colors in ((16, 140, (cream, slate)), (8, 175, (cream, red)), (4, 236, (cream, slate))):
        for turns in np.arange(count) / count:
            for side, color in zip((-1, 1), colors, strict=True):
                pen.polygon([(256, 256), polar(reach, turns), polar(0.27 * reach, turns + side / 8)], color)
    disc(pen, 20, (222, 170, 70))
    return reduced(image, 2)


def painted_sun() -> Field:
    red = 170, 50, 44
    image, pen = drawn(512, (*red, 0))
    for turns in np.arange(16) / 16:
        pen.polygon(
            [polar(120, turns - 0.03), polar(190 + 55 * (turns * 16 % 2), turns), polar(120, turns + 0.03)], red
        )
    for radius, color in ((126, red), (108, (255, 255, 255)), (70, red)):
        disc(pen, radius, color)
    return reduced(image, 4)


def clock() -> Field:
    image, pen = drawn(512, (220, 208, 184, 0))
    for radius, color in ((250, (220, 208, 184)), (216, (36, 66, 124))):
        disc(pen, radius, color)
    for turns in np.arange(12) / 12:
        pen.line([polar(160, turns), polar(200, turns)], (255, 214, 110), 20)
    for reach, turns in ((150, 0.14), (105, 0.59)):
        pen.line([(256, 256), polar(reach, turns)], (255, 214, 110), 22)
    return reduced(image, 8)


def window(frame: tuple[int, ...], shutter: tuple[int, ...], slat: tuple[int, ...], pane: tuple[int, ...]) -> Field:
    image, pen = drawn(256, (*shutter, 255))
    for left in (0, 200):
        for y in range(12, 244, 12):
            pen.rectangle((left + 8, y, left + 47, y + 4), slat if not 116 < y < 136 else shutter)
    pen.rectangle((56, 0, 199, 255), frame)
    for x in (72, 132):
        for y in (16, 94, 172):
            pen.rectangle((x, y, x + 51, y + 69), pane)
    return reduced(image, 4)[..., :3]


def foliage(seed: int, dark: tuple[int, ...], light: tuple[int, ...], blossoms: int) -> Field:
    random = np.random.default_rng(seed)
    image, pen = drawn(512, (*dark, 0))
    outline = np.array([(-26, 0), (-10, 11), (8, 10), (26, 0), (8, -10), (-10, -11)])
    for n in range(150):
        centre, angle = polar(215 * random.random() ** 0.6, random.random()), random.uniform(0, np.pi)
        points = outline @ [(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))] + centre
        color = mix(dark, light, np.array(random.random() * (n / 150) ** 0.5))
        pen.polygon(points.ravel().tolist(), tuple(color.astype(int).tolist()))
    for _ in range(blossoms):
        pen.circle(polar(190 * random.random() ** 0.5, random.random()), 17, (255, int(random.uniform(50, 120)), 130))
    return reduced(image, 4)


def textures() -> dict[str, Field]:
    shades, height = blocks(256, 1, 64, 32)
    wear = noise(256, 2, 40, 3)
    y, x = np.indices((64, 64))
    pantiles = (0.8 + 0.2 * np.sin(x * np.pi / 4)) * (1 - 0.25 * (y % 16) / 16)
    return {
        "paving": masonry(256, 1, (64, 32), (150, 138, 124), (186, 174, 156)),
        "paving_normals": normal_map(0.3 * height + 0.09 * wear),
        "paving_mask": np.dstack([(6 + 12 * shades) * height, 0 * wear + 6, 0 * wear]),
        "stone": masonry(128, 3, (64, 32), (208, 196, 174), (226, 216, 196)),
        "brick": masonry(128, 4, (32, 8), (164, 88, 62), (204, 130, 92)),
        "roof": mix((176, 86, 54), (214, 126, 78), blocks(64, 5, 8, 16)[0]) * pantiles[..., None],
        "plaster": 240 + 3 * noise(64, 6, 12, 1.5)[..., None].repeat(3, axis=2),
        "stains": 200 + 22 * noise(128, 7, 50, 4, 0.5)[..., None].repeat(3, axis=2),
        "window": window((226, 218, 200), (58, 110, 92), (34, 70, 60), (22, 28, 40)),
        "window_mask": window((0, 0, 0), (0, 0, 0), (0, 0, 0), (0, 0, 150)),
        "leaves": foliage(8, (54, 92, 40), (164, 190, 70), 0),
        "bush": foliage(9, (44, 88, 48), (120, 170, 76), 14),
        "clock": clock(),
        "rose": compass_rose(),
        "mural": painted_sun(),
    }


def panorama(sun: Field) -> Field:
    """Evening sky, clouds, far hills and the sea."""
    turn, drop = np.meshgrid((np.arange(1024) + 0.5) / 512 * np.pi - np.pi, (np.arange(512) + 0.5) / 512 * np.pi)
    x, y, z = np.sin(drop) * np.sin(turn), np.cos(drop), -np.sin(drop) * np.cos(turn)
    near_sun = ramp(x * sun[0] + y * sun[1] + z * sun[2], 0.2, 1.05)
    haze = mix((206, 168, 160), (255, 200, 134), near_sun)
    sky = mix(haze, mix((104, 140, 186), (134, 152, 178), near_sun), ramp(y, -0.06, 0.36))
    sky = mix(sky, (52, 92, 164), ramp(y, 0.15, 0.85))

    field = noise(512, 11, 70, 3)

    def cover(shift: float) -> Field:
        rows, columns = (
            np.rint((z + shift * sun[2]) / (np.abs(y) + 0.16) * 74),
            np.rint((x + shift * sun[0]) / (np.abs(y) + 0.16) * 50),
        )
        return field[rows.astype(int) % 512, columns.astype(int) % 512]

    lit = mix((164, 146, 164), mix((240, 204, 190), (255, 222, 170), near_sun), ramp(cover(0) - cover(0.04), -0.6, 0.5))
    sky = mix(sky, lit, 0.9 * ramp(cover(0), 0.35, 1.4) * ramp(y, 0.02, 0.16))

    ridge = noise(1024, 12, 120, 6)
    for row, top, color in ((0, 0.016, (150, 134, 150)), (500, 0.004, (110, 108, 132))):
        sky = mix(sky, color, ramp(top + 0.016 * ridge[row] - y, -0.004, 0.004))
    glitter = ramp(np.cos(turn - np.arctan2(sun[0], -sun[2])), 0.975, 1.005)
    sea = mix(mix((110, 132, 156), (44, 88, 120), ramp(-y, 0, 0.08)), (255, 214, 150), glitter)
    return mix(sky, sea, ramp(-y, -0.003, 0.003))


def sun_gradient() -> Field:
    place = (np.arange(512) + 0.5) / 512
    glow = mix((255, 176, 96), (255, 244, 214), ramp(place, 0.14, 0.02)) * (np.exp(-place / 0.2) * (1 - place))[:, None]
    return np.tile(np.column_stack([glow, 24 + 231 * ramp(place, 0.015, 0.06)]), (16, 1, 1))


def title() -> Field:
    image = Image.new("RGBA", (178, 40))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, 177, 39), 6, (22, 30, 46), (226, 190, 120))
    pen.text((10, 5), "PIAZZA DEL MARE", (255, 240, 208), ImageFont.load_default(15))
    pen.text((10, 23), "19:08   clear   wind 4 knots", (160, 182, 206), ImageFont.load_default(10))
    return np.asarray(image, float)


def dial() -> Field:
    image, pen = drawn(512, (0, 0, 0, 0))
    for radius, color in ((250, (226, 190, 120)), (238, (22, 30, 46))):
        disc(pen, radius, color)
    for turns in np.arange(12) / 12:
        pen.line([polar(185, turns), polar(220, turns)], (160, 182, 206), 12)
    for turns, color in ((0.5, (226, 80, 60)), (0, (255, 240, 208))):
        pen.polygon([polar(170, turns), polar(42, 0.25), polar(42, 0.75)], color)
    return np.asarray(image.reduce(10), float)
