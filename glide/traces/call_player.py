"""Plays a trace of Glide calls through a driver."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from copy import copy
from functools import partial
from itertools import islice

import zstandard

from glide.api.schema import Role
from glide.api.table import calls
from glide.driver import BadRecord, Driver, Event, Stop
from glide.driver.members import members_of
from glide.driver.snapshot import decode_driver
from glide.errors import GlideWarning, MismatchError, TraceError
from glide.traces.front_pictures import FrontPictures
from glide.traces.gtrace import GtraceFile
from glide.traces.gtrace.index import IndexEntry, memory_checksum
from glide.traces.player import (
    DEFAULT_REFRESH_HZ,
    NO_CALLS,
    Bookmark,
    Download,
    KeyFrameError,
    Listener,
    Notice,
    NoticeKind,
    Opening,
    PlayedCall,
    Player,
    Reached,
    Traffic,
    UpcomingDraws,
    VertexLayout,
    compress,
)
from glide.traces.search import call_from, calls_named, calls_with, count_calls, skip_calls
from glide.traces.setters import LastCall
from glide.traces.trace import Batch, CallTrace, LoggedCall, TraceApi
from glide.traces.unfinished import begins_frame
from hw import Chip, Frame
from hw.cards import CardSpec

# The calls that can change pixels.
_DRAW_ROLES = (Role.DRAW, Role.CLEAR, Role.STORE, Role.OPEN, Role.RESTORE)

_TAPPED_BYTES_AT_ONCE = 256 << 10  # This bounds what the tap holds.
_LONGEST_SWAP_INTERVAL = 60
_MAX_KEY_FRAMES_TRIED = 3
_REBUILD = "`glide convert` rebuilds a trace's key frames"

_ALWAYS_WANTED = Event.SWAP | Event.MISMATCH | Event.SCREEN | Event.RESTORE
_NOTICES: tuple[tuple[Event, NoticeKind], ...] = (
    (Event.IGNORED, "ignored"),
    (Event.ERROR, "error"),
    (Event.MISMATCH, "mismatch"),
)
_ENDS_TRAFFIC = Event.SWAP | Event.SCREEN | Event.RESTORE
_WARNINGS = Event.IGNORED | Event.ERROR


class CallPlayer(Player):
    """Each message names the file and the line.

    A logged result that differs goes to `on_mismatch`, or raises MismatchError if there is no such listener.
    `on_warning` is told of each call that the driver ignores, and of each error that Glide would report.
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
        with ExitStack() as on_failure:
            on_failure.push(self.chip)
            self._driver: Driver | None = Driver(trace.api, self.chip)
            on_failure.pop_all()
        self.trace, self.api = trace, TraceApi.of(trace.api, card)
        self._seekable = trace if isinstance(trace, GtraceFile) and trace.can_seek else None
        self.on_mismatch, self.on_warning = on_mismatch, on_warning
        self._batches = trace.batches()
        self._batch, self._offset = NO_CALLS, 0
        self._noted_offset = self._noted_index = 0  # `_last_calls` has seen the batch up to here.
        self._key_frames: dict[int, IndexEntry] | None = None  # By frame. The index is read for the first jump.
        self._on_front_picture: Callable[[int, int, Frame], object] | None = None
        self._front_frames = range(0)
        self._front: FrontPictures | None = None  # It follows the present frame.
        self._notices: list[Notice] | None = None
        self._final_index, self._ended_unfinished = 0, False

    def close(self) -> None:
        self._final_index, self._ended_unfinished = self.index, self.has_unfinished_frame
        self._driver, self._batches, self._batch, self._offset = None, iter(()), NO_CALLS, 0
        self._front = None
        super().close()

    @property
    def driver(self) -> Driver:
        if self._driver is None:
            raise self._closed_error()
        return self._driver

    @property
    def index(self) -> int:
        return self._driver.index if self._driver else self._final_index

    @property
    def has_aux(self) -> bool:
        return self.driver.has_aux

    @property
    def has_unfinished_frame(self) -> bool:
        return self._driver.unfinished if self._driver else self._ended_unfinished

    @property
    def frame_seconds(self) -> float:
        retraces = min(max(self.driver.swap_interval, 1), _LONGEST_SWAP_INTERVAL)
        return retraces / (self.driver.refresh_hz or DEFAULT_REFRESH_HZ)

    @property
    def vertex_layout(self) -> VertexLayout:
        return self.driver.vertex_layout

    @property
    def cull_mode(self) -> int:
        return int(members_of(decode_driver(self.trace.api, self.driver.own_state()))["state.cull_mode"])

    def step(self) -> tuple[LoggedCall, Stop] | None:
        """Run one call. Returns it with the driver's account of what happened, or None at the end."""
        logged = self.upcoming()
        if logged is None:
            return None
        stop = self._run(limit=1, also=Event.REPLY | _WARNINGS)
        if (check := self._check_logged_result()) and Event.MISMATCH in check.events:
            stop.events, stop.expected = stop.events | Event.MISMATCH, check.expected
        return logged, stop

    def play_call(self) -> PlayedCall | None:
        frame = self.frame_number
        self._check_usable()
        self.chip.start_tap()
        try:
            step = self.step()
        finally:
            self.chip.stop_tap()
            accesses = self.chip.drain_tap()
        return PlayedCall(step[0].index, frame, accesses, *step, self.vertex_layout) if step else None

    def upcoming(self) -> LoggedCall | None:
        if not self._refill():
            return None
        try:
            return self.trace.call_at(self._batch, self._offset, self.index)
        except TraceError as error:
            self._remember_fault(error)
            raise

    def why_nothing_is_drawn(self) -> list[str]:
        pixels_covered = self.chip.pixel_totals[0]
        return [
            f"{self.trace.name}: call {one.index}{f' and {one.count - 1:,} more' * (one.count > 1)} ignored: {one}"
            for one in ([] if pixels_covered else self.driver.refusals())
        ]

    def watch_front_buffer(self, frames: range, on_picture: Callable[[int, int, Frame], object]) -> None:
        self._front_frames, self._on_front_picture = frames, on_picture

    def downloads(self, until: int) -> Iterator[Download]:
        names = frozenset(name for name, call in calls(self.trace.api).items() if call.role is Role.DOWNLOAD)
        while self.index < until and (index := self.upcoming_call(names)) is not None:
            if index > self.index:
                self.advance(min(index, until))
            elif (step := self.step()) and (span := self.driver.last_texture_span):
                yield Download(step[0], self.frame_number, span[0], range(*span[1:]))

    def upcoming_call(self, names: frozenset[str]) -> int | None:
        if not self._refill():
            return None
        records = memoryview(self._batch.records)[self._offset :]
        start, _ = next(calls_named(records, self.trace.api, names), (len(records), 0))
        return self.index + count_calls(records[:start])

    def call_in(self, calls: Batch, index: int) -> LoggedCall:
        return self.trace.call_at(calls, skip_calls(calls.records, index - calls.first_index), index)

    def upcoming_draws(self, count: int) -> UpcomingDraws | None:
        if not self._refill():
            return None
        records = memoryview(self._batch.records)[self._offset :]
        starts = [start for start, _ in islice(calls_with(records, self.trace.api, *_DRAW_ROLES), count)]
        passed = records[: starts[-1]] if len(starts) == count else records
        return UpcomingDraws(len(starts), self.index + count_calls(passed))

    def _play_some(self, until: int | None) -> Reached:
        if not self._refill():
            return Reached.END
        frame = self.frame_number
        if self._on_front_picture and frame in self._front_frames:
            self._front = self._front or FrontPictures(self.driver, partial(self._on_front_picture, frame))
            stop = self._run_calls(until, self._front.next_pause(self._batch.records, self._offset))
            self._front.played(stop)
        else:
            stop = self._run_calls(until)
        if Event.SWAP not in stop.events:
            return Reached.INDEX
        self._front = None
        return Reached.FRAME

    def _tap_some(self, until: int | None, brief: bool = False) -> Traffic:
        frame, events, has_calls = self.frame_number, Event.NONE, self._refill()
        records, start, first = memoryview(self._batch.records), self._offset, self.index
        notices: list[Notice] = []
        if has_calls:
            end = len(records) if brief else call_from(records, start, min(start + _TAPPED_BYTES_AT_ONCE, len(records)))
            self._notices = None if brief else notices
            self.chip.start_tap(brief=brief)
            try:
                with suppress(TraceError):  # It is in `fault`.
                    while self._offset < end and self.index != until and not events & _ENDS_TRAFFIC:
                        events = self._run_calls(until, end).events
            finally:
                self.chip.stop_tap()
                self._notices = None

        lines, skipped = self._batch.lines, first - self._batch.first_index
        calls = Batch(records[start : self._offset], first, lines and lines[skipped : skipped + self.index - first])
        snapshot = self.chip.snapshot() if Event.RESTORE in events else None
        reached = Reached.FRAME if Event.SWAP in events else Reached.INDEX if has_calls else Reached.END
        return Traffic(frame, calls, self.chip.drain_tap(), snapshot, reached, notices)

    def last_calls(self) -> list[LastCall]:
        self._note_calls()
        return self._last_calls.at(self.frame_number)

    def bookmark(self) -> Bookmark:
        bookmark = super().bookmark()._replace(driver=self.driver.own_state())
        if not self._seekable:
            return bookmark
        unplayed = compress([memoryview(self._batch.records)[self._offset :]])
        return bookmark._replace(position=self._seekable.position, unplayed=unplayed)

    def can_jump_to(self, bookmark: Bookmark) -> bool:
        return bool(self._seekable and bookmark.position)

    @property
    def frame_count(self) -> int | None:
        return self._seekable.key_frames.swaps if self._seekable and self._seekable.key_frames else None

    def jump_to_key_frame(self, *, frame: int | None = None, index: int | None = None, after: int = 0) -> bool:
        if not self._driver or not self._seekable or self.card != self.trace.card or self._seekable.key_frames is None:
            return False
        if self._key_frames is None:
            self._key_frames = {entry.frame: entry for entry in self._seekable.key_frames.entries}
        entries = [one for one in self._key_frames.values() if one.frame > after and one.is_before(frame, index)]
        for entry in entries[::-1][:_MAX_KEY_FRAMES_TRIED]:
            try:
                key = self._seekable.key_frames.load(entry, self.chip.threads)
                self.driver.restore_own_state(key.state.driver)
            except ValueError as error:
                del self._key_frames[entry.frame]
                message = f"{self.trace.name}: the key frame at frame {entry.frame} is not used, because {error}"
                warnings.warn(f"{message}. {_REBUILD}", GlideWarning, stacklevel=2)
                continue
            self.checked, self.fault = self.played(), None
            self.chip.restore(key.state.chip)
            self._seekable.go_to(key.position)
            self._batches = self.trace.batches()
            self._resume(Batch(b"", entry.call), entry.call)
            self._arrive_at(entry.frame, key.last_calls, entry.frame)
            return True
        return False

    def confirm_key_frame(self) -> None:
        later = (frame for frame in self._key_frames or () if self.key_frame and frame > self.key_frame)
        goal, listeners, start = next(later, 0), (self.on_mismatch, self.on_warning), self.index
        if goal <= self.frame_number or self.fault:
            return
        # These calls were not asked for, so nothing is said of their results or of their faults.
        self.on_mismatch, self.on_warning = lambda message: None, None
        try:
            while self.frame_number < goal and self.advance() is Reached.FRAME:
                pass
        except KeyFrameError:
            raise
        except TraceError:
            pass
        finally:
            self.on_mismatch, self.on_warning = listeners
            self.checked, self._played_from = [*self.checked, range(self._played_from, start)], self.index

    def _check_key_frame(self) -> None:
        """A key frame that the player comes to by drawing shows whether the key frames agree with the calls."""
        entry = self._key_frames.get(self.frame_number) if self._key_frames else None
        if not entry or (entry.call, entry.checksum) == (self.index, memory_checksum(self.chip.snapshot())):
            return
        self._key_frames, self.has_met_wrong_key_frame = {}, True
        if self.key_frame is None:
            message = f"{self.trace.name}: the key frames are not used, because that at frame {entry.frame} is wrong"
            warnings.warn(f"{message}. {_REBUILD}", GlideWarning, stacklevel=2)
            return
        raise self._remember_fault(
            KeyFrameError(
                f"{self.trace.name}: drawing from the key frame at frame {self.key_frame} does not lead to the one at "
                f"frame {entry.frame}, so the frames between them may be wrong. {_REBUILD}"
            )
        )

    def _skip_to(self, bookmark: Bookmark) -> bool:
        if self._seekable and bookmark.position:
            self._seekable.go_to(bookmark.position)
            self._batches = self.trace.batches()
            self._batch = Batch(zstandard.decompress(bookmark.unplayed), bookmark.next_index)
        while self._batch.first_index + count_calls(self._batch.records) < bookmark.next_index:
            if (batch := self._read(self._batches)) is None:
                return False
            self._batch = batch
        self.driver.restore_own_state(bookmark.driver)
        self._resume(self._batch, bookmark.next_index)
        return True

    def _resume(self, batch: Batch, index: int) -> None:
        self._batch, self._offset = batch, skip_calls(batch.records, index - batch.first_index)
        self._noted_offset, self._noted_index, self.driver.index = self._offset, index, index

    def _note_calls(self) -> None:
        batch = self._batch
        if self._offset > self._noted_offset:
            records = memoryview(batch.records)[self._noted_offset : self._offset]
            lines = batch.lines and batch.lines[self._noted_index - batch.first_index :]
            self._noted_index += self._last_calls.add_calls(self.trace.api, records, self._noted_index, lines)
            self._noted_offset = self._offset

    def _refill(self) -> bool:
        """Read on until there is a call to run. Returns False at the end."""
        self._check_usable()
        while self._offset >= len(self._batch.records):
            if (batch := self._read(self._batches)) is None:
                return False
            self._note_calls()
            self._batch, self._offset, self._noted_offset = batch, 0, 0
            self._check_logged_result()
        return True

    def _run_calls(self, until: int | None, end: int | None = None) -> Stop:
        stop = self._run(end, None if until is None else until - self.index)
        self._check_logged_result()
        return stop

    def _check_logged_result(self) -> Stop | None:
        """Run the logged result of the call before, if it has one. The player then stands between two calls."""
        next_call = call_from(self._batch.records, self._offset, self._offset)
        return self._run(next_call) if next_call > self._offset else None

    def _run(self, end: int | None = None, limit: int | None = None, also: Event = Event.NONE) -> Stop:
        """Run the batch's records up to byte `end`, or `limit` calls, or the first event that matters."""
        events = _ALWAYS_WANTED | also | (_WARNINGS if self.on_warning or self._notices is not None else Event.NONE)
        try:
            records = memoryview(self._batch.records)[:end]
            stop = self._repeat_opening() or self.driver.run(records, self._offset, stop_at=events, limit=limit)
        except BadRecord as error:
            self._offset, self.driver.index = error.start, error.index
            place = self.trace.place(self._batch, error.index)
            raise self._remember_fault(TraceError(f"{place}: {error}")) from error
        self._offset = stop.end
        if Event.SWAP in stop.events:
            self._begin_frame(self.frame_number + 1)
            self._check_key_frame()
        elif begins_frame(self.driver, stop):
            self._remember_front()
        if self.keeps_opening and not self.opening and stop.index == 0 and Event.RESTORE in stop.events:
            self.opening = Opening(self.chip.snapshot(), self.driver.own_state(), stop)
        self._report(stop)
        return stop

    def _repeat_opening(self) -> Stop | None:
        if not self.opening or self.index:
            return None
        self.chip.restore(self.opening.chip)
        self.driver.restore_own_state(self.opening.driver)
        self.driver.index = 1
        return copy(self.opening.stop)

    def _report(self, stop: Stop) -> None:
        if self._notices is not None:
            self._notices += [Notice(stop.index, kind, stop.message) for flag, kind in _NOTICES if flag in stop.events]
        if Event.MISMATCH in stop.events and not any(stop.index in played for played in self.checked):
            if not self.on_mismatch:
                raise MismatchError(self._message(stop))
            self.on_mismatch(self._message(stop))
        elif stop.events & _WARNINGS and self.on_warning:
            self.on_warning(self._message(stop))

    def _message(self, stop: Stop) -> str:
        return f"{self.trace.place(self._batch, stop.index)}: {stop.message}"
