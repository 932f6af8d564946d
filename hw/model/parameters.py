"""A triangle's vertices and parameters: how they are loaded, corrected and iterated (sections 5.1, 5.2 and 5.4)."""

import numpy as np

from hw.cards import CardSpec, Feature
from hw.model.bits import Ints, bits, signed, top_bit
from hw.model.state import ChipState
from hw.registers import WIDE_VERTEX_SHIFT
from hw.snapshot import SLOTS

# In register order.
PARAMETERS = "rgbzastw"


def fix(word: int, fraction_bits: int, width: int) -> int:
    """An IEEE single, scaled and rounded toward zero."""
    mantissa = 1 << 23 | bits(word, 22, 0)
    exponent = bits(word, 30, 23) - 150 + fraction_bits
    if exponent < 0:
        magnitude = mantissa >> -exponent
    elif exponent < width:
        magnitude = mantissa << exponent
    else:
        magnitude = 2 ** (width - 1) - 1
    return -magnitude if word >> 31 else magnitude


def vertex_value(word: int, is_float: bool, card: CardSpec) -> int:
    shift = WIDE_VERTEX_SHIFT if Feature.WIDE_SCREENS in card.features else 0
    return signed((fix(word, 4, 32) if is_float else word) - shift, 16) + shift


def parameter_value(parameter: str, word: int, is_float: bool) -> int:
    match parameter:
        case "r" | "g" | "b" | "a":
            return signed(fix(word, 12, 32) if is_float else word, 24)
        case "z":
            return signed(fix(word, 12, 32) if is_float else word, 32)
        case "s" | "t":
            return signed(fix(word, 32, 64), 64) if is_float else signed(word, 32) << 14
        case _:
            return signed(fix(word, 32, 64), 64) if is_float else signed(word, 32) << 2


def plane(chip: ChipState, slot: str) -> tuple[int, int, int]:
    """A parameter's start, its step in x and its step in y."""
    index = SLOTS.index(slot)
    return chip.state["start"].item(index), chip.state["step_x"].item(index), chip.state["step_y"].item(index)


def correct_to_pixel_center(chip: ChipState, textured: bool) -> None:
    """Move the stored starts from vertex A to the centre of its pixel."""
    cx, cy = (8 - coordinate % 16 for coordinate in chip.state["vertices"][:2].tolist())
    slots = [*"rgbzaw", *(f"{name}{tmu.number}" for tmu in chip.tmus for name in "stw" if textured)]
    for slot in slots:
        start, step_x, step_y = plane(chip, slot)
        match slot:
            case "r" | "g" | "b" | "a":
                start = signed(start + ((cx * step_x + cy * step_y) >> 4), 24)
            case "z":
                start = signed(start + ((cx * step_x) >> 4) + ((cy * step_y) >> 4), 32)
            case _:
                start = signed(start + (signed(cx * step_x + cy * step_y, 64) >> 4), 64)
        chip.state["start"][SLOTS.index(slot)] = start


def origin(chip: ChipState) -> tuple[int, int]:
    """The pixel at which parameters have their start values."""
    return chip.state["vertices"].item(0) >> 4, chip.state["vertices"].item(1) >> 4


def iterate(chip: ChipState, slot: str, x: Ints, y: Ints) -> Ints:
    """A parameter at each pixel, modulo 2**64. Those with fewer bits are narrowed where their fields are taken."""
    start, step_x, step_y = plane(chip, slot)
    ax, ay = origin(chip)
    value: Ints = start + (x - ax) * step_x + (y - ay) * step_y
    return value


def _fold(field: Ints, width: int, kept: int) -> Ints:
    """Clamp an overshoot of one either way, and wrap beyond that."""
    return np.where(field == 2**width - 1, 0, np.where(field == 2**kept, 2**kept - 1, field % 2**kept))


def color_channel(value: Ints) -> Ints:
    return _fold(bits(value, 23, 12), 12, 8)


def z16(z: Ints) -> Ints:
    return _fold(bits(z, 31, 12), 20, 16)


def w8(w: Ints) -> Ints:
    return _fold(bits(w, 47, 32), 16, 8)


def wf(w: Ints) -> Ints:
    """W as a 16-bit float that grows with distance."""
    fraction = bits(w, 31, 0)
    top = top_bit(np.maximum(fraction, 65536))
    floating = np.minimum(65535, 4096 * (32 - top) - (fraction >> (top - 12)) % 4096)
    return np.where(bits(w, 47, 32) != 0, 0, np.where(fraction < 65536, 65535, floating))
