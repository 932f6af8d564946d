"""Reading a terrain's images as grids of heights and cells (docs/reference/scene.md §3.1)."""

from typing import NamedTuple

import numpy as np

from glide.errors import AssetError
from glide.images import MAX_PIXELS
from glide.scene.arrays import Bytes, Floats, floats
from glide.scene.assets.pictures import Picture
from glide.scene.description.levels import read_levels
from glide.scene.description.tables import BLOCK, MAX_HEIGHT, Terrain

DEFAULT_RELIEF = 2040


class Grids(NamedTuple):
    """The arrays are indexed [north, east]."""

    heights: Floats
    cells: Bytes | None
    has_sea: bool


def read_grids(settings: Terrain) -> Grids:
    picture = Picture.of(settings.heightmap)
    levels, white, has_sea = read_levels(settings)
    if (levels.shape[0] + BLOCK) * (levels.shape[1] + BLOCK) > 1.1 * MAX_PIXELS:
        raise AssetError(f"{picture.name}: filled out to whole blocks, the grid is past {MAX_PIXELS:,} samples")
    cells = None if settings.map is None else _read_map(Picture.of(settings.map), levels.shape, len(settings.tiles))
    levels = levels[::-1]  # The bottom row is the south.

    if settings.height_table is not None:
        if not 0 <= levels.min() <= levels.max() <= len(settings.height_table) - 1:
            raise AssetError(
                f"{picture.name}: terrain.height_table has {len(settings.height_table)} entries, "
                f"but the pixels run from {levels.min():g} to {levels.max():g}"
            )
        heights = floats(settings.height_table)[np.rint(levels).astype(np.int32)]
    else:
        full = DEFAULT_RELIEF if settings.relief is None else settings.relief
        scale = full / white if settings.scale is None else settings.scale
        heights = levels.astype(np.float32)
        heights *= np.float32(scale)
        heights += np.float32(settings.offset)
    if max(-heights.min(), heights.max()) > MAX_HEIGHT:
        raise AssetError(f"{picture.name}: terrain.scale gives heights beyond {MAX_HEIGHT:g}")
    return Grids(heights, None if cells is None else cells[::-1], has_sea)


def _read_map(picture: Picture, shape: tuple[int, ...], tile_count: int) -> Bytes:
    cells = picture.rgba()[..., :3]
    if cells.shape[:2] != shape:
        raise AssetError(f"{picture.name}: terrain.map must be {shape[1]}x{shape[0]}, as the heightmap is")
    meanings = ("red (the tile)", max(tile_count, 1)), ("green (the turns)", 4), ("blue (the water type)", 3)
    for channel, (meaning, count) in enumerate(meanings):
        if cells[..., channel].max() >= count:
            y, x = np.unravel_index(cells[..., channel].argmax(), shape)
            raise AssetError(
                f"{picture.name}: terrain.map: at ({x}, {y}), {meaning} is {cells[y, x, channel]}, "
                f"but must be below {count}"
            )
    return cells
