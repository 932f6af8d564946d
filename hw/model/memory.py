"""Where a pixel lies in frame-buffer memory (sections 4 and 14.1)."""

from typing import NamedTuple

import numpy as np

from hw import registers as reg
from hw.cards import Feature
from hw.model.bits import Ints
from hw.model.state import ChipState, RegisterFile
from hw.registers import Buffer

# Stands for the address of a pixel that does not exist, and for what is read there.
ABSENT = -1

# No pixel exists from this column on, and no clip bound or screen size counts as more.
MAX_COORDINATE = 2048


class BufferLayout(NamedTuple):
    """`stride` and `distance` are in words."""

    stride: int
    distance: int
    y_origin: int
    color_buffers: int
    has_aux: bool


def buffer_layout(fbi: RegisterFile) -> BufferLayout:
    if Feature.WIDE_SCREENS in fbi.features:
        wide = fbi[reg.BUFFER_LAYOUT]
        stride = min(64 * wide.stride, MAX_COORDINATE)
        color_buffers = 1 if wide.single_buffer else 2 + wide.triple_buffer
        return BufferLayout(stride, 2048 * wide.buffer_pages, wide.y_origin, color_buffers, bool(wide.aux))
    stride, buffers, y_origin = 64 * fbi[reg.FBI_INIT1].stride, fbi[reg.FBI_INIT2], fbi[reg.FBI_INIT3].y_origin
    triple = buffers.triple_buffer
    return BufferLayout(stride, 2048 * buffers.buffer_pages, y_origin, 2 + triple, not triple)


def buffer_words(chip: ChipState) -> list[range]:
    """The addresses of each colour buffer, and then of the aux buffer if there is one."""
    layout = buffer_layout(chip.fbi)
    numbers = range(layout.color_buffers + layout.has_aux)
    return [range(number * layout.distance, (number + 1) * layout.distance) for number in numbers]


def clip_bounds(fbi: RegisterFile) -> tuple[int, int, int, int]:
    """The left, right, low and high bounds."""
    across, down = fbi[reg.CLIP_LEFT_RIGHT], fbi[reg.CLIP_LOW_HIGH]
    left, right, low, high = (min(at, MAX_COORDINATE) for at in (across.left, across.right, down.low, down.high))
    return left, right, low, high


def color_buffer(choice: int) -> Buffer:
    """What a draw-buffer or write-buffer field names. Neither can name the aux buffer."""
    return Buffer(choice) if choice in (Buffer.FRONT, Buffer.BACK) else Buffer.NONE


def _buffer_number(chip: ChipState, buffer: Buffer) -> int | None:
    match buffer:
        case Buffer.FRONT:
            return int(chip.state["front"])
        case Buffer.BACK:
            return int(chip.state["back"])
        case Buffer.AUX if (layout := buffer_layout(chip.fbi)).has_aux:
            return layout.color_buffers
    return None


def row_of(chip: ChipState, y: Ints, flip: int) -> Ints:
    return buffer_layout(chip.fbi).y_origin - y if flip else y


def locate(chip: ChipState, buffer: Buffer, x: Ints, row: Ints) -> Ints:
    """Each pixel's address in 16-bit words, or ABSENT."""
    number, layout = _buffer_number(chip, buffer), buffer_layout(chip.fbi)
    address = (number or 0) * layout.distance + row * layout.stride + x
    exists = (number is not None) & (x >= 0) & (x < MAX_COORDINATE) & (row >= 0) & (address < len(chip.memory))
    return np.where(exists, address, ABSENT)


def load(chip: ChipState, address: Ints) -> Ints:
    return np.where(address == ABSENT, ABSENT, chip.memory[address].astype(np.int64))


def store(chip: ChipState, address: Ints, words: Ints) -> None:
    exists = address != ABSENT
    chip.memory[address[exists]] = words[exists]
