"""A terrain's geometry: landblocks, diagonals, normals and heights (docs/reference/scene.md §3).

Grids are indexed [j, i], north then east. Normals are (east, north, up), and positions are in the world's axes.
Everything is worked out for the blocks asked for, so the cost of a frame does not depend on the size of the grid.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glide.scene.arrays import Array, Bytes, Doubles, Floats, Indices, Mask, floats
from glide.scene.description.tables import BLOCK, Terrain
from glide.scene.geometry import water
from glide.scene.geometry.heightmap import read_grids
from glide.scene.geometry.terrain_normals import SPLITS, central_normals, incident_normals
from glide.scene.projection.view import View

TILE_CORNERS = np.array([np.rot90([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], n)[::-1].reshape(4, 2) for n in range(4)])
"""The image corner, as (right, down), at a cell's SW, SE, NW and NE, for each count of counter-clockwise turns."""


def split_hash(x: ArrayLike, y: ArrayLike) -> Array:
    x, y = (np.atleast_1d(np.asarray(n, np.int64)).astype(np.uint32) for n in (x, y))
    return 0x0CCAC033 * x * y - 0x421BE3BD * x + 0x6C1AC587 * y - 0x519B8F25


def cell_corners(samples: Array) -> Array:
    """Turn (block, j, i, ...) of samples into (block, j, i, corner, ...) of cells."""
    return np.stack([samples[:, :-1, :-1], samples[:, :-1, 1:], samples[:, 1:, :-1], samples[:, 1:, 1:]], axis=3)


class Blocks(NamedTuple):
    """A list of landblocks, given by their rows and columns."""

    rows: Array
    columns: Array

    def where(self, chosen: Array | slice) -> "Blocks":
        return Blocks(self.rows[chosen], self.columns[chosen])

    def indices(self, start: int = 0, stop: int = BLOCK + 1) -> tuple[Array, Array]:
        """The j and i of each block's samples, which broadcast to (block, j, i). Cells are `indices(0, BLOCK)`."""
        steps = np.arange(start, stop)
        return BLOCK * self.rows[:, None, None] + steps[:, None], BLOCK * self.columns[:, None, None] + steps


class TerrainGrid:
    """A loaded terrain."""

    def __init__(self, settings: Terrain) -> None:
        self.settings = settings
        self.origin: Doubles = np.insert(np.array(settings.position, np.float64), 1, 0)
        """Where the south-west sample would be in the world, if it had no height."""
        heights, cells, self.has_sea = read_grids(settings)
        self.image_shape: tuple[int, int] = heights.shape
        self.heights: Floats = _whole_blocks(heights)
        self.cells: Bytes | None = None if cells is None else _whole_blocks(cells)
        """For each sample its water type, and the tile and turns of the cell to its north-east."""

        self.moving: Mask | None = None
        self.marked: Mask | None = None
        if self.cells is not None and settings.waves.amplitude:
            self.moving = water.moving_samples(self.cells[..., 2])
            self.marked = water.marked_samples(self.moving)
        amplitude = 0 if self.moving is None else settings.waves.amplitude
        self._lowest = _over_blocks(np.minimum, self.heights) - amplitude / 2
        self._highest = _over_blocks(np.maximum, self.heights) + amplitude * 1.5
        self.block_shape: tuple[int, int] = self._lowest.shape
        self.wet = np.zeros(self.block_shape, bool) if self.marked is None else _over_blocks(np.maximum, self.marked)
        """Whether waves change anything in each block."""

    def bounds(self) -> tuple[Doubles, Doubles]:
        north, east = np.multiply(self.block_shape, BLOCK * self.settings.cell_size)
        low, high = np.array([(0, self._lowest.min(), -north), (east, self._highest.max(), 0)]) + self.origin
        return low, high

    def to_cells(self, points: Doubles) -> Doubles:
        """Convert rows of the world's x and z to cells east and north of the first sample."""
        return (points - self.origin[::2]) * (1, -1) / self.settings.cell_size

    def blocks_in(self, view: View) -> Blocks:
        side = BLOCK * self.settings.cell_size
        (west, _, north), (east, _, south) = np.subtract(view.bounds(), self.origin)
        rows = np.arange(max(-south // side, 0), min(-north // side + 1, self.block_shape[0]), dtype=np.intp)
        columns = np.arange(max(west // side, 0), min(east // side + 1, self.block_shape[1]), dtype=np.intp)
        blocks = Blocks(rows.repeat(len(columns)), np.tile(columns, len(rows)))
        return blocks.where(view.sees_boxes(*self.boxes(blocks)))

    def boxes(self, blocks: Blocks) -> tuple[Doubles, Doubles]:
        side = BLOCK * self.settings.cell_size
        west, south = side * blocks.columns, -side * blocks.rows
        return (
            np.stack([west, self._lowest[blocks], south - side], axis=-1) + self.origin,
            np.stack([west + side, self._highest[blocks], south], axis=-1) + self.origin,
        )

    def positions(self, blocks: Blocks, tick: int | None = None) -> Floats:
        """The position of each block's 9x9 samples, as (block, j, i, xyz)."""
        east, north, up = self._points(*blocks.indices(), tick)
        x, _, z = floats(self.origin)
        return np.stack([x + east, up, z - north], axis=-1)

    def triangles(self, blocks: Blocks) -> Indices:
        """Each cell's two triangles as indices of its corners, in an array (block, j, i, 2, 3)."""
        return SPLITS[self.rising(*blocks.indices(0, BLOCK)).astype(np.intp)]

    def rising(self, j: Array, i: Array) -> Mask:
        if self.settings.split == "fixed":
            return np.zeros(np.broadcast_shapes(j.shape, i.shape), bool)
        x, y = self.settings.first_block
        rising: Mask = split_hash(BLOCK * x + i, BLOCK * y + j) >= 1 << 31
        return rising

    def normals(self, blocks: Blocks, tick: int | None = None) -> Floats:
        """Returns (block, j, i, 3). With a tick, every normal comes from the moved heights, even if it is unmarked."""
        j, i = blocks.indices(-1, BLOCK + 2)
        rows, columns = self.heights.shape
        points = np.stack(self._points(j.clip(0, rows - 1), i.clip(0, columns - 1), tick), axis=-1)
        if self.settings.normals == "central":
            return central_normals(points)

        j, i = j[:, :-1], i[..., :-1]
        counted = (j >= 0) & (j < rows - 1) & (i >= 0) & (i < columns - 1)
        if self.settings.block_seams:
            counted &= np.pad(np.ones((BLOCK, BLOCK), bool), 1)
        return incident_normals(points, self.rising(j, i), counted, self.settings.normals == "quantized")

    def height(self, x: float, z: float, tick: int | None = None) -> float | None:
        """The Y of the drawn ground at a place, or None outside the grid. Waves count only if there is a tick."""
        height = float(self.heights_at(np.array([x]), np.array([z]), tick)[0])
        return None if np.isnan(height) else height

    def heights_at(self, x: Array, z: Array, tick: int | None = None) -> Doubles:
        """Like `height`, but for arrays. A place outside the grid gives NaN."""
        rows, columns = self.heights.shape
        east, north = np.moveaxis(self.to_cells(np.stack(np.broadcast_arrays(x, z), axis=-1)), -1, 0)
        inside = (east >= 0) & (east <= columns - 1) & (north >= 0) & (north <= rows - 1)
        east, north = np.where(inside, east, 0), np.where(inside, north, 0)
        i, j = np.minimum(east.astype(np.intp), columns - 2), np.minimum(north.astype(np.intp), rows - 2)
        u, v = east - i, north - j
        sw, se, nw, ne = (self._heights(j + n // 2, i + n % 2, tick).astype(np.float64) for n in range(4))
        falling = np.where(
            u + v <= 1, sw + u * (se - sw) + v * (nw - sw), ne + (1 - u) * (nw - ne) + (1 - v) * (se - ne)
        )
        rising = np.where(u >= v, sw + u * (se - sw) + v * (ne - se), sw + u * (ne - nw) + v * (nw - sw))
        return np.where(inside, np.where(self.rising(j, i), rising, falling), np.nan)

    def _heights(self, j: Array, i: Array, tick: int | None) -> Floats:
        heights: Floats = self.heights[j, i]
        if tick is None or self.moving is None:
            return heights
        rows, columns = self.heights.shape
        raised = heights + water.wave_heights(self.settings.waves, i - columns // 2, j - rows // 2, tick)
        return np.where(self.moving[j, i], raised, heights)

    def _points(self, j: Array, i: Array, tick: int | None) -> tuple[Floats, ...]:
        size = np.float32(self.settings.cell_size)
        return np.broadcast_arrays(floats(i) * size, floats(j) * size, self._heights(j, i, tick))


def _over_blocks(combine: np.ufunc, grid: Array) -> Array:
    """Reduce each block's 9x9 samples, of which the last row and column are the next block's first."""
    for _ in range(2):
        inner = combine.reduce(grid[:-1].reshape(-1, BLOCK, grid.shape[1]), axis=1)
        grid = combine(inner, grid[BLOCK::BLOCK]).T
    return grid


def _whole_blocks(grid: Array) -> Array:
    extra = [(0, max(-(side - 1) % BLOCK, BLOCK + 1 - side)) for side in grid.shape[:2]]
    return np.pad(grid, extra + [(0, 0)] * (grid.ndim - 2), mode="edge")
