"""Plays a trace on a card: frame by frame, up to a call, or one call at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glide.api.stream import Bytes
from glide.driver import BadRecord, Driver, Event, Stop
from glide.errors import MismatchError, TraceError
from glide.files import StrPath
from glide.traces import vood
from glide.traces.formats import open_trace
from glide.traces.registers import RegisterTrace
from glide.traces.search import call_from, count_calls, end_of_call
from glide.traces.trace import Batch, CallTrace, LoggedCall, Trace
from hw import ACCESS, Chip, Frame, Snapshot, registers
from hw.accesses import draws

Listener = Callable[[str], None]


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
    state: bytes


def unfinished_frame(chip: Chip, shown: NDArray[np.uint16] | None = None) -> Frame:
    """The colour buffer that has been drawn to. `shown` is the front buffer as the last swap left it, if any did."""
    front = chip.frame("front")
    changed = front.color.any() if shown is None else not np.array_equal(front.color, shown)
    target = registers.FBZ_MODE.decode(chip.read(registers.FBZ_MODE.offset))["draw_buffer"]
    return front if changed or target == registers.Buffer.FRONT else chip.frame("back")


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

    def unfinished_frame(self) -> ReplayedFrame:
        """The picture so far, from the buffer that is being drawn."""
        return self._numbered(unfinished_frame(self.chip, self._shown), self.frame_number, finished=False)

    def _numbered(self, frame: Frame, number: int, finished: bool) -> ReplayedFrame:
        if not frame.color.size:
            height, width = frame.color.shape
            raise TraceError(f"{self.trace.name}: frame {number}: videoDimensions makes the screen {width}x{height}")
        return ReplayedFrame(frame.color, frame.aux if self.has_aux else None, frame.gamma, number, finished)

    def _note_screen(self) -> None:
        self._shown = self.chip.buffer("front")


class CallPlayer(Player):
    """Messages name the file and the line.

    A logged result that differs goes to `on_mismatch`, or without one raises MismatchError. `on_warning` hears of
    each call that the driver ignores, and of each error that Glide would report to the program.

    For tools that follow the chip's tap, `on_batch` gets each batch as it becomes `batch`, and `on_restore` the
    number of each snapshot record once it has run.
    """

    trace: CallTrace

    def __init__(
        self,
        trace: CallTrace,
        threads: int | None = None,
        on_mismatch: Listener | None = None,
        on_warning: Listener | None = None,
    ) -> None:
        super().__init__(Chip(threads=threads))
        self.trace = trace
        self.driver = Driver(trace.api, self.chip)
        self.on_mismatch, self.on_warning = on_mismatch, on_warning
        self.on_batch: Callable[[Batch], None] | None = None
        self.on_restore: Callable[[int], None] | None = None
        self._batches = trace.batches()
        self.batch, self._start = Batch(b"", 0), 0

    @property
    def index(self) -> int:
        return self.driver.index

    @property
    def has_aux(self) -> bool:
        return self.driver.has_aux

    @property
    def has_unfinished_frame(self) -> bool:
        return self.driver.unfinished

    def advance(self, until: int | None = None) -> Reached:
        while until is None or self.index < until:
            if not self._refill():
                return Reached.END
            stop = self._run(self.batch.records, limit=None if until is None else until - self.index)
            if Event.SWAP in stop.events:
                return Reached.FRAME
        return Reached.INDEX

    def unplayed(self) -> memoryview:
        """The records of some of the calls that come next. There are none only at the end."""
        self._refill()
        return memoryview(self.batch.records)[self._start :]

    def upcoming(self) -> LoggedCall | None:
        """The call that would run next, or None at the end."""
        return self.trace.call_at(self.batch, self._start, self.index) if self._refill() else None

    def step(self) -> tuple[LoggedCall, Stop] | None:
        """Run one call. Gives it, with the driver's account of what came of it, or None at the end."""
        logged = self.upcoming()
        if logged is None:
            return None
        records = memoryview(self.batch.records)[: self._start + len(logged.records)]
        stop = self._run(records, also=Event.REPLY | Event.IGNORED | Event.ERROR)
        if self._start < len(records):
            self._run(records)  # Its logged result.
        return logged, stop

    def bookmark(self) -> Bookmark:
        return Bookmark(self.frame_number, self.index, self.driver.snapshot())

    def _jump_to(self, bookmark: Bookmark) -> None:
        for batch in self._batches:
            self.batch = batch
            if batch.first_index + count_calls(batch.records) >= bookmark.next_index:
                break
        for _ in range(bookmark.next_index - self.batch.first_index):
            self._start = end_of_call(self.batch.records, self._start)
        self.driver.restore(bookmark.state)
        self.driver.index = bookmark.next_index
        if self.on_batch:
            self.on_batch(self.batch)

    def _refill(self) -> bool:
        """Bring a call to hand, if any is left."""
        while True:
            records = self.batch.records
            if self._start >= len(records):
                batch = next(self._batches, None)
                if batch is None:
                    return False
                self.batch, self._start = batch, 0
                if self.on_batch:
                    self.on_batch(batch)
            elif (call := call_from(records, self._start, self._start)) > self._start:
                self._run(memoryview(records)[:call])  # The logged result of the call before.
            else:
                return True

    def _run(self, records: Bytes, limit: int | None = None, also: Event = Event.NONE) -> Stop:
        events = also | Event.SWAP | Event.MISMATCH | Event.SCREEN | Event.RESTORE
        if self.on_warning:
            events |= Event.IGNORED | Event.ERROR
        try:
            stop = self.driver.run(records, self._start, stop_at=events, limit=limit)
        except BadRecord as error:
            self._start = error.start
            raise TraceError(f"{self.trace.place(self.batch, error.index)}: {error}") from error
        self._start = stop.end
        self._react(stop)
        return stop

    def _react(self, stop: Stop) -> None:
        if Event.SWAP in stop.events:
            self.frame_number += 1
        if stop.events & (Event.SWAP | Event.SCREEN | Event.RESTORE) and not self.driver.unfinished:
            self._note_screen()
        if Event.RESTORE in stop.events and self.on_restore:
            self.on_restore(stop.index)
        if Event.MISMATCH in stop.events:
            message = f"{self.trace.place(self.batch, stop.index)}: {stop.message}"
            if not self.on_mismatch:
                raise MismatchError(message)
            self.on_mismatch(message)
        elif stop.events & (Event.IGNORED | Event.ERROR) and self.on_warning:
            self.on_warning(f"{self.trace.place(self.batch, stop.index)}: {stop.message}")


class RegisterPlayer(Player):
    trace: RegisterTrace

    def __init__(self, trace: RegisterTrace, threads: int | None = None) -> None:
        super().__init__(trace.new_chip(threads))
        self.trace = trace
        self._stretches = trace.stretches()
        self._stretch = vood.Stretch(np.empty(0, ACCESS), ends_frame=False)
        self._index = 0
        self._drawn = False
        if trace.state:
            self._note_screen()

    @property
    def index(self) -> int:
        return self._index

    @property
    def has_unfinished_frame(self) -> bool:
        return self._drawn

    def advance(self, until: int | None = None) -> Reached:
        while True:
            accesses, ends_frame = self._stretch
            count = len(accesses) if until is None else int(np.searchsorted(accesses["tag"], until))
            self._play(accesses[:count])
            self._stretch = vood.Stretch(accesses[count:], ends_frame and count < len(accesses))
            if count < len(accesses):
                self._index = int(accesses["tag"][count])
                return Reached.INDEX
            if ends_frame:
                self.frame_number += 1
                self._drawn = False
                self._note_screen()
                return Reached.FRAME
            stretch = next(self._stretches, None)
            if stretch is None:
                return Reached.END
            self._stretch = stretch

    def bookmark(self) -> Bookmark:
        return Bookmark(self.frame_number, self.index, self.chip.snapshot().to_bytes())

    def _jump_to(self, bookmark: Bookmark) -> None:
        frame_ends = (stretch for stretch in self._stretches if stretch.ends_frame)
        for _ in range(bookmark.frame_number):
            next(frame_ends, None)
        self.chip.restore(Snapshot.from_bytes(bookmark.state))
        self._index = bookmark.next_index

    def _play(self, accesses: NDArray[np.void]) -> None:
        if len(accesses):
            self.chip.play(accesses)
            self._index = int(accesses["tag"][-1]) + 1
            self._drawn = self._drawn or bool(draws(accesses).any())


def open_player(
    path: StrPath,
    *,
    threads: int | None = None,
    on_mismatch: Listener | None = None,
    on_warning: Listener | None = None,
    start: Bookmark | None = None,
) -> CallPlayer | RegisterPlayer:
    """A player for a trace of any format, at its beginning or at `start`. CallPlayer describes the two listeners."""
    with ExitStack() as on_failure:
        trace = open_trace(path)
        on_failure.push(trace)
        player = (
            RegisterPlayer(trace, threads)
            if isinstance(trace, RegisterTrace)
            else CallPlayer(trace, threads, on_mismatch, on_warning)
        )
        on_failure.push(player)
        if start:
            player.jump_to(start)
        on_failure.pop_all()
    return player


def replay(
    path: StrPath, *, threads: int | None = None, unfinished: bool = False, on_mismatch: Listener | None = None
) -> Iterator[ReplayedFrame]:
    """The frames of a trace of any format, one at a time.

    With `unfinished`, what was drawn after the last swap comes last, even in a trace that is cut short. A bad trace
    raises TraceError after the frames before the fault. A logged result that differs raises MismatchError, unless
    `on_mismatch` is there to take the message.
    """
    with open_player(path, threads=threads, on_mismatch=on_mismatch) as player:
        yield from player.frames(unfinished=unfinished)
