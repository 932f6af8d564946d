"""Where a pixel lies in frame-buffer memory (section 4)."""

import numpy as np

from hw import registers as reg
from hw.model.bits import Ints
from hw.model.state import ChipState
from hw.registers import Buffer

# Stands for the address of a pixel that does not exist, and for what is read there.
ABSENT = -1


def color_buffer(choice: int) -> Buffer:
    """What a draw-buffer or write-buffer field names. Neither can name the aux buffer."""
    return Buffer(choice) if choice in (Buffer.FRONT, Buffer.BACK) else Buffer.NONE


def _buffer_number(chip: ChipState, buffer: Buffer) -> int | None:
    match buffer:
        case Buffer.FRONT:
            return int(chip.state["front"])
        case Buffer.BACK:
            return int(chip.state["back"])
        case Buffer.AUX if not chip.fbi[reg.FBI_INIT2].triple_buffer:
            return 2
    return None


def row_of(chip: ChipState, y: Ints, flip: int) -> Ints:
    return chip.fbi[reg.FBI_INIT3].y_origin - y if flip else y


def locate(chip: ChipState, buffer: Buffer, x: Ints, row: Ints) -> Ints:
    """Each pixel's address in 16-bit words, or ABSENT."""
    number = _buffer_number(chip, buffer)
    start = (number or 0) * 2048 * chip.fbi[reg.FBI_INIT2].buffer_pages
    address = start + row * 64 * chip.fbi[reg.FBI_INIT1].stride + x
    exists = (number is not None) & (x >= 0) & (row >= 0) & (address < len(chip.memory))
    return np.where(exists, address, ABSENT)


def load(chip: ChipState, address: Ints) -> Ints:
    return np.where(address == ABSENT, ABSENT, chip.memory[address].astype(np.int64))


def store(chip: ChipState, address: Ints, words: Ints) -> None:
    exists = address != ABSENT
    chip.memory[address[exists]] = words[exists]
