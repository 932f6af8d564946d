"""Where a pixel lies in frame-buffer memory, and which draws could reach it there."""

from typing import NamedTuple

import numpy as np

from glide.errors import UsageError
from glide.inspect.touches import TouchKind
from glide.traces import Player
from hw import Snapshot
from hw import registers as reg
from hw.model import lfb, memory
from hw.model.state import ChipState

_BUFFERS = (reg.Buffer.FRONT, reg.Buffer.BACK, reg.Buffer.AUX)

# A flipped triangle that reaches above the screen has rows past the largest coordinate.
_ROWS = np.arange(2 * memory.MAX_COORDINATE)


class Target(NamedTuple):
    """A pixel of a frame. `addresses` are those of its colour and aux words, and `words` are their final values."""

    x: int
    y: int
    frame: int
    finished: bool
    addresses: tuple[int, int]
    words: tuple[int, int | None]


class _Box(NamedTuple):
    """Bounds on a draw's x and y, with both ends included."""

    left: int
    right: int
    low: int
    high: int


def words_at(snapshot: Snapshot, addresses: tuple[int, int]) -> tuple[int, int | None]:
    color, aux = (None if address == memory.ABSENT else int(snapshot.frame_memory[address]) for address in addresses)
    return color or 0, aux


def locate_pixel(player: Player, x: int, y: int, frame: int, finished: bool) -> Target:
    """The player stands at the end of that frame."""
    width, height = player.chip.size
    if not (0 <= x < width and 0 <= y < height):
        raise UsageError(f"{player.trace.name}: frame {frame} is {width}x{height}, so it has no pixel ({x}, {y})")
    snapshot = player.chip.snapshot()
    chip, shown = ChipState(snapshot), reg.Buffer.FRONT if finished else reg.Buffer[player.drawn_buffer.upper()]
    color, aux = (memory.locate(chip, buffer, np.array(x), np.array(y)).item() for buffer in (shown, reg.Buffer.AUX))
    addresses = color, aux if player.has_aux else memory.ABSENT
    return Target(x, y, frame, finished, addresses, words_at(snapshot, addresses))


class ReachTest:
    """Tells whether a draw could touch some words of memory. The model is too slow to be given every draw."""

    def __init__(self, addresses: list[int]) -> None:
        self._addresses = np.array(addresses, np.int64)
        self._layout: object = None
        self._x = self._row = np.empty(0, np.int64)

    def may_reach(self, chip: ChipState, kind: TouchKind, address: int) -> bool:
        """`chip` is about to make the write to `address` that starts or is the draw."""
        self._update_positions(chip)
        flips = (0, 1) if kind == "LFB write" else (chip.fbi[reg.FBZ_MODE].flip_y,)
        for flip in flips:
            x, y = self._x, memory.row_of(chip, self._row, flip)  # Flipping a row again gives its y.
            for box in _boxes(chip, kind, address):
                if ((box.left <= x) & (x <= box.right) & (box.low <= y) & (y <= box.high)).any():
                    return True
        return False

    def _update_positions(self, chip: ChipState) -> None:
        """Find each x and row, in any buffer, that is one of the words. A draw can run off a row or a buffer."""
        layout = (memory.buffer_layout(chip.fbi), chip.state["front"].item(), chip.state["back"].item())
        if layout != self._layout:
            starts = np.array([memory.locate(chip, buffer, np.array(0), _ROWS) for buffer in _BUFFERS])
            x = self._addresses[:, None, None] - starts
            found = (starts != memory.ABSENT) & (x >= 0) & (x < memory.MAX_COORDINATE)
            self._layout, self._x, self._row = layout, x[found], np.nonzero(found)[-1]


def _boxes(chip: ChipState, kind: TouchKind, address: int) -> list[_Box]:
    if kind == "triangle":
        xs, ys = (chip.state["vertices"].reshape(3, 2).T >> 4).tolist()
        return [_Box(min(xs) - 1, max(xs) + 1, min(ys), max(ys))]
    if kind == "fill":
        return [_Box(*memory.clip_bounds(chip.fbi))]
    # A write holds one pixel of four bytes, or two pixels of two bytes.
    (x4, y4), (x2, y2) = lfb.position(address, 4), lfb.position(address, 2)
    return [_Box(x4, x4, y4, y4), _Box(x2, x2 + 1, y2, y2)]
