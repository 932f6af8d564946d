"""Decides which colour buffer holds a frame that no swap has finished."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glide.driver import Driver, Event, Stop
from hw import Chip, Frame, registers

ColorBuffer = Literal["front", "back"]


def begins_frame(driver: Driver, stop: Stop) -> bool:
    """Whether a new frame starts here, so that the caller should copy the front buffer for `drawn_buffer`."""
    return bool(stop.events & (Event.SWAP | Event.SCREEN | Event.RESTORE)) and not driver.unfinished


def drawn_buffer(chip: Chip, front_at_start: NDArray[np.uint16] | None) -> ColorBuffer:
    """The front buffer if it has changed or is being drawn on, and otherwise the back buffer.

    `front_at_start` is the front buffer as it was when the frame began, or None if the card was new then.
    """
    front = chip.buffer("front")
    changed = front.any() if front_at_start is None else not np.array_equal(front, front_at_start)
    return "front" if changed or draws_on_front(chip) else "back"


def draws_on_front(chip: Chip) -> bool:
    return registers.FBZ_MODE.decode(chip.read(registers.FBZ_MODE.offset))["draw_buffer"] == registers.Buffer.FRONT


def unfinished_frame(chip: Chip, front_at_start: NDArray[np.uint16] | None = None) -> Frame:
    return chip.frame(drawn_buffer(chip, front_at_start))
