"""Where a pixel lies in memory, and which draws could reach it there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.inspect.follow import no_such_frame, open_quietly, refuse_pipe, seek_frame
from glide.inspect.touches import TouchKind
from glide.traces import Reached
from hw import Snapshot
from hw import registers as reg
from hw.model import memory
from hw.model.bits import bits
from hw.model.state import ChipState, RegisterFile


class Target(NamedTuple):
    """Where a pixel lies in frame-buffer memory when its frame is over, and what it then holds."""

    x: int
    y: int
    frame: int
    finished: bool
    addresses: tuple[int, int]
    words: tuple[int, int | None]


def words_at(contents: Snapshot, addresses: tuple[int, int]) -> tuple[int, int | None]:
    color, aux = (None if address == memory.ABSENT else int(contents.frame_memory[address]) for address in addresses)
    return color or 0, aux


def find_target(path: StrPath, x: int, y: int, frame: int) -> Target:
    refuse_pipe(path)
    with open_quietly(path) as player:
        try:
            finished = seek_frame(player, frame) and player.advance() is Reached.FRAME
        except TraceError:
            # The frame in which a program crashed is worth looking at.
            if player.frame_number != frame or not player.has_unfinished_frame:
                raise
            finished = False
        if not finished and (player.frame_number != frame or not player.has_unfinished_frame):
            raise no_such_frame(player, frame)
        width, height = player.chip.size
        if not (0 <= x < width and 0 <= y < height):
            raise UsageError(f"{player.trace.name}: frame {frame} is {width}x{height}, so it has no pixel ({x}, {y})")

        contents = player.chip.snapshot()
        card, shown = ChipState(contents), reg.Buffer.FRONT if finished else reg.Buffer[player.drawn_buffer.upper()]
        color, aux = (
            memory.locate(card, buffer, np.array(x), np.array(y)).item() for buffer in (shown, reg.Buffer.AUX)
        )
        addresses = color, aux if player.has_aux else memory.ABSENT
        return Target(x, y, frame, finished, addresses, words_at(contents, addresses))


def _boxes(state: NDArray[np.void], kind: TouchKind, address: int) -> Iterator[tuple[int, int, int, int]]:
    """Bounds on a draw's x and y, inclusive: left, right, low and high."""
    if kind == "triangle":
        xs, ys = (state["vertices"].reshape(3, 2).T >> 4).tolist()
        yield min(xs) - 1, max(xs) + 1, min(ys), max(ys)
    elif kind == "fill":
        fbi = RegisterFile(state["fbi"])
        across, down = fbi[reg.CLIP_LEFT_RIGHT], fbi[reg.CLIP_LOW_HIGH]
        yield across.left, across.right, down.low, down.high
    else:
        yield bits(address, 11, 2), bits(address, 11, 2), bits(address, 21, 12), bits(address, 21, 12)
        yield 2 * bits(address, 10, 2), 2 * bits(address, 10, 2) + 1, bits(address, 20, 11), bits(address, 20, 11)


def may_reach(state: NDArray[np.void], kind: TouchKind, address: int, words: list[int]) -> bool:
    """Whether a draw could touch any of these words of memory, in any buffer. The model is too slow to ask of all."""
    fbi = RegisterFile(state["fbi"])
    stride, distance = 64 * fbi[reg.FBI_INIT1].stride, 2048 * fbi[reg.FBI_INIT2].buffer_pages
    origin = fbi[reg.FBI_INIT3].y_origin
    flips = (0, 1) if kind == "LFB write" else (fbi[reg.FBZ_MODE].flip_y,)
    offsets = {word - number * distance for word in words for number in range(3)}
    for left, right, low, high in _boxes(state, kind, address):
        for first, last in ((origin - high, origin - low) if flip else (low, high) for flip in flips):
            for offset in offsets:
                # The lowest row in which the word's x is not left of the box gives it the smallest such x.
                row = min(last, (offset - max(left, 0)) // stride) if stride else last
                if row >= max(first, 0) and left <= offset - row * stride <= right:
                    return True
    return False
