"""The shape of the valley, what covers it, and where its plants stand."""

import numpy as np
from noise import Field, mix, noise, ramp
from numpy.typing import NDArray

SAMPLES, CELL = 129, 96
TILE = 128
DEEP, WATER, SAND, GRASS, FOREST, ROCK, SNOW = range(7)

NORTH, EAST = np.indices((SAMPLES, SAMPLES)) * float(CELL)


def field(seed: int, coarsest: float, finest: float) -> Field:
    return noise(SAMPLES + 1, seed, coarsest, finest)[:-1, :-1]


def ellipse(east: float, north: float, across: float, along: float) -> Field:
    """The distance from the centre of an ellipse, which is 1 on its outline."""
    return np.hypot((EAST - east) / across, (NORTH - north) / along)


def shore_distance() -> Field:
    """The distance from the shore, which is negative in the lake."""
    lake = np.minimum(ellipse(5150, 4700, 1500, 1900), ellipse(5560, 2900, 700, 760)) + 0.05 * field(1, 14, 4)
    return np.maximum(lake - 1, 0.22 * (1 - ellipse(5150, 4150, 250, 230)))


def heights() -> Field:
    """The heights in units, with the lake at 0. Rows run from the south."""
    shore = shore_distance()
    hills = ramp(shore, 0, 0.5) * 36 + ramp(shore, 0.3, 1.8) * (170 + 55 * field(2, 24, 7))
    hills += 230 * ramp(ellipse(7500, 4500, 1100, 1100), 1, 0) + 60 * ramp(ellipse(6150, 1400, 1100, 750), 1, 0)
    hills += 34 * ramp(ellipse(5150, 4150, 250, 230), 0.9, 0.3)
    ridges = 1 - 0.24 * np.abs(field(8, 40, 7)) - 0.09 * np.abs(field(4, 9, 2))
    peaks = 3700 * ramp(ellipse(7700, 9700, 4300, 3600), 1, -0.25) + 2900 * ramp(
        ellipse(4700, 10900, 3600, 3000), 1, -0.2
    )
    peaks += 1700 * ramp(ellipse(1100, 8000, 3000, 3900), 1, -0.2) + 1300 * ramp(ellipse(11300, 6200, 3000, 3600), 1, 0)
    rim = 900 * ramp(ellipse(6144, 6144, 6144, 6144), 0.8, 1.1)
    return np.maximum(hills + (np.maximum(peaks, rim) * ridges.clip(0.15)) * ramp(shore, 0.05, 0.9), 0) * (shore > 0)


def covers(height: Field) -> NDArray[np.int64]:
    """What each sample is covered with."""
    shore, mottle = shore_distance(), field(5, 8, 2)
    slope = np.hypot(*np.gradient(height, CELL))
    village = ellipse(6500, 2750, 800, 1300) < 1
    choices = {
        DEEP: shore < -0.11,
        WATER: shore < -0.02,
        SAND: shore < 0.09,
        SNOW: height + 110 * mottle > 1800,
        ROCK: height + 130 * mottle + 500 * slope > 1250,
        FOREST: (field(6, 12, 4) + height / 220 > 0.75) & ~village & (ellipse(7500, 4500, 650, 800) > 1),
    }
    return np.select(list(choices.values()), list(choices), GRASS)


def meadow() -> Field:
    """How thickly buttercups cover each sample, from 0 to 255, with its top row in the north."""
    patches = np.maximum(ramp(ellipse(6170, 2300, 150, 170), 1, 0.3), ramp(ellipse(7300, 4200, 700, 600), 1, 0.5))
    return 255 * patches[::-1]


def ground_textures() -> Field:
    """A texture for each kind of cover, as (cover, row, column, RGB)."""

    def mottled(seed: int, dark: tuple[int, ...], light: tuple[int, ...], stretch: float = 1) -> Field:
        return mix(dark, light, ramp(noise(TILE, seed, 10, 3, stretch), -2.6, 2.6))

    glints = ramp(noise(TILE, 11, 10, 5, 3), 1.0, 2.4)
    return np.stack([
        mix(mottled(10, (40, 104, 168), (60, 130, 190), 3), (130, 184, 222), glints * 0.6),
        mix(mottled(10, (58, 140, 180), (84, 166, 198), 3), (168, 214, 226), glints * 0.6),
        mottled(12, (196, 172, 124), (226, 206, 158)),
        mottled(13, (80, 124, 42), (122, 158, 58)),
        mottled(14, (52, 96, 44), (82, 124, 52)),
        mottled(15, (104, 100, 106), (128, 120, 118)),
        mottled(16, (236, 240, 252), (252, 252, 252)),
    ])  # fmt: skip


def tiles(cover: NDArray[np.int64]) -> tuple[list[Field], NDArray[np.uint8]]:
    """A tile for each set of four corners that occurs, and the terrain's map, with its top row in the north."""
    padded = np.pad(cover, (0, 1), mode="edge")
    corners = np.stack([padded[1:, :-1], padded[1:, 1:], padded[:-1, :-1], padded[:-1, 1:]], axis=-1)
    kinds, numbers = np.unique(corners.reshape(-1, 4), axis=0, return_inverse=True)

    down, right = np.indices((TILE, TILE)) / (TILE - 1)
    shares = np.stack([(1 - down) * (1 - right), (1 - down) * right, down * (1 - right), down * right], axis=-1)
    textures = ground_textures()
    ragged = np.stack([1 + 0.2 * noise(TILE, 20 + n, 24, 4) for n in range(len(textures))], axis=-1).clip(0.1)
    pictures = []
    for kind in kinds:
        weights = (shares @ np.eye(len(textures))[kind] * ragged) ** (1.3 if kind.max() <= WATER else 7)
        pictures.append(np.einsum("yxk,kyxc->yxc", weights / weights.sum(axis=-1, keepdims=True), textures))

    water_type = np.select([shore_distance() < -0.05, cover <= SAND], [2, 1], 0)
    layout = np.stack([numbers.reshape(cover.shape), np.zeros_like(cover), water_type], axis=-1)
    return pictures, layout[::-1].astype(np.uint8)


def plants(cover: NDArray[np.int64], road: Field) -> list[tuple[str, int, int, float]]:
    """The image, x, z and scale of each plant. None stands near a point of the road, which is x and z."""
    random = np.random.default_rng(3)
    chance = np.select([cover == FOREST, cover == GRASS], [0.6, 0.035], 0) * (ellipse(6350, 2350, 620, 1150) > 1)
    rows, columns = np.nonzero(random.random(cover.shape) < chance * (ellipse(6144, 5200, 4600, 4400) < 1))
    found = []
    for row, column in zip(rows, columns, strict=True):
        image = random.choice(["pine", "pine", "pine", "oak"] if cover[row, column] == FOREST else ["oak", "maple"])
        east, north = (CELL * (np.array([column, row]) + random.uniform(-0.4, 0.4, 2))).astype(int).tolist()
        found.append((str(image), east, -north, round(random.uniform(0.6, 1.0), 2)))
    for x, z in random.uniform((5700, -2200), (6350, -1850), (70, 2)).astype(int).tolist():
        if (cover[-z // CELL :, x // CELL :][:2, :2] == GRASS).sum() > 2:
            found.append(("flowers", x, z, round(random.uniform(0.4, 0.6), 2)))
    line = np.linspace(road[:-1], road[1:], 20).reshape(-1, 2)
    return [plant for plant in found if np.hypot(*(line - plant[1:3]).T).min() > 45]
