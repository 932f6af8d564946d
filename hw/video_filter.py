"""The filter between the frame buffer and the monitor, which 3dfx sold as "22-bit colour".

No public source gives its arithmetic, so this is an approximation of our own design (docs/reference/video-filter.md).
It only changes pictures for people to look at, and never enters a hash.
"""

import numpy as np
from numpy.typing import NDArray

from hw.cards import VideoFilter

# Each channel of an RGB565 word has a first bit and a width.
_FIELDS = ((11, 5), (5, 6), (0, 5))

# A pixel is averaged with three neighbours. These are their distances down and to the right.
_ROW_TAPS = ((0, -1), (0, 1), (0, 2))
_BOX_TAPS = ((0, 1), (1, 0), (1, 1))
_TAPS = 4
_MARGIN = 2


def apply_filter(color: NDArray[np.uint16], settings: VideoFilter, curves: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Smooth the dither out of RGB565 words, and give (row, column, RGB) bytes.

    `curves` is the gamma table, with a row of red, green and blue for each of the 256 levels. It is applied last.
    """
    height, width = color.shape
    picture = np.empty((height, width, 3), np.uint8)
    if not color.size:
        return picture
    taps = _BOX_TAPS if width < settings.box_below else _ROW_TAPS
    padded = np.pad(color, _MARGIN, mode="edge")
    for channel, ((shift, bits), limit) in enumerate(zip(_FIELDS, settings.limits, strict=True)):
        fields = (padded >> shift & (1 << bits) - 1).astype(np.uint8)
        sums = _sum_of_taps(fields, taps, limit >> 8 - bits)
        picture[..., channel] = curves[_levels(bits), channel].take(sums)
    return picture


def _sum_of_taps(padded: NDArray[np.uint8], taps: tuple[tuple[int, int], ...], limit: int) -> NDArray[np.uint8]:
    """A neighbour that differs by more than `limit` counts as the pixel itself, so that edges stay sharp."""
    height, width = (side - 2 * _MARGIN for side in padded.shape)
    center = padded[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    sums = center * np.uint8(_TAPS)
    for down, right in taps:
        # The bytes wrap round, so one comparison tests both signs, and adding a negative difference subtracts.
        difference = padded[_MARGIN + down :, _MARGIN + right :][:height, :width] - center
        difference *= difference + np.uint8(limit) <= 2 * limit
        sums += difference
    return sums


def _levels(bits: int) -> NDArray[np.intp]:
    """The level from 0 to 255 for each sum of taps. It is interpolated between those of the widened fields."""
    fields = np.arange(1 << bits)
    widened = fields << 8 - bits | fields >> 2 * bits - 8
    means = np.arange(_TAPS * fields[-1] + 1) / _TAPS
    return np.asarray(np.interp(means, fields, widened) + 0.5, np.intp)
