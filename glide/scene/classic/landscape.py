"""Drawing a terrain: the light on its landblocks, and the texture of each cell (docs/reference/scene.md §3, §7.4)."""

import math
from functools import cache
from itertools import pairwise

import numpy as np
from PIL import Image

from glide.scene.arrays import Array, Floats, floats
from glide.scene.classic.style import Style, lit_pass
from glide.scene.description import Textures
from glide.scene.lighting import Daylight
from glide.scene.painter import Painter, Pass, Sampler
from glide.scene.pictures import Picture
from glide.scene.relief import relief_colors
from glide.scene.terrain import BLOCK, Blocks, Ground, cell_corners
from glide.scene.textures import MAX_SIDE, TextureLibrary, color_sheet
from glide.scene.view import RGB, ST0, View

FIRST_TEXEL, TEXEL_SPAN = 1, 253

_BLOCKS_AT_ONCE = 256  # Bounds the memory of a view that takes in a whole large grid.

# The image corner, as (right, down), at a cell's SW, SE, NW and NE, for each count of counter-clockwise turns.
_TURNED = np.array([np.rot90([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], turns)[::-1].reshape(4, 2) for turns in range(4)])


class Tiles:
    """A whole texture on each cell."""

    def __init__(self, ground: Ground, textures: TextureLibrary) -> None:
        sheets = [textures.color(Picture.of(tile)) for tile in ground.settings.tiles]
        self._cells = ground.cells
        self._passes = [lit_pass(Sampler(sheet.texture)) for sheet in sheets]
        self._texels = floats([(FIRST_TEXEL + TEXEL_SPAN * _TURNED) * sheet.scale / 256 for sheet in sheets])

    def state(self, number: int) -> Pass:
        return self._passes[number]

    def cover(self, j: Array, i: Array) -> tuple[Array, Floats]:
        """For each cell, the number of its texture and the coordinates of its corners."""
        tiles, turns = (0 * j, 0 * j) if self._cells is None else self._cells[j, i, :2].T
        return tiles, self._texels[tiles, turns]


class Drape:
    """One picture over the grid. If it is too large for a texture, it is cut into pages that end where cells do."""

    _MARGIN = 8

    def __init__(self, ground: Ground, picture: Picture, textures: TextureLibrary) -> None:
        self._cells = np.maximum(np.array(ground.image_shape[::-1]) - 1, 1)
        image = picture.image()
        if max(image.size) <= MAX_SIDE:
            sheet = textures.color(picture)
            self._page_cells, self._scale = self._cells, sheet.scale
            self._passes = {0: lit_pass(Sampler(sheet.texture, clamp=(True, True)))}
        else:
            self._size = np.minimum(image.size, TEXEL_SPAN * self._cells)
            rgb = np.asarray(image.convert("RGBA").convert("RGB").resize(self._size.tolist()))
            self._image = Image.fromarray(np.pad(rgb, [(self._MARGIN, self._MARGIN)] * 2 + [(0, 0)], mode="edge"))
            self._page_cells = np.minimum(TEXEL_SPAN * self._cells // self._size, self._cells)
            self._scale, self._passes = floats([256, 256]), {}
        self._pages = -(-self._cells // self._page_cells)

    def state(self, number: int) -> Pass:
        if number not in self._passes:
            self._passes[number] = lit_pass(Sampler(color_sheet(self._page(number), Textures(), False, None).texture))
        return self._passes[number]

    def cover(self, j: Array, i: Array) -> tuple[Array, Floats]:
        cells = np.stack([i, j], axis=-1)
        pages = np.minimum(cells // self._page_cells, self._pages - 1)
        corners = np.minimum(cells[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)], self._cells)
        across = corners / self._page_cells - pages[:, None]
        texels = (FIRST_TEXEL + TEXEL_SPAN * (across * (1, -1) + (0, 1))) * self._scale / 256
        return pages[:, 1] * self._pages[0] + pages[:, 0], floats(texels)

    def _page(self, number: int) -> Image.Image:
        """It reaches a little past its cells, so that filtering finds the neighbouring page's colours there."""
        row, column = divmod(number, self._pages[0])
        extent = self._page_cells * self._size / self._cells
        corner = np.array([column * extent[0], self._size[1] - (row + 1) * extent[1]]) + self._MARGIN
        first = corner - FIRST_TEXEL * extent / TEXEL_SPAN
        box = *first.tolist(), *(first + MAX_SIDE * extent / TEXEL_SPAN).tolist()
        return self._image.transform((MAX_SIDE, MAX_SIDE), Image.Transform.EXTENT, box, Image.Resampling.BICUBIC)


class Landscape:
    def __init__(self, ground: Ground, daylight: Daylight, textures: TextureLibrary) -> None:
        self._ground = ground
        self._daylight = daylight
        settings = ground.settings
        self._covering: Tiles | Drape
        if settings.tiles:
            self._covering = Tiles(ground, textures)
        else:
            source = relief_colors(ground, daylight.direction) if settings.texture is None else settings.texture
            self._covering = Drape(ground, Picture.of(source), textures)
        # A block is lit when it is first seen. Until then its part of this array takes no memory.
        self._still_light = np.zeros((*ground.block_shape, BLOCK + 1, BLOCK + 1, 3), np.float32)
        self._is_lit = np.zeros(ground.block_shape, bool)

    def light(self, blocks: Blocks, tick: int) -> Floats:
        """(block, j, i, RGB)."""
        new = blocks.where(~self._is_lit[blocks])
        if len(new.rows):
            self._still_light[new] = self._daylight.on_terrain(self._ground.normals(new))
            self._is_lit[new] = True
        light: Floats = self._still_light[blocks]
        is_wet = self._ground.wet[blocks]
        if self._ground.marked is not None and is_wet.any():
            wet = blocks.where(is_wet)
            moved = self._daylight.on_terrain(self._ground.normals(wet, tick))
            light[is_wet] = np.where(self._ground.marked[wet.indices()][..., None], moved, light[is_wet])
        return light

    def draw(self, painter: Painter, view: View, tick: int, style: Style) -> None:
        blocks = self._ground.blocks_in(view)
        for start in range(0, len(blocks.rows), _BLOCKS_AT_ONCE):
            self._draw_blocks(painter, view, tick, style, blocks.where(slice(start, start + _BLOCKS_AT_ONCE)))

    def _draw_blocks(self, painter: Painter, view: View, tick: int, style: Style, blocks: Blocks) -> None:
        j, i = (indices.ravel() for indices in np.broadcast_arrays(*blocks.indices(0, BLOCK)))
        numbers, texels = self._covering.cover(j, i)

        # Cells are sorted by texture. Each has four vertices of its own, since its texture coordinates are its own.
        order = np.argsort(numbers, kind="stable")
        samples = _corner_samples()[: len(order)].take(order, axis=0).ravel()
        positions = self._ground.positions(blocks, tick).reshape(-1, 3).take(samples, axis=0)
        rgb = style.dimmed(self.light(blocks, tick)).reshape(-1, 3).take(samples, axis=0)
        texels = texels.take(order, axis=0).reshape(-1, 2)
        triangles = self._ground.triangles(blocks).reshape(-1, 6).take(order, axis=0)
        triangles += np.arange(0, len(samples), 4, dtype=np.int32)[:, None]

        used, starts = np.unique(numbers[order], return_index=True)
        for number, (start, stop) in zip(used.tolist(), pairwise([*starts.tolist(), len(order)]), strict=True):
            own = slice(4 * start, 4 * stop)
            cells = triangles[start:stop].reshape(-1, 3) - np.int32(own.start)
            projected = view.project(positions[own], cells, {RGB: rgb[own], ST0: texels[own]})
            if len(projected.triangles):
                style.draw(painter, self._covering.state(number), projected)


@cache
def _corner_samples() -> Array:
    """For the cells of blocks that follow one another, the numbers of their corners among the blocks' samples."""
    shape = _BLOCKS_AT_ONCE, BLOCK + 1, BLOCK + 1
    return cell_corners(np.arange(math.prod(shape)).reshape(shape)).reshape(-1, 4)
