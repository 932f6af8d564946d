"""What the players of both kinds of trace have in common: going frame by frame, or up to a call."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glide.errors import TraceError
from glide.traces.trace import Trace
from glide.traces.unfinished import ColorBuffer, drawn_buffer
from hw import Chip, Frame, Snapshot
from hw.cards import CardSpec


@dataclass(frozen=True, eq=False)
class ReplayedFrame(Frame):
    """A frame with its number, from 0. One that is not `finished` holds what was drawn after the last swap."""

    number: int
    finished: bool = True


class Reached(Enum):
    FRAME = auto()
    INDEX = auto()
    END = auto()


class Bookmark(NamedTuple):
    """A place straight after a swap, with the whole state there."""

    frame_number: int
    next_index: int
    state: bytes | Snapshot  # The driver's snapshot record, or a register trace's card.


class Player(ABC):
    """A trace on its own card. Closing the player closes the trace."""

    trace: Trace

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.frame_number = 0  # Of the frame being drawn, which is also how many are finished.
        self._shown: NDArray[np.uint16] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.trace.close()
        self.chip.close()

    @property
    def card(self) -> CardSpec:
        """The card and the mip rule that draw. They are the trace's own unless an option overrode them."""
        return self.chip.card

    @property
    @abstractmethod
    def index(self) -> int:
        """The number of the next call, or of a register trace's next record. The chip's tap has it as the tag."""

    @property
    def has_aux(self) -> bool:
        return True

    @property
    @abstractmethod
    def has_unfinished_frame(self) -> bool:
        """Whether anything has been drawn since the last swap."""

    @abstractmethod
    def advance(self, until: int | None = None) -> Reached:
        """Play through the next swap, but stop before number `until` or at the end. Raises TraceError."""

    @abstractmethod
    def bookmark(self) -> Bookmark:
        """Ask only straight after a swap."""

    def jump_to(self, bookmark: Bookmark) -> None:
        """Bring a new player to a place that another marked in the same trace, reading on but drawing nothing."""
        self._jump_to(bookmark)
        self.frame_number = bookmark.frame_number
        self._note_screen()

    @abstractmethod
    def _jump_to(self, bookmark: Bookmark) -> None: ...

    def frames(self, *, unfinished: bool = False) -> Iterator[ReplayedFrame]:
        """Play the rest and give each frame. The `unfinished` one comes even before a bad trace's error."""
        fault = None
        try:
            while self.advance() is Reached.FRAME:
                yield self.frame()
        except TraceError as error:
            fault = error
        if unfinished and self.has_unfinished_frame:
            yield self.unfinished_frame()
        if fault:
            raise fault

    def frame(self) -> ReplayedFrame:
        """What the screen shows: straight after a swap, the frame that it finished."""
        return self._numbered(self.chip.frame(), self.frame_number - 1, finished=True)

    @property
    def drawn_buffer(self) -> ColorBuffer:
        return drawn_buffer(self.chip, self._shown)

    def unfinished_frame(self) -> ReplayedFrame:
        """The picture so far, from the buffer that is being drawn."""
        return self._numbered(self.chip.frame(self.drawn_buffer), self.frame_number, finished=False)

    def _numbered(self, frame: Frame, number: int, finished: bool) -> ReplayedFrame:
        if not frame.color.size:
            height, width = frame.color.shape
            raise TraceError(f"{self.trace.name}: frame {number}: videoDimensions makes the screen {width}x{height}")
        return ReplayedFrame(frame.color, frame.aux if self.has_aux else None, frame.gamma, number, finished)

    def _note_screen(self) -> None:
        self._shown = self.chip.buffer("front")
