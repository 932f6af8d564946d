"""The calls that no stream holds, for the Python API and for the C libraries' device.

glide2.md describes them in section 11, and glide3.md in section 10.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.api import table
from glide.api.constants import NUMBERS, Refresh, Resolution
from glide.api.schema import Linkage
from glide.driver._utilities import color_mipmap_texels, rle16_words
from hw.cards import DEFAULT_CARD, CardSpec, DriverRule

# Without DriverRule.EXACT_PATTERNS, a field of a pattern matches everything if it is outside its range here.
_PATTERN_RANGES = (range(Resolution.RESOLUTION_400x300 + 1), range(Refresh.REFRESH_120Hz + 1), range(2, 4), range(2))
_ANY = NUMBERS[3]["GR_QUERY_ANY"]


def encode_rle16(pixels: ArrayLike) -> NDArray[np.uint32]:
    """guEncodeRLE16: a word for each run of equal 16-bit pixels, with its length in the upper half."""
    return np.frombuffer(rle16_words(np.asarray(pixels, np.uint16).ravel()), np.uint32)


def color_mipmap() -> NDArray[np.uint16]:
    """guTexCreateColorMipMap: a square RGB565 chain from 256 texels down, with one colour in each level."""
    return np.frombuffer(color_mipmap_texels(), np.uint16)


def extension_calls(card: CardSpec) -> list[str]:
    """grGetProcAddress: the names that it knows on this card."""
    return [name for name, call in table.calls(3).items() if call.linkage is Linkage.PROC_ADDRESS and call.is_on(card)]


def query_resolutions(
    resolution: int = -1,
    refresh: int = -1,
    color_buffers: int = -1,
    aux_buffers: int = -1,
    *,
    card: CardSpec = DEFAULT_CARD,
) -> list[tuple[Resolution, Refresh, int, int]]:
    """grQueryResolutions: the card's modes that match the pattern, in order."""
    is_exact = DriverRule.EXACT_PATTERNS in card.driver.rules
    pattern = zip((resolution, refresh, color_buffers, aux_buffers), _PATTERN_RANGES, strict=True)
    wanted = [None if value == _ANY or not (is_exact or value in valid) else value for value, valid in pattern]
    modes = sorted(
        (Resolution[f"RESOLUTION_{width}x{height}"], Refresh[f"REFRESH_{rate}Hz"], colors, aux)
        for width, height, rate, colors, aux in card.listed_modes()
    )
    return [mode for mode in modes if all(want in (None, value) for want, value in zip(wanted, mode, strict=True))]


def resolution_size(resolution: int) -> tuple[int, int]:
    """guQueryResolutionXYExt: a resolution's width and height. Raises ValueError if it has none."""
    if resolution == Resolution.NONE or resolution not in list(Resolution):
        raise ValueError(f"{resolution} is not a resolution with a size")
    width, height = Resolution(resolution).name.removeprefix("RESOLUTION_").split("x")
    return int(width), int(height)
