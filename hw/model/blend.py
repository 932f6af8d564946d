"""Blending with what the buffers hold (section 6.8)."""

import numpy as np

from hw import registers as reg
from hw.model import memory
from hw.model.bits import ALPHA, RGB, Ints, bits, saturate, with_alpha
from hw.model.dither import threshold
from hw.model.pixels import PipelinePixels
from hw.model.state import ChipState
from hw.registers import Blend


def _destination(chip: ChipState, pixels: PipelinePixels) -> Ints:
    """Fields are shifted, not widened. The alpha is the whole aux word, so it can pass 255."""
    mode = chip.fbi[reg.FBZ_MODE]
    word = memory.load(chip, pixels.color_address)
    rgb = np.stack([8 * bits(word, 15, 11), 4 * bits(word, 10, 5), 8 * bits(word, 4, 0)], axis=-1)
    if mode.dither and mode.dither_subtract:
        rgb += (15 - threshold(chip, pixels.x, pixels.y))[:, None] >> np.array([1, 2, 1])
    aux = memory.load(chip, pixels.aux_address)[:, None]
    return with_alpha(rgb, np.where(aux == memory.ABSENT, 255, aux) if mode.alpha_planes else 255)


def _factor(code: int, source: Ints, destination: Ints, opposite: Ints, special: Ints) -> Ints | int:
    """In 256ths. `opposite` is the colour that this factor does not scale."""
    match code:
        case Blend.SOURCE_ALPHA:
            return source[ALPHA] + 1
        case Blend.COLOR:
            return opposite[RGB] + 1
        case Blend.DESTINATION_ALPHA:
            return destination[ALPHA] + 1
        case Blend.ONE:
            return 256
        case Blend.ONE_MINUS_SOURCE_ALPHA:
            return 256 - source[ALPHA]
        case Blend.ONE_MINUS_COLOR:
            return 256 - opposite[RGB]
        case Blend.ONE_MINUS_DESTINATION_ALPHA:
            return 256 - destination[ALPHA]
        case Blend.SATURATE_OR_UNFOGGED:
            return special + 1
    return 0


def blend(chip: ChipState, pixels: PipelinePixels) -> None:
    mode = chip.fbi[reg.ALPHA_MODE]
    if not mode.blend:
        return
    source, destination = pixels.color, _destination(chip, pixels)
    room = np.minimum(source[ALPHA], 256 - destination[ALPHA])
    source_factor = _factor(mode.source_rgb, source, destination, destination, room)
    destination_factor = _factor(mode.destination_rgb, source, destination, source, pixels.unfogged[RGB])
    rgb = ((source[RGB] * source_factor) >> 8) + ((destination[RGB] * destination_factor) >> 8)
    alpha = source[ALPHA] * (mode.source_alpha == Blend.ONE) + destination[ALPHA] * (
        mode.destination_alpha == Blend.ONE
    )
    pixels.color = saturate(with_alpha(rgb, alpha))
    pixels.report(
        "blend",
        source_factor=mode.source_rgb,
        destination_factor=mode.destination_rgb,
        destination=destination,
        color=pixels.color,
    )
