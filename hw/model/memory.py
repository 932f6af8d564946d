"""Where a pixel lies in frame-buffer memory (section 4)."""

import numpy as np

from hw import registers as reg
from hw.model.bits import Ints
from hw.model.card import Card
from hw.registers import Buffer

# Stands for the address of a pixel that does not exist, and for what is read there.
ABSENT = -1


def color_buffer(choice: int) -> Buffer:
    """What a draw-buffer or write-buffer field names. Neither can name the aux buffer."""
    return Buffer(choice) if choice in (Buffer.FRONT, Buffer.BACK) else Buffer.NONE


def _buffer_number(card: Card, buffer: Buffer) -> int | None:
    match buffer:
        case Buffer.FRONT:
            return int(card.state["front"])
        case Buffer.BACK:
            return int(card.state["back"])
        case Buffer.AUX if not card.fbi[reg.FBI_INIT2].triple_buffer:
            return 2
    return None


def row_of(card: Card, y: Ints, flip: int) -> Ints:
    return card.fbi[reg.FBI_INIT3].y_origin - y if flip else y


def locate(card: Card, buffer: Buffer, x: Ints, row: Ints) -> Ints:
    """Each pixel's address in 16-bit words, or ABSENT."""
    number = _buffer_number(card, buffer)
    start = (number or 0) * 2048 * card.fbi[reg.FBI_INIT2].buffer_pages
    address = start + row * 64 * card.fbi[reg.FBI_INIT1].stride + x
    exists = (number is not None) & (x >= 0) & (row >= 0) & (address < len(card.memory))
    return np.where(exists, address, ABSENT)


def load(card: Card, address: Ints) -> Ints:
    return np.where(address == ABSENT, ABSENT, card.memory[address].astype(np.int64))


def store(card: Card, address: Ints, words: Ints) -> None:
    exists = address != ABSENT
    card.memory[address[exists]] = words[exists]
