"""Which buffer holds a frame that no swap has finished."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from glide.driver import Driver, Event, Stop
from hw import Chip, Frame, registers

ColorBuffer = Literal["front", "back"]


def begins_frame(driver: Driver, stop: Stop) -> bool:
    """Whether the front buffer is now the one to keep as `shown`."""
    return bool(stop.events & (Event.SWAP | Event.SCREEN | Event.RESTORE)) and not driver.unfinished


def drawn_buffer(chip: Chip, shown: NDArray[np.uint16] | None) -> ColorBuffer:
    """`shown` is the front buffer as the frame began with it, or None for a new card's."""
    front = chip.buffer("front")
    changed = front.any() if shown is None else not np.array_equal(front, shown)
    target = registers.FBZ_MODE.decode(chip.read(registers.FBZ_MODE.offset))["draw_buffer"]
    return "front" if changed or target == registers.Buffer.FRONT else "back"


def unfinished_frame(chip: Chip, shown: NDArray[np.uint16] | None = None) -> Frame:
    return chip.frame(drawn_buffer(chip, shown))
