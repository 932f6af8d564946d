"""A heightmap's samples, as the keys of its terrain ask for them."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from glide.errors import AssetError
from glide.scene.arrays import Array, floats
from glide.scene.assets.formats.heights import read_heights
from glide.scene.assets.pictures import Picture
from glide.scene.description.tables import BLOCK, MAX_HEIGHT, Terrain


class Levels(NamedTuple):
    values: Array
    """The north row is first. If the terrain has a relief, the lowest is 0 and the highest is 1."""
    white: int
    has_sea: bool
    """Whether the lowest level is the sea's."""


def read_levels(terrain: Terrain) -> Levels:
    picture = Picture.of(terrain.heightmap)
    levels, white = read_heights(picture, terrain.no_data, terrain.raw_width, terrain.byte_order)
    levels, lowest = levels if terrain.north == "top" else levels[::-1], float(levels.min())
    if max(-lowest, float(levels.max())) > MAX_HEIGHT:
        raise AssetError(f"{picture.name}: some heights are beyond {MAX_HEIGHT:g}")
    has_sea = False
    if terrain.sea_level is not None and terrain.sea_level >= lowest:
        levels, has_sea = np.maximum(levels, np.float32(terrain.sea_level)), True
    if terrain.relief is None:
        return Levels(levels, white, has_sea)

    levels = floats(levels)
    if terrain.resample:
        shrink = min((terrain.resample - 1) // BLOCK * BLOCK / max(max(levels.shape) - 1, 1), 1)
        size = [max(round((side - 1) * shrink / BLOCK), 1) * BLOCK + 1 for side in levels.shape[::-1]]
        levels = np.asarray(Image.fromarray(levels).resize(size, Image.Resampling.BILINEAR))
    return Levels(floats((levels - levels.min()) / (float(np.ptp(levels)) or 1)), 1, has_sea)
