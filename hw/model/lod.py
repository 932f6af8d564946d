"""The level of detail under each mip rule (section 7.4). It has 8 fraction bits."""

import numpy as np
from numpy.typing import NDArray

from hw import registers as reg
from hw.cards import MipRule
from hw.model.bits import Ints, clamp, signed
from hw.model.dither import MATRIX_4X4
from hw.model.parameters import origin, plane
from hw.model.pixels import Pixels
from hw.model.reciprocal import reciprocal_and_log
from hw.model.state import ChipState, Tmu

# The top 16 bits of the single 256.0, which is the squared length of one texel at W = 1.
_ONE_TEXEL = 17280


def _cross(a: int, b: int, c: int, d: int) -> np.float32:
    return np.float32((float(a) * float(b) - float(c) * float(d)) * 2.0**-60)


def _squared_length(s: NDArray[np.float32], t: NDArray[np.float32]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        return s * s + t * t


def _footprint_lod(chip: ChipState, tmu: Tmu, pixels: Pixels, log_w: Ints) -> Ints:
    (s, sx, sy), (t, tx, ty), (w, wx, wy) = (plane(chip, f"{name}{tmu.number}") for name in "stw")
    if not tmu[reg.TEXTURE_MODE].perspective:
        w, wx, wy = 2**32, 0, 0
    c, d = _cross(sx, wy, sy, wx), _cross(tx, wy, ty, wx)
    origin_x, origin_y = origin(chip)
    i, j = (pixels.x - origin_x).astype(np.float32), (pixels.y - origin_y).astype(np.float32)
    along_x = _squared_length(_cross(sx, w, s, wx) + c * j, _cross(tx, w, t, wx) + d * j)
    along_y = _squared_length(_cross(sy, w, s, wy) - c * i, _cross(ty, w, t, wy) - d * i)
    bits = np.maximum(along_x, along_y).view(np.uint32).astype(np.int64)
    return (bits >> 16) - _ONE_TEXEL + 2 * log_w


def _dosbox_lod(chip: ChipState, tmu: Tmu, log_w: Ints) -> Ints:
    (_, *s_steps), (_, *t_steps) = plane(chip, f"s{tmu.number}"), plane(chip, f"t{tmu.number}")
    steepest = max(signed((s >> 14) ** 2 + (t >> 14) ** 2, 64) for s, t in zip(s_steps, t_steps, strict=True))
    _, log = reciprocal_and_log(np.array([steepest >> 16]))
    return int((3072 - log.item()) / 2) + log_w


def level_of_detail(chip: ChipState, tmu: Tmu, pixels: Pixels, log_w: Ints) -> Ints:
    """The value after the bias, the dither and the limits."""
    limits, threshold = tmu[reg.T_LOD], MATRIX_4X4[pixels.y % 4, pixels.x % 4]
    if chip.card.mip_rule is MipRule.FOOTPRINT:
        unbiased, dither = _footprint_lod(chip, tmu, pixels, log_w), 64 * (threshold >> 2)
    else:
        unbiased, dither = _dosbox_lod(chip, tmu, log_w), 16 * threshold
    bias, dither = 64 * limits.bias, dither * tmu[reg.TEXTURE_MODE].lod_dither
    low, high = 64 * limits.min, min(2048, 64 * limits.max)
    lod = clamp(unbiased + bias + dither, low, high)
    pixels.report(f"tmu{tmu.number} lod", unbiased=unbiased, bias=bias, dither=dither, low=low, high=high, lod=lod)
    return lod
