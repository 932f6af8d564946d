"""The triangles of some landblocks, in the form that is projected."""

import math
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from glide.scene.arrays import Array, Floats, Indices, Mask
from glide.scene.description.tables import BLOCK
from glide.scene.geometry.terrain import Blocks, cell_corners
from glide.scene.projection.view import RGB, Projected, Slot, View
from glide.scene.rendering.passes import Pass

BLOCKS_AT_ONCE = 256  # This bounds the memory that is used when the whole of a large grid is in view.

_SAMPLES = (BLOCK + 1) ** 2


class Cells(NamedTuple):
    """Cells share no vertices, because each has its own texture coordinates."""

    samples: Array
    """The sample of each vertex, counted through the blocks."""
    positions: Floats
    triangles: Indices
    attributes: dict[Slot, Floats]

    @classmethod
    def of(cls, cells: Array, splits: Indices, attributes: dict[Slot, Floats]) -> Self:
        """`cells` are places among the blocks' cells. Positions and light are left for `TerrainMesh.update`."""
        samples = _corner_samples().take(cells, axis=0).ravel()
        triangles = splits.take(cells, axis=0) + np.arange(0, len(samples), 4, dtype=np.int32)[:, None]
        positions, light = np.empty((2, len(samples), 3), np.float32)
        return cls(samples, positions, triangles.reshape(-1, 3), attributes | {RGB: light})

    def project(self, view: View) -> tuple[Projected, Indices]:
        return view.project_side(self.positions, self.triangles, self.attributes, None, "front")


class TerrainMesh:
    """The ground's cells are sorted by texture, and `numbers` gives the texture of each."""

    def __init__(self, blocks: Blocks, ground: Cells, numbers: Array, layers: list[tuple[Pass, Cells]]) -> None:
        self.blocks, self.ground, self.layers = blocks, ground, layers
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
        self.texture_numbers: list[int] = numbers[firsts].tolist()
        self.first_triangles = 2 * np.append(firsts, len(numbers)).astype(np.int32)
        self.tick: int | None = None
        """The time of its water, or None until it has been given positions."""
        self._points, self._light = np.empty((2, len(blocks.rows), _SAMPLES, 3), np.float32)

    def update(self, chosen: Mask, positions: Floats, light: Floats) -> None:
        """Set the samples of the chosen blocks."""
        self._points[chosen], self._light[chosen] = (new.reshape(-1, _SAMPLES, 3) for new in (positions, light))
        for cells in self.ground, *(cells for _, cells in self.layers):
            for source, target in (self._points, cells.positions), (self._light, cells.attributes[RGB]):
                # As single items of 12 bytes, rows are copied several times faster.
                source.reshape(-1, 3).view("V12").take(cells.samples, axis=0, out=target.view("V12"), mode="clip")


@cache
def _corner_samples() -> Array:
    """For each cell of a run of blocks, the indices of its four corners among those blocks' samples."""
    shape = BLOCKS_AT_ONCE, BLOCK + 1, BLOCK + 1
    return cell_corners(np.arange(math.prod(shape)).reshape(shape)).reshape(-1, 4)
