"""Overlays and roads, which are blended over a terrain's own triangles (docs/reference/scene.md §3.5)."""

from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from glide import fitting
from glide import glide2 as gr
from glide.errors import AssetError
from glide.scene import budget
from glide.scene.arrays import Array, Doubles, Floats, floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import Road, TerrainOverlay
from glide.scene.geometry.camera_path import spline_point
from glide.scene.geometry.terrain import TerrainGrid
from glide.scene.rendering.passes import BLENDED, LIT_TEXTURE, Pass, Sampler
from glide.scene.rendering.textures import TextureLibrary, alpha_texture

MAX_ROAD_CELLS = 200_000

_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])  # East and north, of a cell's SW, SE, NW and NE.
_STEPS_A_SPAN = 16
_VERGE = 0.12  # This share of a road's width fades out on each side.


class Covered(NamedTuple):
    """The cells that a layer covers, as places among those asked for, with each corner's coordinates and alpha."""

    cells: Array
    texels: Floats
    alphas: Floats


class TerrainLayer(Protocol):
    state: Pass

    def covered(self, j: Array, i: Array) -> Covered: ...


def _blended(sampler: Sampler) -> Pass:
    return Pass(
        LIT_TEXTURE, LIT_TEXTURE, (sampler,), blend=BLENDED, depth_test=gr.GR_CMP_EQUAL, depth_write=False, min_alpha=1
    )


class OverlayLayer:
    def __init__(self, settings: TerrainOverlay, grid: TerrainGrid, textures: TextureLibrary) -> None:
        fitted = textures.with_alpha(Picture.of(settings.texture))
        self.state = _blended(Sampler(fitted.texture))
        self._texels = floats((_CORNERS * (1, -1) + (0, 1)) * fitted.scale)
        mask = np.asarray(Picture.of(settings.mask).opacity().resize(grid.image_shape[::-1], Image.Resampling.BILINEAR))
        extra = [(0, whole - side) for whole, side in zip(grid.heights.shape, mask.shape, strict=True)]
        self._mask = np.pad(mask[::-1], extra, mode="edge")
        self._touches = (self._mask[:-1, :-1] | self._mask[:-1, 1:] | self._mask[1:, :-1] | self._mask[1:, 1:]) > 0

    def covered(self, j: Array, i: Array) -> Covered:
        cells = np.flatnonzero(self._touches[j, i])
        alphas = self._mask[j[cells, None] + _CORNERS[:, 1], i[cells, None] + _CORNERS[:, 0]]
        return Covered(cells, np.broadcast_to(self._texels, (len(cells), 4, 2)), floats(alphas))


class RoadLayer:
    """A corner's s is its distance from the road's middle line, and its t the distance along that line."""

    def __init__(self, settings: Road, grid: TerrainGrid, textures: TextureLibrary) -> None:
        rgba = Picture.of(settings.texture).rgba()
        size = fitting.fit_size(max(rgba.shape[1], 64), max(rgba.shape[0], 8), "up")
        texels = fitting.resize(rgba, size).copy()
        # The outermost texels are clear, so that clamping draws nothing beside the road.
        across = np.linspace(0, 1, size[0])
        texels[..., 3] = np.rint(texels[..., 3] * (np.minimum(across, 1 - across) / _VERGE).clip(0, 1))
        levels = fitting.mip_levels(texels) if textures.settings.mipmaps else [texels]
        levels = [level.copy() for level in levels if level.shape[1] >= 4]
        for level in levels:
            level[:, [0, -1], 3] = 0
        texture = alpha_texture(levels)
        self.state = _blended(Sampler(texture, clamp=(True, False)))

        cell = grid.settings.cell_size
        width, repeat = settings.width / cell, settings.width / cell * rgba.shape[0] / rgba.shape[1]
        line = _middle_line(grid.to_cells(np.array(settings.points, np.float64)))
        self._columns = grid.heights.shape[1] - 1
        self._numbers, nearest = _cells_near(line, width / 2 + 1, np.array(grid.heights.shape[::-1]) - 1)
        corners = np.stack(np.divmod(self._numbers, self._columns)[::-1], axis=-1)[:, None] + _CORNERS
        aside, along, beyond = _road_coordinates(line, corners, nearest)
        along = along / repeat
        st = np.stack([0.5 + aside / width, along - np.floor(along[:, :1])], axis=-1)
        self._texels = floats(st * texture.st_scale)
        self._alphas = floats(255 * (1 - beyond / 0.25).clip(0, 1))
        is_touched = (aside.min(axis=1) < width / 2) & (aside.max(axis=1) > -width / 2) & self._alphas.any(axis=1)
        self._numbers, self._texels, self._alphas = (a[is_touched] for a in (self._numbers, self._texels, self._alphas))
        if not len(self._numbers):
            raise AssetError("no part of it lies on the terrain")

    def covered(self, j: Array, i: Array) -> Covered:
        numbers = j * self._columns + i
        places = np.searchsorted(self._numbers, numbers).clip(max=len(self._numbers) - 1)
        cells = np.flatnonzero(self._numbers[places] == numbers)
        return Covered(cells, self._texels[places[cells]], self._alphas[places[cells]])


def _middle_line(points: Doubles) -> Doubles:
    """Points along the curve, in cells, about a quarter of a cell apart."""
    budget.spend_on_road(len(points), 0)
    steps = np.linspace(0, 1, _STEPS_A_SPAN * (len(points) - 1) + 1)
    curve = np.array([spline_point(points, step, loop=False) for step in steps])
    distances = np.append(0, np.cumsum(np.hypot(*np.diff(curve, axis=0).T)))
    if not 0 < distances[-1] <= MAX_ROAD_CELLS:
        raise AssetError(f"its length must be above 0, and at most {MAX_ROAD_CELLS:,} cells")
    places = np.linspace(0, distances[-1], int(4 * distances[-1]) + 2)
    return np.stack([np.interp(places, distances, axis) for axis in curve.T], axis=1)


def _cells_near(line: Doubles, reach: float, counts: Array) -> tuple[Array, Array]:
    """The sorted numbers of the cells within reach of a line, and the line's point that is nearest to each."""
    side = 2 * int(np.ceil(reach)) + 1
    if len(line) * side**2 > 36 * MAX_ROAD_CELLS:
        raise AssetError("it covers too many cells. Make it shorter or narrower")
    budget.spend_on_road(0, len(line) * side**2)
    offsets = np.indices((side, side)).reshape(2, -1).T - side // 2
    cells = (np.floor(line).astype(np.int64)[:, None] + offsets).reshape(-1, 2)
    points = np.repeat(np.arange(len(line)), len(offsets))
    is_inside = ((cells >= 0) & (cells < counts)).all(axis=1)
    cells, points = cells[is_inside], points[is_inside]
    order = np.argsort(np.hypot(*(cells + 0.5 - line[points]).T), kind="stable")
    numbers, firsts = np.unique((cells[:, 1] * counts[0] + cells[:, 0])[order], return_index=True)
    return numbers, points[order][firsts]


def _road_coordinates(line: Doubles, corners: Array, nearest: Array) -> tuple[Doubles, Doubles, Doubles]:
    """How far each corner lies to the right of the line, along it, and beyond one of its ends.

    A corner looks only at the part of the line that is near its cell, so that a cell between two bends follows one.
    """
    step = float(np.hypot(*(line[1] - line[0])))
    tangents = np.gradient(line, axis=0)
    tangents /= np.maximum(np.hypot(*tangents.T), 1e-12)[:, None]
    at = np.broadcast_to(nearest[:, None], corners.shape[:2])
    for _ in range(2):
        ahead = ((corners - line[at]) * tangents[at]).sum(axis=-1)
        at = (at + np.rint(ahead / step).astype(np.intp).clip(-4, 4)).clip(0, len(line) - 1)
    away = corners - line[at]
    along = at * step + (away * tangents[at]).sum(axis=-1)
    aside = away[..., 0] * tangents[at, 1] - away[..., 1] * tangents[at, 0]
    return aside, along, np.maximum(-along, along - step * (len(line) - 1))
