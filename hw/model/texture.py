"""The chain of TMUs: coordinates, filtering and their combiners (sections 7.1, 7.4, 7.5 and 7.7)."""

import numpy as np

from hw import registers as reg
from hw.cards import Feature
from hw.model import texels
from hw.model.bits import Ints, clamp, signed
from hw.model.combine import Combiner
from hw.model.lod import level_of_detail
from hw.model.parameters import iterate
from hw.model.pixels import Pixels
from hw.model.reciprocal import reciprocal_and_log
from hw.model.state import ChipState, Tmu

# The key is the number of TMUs.
CONFIGURATION_BYTE = {1: 0x11, 2: 0xD1}


def _coordinates(chip: ChipState, tmu: Tmu, pixels: Pixels) -> tuple[Ints, Ints, Ints]:
    """s and t with 18 fraction bits, and logW with 8."""
    mode = tmu[reg.TEXTURE_MODE]
    s, t, w = (iterate(chip, f"{name}{tmu.number}", pixels.x, pixels.y) for name in "stw")
    pixels.report(f"tmu{tmu.number} inputs", s=s, t=t, w=w)
    if mode.perspective:
        reciprocal, log_w = reciprocal_and_log(w)
        s, t = (reciprocal * s) >> 29, (reciprocal * t) >> 29
    else:
        s, t, log_w = s >> 14, t >> 14, np.zeros_like(w)
    if mode.clamp_negative_w:
        s, t = np.where(w < 0, 0, s), np.where(w < 0, 0, t)
    return signed(s, 32), signed(t, 32), log_w


def level_at(tmu: Tmu, lod: Ints) -> Ints:
    limits, level = tmu[reg.T_LOD], lod >> 8
    takes_one_parity = limits.split or (
        tmu[reg.TEXTURE_MODE].trilinear and Feature.WHOLE_CHAIN_TRILINEAR in tmu.features
    )
    return np.minimum(level + (level % 2 != limits.odd), 8) if takes_one_parity else level


def _mirrored(coordinate: Ints, size: int) -> Ints:
    """`size` is that of level 0."""
    period = size << 19
    return np.minimum(coordinate % period, period - 1 - coordinate % period)


def _neighbors(tmu: Tmu, axis: str, coordinate: Ints, level: Ints, bilinear: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Along one axis: the two texels of each pixel, and the second's weight in 256ths.

    Point sampling is the case where that weight is 0. `sizes` has the size of each level.
    """
    clamps = getattr(tmu[reg.TEXTURE_MODE], f"clamp_{axis}")
    if getattr(tmu[reg.T_LOD], f"mirror_{axis}") and not clamps:
        coordinate, clamps = _mirrored(coordinate, sizes.item(0)), True
    position = np.where(bilinear, (coordinate >> (10 + level)) - 128, coordinate >> (18 + level) << 8)
    pair, size = (position >> 8)[:, None] + np.array([0, 1]), sizes[level, None]
    weight = position & (0xFF if Feature.FINE_WEIGHTS in tmu.features else 0xF0)
    return clamp(pair, 0, size - 1) if clamps else pair % size, weight


def _mix(first: Ints, second: Ints, weight: Ints) -> Ints:
    return first + (((second - first) * weight[:, None]) >> 8)


def _sample(tmu: Tmu, pixels: Pixels, s: Ints, t: Ints, lod: Ints) -> Ints:
    mode = tmu[reg.TEXTURE_MODE]
    starts, widths, heights, _ = np.array(texels.levels(tmu)).T
    level = level_at(tmu, lod)
    bilinear = np.where(lod == 64 * tmu[reg.T_LOD].min, mode.bilinear_magnify, mode.bilinear_minify)
    width, height, name = widths[level], heights[level], f"tmu{tmu.number}"
    pixels.report(f"{name} level", s=s, t=t, lod=lod, level=level, width=width, height=height, format=mode.format)

    columns, across = _neighbors(tmu, "s", s, level, bilinear, widths)
    rows, down = _neighbors(tmu, "t", t, level, bilinear, heights)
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
        **({"keyed": texels.is_keyed(tmu, words)} if tmu[reg.TEX_CHROMA_RANGE].enable else {}),
    )
    return color


def _tmu_output(chip: ChipState, tmu: Tmu, pixels: Pixels, other: Ints) -> Ints:
    mode, detail = tmu[reg.TEXTURE_MODE], tmu[reg.T_DETAIL]
    s, t, log_w = _coordinates(chip, tmu, pixels)
    lod = level_of_detail(chip, tmu, pixels, log_w)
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
