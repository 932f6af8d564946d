"""Plays a trace of Glide calls through a driver."""

from collections.abc import Callable

from glide.api.stream import Bytes
from glide.driver import BadRecord, Driver, Event, Stop
from glide.errors import MismatchError, TraceError
from glide.traces.player import Bookmark, Player, Reached
from glide.traces.search import call_from, count_calls, end_of_call
from glide.traces.trace import Batch, CallTrace, LoggedCall
from glide.traces.unfinished import begins_frame
from hw import Chip
from hw.cards import CardSpec

Listener = Callable[[str], None]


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
        card: CardSpec,
        threads: int | None = None,
        on_mismatch: Listener | None = None,
        on_warning: Listener | None = None,
    ) -> None:
        super().__init__(Chip(card=card, threads=threads))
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
        assert isinstance(bookmark.state, bytes)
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
        if begins_frame(self.driver, stop):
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
