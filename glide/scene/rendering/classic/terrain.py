"""Drawing a terrain: the light on its landblocks, and the texture of each cell (docs/reference/scene.md §3, §7.4)."""

import math
from functools import cache
from itertools import pairwise

import numpy as np
from PIL import Image

from glide import fitting
from glide.errors import AssetError
from glide.scene.arrays import Array, Floats, Indices, floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import BLOCK, Textures
from glide.scene.geometry.terrain import TILE_CORNERS, Blocks, TerrainGrid, cell_corners
from glide.scene.geometry.world import World
from glide.scene.projection.view import ALPHA, RGB, ST0, Projected, Slot, View
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.terrain_colors import terrain_colors
from glide.scene.rendering.classic.terrain_layers import OverlayLayer, RoadLayer, TerrainLayer
from glide.scene.rendering.passes import Pass, PassDrawer, Sampler, lit_pass
from glide.scene.rendering.shading import FrameShading
from glide.scene.rendering.textures import TextureLibrary, color_texture, same_sized, with_mipmaps

FIRST_TEXEL, TEXEL_SPAN = 1, 253

_BLOCKS_AT_ONCE = 256  # This bounds the memory that is used when the whole of a large grid is in view.


class TiledTexture:
    """Covers each cell with one whole tile."""

    def __init__(self, world: World, grid: TerrainGrid, textures: TextureLibrary) -> None:
        self._world, self._cells = world, grid.cells
        self._animations = [world.materials.animation(tile) for tile in grid.settings.tiles]
        fitted = [[textures.color(frame) for frame in same_sized(animation)] for animation in self._animations]
        # The texels of the smaller mip levels are too large for the inset to keep the opposite edge out.
        clamp = bool(textures.settings.mipmaps)
        self._passes = [[lit_pass(Sampler(frame.texture, clamp=(clamp, clamp))) for frame in tile] for tile in fitted]
        self._texels = floats([(FIRST_TEXEL + TEXEL_SPAN * TILE_CORNERS) * tile[0].scale / 256 for tile in fitted])

    def state(self, number: int) -> Pass:
        frames = self._passes[number]
        return frames[self._animations[number].index_at(self._world.seconds) if len(frames) > 1 else 0]

    def coordinates(self, j: Array, i: Array) -> tuple[Array, Floats]:
        """For each cell, the number of its texture and the coordinates of its corners."""
        tiles, turns = (0 * j, 0 * j) if self._cells is None else self._cells[j, i, :2].T
        return tiles, self._texels[tiles, turns]


class DrapedTexture:
    """Covers the grid with one picture. One that is too large for a texture is split into pages at cell edges."""

    _MARGIN = 8

    def __init__(self, grid: TerrainGrid, picture: Picture, textures: TextureLibrary) -> None:
        self._cells = np.maximum(np.array(grid.image_shape[::-1]) - 1, 1)
        self._mipmaps = textures.settings.mipmaps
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
            page = color_texture(self._page(number), Textures(), False, None)
            sampler = (
                Sampler(with_mipmaps(page).texture, clamp=(True, True)) if self._mipmaps else Sampler(page.texture)
            )
            self._passes[number] = lit_pass(sampler)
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
    def __init__(self, world: World, grid: TerrainGrid, global_light: GlobalLight, textures: TextureLibrary) -> None:
        self._world, self._grid = world, grid
        self._global_light = global_light
        settings = grid.settings
        self._texture: TiledTexture | DrapedTexture
        if settings.tiles:
            self._texture = TiledTexture(world, grid, textures)
        else:
            source = terrain_colors(grid, global_light.direction) if settings.texture is None else settings.texture
            self._texture = DrapedTexture(grid, Picture.of(source), textures)
        self._layers: list[TerrainLayer] = [OverlayLayer(overlay, grid, textures) for overlay in settings.overlays]
        for number, road in enumerate(settings.roads):
            try:
                self._layers.append(RoadLayer(road, grid, textures))
            except AssetError as error:
                raise AssetError(f"terrain.roads[{number}]: {error}") from error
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

    def draw(self, drawer: PassDrawer, view: View, shading: FrameShading) -> None:
        blocks = self._grid.blocks_in(view)
        for start in range(0, len(blocks.rows), _BLOCKS_AT_ONCE):
            self._draw_blocks(drawer, view, shading, blocks.where(slice(start, start + _BLOCKS_AT_ONCE)))

    def _draw_blocks(self, drawer: PassDrawer, view: View, shading: FrameShading, blocks: Blocks) -> None:
        tick = int(self._world.tick)
        j, i = (indices.ravel() for indices in np.broadcast_arrays(*blocks.indices(0, BLOCK)))
        numbers, texels = self._texture.coordinates(j, i)
        points = self._grid.positions(blocks, tick).reshape(-1, 3)
        light = shading.dimmed(self.light(blocks, tick)).reshape(-1, 3)
        splits = self._grid.triangles(blocks).reshape(-1, 6)

        def project(cells: Array, attributes: dict[Slot, Floats]) -> tuple[Projected, Indices]:
            """Cells share no vertices, because each has its own texture coordinates."""
            samples = _corner_samples().take(cells, axis=0).ravel()
            triangles = splits.take(cells, axis=0) + np.arange(0, len(samples), 4, dtype=np.int32)[:, None]
            attributes = attributes | {RGB: light.take(samples, axis=0)}
            return view.project_side(points.take(samples, axis=0), triangles.reshape(-1, 3), attributes, None, "front")

        order = np.argsort(numbers, kind="stable")
        (vertices, triangles), sources = project(order, {ST0: texels.take(order, axis=0).reshape(-1, 2)})
        numbers = numbers[order][sources >> 1].astype(np.intp)
        for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]):
            state = shading.fogged(self._texture.state(int(numbers[start])))
            drawer.draw(state, Projected(vertices, triangles[start:stop]))
        for layer in self._layers:
            cells, texels, alphas = layer.covered(j, i)
            if len(cells):
                projected, _ = project(cells, {ST0: floats(texels).reshape(-1, 2), ALPHA: alphas.reshape(-1, 1)})
                drawer.draw(shading.fogged(layer.state), projected)


@cache
def _corner_samples() -> Array:
    """For each cell of a run of blocks, the indices of its four corners among those blocks' samples."""
    shape = _BLOCKS_AT_ONCE, BLOCK + 1, BLOCK + 1
    return cell_corners(np.arange(math.prod(shape)).reshape(shape)).reshape(-1, 4)
