"""Writes the island: a world in one palette, as a game's exporter would give it, and a scene file that shows it.

python examples/island/generate.py island
glide render island/island.toml -o island.gif
"""

import shutil
import struct
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import palette
from export import MIRRORED_REPEAT, Export, Faces
from numpy.typing import ArrayLike, NDArray

CELL, CELLS, STEP = 256, 48, 40
FRAMES = np.arange(8) / 8
SQUARE = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float64)
CAMP = np.array([-24 * CELL, STEP, -16 * CELL])
SEA, SAND, GRASS, ROCK = range(4)


def quads(material: int, corners: ArrayLike, uvs: ArrayLike = SQUARE, brightness: int = 0) -> Faces:
    """Each quad's corners run counter-clockwise from its lower left."""
    points = np.reshape(corners, (-1, 4, 3))
    coordinates = np.broadcast_to(uvs, (len(points), 4, 2))
    halves = [(0, 1, 3), (1, 2, 3)]
    return Faces(material, points[:, halves].reshape(-1, 3, 3), coordinates[:, halves].reshape(-1, 3, 2), brightness)


def land() -> NDArray[np.float64]:
    """The heights, indexed [north, west] from the origin. They are whole steps, as in the game."""
    north, west = np.indices((CELLS + 1, CELLS + 1))
    coast = 1 - np.hypot((west - 25) / 11, (north - 25) / 11.5) + 0.05 * palette.grain(11, 16)[north, west]
    hill = 1150 * np.exp(-(((west - 27) / 5) ** 2 + ((north - 28) / 3.6) ** 2))
    rough = 1 + 0.14 * palette.grain(12, 5)[north, west]
    return STEP * np.where(coast > 0, 1 + hill * rough // STEP, 0)


def terrain(export: Export, heights: NDArray[np.float64]) -> list[Faces]:
    """A cell takes a tile that changes between the covers at its corners."""
    inland = np.min([np.roll(heights, shift, axis) for shift in (-2, 2) for axis in (0, 1)], axis=0) > 0
    covers = np.select([heights == 0, heights > 520, inland], [SEA, ROCK, GRASS], SAND)
    cells = defaultdict(list)
    for north, west in np.ndindex(CELLS, CELLS):
        samples = [(north, west + 1), (north, west), (north + 1, west), (north + 1, west + 1)]
        lower_left, lower_right, upper_right, upper_left = (covers[sample] for sample in samples)
        corners = [(-CELL * w, heights[n, w], -CELL * n) for n, w in samples]
        cells[upper_left, upper_right, lower_left, lower_right].append(corners)

    parts = []
    for kinds, corners in cells.items():
        frames = []
        for phase in FRAMES if SEA in kinds else [0]:
            pictures = [palette.sea(phase), *map(palette.ground, ("sand", "grass", "rock"))]
            frames.append(
                palette.border(pictures[max(kinds)], pictures[min(kinds)], tuple(np.equal(kinds, max(kinds))))
            )
        name = "ground " + "".join(map(str, kinds))
        parts.append(quads(export.material(name, *frames, delay_ms=110, wrap=MIRRORED_REPEAT), corners))
    return parts


def lathe(material: int, sides: int, outline: list[tuple[float, float]], repeats: ArrayLike = (1, 1)) -> Faces:
    """Turns an outline of radii and heights about the Y axis."""
    angles = 2 * np.pi * (np.arange(sides + 1) + 0.5) / sides
    rings = np.array([np.stack([r * np.sin(angles), y + 0 * angles, r * np.cos(angles)], -1) for r, y in outline])
    corners = np.stack([rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]], axis=2)
    return quads(material, corners, SQUARE * repeats)


def fronds(material: int, height: float) -> Faces:
    corners, uvs = [], []
    for angle in np.arange(7) * 2 * np.pi / 7:
        out, side = np.array([np.sin(angle), 0, np.cos(angle)]), 34 * np.array([np.cos(angle), 0, -np.sin(angle)])
        spine = [reach * out + (0, height + rise, 0) for reach, rise in ((0, 0), (80, 34), (160, -26))]
        for n in range(2):
            corners.append([spine[n] + side, spine[n] - side, spine[n + 1] - side, spine[n + 1] + side])
            uvs.append((SQUARE + np.array([0, 1 - n])) / (1, 2))
    return quads(material, corners, uvs)


def settlement(export: Export) -> None:
    stone, wall = export.material("stone", palette.masonry()), export.material("wall", palette.wall())
    roof, leaf = export.material("roof", palette.roof()), export.material("leaf", palette.frond())
    wood = export.solid("wood", palette.shade("wood", 0.6))
    fire = export.material("fire", *map(palette.flame, FRAMES), delay_ms=71)

    house = export.mesh([lathe(wall, 4, [(170, -10), (170, 140)], (2, 1)), lathe(roof, 4, [(205, 130), (1, 260)], 2)])
    for x, z, degrees in (-330, -170, 50), (350, -110, -35):
        export.node("house", house, CAMP + np.array([x, 0, z]), degrees)
    shaft = lathe(stone, 8, [(125, -10), (115, 160), (105, 330), (130, 370), (130, 430)])
    export.node("tower", export.mesh([shaft, lathe(roof, 8, [(155, 425), (1, 590)], (1, 2))]), CAMP - (-40, 0, 380))
    palm = export.mesh([lathe(wood, 5, [(14, -10), (9, 120), (7, 290)]), fronds(leaf, 290)])
    for x, z in (-560, 150), (-720, -120), (560, 200), (690, -60), (-200, -520):
        export.node("palm", palm, CAMP + np.array([x, 0, z]), x)

    north, east = 96.0 * (np.indices((7, 12)).reshape(2, -1, 1) - np.reshape([2, 6], (2, 1, 1)))
    slabs = np.stack(np.broadcast_arrays(east + 96 * SQUARE[:, 0], 5, 96 * SQUARE[:, 1] - 96 - north), axis=-1)
    export.node("square", export.mesh([quads(stone, slabs, SQUARE / 2)]), CAMP)

    upright = (SQUARE * (90, -130) + (-45, 175)) @ np.array([(1, 0, 0), (0, 1, 0)])
    flames = quads(fire, [upright, upright[:, ::-1]], brightness=252)
    export.node("beacon", export.mesh([lathe(stone, 6, [(60, -10), (48, 45), (1, 46)], (1, 0.4)), flames]), CAMP, 30)
    export.light(CAMP + np.array([0, 130, 20]), (1.0, 0.6, 0.24), 3800)


def generate(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    export = Export()
    export.node("Terrain", export.mesh(terrain(export, land())))
    settlement(export)
    export.save(folder / "island.glb")
    (folder / "island.col").write_bytes(struct.pack("<II", 776, 0xB123) + palette.colors().tobytes())
    shutil.copy(Path(__file__).with_name("island.toml"), folder)


if __name__ == "__main__":
    generate(Path(sys.argv[1] if len(sys.argv) > 1 else "island"))
