"""Geometry as grids of points. Each grid is one chart of a lightmap, which makes unwrapping trivial."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from noise import Field
from numpy.typing import ArrayLike

import glide

Color = tuple[float, float, float]
WHITE = 1.0, 1.0, 1.0
SQUARE = np.dstack(np.meshgrid([0.0, 1], [0.0, 1]))
"""The corners of the unit square, as a grid."""


def unit(vectors: Field) -> Field:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def resampled(grid: Field, shape: tuple[int, int], inset: float = 0) -> Field:
    """Resample bilinearly from edge to edge. The outer samples are moved inward by `inset` of a step."""
    for count in shape:
        steps = np.arange(count, dtype=float).clip(inset, count - 1 - inset) / (count - 1) * (len(grid) - 1)
        weights = (1 - np.abs(steps[:, None] - np.arange(len(grid)))).clip(0)
        grid = np.tensordot(weights, grid, 1).swapaxes(0, 1)
    return grid


@dataclass(eq=False)
class Chart:
    """Arrays are (row, column, value). From the front, rows run down and columns to the right."""

    material: str
    points: Field
    normals: Field
    uvs: Field
    color: Color
    corner: tuple[int, int] = (0, 0)
    shape: tuple[int, int] = (2, 2)
    """The chart's size in the lightmap, starting at `corner`. Its edges run through the outer texels' centres."""

    @property
    def triangles(self) -> np.ndarray:
        return glide.grid_triangles(*self.points.shape[:2])[:, ::-1]

    @property
    def extent(self) -> Field:
        """Its height and width in metres."""
        steps = (np.linalg.norm(np.diff(self.points, axis=axis), axis=-1) for axis in (0, 1))
        return np.array([lengths.sum(axis=axis).max() for axis, lengths in enumerate(steps)])

    def lightmap_uvs(self, side: int) -> Field:
        rows, columns = (np.linspace(0, n - 1, count) for n, count in zip(self.shape, self.points.shape, strict=False))
        return (np.dstack(np.meshgrid(columns, rows)) + self.corner[::-1] + 0.5) / side


def pack(charts: list[Chart], side: int) -> None:
    """Place charts on shelves in a square lightmap, as densely as they will fit."""
    extents = np.array([chart.extent for chart in charts])
    for density in 24 * 0.96 ** np.arange(150):
        shapes = np.ceil(density * extents).astype(int).clip(1, side - 1) + 1
        left = top = bottom = 0
        for n in np.argsort(-shapes[:, 0], kind="stable"):
            rows, columns = charts[n].shape = tuple(shapes[n].tolist())
            if left + columns > side:
                left, top = 0, bottom
            charts[n].corner = top, left
            left, bottom = left + columns, max(bottom, top + rows)
        if bottom <= side:
            return
    raise ValueError(f"the charts of {charts[0].material} do not fit in {side} texels")


class Builder:
    """Collects charts. Lengths are in metres, and so are texture coordinates unless a shape says otherwise."""

    def __init__(self) -> None:
        self.charts: list[Chart] = []
        self._turn, self._origin = np.eye(3), np.zeros(3)

    @contextmanager
    def at(self, x: float, y: float, z: float, degrees: float = 0) -> Iterator[None]:
        """Build about another origin, turned about Y."""
        before = self._turn, self._origin
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        self._origin = self._origin + self._turn @ (x, y, z)
        self._turn = self._turn @ [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)]
        yield
        self._turn, self._origin = before

    def grid(
        self, material: str, points: Field, uvs: Field | None = None, color: Color = WHITE, normals: Field | None = None
    ) -> None:
        if normals is None:
            normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
        if uvs is None:
            steps = (np.linalg.norm(np.diff(points, axis=a, prepend=points.take([0], a)), axis=-1) for a in (1, 0))
            uvs = np.dstack([lengths.cumsum(axis) for axis, lengths in zip((1, 0), steps, strict=True)])
        points, normals = (points @ self._turn.T + self._origin).round(5), normals @ self._turn.T
        self.charts.append(Chart(material, points, normals, uvs, color))

    def face(self, material: str, corner: ArrayLike, right: ArrayLike, down: ArrayLike, color: Color = WHITE) -> None:
        """A rectangle, from its upper left corner."""
        points = np.add(corner, SQUARE @ np.array([right, down], float))
        self.grid(material, points, points @ unit(np.array([right, down], float)).T, color)

    def quad(self, material: str, centre: ArrayLike, right: ArrayLike, down: ArrayLike, color: Color = WHITE) -> None:
        """A rectangle that shows its whole texture once."""
        self.grid(material, np.add(centre, (SQUARE - 0.5) @ np.array([right, down])), SQUARE, color)

    def box(self, material: str, low: ArrayLike, high: ArrayLike, color: Color = WHITE, sides: str = "fblrt") -> None:
        """`sides` are some of front (+Z), back, left, right, top and under."""
        (x, y, z), (far_x, top, far_z) = np.asarray(low), np.asarray(high)
        east, up, south = np.diag(np.subtract(high, low))
        faces = {
            "f": ((x, top, far_z), east, -up),
            "b": ((far_x, top, z), -east, -up),
            "l": ((x, top, z), south, -up),
            "r": ((far_x, top, far_z), -south, -up),
            "t": ((x, top, z), east, south),
            "u": ((x, y, far_z), east, -south),
        }
        for side in sides:
            self.face(material, *faces[side], color)

    def lathe(self, material: str, profile: ArrayLike, color: Color = WHITE, segments: int = 10) -> None:
        """Turn (radius, height) points, from the top down, about Y."""
        radii, heights = np.asarray(profile, float).T[..., None]
        angles = np.linspace(0, 2 * np.pi, segments + 1)

        def turned(out: Field, up: Field) -> Field:
            return np.dstack([out * np.sin(angles), up + 0 * angles, out * np.cos(angles)])

        normals = unit(turned(-np.gradient(heights, axis=0), np.gradient(radii, axis=0)))
        self.grid(material, turned(radii, heights), color=color, normals=normals)

    def hipped_roof(self, material: str, width: float, depth: float, rise: float, color: Color = WHITE) -> None:
        """The roof is centred on the origin, which is at the height of its eaves."""
        run = min(width, depth) / 2
        for degrees, (along, out) in zip((0, 90, 180, 270), [(width, depth), (depth, width)] * 2, strict=True):
            ridge, eaves = (along / 2 - run + 0.001, rise, out / 2 - run), (along / 2, 0, out / 2)
            points = np.array([ridge, eaves])[:, None] * [(-1, 1, 1), (1, 1, 1)]
            with self.at(0, 0, 0, degrees):
                self.grid(material, points, points @ unit(np.array([(1, 0, 0), (0, -rise, run)])).T, color)
