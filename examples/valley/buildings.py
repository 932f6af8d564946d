"""The valley's models, written as OBJ. Lengths are in metres."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

TEXTURED = "wall", "planks", "stone", "roof", "slate"
SOLID = {"white": (1, 0.98, 0.92), "red": (0.9, 0.2, 0.16), "gold": (1, 0.78, 0.2), "dark": (0.24, 0.17, 0.13)}
MATERIALS = "".join(f"newmtl {name}\nmap_Kd {name}.png\n" for name in TEXTURED) + "".join(
    f"newmtl {name}\nKd {red} {green} {blue}\n" for name, (red, green, blue) in SOLID.items()
)
METRES_PER_REPEAT = 3


class Obj:
    def __init__(self) -> None:
        self.lines = ["mtllib materials.mtl"]

    def __str__(self) -> str:
        return "\n".join(self.lines) + "\n"

    def face(self, material: str, corners: ArrayLike, normals: ArrayLike | None = None) -> None:
        """A polygon, counter-clockwise. Its texture runs along its first edge."""
        points = np.asarray(corners, float)
        along = points[1] - points[0]
        up = np.cross(np.cross(along, points[-1] - points[0]), along)
        axes = np.stack([along / np.linalg.norm(along), up / np.linalg.norm(up)], axis=1)
        rows = {"v": points, "vt": (points - points[0]) @ axes / METRES_PER_REPEAT, "vn": normals}
        rows = {keyword: np.asarray(values) for keyword, values in rows.items() if values is not None}
        for keyword, values in rows.items():
            self.lines += [" ".join([keyword, *(f"{value:.4f}" for value in row)]) for row in values]
        corner_names = ("/".join([str(n)] * len(rows)) for n in range(-len(points), 0))
        self.lines += [f"usemtl {material}", " ".join(["f", *corner_names])]

    def box(self, material: str, low: Sequence[float], high: Sequence[float]) -> None:
        (west, bottom, north), (east, top, south) = low, high
        plan = (west, south), (east, south), (east, north), (west, north)
        for (x0, z0), (x1, z1) in pairwise([*plan, plan[0]]):
            self.face(material, [(x0, bottom, z0), (x1, bottom, z1), (x1, top, z1), (x0, top, z0)])
        self.face(material, [(x, top, z) for x, z in plan])

    def lathe(self, materials: Sequence[str], profile: ArrayLike, sides: int = 12, length: float = 1) -> None:
        """Turn (radius, height) points about the Y axis, with smooth normals. Materials alternate from side to side."""
        points = np.asarray(profile, float)
        slopes = np.gradient(points, axis=0)
        normals = slopes[:, ::-1] * (1, -1) / np.linalg.norm(slopes, axis=1, keepdims=True)
        for side in range(sides):
            for ring in range(len(points) - 1):
                rings, angles = ring + np.array([0, 0, 1, 1]), (side + np.array([0, 1, 1, 0])) * 2 * np.pi / sides
                around = np.stack([np.sin(angles), np.ones(4), np.cos(angles)], axis=1)
                corners = points[rings][:, [0, 1, 0]] * around * (length, 1, 1)
                self.face(materials[side % len(materials)], corners, normals[rings][:, [0, 1, 0]] * around)


def house(half_length: float, storeys: int, roof: str) -> Obj:
    model, x, eaves = Obj(), half_length, 0.8 + 3 * storeys
    model.box("stone", (-x - 0.1, -2, -3.1), (x + 0.1, 0.8, 3.1))
    model.box("wall", (-x, 0.8, -3), (x, eaves, 3))
    model.box("planks", (-0.7, 0, 3), (0.7, 2.6, 3.2))
    model.box("stone", (x - 2, eaves, -1.3), (x - 1, eaves + 4.2, -0.3))
    for s in (1, -1):
        model.face("planks", [(s * x, eaves, 3 * s), (s * x, eaves, -3 * s), (s * x, eaves + 3, 0)])
        edge, low, ridge = s * (x + 0.5), eaves - 0.5, eaves + 3.2
        slope = np.array([(-edge, low, 3.7 * s), (edge, low, 3.7 * s), (edge, ridge, 0), (-edge, ridge, 0)])
        model.face(roof, slope)
        model.face("dark", slope[::-1])
        for a, b in pairwise(slope[[3, 0, 1, 2]]):
            model.face("dark", [a - (0, 0.25, 0), b - (0, 0.25, 0), b, a])
    return model


def church() -> Obj:
    model = house(6, 2, "slate")
    model.box("stone", (-10, -2, -2.1), (-5.8, 15, 2.1))
    model.box("dark", (-10.05, 11.5, -0.6), (-5.75, 13.8, 0.6))
    model.box("dark", (-8.5, 11.5, -2.15), (-7.3, 13.8, 2.15))
    eaves = [(-10.4, 15, 2.5), (-5.4, 15, 2.5), (-5.4, 15, -2.5), (-10.4, 15, -2.5)]
    model.face("dark", eaves[::-1])
    for a, b in pairwise([*eaves, eaves[0]]):
        model.face("slate", [a, b, (-7.9, 24, 0)])
    return model


def lighthouse() -> Obj:
    model = Obj()
    model.lathe(["stone"], [(3.6, -2), (3.3, 1.5), (2.6, 1.6)])
    for band in range(5):
        model.lathe([("white", "red")[band % 2]], [(2.7 - 0.2 * n, 1.5 + 3 * n) for n in (band, band + 1)])
    model.lathe(["dark"], [(1.7, 16.2), (2.6, 16.8), (2.6, 17.2), (1.3, 17.2)])
    model.lathe(["gold"], [(1.3, 17.2), (1.3, 19.2)])
    model.lathe(["red"], [(1.9, 19.2), (0.02, 21.4)])
    return model


def windmill() -> Obj:
    """Its sails turn, so they are in motion.py."""
    model = Obj()
    model.lathe(["white"], [(5.5, -4), (3.6, 15.2)])
    model.lathe(["roof"], [(4.3, 15.2), (3, 18), (0.02, 20.2)])
    return model


def boat() -> Obj:
    model = Obj()
    model.lathe(["red"], [(0.6, -0.5), (1.0, 0.2), (1.15, 0.8)], length=3.2)
    model.lathe(["planks"], [(1.15, 0.8), (0.02, 0.9)], length=3.2)
    model.box("dark", (0.5, 0.8, -0.07), (0.64, 9, 0.07))
    for sail in ([(-3.2, 1.6, 0.7), (0.45, 1.5, 0), (0.5, 8.8, 0)], [(0.8, 1.3, 0.5), (3.6, 1, 0), (0.7, 7.8, 0)]):
        model.face("white", sail, [(-0.5, 0.6, -0.6), (0, 0.3, 0.9), (-0.3, 0.9, 0)])
        model.face("white", sail[::-1])
    return model


def jetty() -> Obj:
    model = Obj()
    model.box("planks", (-14, 0.7, -1.2), (0, 1, 1.2))
    for x in np.arange(-13.8, 0, 3.4):
        for z in (-1.45, 1.15):
            model.box("dark", (x, -1, z), (x + 0.3, 1.7, z + 0.3))
    return model


def balloon() -> Obj:
    model = Obj()
    dome = [(7 * np.cos(angle) + 0.02, 13 + 7 * np.sin(angle)) for angle in np.radians(np.arange(-30, 91, 15))]
    model.lathe(["red", "gold", "white", "gold"], [(1.2, 3.4), (3.9, 6.5), *dome], sides=16)
    model.box("planks", (-0.9, 0, -0.9), (0.9, 1.3, 0.9))
    for x in (-0.9, 0.8):
        model.box("dark", (x, 1.3, -0.05), (x + 0.1, 3.5, 0.05))
    return model


def models() -> dict[str, Obj]:
    return {
        "cottage": house(4.5, 1, "roof"),
        "inn": house(4.5, 2, "roof"),
        **{make.__name__: make() for make in (church, lighthouse, windmill, boat, jetty, balloon)},
    }
