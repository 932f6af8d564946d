"""Fog (sections 6.7 and 14.3)."""

import numpy as np

from hw import registers as reg
from hw.model.bits import ALPHA, RGB, Ints, bits, saturate, with_alpha
from hw.model.dither import MATRIX_4X4
from hw.model.pixels import PipelinePixels
from hw.model.state import ChipState
from hw.registers import FogSource


def _threshold(pixels: PipelinePixels) -> Ints:
    threshold: Ints = MATRIX_4X4[pixels.y % 4, pixels.x % 4]
    return threshold


def _from_table(chip: ChipState, pixels: PipelinePixels) -> Ints:
    index, fraction = bits(pixels.wf, 15, 10), bits(pixels.wf, 9, 2)
    entry = chip.fbi.table(reg.FOG_TABLE)[index // 2] >> 16 * (index % 2)
    level, slope = bits(entry, 15, 8), bits(entry, 7, 0)
    if not chip.fbi[reg.FOG_MODE].dither:
        return level + ((slope * fraction) >> 10)
    return level + ((((slope & 0xFC) * fraction >> 6) + _threshold(pixels)) >> 4)


def _density(chip: ChipState, pixels: PipelinePixels) -> Ints:
    match chip.fbi[reg.FOG_MODE].source:
        case FogSource.TABLE:
            return _from_table(chip, pixels)
        case FogSource.ALPHA:
            return pixels.fog_alpha
        case FogSource.Z:
            return pixels.z16 >> 8
        case _:
            return pixels.w8


def fog(chip: ChipState, pixels: PipelinePixels) -> None:
    mode = chip.fbi[reg.FOG_MODE]
    if not mode.enable:
        return
    fog_color = pixels.each(chip.fbi.color(reg.FOG_COLOR))[RGB]
    rgb = np.zeros_like(pixels.color[RGB]) if mode.zero_color else pixels.color[RGB]
    if mode.constant:
        pixels.color = with_alpha(saturate(rgb + fog_color), pixels.color[ALPHA])
        pixels.report("fog", fog_color=fog_color, color=pixels.color)
        return
    density = _density(chip, pixels)
    dither = {"dither": _threshold(pixels)} if mode.dither and mode.source == FogSource.TABLE else {}
    distance = (0 if mode.zero_fog else fog_color) - rgb
    pixels.color = with_alpha(saturate(rgb + ((distance * (density[:, None] + 1)) >> 8)), pixels.color[ALPHA])
    pixels.report("fog", density=density, **dither, fog_color=fog_color, color=pixels.color)
