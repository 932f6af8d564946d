"""The way from a Python call, through the command stream, to a driver and its chip."""

import atexit
import operator
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from types import TracebackType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from glide.api.constants import LfbWriteMode, Lock, Origin
from glide.api.schema import Call
from glide.api.stream import Bytes, Reply
from glide.card.arrays import describe
from glide.card.calls.arguments import encoders
from glide.card.calls.last_picture import LastPicture
from glide.card.calls.locks import LockArrays
from glide.card.calls.recorder import CALLER_EVENTS, Recorder, Recording
from glide.card.calls.structures import GrLfbInfo_t, GrState
from glide.driver import BadRecord, Driver, Event, Stop
from glide.errors import GlideWarning, UsageError
from glide.files import StrPath
from hw.cards import CardSpec
from hw.chip import BufferName, Chip
from hw.frame import Frame

# These are plain integers, because arithmetic on flags is slow.
_IGNORED, _ERROR = Event.IGNORED.value, Event.ERROR.value


class TextureListener(Protocol):
    def notice(self, call: Call, driver: Driver) -> None:
        """Hear of a call that may have changed texture memory or a table."""

    def clear(self) -> None:
        """Hear that the card has been closed."""


class Session:
    """One loaded Glide library and its card.

    Every method holds `chip.lock`. Code that makes several calls which belong together holds it round all of them.
    """

    def __init__(self, api: int, card: CardSpec, threads: int | None) -> None:
        self.api = api
        self.card = card
        self.chip = Chip(threads=threads, card=card)
        self.on_error: Callable[[str, bool], object] | None = None
        self.texture_listener: TextureListener | None = None
        self._driver: Driver | None = Driver(api, self.chip, strict=True)
        self._recorder: Recorder | None = Recorder(self._driver)
        self._encoders = encoders(api)
        self._locks = LockArrays()
        self._last_picture: LastPicture | None = None
        self._spare_slots: list[int] = []
        self._new_slots = count()
        # No lock is needed to end the recordings of a card that no thread can reach any more.
        self._finalizer = weakref.finalize(self, self._recorder.end)
        self._finalizer.atexit = False

    @property
    def is_closed(self) -> bool:
        return self._driver is None or self.chip.closed

    @property
    def driver(self) -> Driver:
        if self._driver is None or self.chip.closed:
            raise self._closed_error()
        return self._driver

    def call(self, name: str, *args: Any) -> Reply:
        encoder = self._encoders[name]
        # This is `encoder.encode(args)`. It is written out, because each Python function on the way costs time.
        return self.send(encoder.pack(*map(operator.call, encoder.converters, args)), encoder.texture_call)

    def output(self, dtype: type[np.generic], name: str, *args: Any) -> NDArray[Any]:
        """Make a call, and return what it writes through its pointers."""
        return np.frombuffer(self.call(name, *args).out or b"", dtype).copy()

    def send(self, records: Bytes, announce: Call | None = None) -> Reply:
        """Run one call, or a batch of calls that have no reply. `announce` is the call to tell the listener of."""
        with self.chip.lock:
            driver, recorder = self._driver, self._recorder
            if driver is None or recorder is None or self.chip.closed:
                raise self._closed_error()
            try:
                if self._locks.any_held:
                    stop = self._run_after_stores(records)
                else:
                    stop = recorder.run(records) if recorder.is_active else driver.run(records, stop_at=CALLER_EVENTS)
            except BadRecord as error:
                raise UsageError(str(error)) from None
            events = int(stop.events) if stop.events else 0
            if events & _IGNORED:
                raise UsageError(stop.message)
            if announce and self.texture_listener:
                self.texture_listener.notice(announce, driver)
        if events & _ERROR:  # The lock is free by now, so the callback may wait for another thread.
            self.report(stop.message, stop.fatal)
        return stop.reply

    def report(self, message: str, fatal: bool = False) -> None:
        """Pass on an error after which Glide carries on."""
        if on_error := self.on_error:
            on_error(message, fatal)
        else:
            warnings.warn(message, GlideWarning, stacklevel=2)

    def size(self) -> tuple[int, int]:
        with self.chip.lock:
            return self._picture_at_close().size if self.is_closed else self.chip.size

    def frame(self) -> Frame:
        with self.chip.lock:
            if self.is_closed:
                return self._picture_at_close().frame()
            self._send_stores()
            frame = self.chip.frame()
            return frame if self.driver.has_aux else replace(frame, aux=None)

    def buffer(self, name: BufferName) -> NDArray[np.uint16] | None:
        """A copy of a buffer, or None if the screen lacks it."""
        with self.chip.lock:
            if self.is_closed:
                return self._picture_at_close().buffer(name)
            self._send_stores()
            return self.chip.buffer(name) if name != "aux" or self.driver.has_aux else None

    def lock(self, kind: int, buffer: int, write_mode: int, origin: int, pixel_pipeline: int) -> GrLfbInfo_t:
        """Make a `grLfbLock` call, and give the lock an array."""
        with self.chip.lock:
            stride, mode, _ = self.output(np.int32, "grLfbLock", kind, buffer, write_mode, origin, pixel_pipeline, None)
            pixels = (self._locks.for_writing if kind & Lock.WRITE_ONLY else self._locks.for_reading)(self.driver)
            return GrLfbInfo_t(pixels, LfbWriteMode(mode), Origin(origin), int(stride))

    def release_read_lock(self, buffer: int) -> None:
        """Unlike other calls, this works while another thread holds the write lock, since it cannot disturb that."""
        with self.chip.lock:
            if self._locks.is_foreign:
                self._run(self._encoders["grLfbUnlock"].encode([Lock.READ_ONLY, buffer]))
                self._locks.refresh(self.driver)
            else:
                self.call("grLfbUnlock", Lock.READ_ONLY, buffer)

    def save(self, getter: str) -> GrState:
        """Make a call that saves some state in a slot. The slot is used again once the result has been dropped."""
        with self.chip.lock:
            state = GrState(self.chip, getter, self._take_slot())
            weakref.finalize(state, self._spare_slots.append, state.slot)
            self.call(getter, state.slot)
            return state

    def slot_of(self, state: GrState, getter: str, where: str) -> int:
        if not (isinstance(state, GrState) and state.owner is self.chip and state.getter == getter):
            raise UsageError(f"{where} must be what this card's {getter} gave, not {describe(state)}")
        return state.slot

    @contextmanager
    def saved_state(self) -> Iterator[None]:
        slot = self._take_slot()
        self.call("grGlideGetState", slot)
        try:
            yield
        finally:
            self.call("grGlideSetState", slot)
            self._spare_slots.append(slot)

    @contextmanager
    def closing_on_error(self) -> Iterator[None]:
        """For a constructor, whose caller gets no card to close if it fails."""
        try:
            yield
        except BaseException as error:
            self.close(type(error))
            raise

    def end_opening(self) -> None:
        """Say that the calls so far are those that every card of this kind starts with."""
        assert self._recorder
        self._recorder.end_opening()

    def record(self, path: StrPath, title: str | None, live: bool) -> "RecordingBlock":
        with self.chip.lock:
            if self._recorder is None or self.is_closed:
                raise UsageError("record: the card is closed")
            self._send_stores()
            _recorded_sessions.add(self)
            return RecordingBlock(self, self._recorder.start(path, title, live))

    def end_recordings(self, error: type[BaseException] | None = None, only: Recording | None = None) -> None:
        with self.chip.lock:
            try:
                self._send_stores()
            finally:
                if self._recorder:
                    self._recorder.end(error, only)

    def close(self, error: type[BaseException] | None = None) -> None:
        """End the recordings, and free everything but the last picture."""
        with self.chip.lock, ExitStack() as steps:
            steps.callback(self._free)
            self._locks.take_over()
            self.end_recordings(error)

    def _take_slot(self) -> int:
        with self.chip.lock:
            return self._spare_slots.pop() if self._spare_slots else next(self._new_slots)

    def _free(self) -> None:
        try:
            if not self.is_closed:
                self._last_picture = LastPicture(self.chip, self.driver.has_aux)
        finally:
            self._locks.release()
            self.chip.close()
            self._finalizer()
            self._driver = self._recorder = None
            if self.texture_listener:
                self.texture_listener.clear()

    def _run(self, records: Bytes) -> Stop:
        if self._recorder and self._recorder.is_active:
            return self._recorder.run(records)
        return self.driver.run(records, stop_at=CALLER_EVENTS)

    def _run_after_stores(self, records: Bytes) -> Stop:
        driver = self.driver
        if self._locks.is_foreign:
            raise UsageError("another thread holds a write lock. The card takes only that thread's calls meanwhile.")
        try:
            if stores := self._locks.take_stores():
                self._run(stores)
            return self._run(records)
        finally:
            self._locks.refresh(driver)

    def _send_stores(self) -> None:
        """Bring the buffers up to date. The stores of another thread wait, because it may still be making them."""
        if not (self._locks.is_foreign or self.is_closed) and (stores := self._locks.take_stores()):
            self._run(stores)
            self._locks.refresh(self.driver)

    def _picture_at_close(self) -> LastPicture:
        if self._last_picture is None:
            raise self._closed_error()
        return self._last_picture

    def _closed_error(self) -> UsageError:
        if self._driver is None:
            return UsageError("the card is closed")
        return UsageError("the card's chip was closed, directly or by a fork while another thread was using it")


class RecordingBlock:
    """Ends a recording at the end of a `with` block. If it is not used so, the recording goes on."""

    def __init__(self, session: Session, recording: Recording) -> None:
        self._session, self._recording = session, recording

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._session.end_recordings(kind, self._recording)


_recorded_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


@atexit.register
def _end_all_recordings() -> None:
    with ExitStack() as endings:  # The failure of one must not cut the others short.
        for session in list(_recorded_sessions):
            endings.callback(session.end_recordings)
