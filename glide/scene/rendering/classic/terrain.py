"""Drawing a terrain: the light on its landblocks, and the texture of each cell (docs/reference/scene.md §3, §7.4)."""

import math
from functools import cache
from itertools import pairwise

import numpy as np
from PIL import Image

from glide import fitting
from glide.scene.arrays import Array, Floats, floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import BLOCK, Textures
from glide.scene.geometry.terrain import Blocks, TerrainGrid, cell_corners
from glide.scene.geometry.view import RGB, ST0, View
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.lit_passes import FrameShading, lit_pass
from glide.scene.rendering.classic.terrain_colors import terrain_colors
from glide.scene.rendering.passes import Pass, PassDrawer, Sampler
from glide.scene.rendering.textures import TextureLibrary, color_texture

FIRST_TEXEL, TEXEL_SPAN = 1, 253

_BLOCKS_AT_ONCE = 256  # This bounds the memory that is used when the whole of a large grid is in view.

# The image corner, as (right, down), at a cell's SW, SE, NW and NE, for each count of counter-clockwise turns.
_TURNED = np.array([np.rot90([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], turns)[::-1].reshape(4, 2) for turns in range(4)])


class TiledTexture:
    """Covers each cell with one whole tile."""

    def __init__(self, grid: TerrainGrid, textures: TextureLibrary) -> None:
        fitted_textures = [textures.color(Picture.of(tile)) for tile in grid.settings.tiles]
        self._cells = grid.cells
        self._passes = [lit_pass(Sampler(fitted.texture)) for fitted in fitted_textures]
        self._texels = floats([(FIRST_TEXEL + TEXEL_SPAN * _TURNED) * fitted.scale / 256 for fitted in fitted_textures])

    def state(self, number: int) -> Pass:
        return self._passes[number]

    def coordinates(self, j: Array, i: Array) -> tuple[Array, Floats]:
        """For each cell, the number of its texture and the coordinates of its corners."""
        tiles, turns = (0 * j, 0 * j) if self._cells is None else self._cells[j, i, :2].T
        return tiles, self._texels[tiles, turns]


class DrapedTexture:
    """Covers the grid with one picture. One that is too large for a texture is split into pages at cell edges."""

    _MARGIN = 8

    def __init__(self, grid: TerrainGrid, picture: Picture, textures: TextureLibrary) -> None:
        self._cells = np.maximum(np.array(grid.image_shape[::-1]) - 1, 1)
        image = picture.image()
        if max(image.size) <= fitting.MAX_SIDE:
            fitted = textures.color(picture)
            self._page_cells, self._scale = self._cells, fitted.scale
            self._passes = {0: lit_pass(Sampler(fitted.texture, clamp=(True, True)))}
        else:
            self._size = np.minimum(image.size, TEXEL_SPAN * self._cells)
            rgb = np.asarray(image.convert("RGBA").convert("RGB").resize(self._size.tolist()))
            self._image = Image.fromarray(np.pad(rgb, [(self._MARGIN, self._MARGIN)] * 2 + [(0, 0)], mode="edge"))
            self._page_cells = np.minimum(TEXEL_SPAN * self._cells // self._size, self._cells)
            self._scale, self._passes = floats([256, 256]), {}
        self._pages = -(-self._cells // self._page_cells)

    def state(self, number: int) -> Pass:
        if number not in self._passes:
            self._passes[number] = lit_pass(Sampler(color_texture(self._page(number), Textures(), False, None).texture))
        return self._passes[number]

    def coordinates(self, j: Array, i: Array) -> tuple[Array, Floats]:
        cells = np.stack([i, j], axis=-1)
        pages = np.minimum(cells // self._page_cells, self._pages - 1)
        corners = np.minimum(cells[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)], self._cells)
        across = corners / self._page_cells - pages[:, None]
        texels = (FIRST_TEXEL + TEXEL_SPAN * (across * (1, -1) + (0, 1))) * self._scale / 256
        return pages[:, 1] * self._pages[0] + pages[:, 0], floats(texels)

    def _page(self, number: int) -> Image.Image:
        """A page reaches a little past its cells, so that filtering finds the next page's colours there."""
        row, column = divmod(number, self._pages[0])
        extent = self._page_cells * self._size / self._cells
        corner = np.array([column * extent[0], self._size[1] - (row + 1) * extent[1]]) + self._MARGIN
        first = corner - FIRST_TEXEL * extent / TEXEL_SPAN
        box = *first.tolist(), *(first + fitting.MAX_SIDE * extent / TEXEL_SPAN).tolist()
        return self._image.transform(
            (fitting.MAX_SIDE, fitting.MAX_SIDE), Image.Transform.EXTENT, box, Image.Resampling.BICUBIC
        )


class TerrainRenderer:
    def __init__(self, grid: TerrainGrid, global_light: GlobalLight, textures: TextureLibrary) -> None:
        self._grid = grid
        self._global_light = global_light
        settings = grid.settings
        self._texture: TiledTexture | DrapedTexture
        if settings.tiles:
            self._texture = TiledTexture(grid, textures)
        else:
            source = terrain_colors(grid, global_light.direction) if settings.texture is None else settings.texture
            self._texture = DrapedTexture(grid, Picture.of(source), textures)
        # A block is lit when it is first seen. Until then its part of this array takes no memory.
        self._still_light = np.zeros((*grid.block_shape, BLOCK + 1, BLOCK + 1, 3), np.float32)
        self._is_lit = np.zeros(grid.block_shape, bool)

    def light(self, blocks: Blocks, tick: int) -> Floats:
        """The light at each sample, as (block, j, i, RGB)."""
        new = blocks.where(~self._is_lit[blocks])
        if len(new.rows):
            self._still_light[new] = self._global_light.on_terrain(self._grid.normals(new))
            self._is_lit[new] = True
        light: Floats = self._still_light[blocks]
        is_wet = self._grid.wet[blocks]
        if self._grid.marked is not None and is_wet.any():
            wet = blocks.where(is_wet)
            moved = self._global_light.on_terrain(self._grid.normals(wet, tick))
            light[is_wet] = np.where(self._grid.marked[wet.indices()][..., None], moved, light[is_wet])
        return light

    def draw(self, drawer: PassDrawer, view: View, tick: int, shading: FrameShading) -> None:
        blocks = self._grid.blocks_in(view)
        for start in range(0, len(blocks.rows), _BLOCKS_AT_ONCE):
            self._draw_blocks(drawer, view, tick, shading, blocks.where(slice(start, start + _BLOCKS_AT_ONCE)))

    def _draw_blocks(self, drawer: PassDrawer, view: View, tick: int, shading: FrameShading, blocks: Blocks) -> None:
        j, i = (indices.ravel() for indices in np.broadcast_arrays(*blocks.indices(0, BLOCK)))
        numbers, texels = self._texture.coordinates(j, i)

        # Cells are sorted by texture. They share no vertices, because each has its own texture coordinates.
        order = np.argsort(numbers, kind="stable")
        samples = _corner_samples()[: len(order)].take(order, axis=0).ravel()
        positions = self._grid.positions(blocks, tick).reshape(-1, 3).take(samples, axis=0)
        rgb = shading.dimmed(self.light(blocks, tick)).reshape(-1, 3).take(samples, axis=0)
        texels = texels.take(order, axis=0).reshape(-1, 2)
        triangles = self._grid.triangles(blocks).reshape(-1, 6).take(order, axis=0)
        triangles += np.arange(0, len(samples), 4, dtype=np.int32)[:, None]

        used, starts = np.unique(numbers[order], return_index=True)
        for number, (start, stop) in zip(used.tolist(), pairwise([*starts.tolist(), len(order)]), strict=True):
            own = slice(4 * start, 4 * stop)
            cells = triangles[start:stop].reshape(-1, 3) - np.int32(own.start)
            projected = view.project(positions[own], cells, {RGB: rgb[own], ST0: texels[own]})
            if len(projected.triangles):
                shading.draw(drawer, self._texture.state(number), projected)


@cache
def _corner_samples() -> Array:
    """For each cell of a run of blocks, the indices of its four corners among those blocks' samples."""
    shape = _BLOCKS_AT_ONCE, BLOCK + 1, BLOCK + 1
    return cell_corners(np.arange(math.prod(shape)).reshape(shape)).reshape(-1, 4)
