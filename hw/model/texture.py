"""The chain of TMUs: coordinates, level of detail, filtering and their combiners (sections 7.1, 7.4, 7.5 and 7.7)."""

import numpy as np

from hw import registers as reg
from hw.model import texels
from hw.model.bits import Ints, clamp, signed
from hw.model.combine import Combiner
from hw.model.dither import MATRIX_4X4
from hw.model.parameters import iterate, plane
from hw.model.pixels import Pixels
from hw.model.reciprocal import reciprocal_and_log
from hw.model.state import ChipState, Tmu

# By the number of TMUs.
CONFIGURATION_BYTE = {1: 0x11, 2: 0xD1}


def _triangle_lod(chip: ChipState, tmu: Tmu) -> int:
    (_, *s_steps), (_, *t_steps) = plane(chip, f"s{tmu.number}"), plane(chip, f"t{tmu.number}")
    steepest = max(signed((s >> 14) ** 2 + (t >> 14) ** 2, 64) for s, t in zip(s_steps, t_steps, strict=True))
    _, log = reciprocal_and_log(np.array([steepest >> 16]))
    return int((3072 - log.item()) / 2)


def _coordinates(chip: ChipState, tmu: Tmu, pixels: Pixels) -> tuple[Ints, Ints, Ints]:
    """s and t with 18 fraction bits, and the LOD with 8, before its bias and limits."""
    mode = tmu[reg.TEXTURE_MODE]
    s, t, w = (iterate(chip, f"{name}{tmu.number}", pixels.x, pixels.y) for name in "stw")
    pixels.report(f"tmu{tmu.number} inputs", s=s, t=t, w=w)
    lod = np.full(len(pixels), _triangle_lod(chip, tmu))
    if mode.perspective:
        reciprocal, log = reciprocal_and_log(w)
        s, t, lod = (reciprocal * s) >> 29, (reciprocal * t) >> 29, lod + log
    else:
        s, t = s >> 14, t >> 14
    if mode.clamp_negative_w:
        s, t = np.where(w < 0, 0, s), np.where(w < 0, 0, t)
    return signed(s, 32), signed(t, 32), lod


def _limit_lod(tmu: Tmu, pixels: Pixels, lod: Ints) -> Ints:
    limits = tmu[reg.T_LOD]
    lod = lod + 64 * limits.bias
    if tmu[reg.TEXTURE_MODE].lod_dither:
        lod = lod + 16 * MATRIX_4X4[pixels.y % 4, pixels.x % 4]
    return clamp(lod, 64 * limits.min, min(2048, 64 * limits.max))


def _neighbors(coordinate: Ints, level: Ints, bilinear: Ints, size: Ints, clamps: int) -> tuple[Ints, Ints]:
    """Along one axis: the two texels of each pixel, and the second's weight in sixteenths.

    Point sampling is the case where that weight is 0.
    """
    sixteenths = np.where(bilinear, (coordinate >> (14 + level)) - 8, coordinate >> (18 + level) << 4)
    pair, size = (sixteenths >> 4)[:, None] + np.array([0, 1]), size[:, None]
    return clamp(pair, 0, size - 1) if clamps else pair % size, sixteenths % 16


def _mix(first: Ints, second: Ints, weight: Ints) -> Ints:
    return first + (((second - first) * weight[:, None]) >> 4)


def _sample(tmu: Tmu, pixels: Pixels, s: Ints, t: Ints, lod: Ints) -> Ints:
    mode = tmu[reg.TEXTURE_MODE]
    starts, widths, heights, stored = np.array(texels.levels(tmu)).T
    level = np.where(stored[lod >> 8], lod >> 8, np.minimum((lod >> 8) + 1, 8))
    bilinear = np.where(lod == 64 * tmu[reg.T_LOD].min, mode.bilinear_magnify, mode.bilinear_minify)
    width, height, name = widths[level], heights[level], f"tmu{tmu.number}"
    pixels.report(f"{name} level", s=s, t=t, lod=lod, level=level, width=width, height=height, format=mode.format)

    columns, across = _neighbors(s, level, bilinear, width, mode.clamp_s)
    rows, down = _neighbors(t, level, bilinear, height, mode.clamp_t)
    # Indexed by pixel, row and column.
    index = (rows * width[:, None])[:, :, None] + columns[:, None, :]
    words = texels.fetch(tmu, starts[level, None, None], index)
    colors = texels.decode(tmu, words)

    upper, lower = (_mix(colors[:, row, 0], colors[:, row, 1], across) for row in (0, 1))
    color = _mix(upper, lower, down)
    pixels.report(
        f"{name} filter",
        bilinear=bilinear,
        columns=columns,
        rows=rows,
        across=across,
        down=down,
        words=words,
        texels=colors,
        color=color,
    )
    return color


def _tmu_output(chip: ChipState, tmu: Tmu, pixels: Pixels, other: Ints) -> Ints:
    mode, detail = tmu[reg.TEXTURE_MODE], tmu[reg.T_DETAIL]
    s, t, lod = _coordinates(chip, tmu, pixels)
    lod = _limit_lod(tmu, pixels, lod)
    local = _sample(tmu, pixels, s, t, lod)

    lod = lod[:, None]
    detail_factor = clamp(((256 * detail.bias - lod) << detail.shift) >> 8, 0, detail.max)
    odd_level = (lod >> 8) % 2 * mode.trilinear == 1
    color = Combiner(mode, other, local, pixels.each(detail_factor), pixels.each(lod % 256), odd_level).result()
    pixels.report(f"tmu{tmu.number} combine", other=other, local=local, color=color)
    return color


def texture_color(chip: ChipState, pixels: Pixels) -> Ints:
    if chip.tmus[0][reg.TREX_INIT1].send_configuration:
        return pixels.each(np.array([0, 0, CONFIGURATION_BYTE[len(chip.tmus)], 0]))
    color = np.zeros((len(pixels), 4), np.int64)
    for tmu in reversed(chip.tmus):
        color = _tmu_output(chip, tmu, pixels, other=color)
    return color
