"""Drawing a terrain: the light on its landblocks, and the texture of each cell (docs/reference/scene.md §3, §7.4)."""

from itertools import pairwise

import numpy as np
from PIL import Image

from glide import fitting
from glide.errors import AssetError
from glide.scene.arrays import Array, Floats, floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import BLOCK, Textures
from glide.scene.geometry.terrain import TILE_CORNERS, Blocks, TerrainGrid
from glide.scene.geometry.world import World
from glide.scene.projection.view import ALPHA, ST0, Projected, View
from glide.scene.rendering.classic.lighting import GlobalLight
from glide.scene.rendering.classic.terrain_colors import terrain_colors
from glide.scene.rendering.classic.terrain_layers import OverlayLayer, RoadLayer, TerrainLayer
from glide.scene.rendering.classic.terrain_mesh import BLOCKS_AT_ONCE, Cells, TerrainMesh
from glide.scene.rendering.passes import Pass, PassDrawer, Sampler, lit_pass
from glide.scene.rendering.shading import FrameShading
from glide.scene.rendering.textures import TextureLibrary, color_texture, same_sized, with_mipmaps

FIRST_TEXEL, TEXEL_SPAN = 1, 253

_KEPT_MESHES = 8


class TiledTexture:
    """Covers each cell with one whole tile."""

    def __init__(self, world: World, grid: TerrainGrid, textures: TextureLibrary) -> None:
        self._world, self._cells = world, None if grid.cells is None else np.ascontiguousarray(grid.cells)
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
        if self._cells is None:
            return 0 * j, np.broadcast_to(self._texels[0, 0], (len(j), 4, 2))
        tiles, turns, _ = self._cells.reshape(-1, 3).take(j * self._cells.shape[1] + i, axis=0).T
        return tiles, self._texels.reshape(-1, 4, 2).take(4 * tiles.astype(np.intp) + turns, axis=0)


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
        self._meshes: dict[bytes, TerrainMesh] = {}
        """The last frame's, by their blocks. The blocks in view change far less often than the camera moves."""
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
        earlier, self._meshes = self._meshes, {}
        for start in range(0, len(blocks.rows), BLOCKS_AT_ONCE):
            some = blocks.where(slice(start, start + BLOCKS_AT_ONCE))
            key = some.rows.tobytes() + some.columns.tobytes()
            mesh = earlier.get(key) or self._mesh_of(some)
            self._move_water(mesh, shading)
            self._draw_mesh(drawer, view, shading, mesh)
            if len(self._meshes) < _KEPT_MESHES:
                self._meshes[key] = mesh

    def _mesh_of(self, blocks: Blocks) -> TerrainMesh:
        j, i = (indices.ravel() for indices in np.broadcast_arrays(*blocks.indices(0, BLOCK)))
        numbers, texels = self._texture.coordinates(j, i)
        splits = self._grid.triangles(blocks).reshape(-1, 6)
        order = np.argsort(numbers, kind="stable")
        ground = Cells.of(order, splits, {ST0: texels.take(order, axis=0).reshape(-1, 2)})
        layers = [
            (layer.state, Cells.of(cells, splits, {ST0: floats(st).reshape(-1, 2), ALPHA: alphas.reshape(-1, 1)}))
            for layer in self._layers
            for cells, st, alphas in [layer.covered(j, i)]
            if len(cells)
        ]
        return TerrainMesh(blocks, ground, numbers[order].astype(np.intp), layers)

    def _move_water(self, mesh: TerrainMesh, shading: FrameShading) -> None:
        """Give a new mesh its positions and light, or an older one those of the water at this tick."""
        tick = int(self._world.tick)
        if mesh.tick != tick:
            chosen = np.ones(len(mesh.blocks.rows), bool) if mesh.tick is None else self._grid.wet[mesh.blocks]
            if chosen.any():
                blocks = mesh.blocks.where(chosen)
                mesh.update(chosen, self._grid.positions(blocks, tick), shading.dimmed(self.light(blocks, tick)))
            mesh.tick = tick

    def _draw_mesh(self, drawer: PassDrawer, view: View, shading: FrameShading, mesh: TerrainMesh) -> None:
        (vertices, triangles), sources = mesh.ground.project(view)
        starts = sources.searchsorted(mesh.first_triangles).tolist()
        for number, (start, stop) in zip(mesh.texture_numbers, pairwise(starts), strict=True):
            if start < stop:
                drawer.draw(shading.fogged(self._texture.state(number)), Projected(vertices, triangles[start:stop]))
        for state, cells in mesh.layers:
            drawer.draw(shading.fogged(state), cells.project(view)[0])
