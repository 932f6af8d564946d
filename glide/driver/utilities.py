"""Glide's helpers that never touch the card (glide2.md, section 11; glide3.md, section 10)."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.api.constants import Refresh, Resolution

_LONGEST_RUN = 32767
_LEVEL_COLORS = (0xF800, 0x07E0, 0x001F, 0xFFFF, 0x0000, 0xF800, 0x07E0, 0x001F, 0xFFFF)

# What grQueryResolutions lists. grSstWinOpen accepts more.
_LISTED_RATES = {
    Resolution.RESOLUTION_512x384: (60, 72, 75, 85, 120),
    Resolution.RESOLUTION_640x400: (70, 75, 85, 120),
    Resolution.RESOLUTION_640x480: (60, 75, 85, 120),
    Resolution.RESOLUTION_800x600: (60, 75, 85),
}
_PATTERN_RANGES = (range(16), range(9), range(2, 4), range(2))


def encode_rle16(pixels: ArrayLike) -> NDArray[np.uint32]:
    """guEncodeRLE16: a word for each run of equal 16-bit pixels, with its length in the upper half."""
    flat = np.asarray(pixels, np.uint16).ravel()
    starts = np.flatnonzero(np.diff(flat.astype(np.int32), prepend=-1))
    lengths = np.diff(starts, append=len(flat))
    pieces = -(-lengths // _LONGEST_RUN)
    piece_lengths = np.full(pieces.sum(), _LONGEST_RUN, np.uint32)
    piece_lengths[np.cumsum(pieces) - 1] = (lengths - 1) % _LONGEST_RUN + 1
    return np.asarray(piece_lengths << 16 | np.repeat(flat[starts], pieces), np.uint32)


def color_mipmap() -> NDArray[np.uint16]:
    """guTexCreateColorMipMap: a square RGB565 chain from 256 texels down, with one colour in each level."""
    return np.repeat(np.array(_LEVEL_COLORS, np.uint16), [(256 >> level) ** 2 for level in range(len(_LEVEL_COLORS))])


def query_resolutions(
    resolution: int = -1, refresh: int = -1, color_buffers: int = -1, aux_buffers: int = -1
) -> list[tuple[Resolution, Refresh, int, int]]:
    """grQueryResolutions: the modes that match. An argument outside its range matches everything."""
    pattern = (resolution, refresh, color_buffers, aux_buffers)
    modes = (
        (size, Refresh[f"REFRESH_{rate}Hz"], colors, aux)
        for size, rates in _LISTED_RATES.items()
        for rate, colors, aux in itertools.product(rates, (2, 3), (0, 1))
    )
    return [
        mode
        for mode in modes
        if all(
            wanted == value or wanted not in valid
            for wanted, value, valid in zip(pattern, mode, _PATTERN_RANGES, strict=True)
        )
    ]


def resolution_size(resolution: int) -> tuple[int, int]:
    """guQueryResolutionXYExt: a resolution's width and height. Raises ValueError if it has none."""
    if resolution not in _PATTERN_RANGES[0]:
        raise ValueError(f"{resolution} is not a resolution with a size")
    width, height = Resolution(resolution).name.removeprefix("RESOLUTION_").split("x")
    return int(width), int(height)
