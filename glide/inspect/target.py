"""Where a pixel lies in frame-buffer memory."""

from typing import NamedTuple

import numpy as np

from glide.errors import UsageError
from glide.traces import Traffic
from hw import Snapshot
from hw import registers as reg
from hw.model import memory
from hw.model.state import ChipState


class Target(NamedTuple):
    """A pixel of a frame. `addresses` are those of its colour and aux words, and `words` are their final values."""

    x: int
    y: int
    frame: int
    finished: bool
    addresses: tuple[int, int]
    words: tuple[int, int | None]
    layout: memory.BufferLayout


def words_at(snapshot: Snapshot, addresses: tuple[int, int]) -> tuple[int, int | None]:
    color, aux = (None if address == memory.ABSENT else int(snapshot.frame_memory[address]) for address in addresses)
    return color or 0, aux


class PlayedFrame(NamedTuple):
    """A frame's `end`, and its brief `traffic` unless that was too much to keep. `shown` holds its picture."""

    number: int
    finished: bool
    end: Snapshot
    shown: reg.Buffer
    has_aux: bool
    traffic: list[Traffic] | None

    def locate(self, x: int, y: int, trace_name: str) -> Target:
        chip = ChipState(self.end)
        width, height = int(chip.state["width"]), int(chip.state["height"])
        if not (0 <= x < width and 0 <= y < height):
            raise UsageError(f"{trace_name}: frame {self.number} is {width}x{height}, so it has no pixel ({x}, {y})")
        color, aux = (memory.locate(chip, one, np.array(x), np.array(y)).item() for one in (self.shown, reg.Buffer.AUX))
        addresses = color, aux if self.has_aux else memory.ABSENT
        words, layout = words_at(self.end, addresses), memory.buffer_layout(chip.fbi)
        return Target(x, y, self.number, self.finished, addresses, words, layout)
