"""Colours for a terrain that has no texture: by height and slope, with the shadows that its hills cast."""

import numpy as np
from PIL import Image

from glide.scene.arrays import Array, Bytes, Floats, floats
from glide.scene.geometry.terrain import TerrainGrid

_SIDE = 759  # This fills three pages of a draped texture.

_BANDS = {
    0.00: (112, 150, 78),
    0.18: (92, 138, 62),
    0.42: (78, 116, 58),
    0.58: (140, 138, 86),
    0.74: (158, 138, 112),
    1.00: (176, 166, 156),
}
_ROCK, _SNOW, _SAND, _WATER = (150, 130, 112), (250, 250, 255), (214, 198, 148), (58, 122, 170)
_SHADE = 0.62, 0.68, 0.80
_MIN_LAKE_SHARE = 0.01  # The lowest level is drawn as water only if this much of the map lies at it.


def terrain_colors(grid: TerrainGrid, light_direction: Floats) -> Bytes:
    """Returns (row, column, RGB), with north at the top."""
    rows, columns = grid.image_shape
    size = [max(round(_SIDE * side / max(rows, columns)), 2) for side in (columns, rows)]
    source = np.ascontiguousarray(grid.heights[rows - 1 :: -1, :columns])
    heights = np.asarray(Image.fromarray(source).resize(size, Image.Resampling.BILINEAR))
    spacing = grid.settings.cell_size * max(rows, columns) / _SIDE
    relief = float(np.ptp(source))
    level = (heights - source.min()) / relief if relief else np.full_like(heights, 0 if grid.has_sea else 0.1)
    slope = np.hypot(*np.gradient(heights, spacing))
    noise = _noise(size)

    mottled = level + 0.05 * noise
    color = np.stack([np.interp(mottled, list(_BANDS), channel) for channel in zip(*_BANDS.values(), strict=True)], -1)
    color = _mixed(color, _ROCK, (slope + 0.15 * noise - 0.6) / 0.4)
    color = _mixed(color, _SNOW, (mottled - 0.1 * slope - 0.72) / 0.06)
    color *= 1 + 0.06 * noise[..., None]
    if grid.has_sea or (grid.settings.sea_level is None and _MIN_LAKE_SHARE < (level < 1e-4).mean() < 1):
        color = _mixed(color, _SAND, (0.04 - level) / 0.02)
        color = _mixed(color, _WATER, (0.003 - level) / 0.002)
    color *= _mixed(np.ones(3), _SHADE, _shadow_depths(heights, spacing, light_direction) / (2 * spacing))
    return np.asarray(np.rint(color.clip(0, 255)), np.uint8)


def _mixed(color: Array, other: tuple[float, float, float], share: Array) -> Array:
    return np.asarray(color + share.clip(0, 1)[..., None] * (other - color))


def _noise(size: list[int]) -> Array:
    """Four octaves of value noise, with a standard deviation of about 1."""
    random = np.random.default_rng(0)
    octaves = (Image.fromarray(floats(random.random((side, side)) - 0.5)) for side in (24, 70, 190, 420))
    return np.asarray(2 * sum(np.asarray(octave.resize(size, Image.Resampling.BICUBIC)) for octave in octaves))


def _shadow_depths(heights: Array, spacing: float, direction: Floats) -> Array:
    """How far each point lies below the top of the shadow, which is swept across the map along the light."""
    east, up, south = direction.tolist()
    if abs(east) > abs(south):
        return _shadow_depths(heights.T, spacing, floats([south, up, east])).T
    if up >= 0 or not south:
        return np.zeros_like(heights)
    if south < 0:
        return _shadow_depths(heights[::-1], spacing, floats([east, up, -south]))[::-1]
    tops, columns = heights.copy(), np.arange(heights.shape[1])
    for row in range(1, len(tops)):
        arriving = np.interp(columns - east / south, columns, tops[row - 1]) + up / south * spacing
        tops[row] = np.maximum(tops[row], arriving)
    return np.asarray(tops - heights)
