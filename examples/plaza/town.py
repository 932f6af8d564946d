"""The plaza: houses and a bell tower, an arcade on the sea, a pool, a glasshouse and trees. The sea is to the south."""

import numpy as np
from charts import Builder, Color, unit

WATER_LEVEL = 0.06
BALL = 0.0, 2.55, 2.5

OCHRE, ROSE, CREAM = (0.98, 0.72, 0.4), (1, 0.62, 0.52), (1, 0.94, 0.8)
SIENNA, SAGE = (0.92, 0.46, 0.28), (0.8, 0.86, 0.72)
IRON, BARK, CLAY = (0.1, 0.2, 0.18), (0.36, 0.26, 0.18), (0.74, 0.44, 0.3)
STOREY = 3.2


def build() -> Builder:
    town = Builder()
    town.face("paving", (-19, 0, -21), (34, 0, 0), (0, 0, 43))
    for z, width, storeys, color in [(-13, 8, 3, CREAM), (-5, 8, 3, ROSE), (3, 8, 3, OCHRE), (11.5, 9, 2, SIENNA)]:
        with town.at(11 - 0.2 * (color in (ROSE, SIENNA)), 0, z, -90):
            house(town, width, storeys, color, awning=color != SIENNA)
    for z, color in [(-13, ROSE), (-4, SAGE), (5, CREAM)]:
        with town.at(-15 + 0.2 * (color == SAGE), 0, z, 90):
            house(town, 9, 2, color, awning=False)
    for x, color in [(-10.7, OCHRE), (-2, SIENNA), (6.7, SAGE)]:
        with town.at(x, 0, -17 + 0.2 * (color == SIENNA)):
            house(town, 8.7, 3, color, awning=True)
    with town.at(9.2, 0, 18.6):
        tower(town)
    for bay in range(7):
        with town.at(5.2 - 3.4 * bay, 0, 18):
            arch(town)
    town.box("stone", (-17.6, 5.3, 17.4), (7, 5.65, 18.6), sides="fblrtu")
    town.box("stone", (-19, 0, 21.6), (15, 0.7, 22), sides="fblrt")
    pool(town)
    with town.at(-8.2, 0, 2.6, 12):
        glasshouse(town)
    for seed, (x, z, size) in enumerate([(-8.6, 10, 1), (6.9, 8.5, 0.9), (-10, -5, 0.9), (-12.5, 14, 1.1)]):
        with town.at(x, 0, z):
            tree(town, size, np.random.default_rng(seed))
    for x, z in [(-3.4, 0.6), (5.6, -2.6), (-3.4, 10.5), (3.4, 10.5)]:
        with town.at(x, 0, z):
            lantern(town)
    for seed, (x, z) in enumerate([(3.2, -6.1), (-3.2, -6.1), (9.9, -1), (9.9, 7)]):
        with town.at(x, 0, z):
            potted_bush(town, np.random.default_rng(seed))
    return town


def house(town: Builder, width: float, storeys: int, color: Color, awning: bool) -> None:
    """Its front is at z = 0, and faces +Z."""
    half, height = width / 2, STOREY * storeys + 0.8
    town.box("plaster", (-half, 0, -4), (half, height, 0), color, "fblr")
    town.box("stone", (-half, 0, 0), (half, 0.7, 0.1), sides="ft")
    town.box("stone", (-half, 3.55, 0), (half, 3.75, 0.14), sides="fu")
    town.box("stone", (-half - 0.25, height, -4), (half + 0.25, height + 0.25, 0.45), sides="fblru")
    with town.at(0, height + 0.25, -1.8):
        town.hipped_roof("roof", width + 0.8, 4.9, 1.5)
    for storey in range(storeys):
        for x in (-0.32 * width, 0, 0.32 * width):
            y = 2.1 + STOREY * storey + 0.2 * (storey > 0)
            if color == OCHRE and storey > 0 and x == 0:
                continue  # The sun is painted here.
            town.quad("window", (x, y, 0.07), (1.9, 0, 0), (0, -1.9, 0))
            town.box("stone", (x - 0.65, y - 1.07, 0), (x + 0.65, y - 0.95, 0.26), sides="fltru")
    if awning:
        cloth = (0.8, 0.16, 0.12) if color != OCHRE else (0.14, 0.42, 0.5)
        for n, x in enumerate(np.arange(-3, 3, 0.5)):
            edge = np.array([(x, 3.45, 0.1), (x, 2.75, 1.6), (x, 2.5, 1.6)])
            town.grid("painted", np.stack([edge, np.add(edge, (0.5, 0, 0))], axis=1), color=CREAM if n % 2 else cloth)


def arch(town: Builder, radius: float = 1.35, spring: float = 3.2, top: float = 5.3, half: float = 0.4) -> None:
    """One bay, with the pier to its -X."""
    angles = np.linspace(np.pi, 0, 13)
    curve = np.stack([radius * np.cos(angles), spring + radius * np.sin(angles), 0 * angles + half], axis=-1)
    wall = np.stack([curve * (1, 0, 1) + (0, top, 0), curve])
    for degrees in (0, 180):
        with town.at(0, 0, 0, degrees):
            town.grid("stone", wall, wall[..., :2] * (1, -1))
    town.grid("stone", np.stack([curve, curve * (1, 1, -1)]))
    with town.at(-radius - 0.35, 0, 0):
        town.box("stone", (-0.36, 0, -half - 0.1), (0.36, top, half + 0.1), sides="fblr")
        town.box("stone", (-0.46, spring - 0.2, -0.6), (0.46, spring, 0.6), sides="fblru")
        with town.at(0, top + 0.35, 0):
            town.lathe(
                "stone", [(0.01, 1.1), (0.1, 0.92), (0.3, 0.75), (0.28, 0.5), (0.08, 0.22), (0.24, 0)], segments=8
            )


def tower(town: Builder) -> None:
    town.box("brick", (-2.2, 0, -2.2), (2.2, 13, 2.2), sides="fblr")
    for y in (5.35, 13, 16.3):
        town.box("stone", (-2.45, y, -2.45), (2.45, y + 0.35, 2.45), sides="fblrtu")
    for degrees in range(0, 360, 90):
        with town.at(0, 0, 0, degrees):
            town.box("brick", (1.7, 0, 1.7), (2.32, 13, 2.32), sides="fblr")
            town.box("stone", (1.35, 13.35, 1.35), (2.1, 16.3, 2.1), sides="fblr")
            town.box("stone", (-0.17, 13.35, 1.7), (0.17, 16.3, 2.04), sides="fblr")
            town.quad("clock", (0, 10.6, 2.3), (2.5, 0, 0), (0, -2.5, 0))
    with town.at(0, 16.65, 0):
        town.hipped_roof("painted", 4.4, 4.4, 4.2, (0.34, 0.62, 0.52))


def pool(town: Builder) -> None:
    town.face("water", (-2.3, WATER_LEVEL, -5.2), (4.6, 0, 0), (0, 0, 11.4))
    for x in (-2.7, 2.3):
        town.box("stone", (x, 0, -5.6), (x + 0.4, 0.2, 6.6))
    for z in (-5.6, 6.2):
        town.box("stone", (-2.3, 0, z), (2.3, 0.2, z + 0.4), sides="fbt")
    with town.at(BALL[0], 0, BALL[2]):
        town.lathe(
            "painted",
            [(0.3, 1.62), (0.62, 1.55), (0.5, 1.35), (0.3, 1.1), (0.3, 0.7), (0.55, 0.4), (0.9, 0.3), (0.9, 0)],
            (0.9, 0.86, 0.78),
            segments=14,
        )
    angles = np.linspace(0.001, np.pi, 17)
    with town.at(*BALL):
        town.lathe("mirror", np.stack([np.sin(angles), np.cos(angles)], axis=-1), segments=32)


def glasshouse(town: Builder, half: float = 2, eaves: float = 2.7) -> None:
    for degrees in range(0, 360, 90):
        with town.at(0, 0, 0, degrees):
            town.box("brick", (-half, 0, half - 0.2), (half, 0.55, half), sides="fbt")
            town.quad("glass", (0, (eaves + 0.55) / 2, half - 0.1), (2 * half - 0.2, 0, 0), (0, 0.55 - eaves, 0))
            for x in (-1, 0, 1, half - 0.1):
                town.box("painted", (x - 0.04, 0.55, half - 0.14), (x + 0.04, eaves, half - 0.06), IRON, "fblr")
            for y, depth in ((2.1, 0.05), (eaves, 0.14)):
                town.box("painted", (-half, y, half - 0.16), (half, y + depth, half), IRON, "fbu")
            for x in (0, half - 0.05):
                rib = np.array([(0, eaves + 1.68, 0), (x, eaves + 0.18, half - 0.05)])
                town.grid(
                    "painted",
                    np.stack([np.subtract(rib, (0.04, 0.04, 0)), np.add(rib, (0.04, 0.04, 0))], axis=1),
                    color=IRON,
                )
    with town.at(0, eaves + 0.14, 0):
        town.hipped_roof("glass", 2 * half - 0.1, 2 * half - 0.1, 1.5)
    for seed, (x, z) in enumerate([(0.8, -0.8), (-0.8, -0.4), (0.3, 0.9)]):
        with town.at(x, 0.4, z):
            potted_bush(town, np.random.default_rng(seed + 9))


def leaves(
    town: Builder, material: str, radii: tuple[float, ...], size: float, count: int, random: np.random.Generator
) -> None:
    for _ in range(count):
        outward = unit(random.normal(size=3))
        right = unit(np.cross(outward + random.normal(size=3) * 0.7, random.normal(size=3)))
        down = unit(np.cross(right, outward + random.normal(size=3) * 0.7))
        town.quad(material, outward * radii * random.uniform(0.45, 1), size * right, size * down)


def tree(town: Builder, size: float, random: np.random.Generator) -> None:
    town.lathe("painted", size * np.array([(0.06, 5), (0.14, 3), (0.17, 1), (0.26, 0)]), BARK, 7)
    town.box("stone", (-0.7, 0, -0.7), (0.7, 0.16, 0.7))
    with town.at(0, 4.7 * size, 0):
        leaves(town, "leaves", (2.0 * size, 1.6 * size, 2.0 * size), 2 * size, 56, random)


def potted_bush(town: Builder, random: np.random.Generator) -> None:
    town.lathe("painted", [(0.3, 0.52), (0.4, 0.55), (0.38, 0.42), (0.33, 0.2), (0.24, 0)], CLAY, 12)
    with town.at(0, 0.92, 0):
        leaves(town, "bush", (0.3, 0.3, 0.3), 0.75, 18, random)


def lantern(town: Builder) -> None:
    town.lathe("painted", [(0.12, 3), (0.04, 2.85), (0.05, 1), (0.1, 0.8), (0.1, 0.2), (0.2, 0)], IRON, 8)
    town.lathe("lamp", [(0.22, 3.45), (0.12, 3)], segments=6)
    town.lathe("painted", [(0.01, 3.78), (0.07, 3.6), (0.29, 3.44)], IRON, 6)
