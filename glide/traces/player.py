"""The interface that the players of call traces and of register traces share.

A player plays forwards, and can jump to a saved state. `glide.inspect.TraceCursor` builds on it to seek anywhere.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np
import zstandard
from numpy.typing import NDArray

from glide.api.constants import VertexParameter
from glide.driver import Stop
from glide.errors import TraceError, UsageError
from glide.traces.gtrace.layout import ReadPosition
from glide.traces.setters import LastCall, LastCalls
from glide.traces.trace import Batch, LoggedCall, Trace
from glide.traces.tracebacks import release_locals
from glide.traces.unfinished import ColorBuffer, drawn_buffer
from hw import ACCESS, Chip, Frame, Snapshot
from hw.accesses import Accesses
from hw.cards import CardSpec

Listener = Callable[[str], None]
NoticeKind = Literal["ignored", "error", "mismatch"]
VertexLayout = dict[VertexParameter, int]

ALL_FRAMES = range(sys.maxsize)
NO_CALLS = Batch(b"", 0)
NO_ACCESSES = np.empty(0, ACCESS)
DEFAULT_REFRESH_HZ = 60

_T = TypeVar("_T")


class KeyFrameError(TraceError):
    """Drawing from one key frame did not lead to the next, so what was drawn from it cannot be trusted."""


class PastTheEndError(UsageError):
    """The trace ends before the frame or the call that was asked for. A cursor is left at the end."""


@dataclass(frozen=True, eq=False)
class ReplayedFrame(Frame):
    """A frame with its number, from 0. One that is not `finished` holds what was drawn after the last swap."""

    number: int
    finished: bool = True


class Reached(Enum):
    """Why playing stopped: a swap finished a frame, the wanted index came, or the trace ended."""

    FRAME = auto()
    INDEX = auto()
    END = auto()


class Bookmark(NamedTuple):
    """The start of a frame, with all that the player held there. `chip` and `unplayed` are compressed.

    In a .gtrace that can seek, the player had read up to `position`, and had yet to play the records of `unplayed`.
    `key_frame` is the number of the frame whose key frame the player had started from, if there was one.
    """

    frame_number: int
    next_index: int
    chip: bytes
    last_calls: list[LastCall]
    driver: bytes = b""
    position: ReadPosition | None = None
    unplayed: bytes = b""
    key_frame: int | None = None

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        blobs = len(self.position.blobs) if self.position else 0
        return len(self.chip) + len(self.driver) + len(self.unplayed) + 100 * (blobs + len(self.last_calls))


class Opening(NamedTuple):
    """What the snapshot that opens a trace gave. To unpack it again would take longer than to draw a frame."""

    chip: Snapshot
    driver: bytes
    stop: Stop


class Notice(NamedTuple):
    """What the driver said of the call of that `number`. `message` starts with the call's name."""

    number: int
    kind: NoticeKind
    message: str


class Traffic(NamedTuple):
    """What a short run of calls or records sent to the chip: `accesses`, and then `snapshot` if one was restored.

    Each access has the index of its call or record as its tag. A register trace has no `calls`.
    Brief traffic has the accesses of a brief tap, and no `notices`.
    """

    frame: int
    calls: Batch
    accesses: Accesses
    snapshot: Snapshot | None
    reached: Reached
    notices: Sequence[Notice] = ()


@dataclass(frozen=True, eq=False)
class PlayedCall:
    """A call that has just run, with the driver's `outcome` and the bus accesses that it made.

    A record of a register trace has only `index`, `frame` and `accesses`.
    """

    index: int
    frame: int
    accesses: Accesses
    call: LoggedCall | None = None
    outcome: Stop | None = None
    vertex_layout: VertexLayout = field(default_factory=dict)


class Download(NamedTuple):
    """A call that loaded texels, with the bytes of texture memory that its whole texture takes."""

    call: LoggedCall
    frame: int
    tmu: int
    addresses: range


class UpcomingDraws(NamedTuple):
    """How many draws were found, and the index of the last. If too few were found, `next_index` follows the search."""

    found: int
    next_index: int


def compress(parts: Sequence[bytes | memoryview]) -> bytes:
    """This is several times as quick as a snapshot's own compression, and packs nearly as well."""
    packer = zstandard.ZstdCompressor(-1).compressobj(sum(memoryview(part).nbytes for part in parts))
    return b"".join([*map(packer.compress, parts), packer.flush()])


class Player(ABC):
    """Plays a trace on a chip of its own. Closing the player closes the trace and frees the chip.

    Once a trace has raised a TraceError, `fault` holds it, and every attempt to go on raises it again.
    """

    trace: Trace
    api: int | None = None  # The version of Glide. A register trace has none.
    starts_from_state = False  # Whether a file beside the trace gave the chip its first state.

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.frame_number = 0  # The frame being drawn. It is also the number of finished frames.
        self.frame_start = 0  # The index at which it began.
        self.fault: TraceError | None = None
        self.checked: list[range] = []  # These calls have been played before, so their results are not reported again.
        self.key_frame: int | None = None  # The frame of the key frame that the present state rests on, if any does.
        self.keeps_opening = False
        self.opening: Opening | None = None  # A later player of the same trace and card can take this over.
        self.has_met_wrong_key_frame = False
        self._last_calls = LastCalls()
        self._unpacked: tuple[bytes, Snapshot] | None = None  # The chip of the latest bookmark, for the next step back.
        self._played_from = 0
        self._closed = False
        self._front_at_start: NDArray[np.uint16] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        release_locals(error)

    def close(self) -> None:
        """Drop everything large, because an exception that the caller keeps also keeps the player."""
        self._closed, self.fault, self._front_at_start = True, None, None
        self.opening = self._unpacked = None
        self.chip.close()
        self.trace.close()

    @property
    def card(self) -> CardSpec:
        """The card and the mip rule that draw. They are the trace's own unless an option overrode them."""
        return self.chip.card

    @property
    @abstractmethod
    def index(self) -> int:
        """The number of the next call, or of a register trace's next record."""

    @property
    def is_at_frame_start(self) -> bool:
        return self.index == self.frame_start and not self.fault

    @property
    def has_aux(self) -> bool:
        return True

    @property
    @abstractmethod
    def has_unfinished_frame(self) -> bool:
        """Whether anything has been drawn since the last swap."""

    @property
    def frame_seconds(self) -> float:
        """How long the program asked for the latest frame to be shown."""
        return 1 / DEFAULT_REFRESH_HZ

    @property
    def vertex_layout(self) -> VertexLayout:
        """The byte offset of each parameter of a Glide 3 vertex."""
        return {}

    @property
    def cull_mode(self) -> int:
        return 0

    def advance(self, until: int | None = None) -> Reached:
        """Play through the next swap, but stop before index `until` or at the end. Raises TraceError."""
        reached = Reached.INDEX
        while reached is Reached.INDEX and (until is None or self.index < until):
            reached = self._play_some(until)
        return reached

    def traffic(self, until: int | None = None, *, brief: bool = False) -> Iterator[Traffic]:
        """Play as `advance` does, and yield what reaches the chip. All that was sound comes before a TraceError."""
        while until is None or self.index < until:
            traffic = self._tap_some(until, brief)
            yield traffic
            self._check_usable()
            if traffic.reached is not Reached.INDEX:
                return

    @abstractmethod
    def play_call(self) -> PlayedCall | None:
        """Play one call or record. Returns None at the end."""

    def why_nothing_is_drawn(self) -> list[str]:
        """If no triangle has covered a pixel, a message for each kind of ignored call, with its cause and its cure."""
        return []

    def watch_front_buffer(self, frames: range, on_picture: Callable[[int, int, Frame], object]) -> None:  # noqa: B027
        """Have `advance` give each picture that those frames show without a swap, after its frame and its number."""

    def downloads(self, until: int) -> Iterator[Download]:
        """Play up to index `until`, and yield each call that loads texels. A register trace has none."""
        return iter(())

    def upcoming(self) -> LoggedCall | None:
        """The call that would run next. There is none at the end, or in a register trace."""
        return None

    def upcoming_call(self, names: frozenset[str]) -> int | None:
        """The index of the next call with such a name, or else the first that is not in memory. None at the end."""
        return None

    def call_in(self, calls: Batch, index: int) -> LoggedCall | None:
        """Decode the call of that index among a traffic's `calls`. A register trace has none."""
        return None

    @abstractmethod
    def upcoming_draws(self, count: int) -> UpcomingDraws | None:
        """Look for the next `count` draws in the part of the trace that is in memory. Returns None at the end."""

    @abstractmethod
    def _play_some(self, until: int | None) -> Reached:
        """Play a part of the way to `until`. It stops after a swap."""

    @abstractmethod
    def _tap_some(self, until: int | None, brief: bool = False) -> Traffic:
        """Do the same for a part whose accesses fit in memory. A fault on the way is left in `fault`."""

    def bookmark(self) -> Bookmark:
        if not self.is_at_frame_start:
            raise UsageError(f"{self.trace.name}: a bookmark can be made only at the start of a frame")
        snapshot = self.chip.snapshot()
        chip = compress(snapshot.parts())
        self._unpacked = chip, snapshot
        return Bookmark(self.frame_number, self.index, chip, self.last_calls(), key_frame=self.key_frame)

    def last_calls(self) -> list[LastCall]:
        """The last call of each kind that has set state, or in a register trace the last write to each register."""
        return self._last_calls.at()

    def played(self) -> list[range]:
        """The calls whose logged results have been checked, by this player or before it."""
        merged: list[range] = []
        for calls in sorted([*self.checked, range(self._played_from, self.index)], key=lambda calls: calls.start):
            if merged and calls.start <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, calls.stop))
            else:
                merged.append(calls)
        return merged

    def can_jump_to(self, bookmark: Bookmark) -> bool:
        """Whether `jump_to` works even though this player is not new."""
        return False

    def jump_to(self, bookmark: Bookmark) -> None:
        """Go to a bookmark of the same trace, without drawing. If the trace cannot seek, it is read up to there."""
        self.checked, self.fault = self.played(), None
        self._check_usable()
        if not self._skip_to(bookmark):
            raise TraceError(f"{self.trace.name}: the file has changed: it has no frame {bookmark.frame_number} now")
        if not self._unpacked or self._unpacked[0] is not bookmark.chip:
            self._unpacked = bookmark.chip, Snapshot.from_bytes(zstandard.decompress(bookmark.chip))
        self.chip.restore(self._unpacked[1])
        self._arrive_at(bookmark.frame_number, bookmark.last_calls, bookmark.key_frame)

    @property
    def frame_count(self) -> int | None:
        """The number of swaps in the trace, if its index says."""
        return None

    def jump_to_key_frame(self, *, frame: int | None = None, index: int | None = None, after: int = 0) -> bool:
        """Go to the last sound key frame that is not past that frame or call, if it is later than frame `after`."""
        return False

    def confirm_key_frame(self) -> None:  # noqa: B027
        """If the state rests on a key frame, play on to the next one. Raises KeyFrameError if they disagree."""

    @abstractmethod
    def _skip_to(self, bookmark: Bookmark) -> bool:
        """Bring all but the chip to a bookmark. Returns False if the trace ends first."""

    def _arrive_at(self, frame: int, last_calls: list[LastCall], key_frame: int | None) -> None:
        self._last_calls, self.key_frame, self._played_from = LastCalls(last_calls, frame), key_frame, self.index
        self._begin_frame(frame)

    def frames(
        self, wanted: range = ALL_FRAMES, *, unfinished: bool = False, key_frames: bool = False
    ) -> Iterator[ReplayedFrame]:
        """Play on, and yield each wanted frame. The `unfinished` one comes even before a bad trace's error.

        With `key_frames`, the way to each is cut short where it can be, and the last key frame is confirmed.
        Raises UsageError if the trace ends before the frames do. A range that runs to `sys.maxsize` ends with it.
        """
        if wanted.start < 0 or wanted.step < 1:
            raise UsageError(f"the frames must be a rising range, from 0 up, not {wanted}")
        try:
            for number in wanted[len(range(wanted.start, self.frame_number, wanted.step)) :]:
                if key_frames and number > self.frame_number + 1:
                    self.jump_to_key_frame(frame=number, after=self.frame_number + 1)
                while self.frame_number <= number and self.advance() is Reached.FRAME:
                    pass
                if self.frame_number <= number:
                    break
                yield self.frame()
        except TraceError:
            if unfinished and self.has_unfinished_frame and self.frame_number in wanted:
                yield self.unfinished_frame()
            raise
        if unfinished and self.has_unfinished_frame and self.frame_number in wanted:
            yield self.unfinished_frame()
        if wanted and (wanted.start or wanted.stop < sys.maxsize):
            self.require_frames(wanted)
        self.confirm_key_frame()

    def require_frames(self, frames: range) -> None:
        """The player has played those frames as far as it could. Raises PastTheEndError if one of them is missing."""
        last = frames.start if frames.stop >= sys.maxsize else frames[-1]
        if self.frame_number + self.has_unfinished_frame <= last:
            raise self.no_such_frame(last)

    def no_such_frame(self, frame: int) -> PastTheEndError:
        """The error for a frame that was wanted whole, once the player has reached the end."""
        has = f"its last is frame {self.frame_number - 1}" if self.frame_number else "it never swaps"
        return PastTheEndError(f"{self.trace.name}: the trace does not finish a frame {frame}: {has}")

    def frame(self) -> ReplayedFrame:
        """What the screen shows. Straight after a swap, that is the frame which the swap finished."""
        return self._numbered(self.chip.frame(), self.frame_number - 1, finished=True)

    @property
    def drawn_buffer(self) -> ColorBuffer:
        return drawn_buffer(self.chip, self._front_at_start)

    def unfinished_frame(self, chip: Chip | None = None) -> ReplayedFrame:
        """The picture so far, from the buffer that is being drawn. `chip` may be one that lags behind the player's."""
        chip = chip or self.chip
        return self._numbered(chip.frame(drawn_buffer(chip, self._front_at_start)), self.frame_number, finished=False)

    def _numbered(self, frame: Frame, number: int, finished: bool) -> ReplayedFrame:
        if not frame.color.size:
            height, width = frame.color.shape
            raise TraceError(f"{self.trace.name}: frame {number}: videoDimensions makes the screen {width}x{height}")
        aux = frame.aux if self.has_aux else None
        return ReplayedFrame(frame.color, aux, frame.gamma, number, finished, card=frame.card)

    def _begin_frame(self, number: int) -> None:
        self.frame_number, self.frame_start = number, self.index
        self._remember_front()

    def _remember_front(self) -> None:
        self._front_at_start = self.chip.buffer("front")

    def _check_usable(self) -> None:
        if self.fault:
            raise copy(self.fault)
        if self._closed:
            raise self._closed_error()

    def _closed_error(self) -> UsageError:
        return UsageError(f"{self.trace.name}: the trace has been closed")

    def _remember_fault(self, error: TraceError) -> TraceError:
        """Keeps a copy. The error's own traceback refers to the player, and that cycle would keep the chip alive."""
        self.fault = copy(error)
        return error

    def _read(self, parts: Iterator[_T]) -> _T | None:
        """A reader that has raised an error would next seem to have ended well, so the error is remembered."""
        try:
            return next(parts, None)
        except TraceError as error:
            self._remember_fault(error)
            raise
