"""Copying the calls that a driver runs into trace files.

Ctrl-C can raise an exception between any two steps of Python code. So a call is noted before it runs, and the
driver's count of calls tells afterwards whether it ran. Calls wait in a queue, which is written with signals deferred.
"""

import itertools
import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.driver import Driver, Event, Scrubber, Stop
from glide.errors import UsageError
from glide.files import StrPath
from glide.traces import KeyFrameSource, TraceWriter
from glide.traces.interrupts import deferring_interrupts
from glide.traces.search import calls_with

# A run pauses at these, because the caller has to answer them.
CALLER_EVENTS = Event.REPLY | Event.IGNORED | Event.ERROR

_STOP_AT = CALLER_EVENTS | Event.SWAP
_REFUSALS = Event.IGNORED | Event.BAD_RECORD
_QUEUE_BYTES = 1 << 20


@dataclass(eq=False)
class Recording:
    """One trace file. It belongs to the process that began it, so a forked child leaves it alone."""

    writer: TraceWriter
    scrubber: Scrubber
    key_frames: KeyFrameSource
    process: int = field(default_factory=os.getpid)

    def write(self, records: Bytes) -> None:
        """The driver has just run these records."""
        self.writer.write(self.scrubber.scrub(records))
        swap_ends = [end for _, end in calls_with(records, self.writer.api, Role.SWAP)]
        has_swapped = self.writer.has_key_frames and len(records) in swap_ends
        self.key_frames.count(len(records), passed_swaps=len(swap_ends) - has_swapped)
        if has_swapped and (state := self.key_frames.after_swap()):
            self.scrubber.note_key_frame()
            self.writer.add_key_frame(state)


class _Attempt(NamedTuple):
    """Records that are about to run, with the driver's count of calls and the queue's length before them."""

    records: Bytes
    calls: int
    queued: int


class Recorder:
    """The recordings of one driver. The caller holds the chip's lock.

    Until `end_opening` it keeps every call. A recording that begins straight after those calls needs no snapshot.
    """

    def __init__(self, driver: Driver) -> None:
        self.is_active = True
        """Whether calls must go through `run`."""
        self._driver = driver
        self._recordings: list[Recording] = []
        self._queue = bytearray()
        self._attempt: _Attempt | None = None
        self._is_running = False
        self._opening, self._opening_calls = b"", 0

    def end_opening(self) -> None:
        self._opening, self._opening_calls = bytes(self._queue), self._driver.index
        self._flush()

    def run(self, records: Bytes) -> Stop:
        """Run one call, or a batch of calls that have no reply, and queue what took effect."""
        if self._is_running:
            raise UsageError("a signal handler cannot call a recording card in the middle of another call")
        try:
            self._is_running = True
            if self._attempt:
                self._queue_interrupted(self._attempt)
            self._attempt = _Attempt(records, self._driver.index, len(self._queue))
            stop = self._driver.run(records, stop_at=_STOP_AT)
            self._queue += _effective(records, stop) if stop.events else records
            self._attempt = None
        finally:
            self._is_running = False
        if len(self._queue) > _QUEUE_BYTES or (stop.events and Event.SWAP in stop.events):
            self._flush()
        return stop

    def start(self, path: StrPath, title: str | None, live: bool) -> Recording:
        driver = self._driver
        with deferring_interrupts(), ExitStack() as on_failure:
            self._flush()
            writer = TraceWriter(path, driver.api, title, card=driver.chip.card, live=live, draws=False)
            on_failure.enter_context(writer)
            recording = Recording(writer, Scrubber(driver.api, driver.chip.card), KeyFrameSource(driver))
            recording.write(self._opening if driver.index == self._opening_calls else driver.snapshot())
            self._recordings.append(recording)
            self.is_active = True
            on_failure.pop_all()
        return recording

    def end(self, error: type[BaseException] | None = None, only: Recording | None = None) -> None:
        """End one recording, or all. `error` is the kind of exception that is ending them."""
        if not self._recordings:
            return
        with deferring_interrupts(), ExitStack() as endings:
            for recording in self._recordings:
                if only in (None, recording):
                    endings.callback(self._end, recording, error)
            self._flush()

    def _end(self, recording: Recording, error: type[BaseException] | None) -> None:
        if recording in self._recordings:
            self._recordings.remove(recording)
            self.is_active = bool(self._recordings)
            recording.writer.__exit__(error, None, None)

    def _flush(self) -> None:
        """Write the queue to every recording. One that fails is ended, and the others go on."""
        with deferring_interrupts(), ExitStack() as writes:
            if self._attempt:
                self._queue_interrupted(self._attempt)
            records, self._queue = self._queue, bytearray()
            self._recordings = [recording for recording in self._recordings if recording.process == os.getpid()]
            self.is_active = bool(self._recordings)
            for recording in self._recordings:
                writes.callback(self._write, recording, records)

    def _write(self, recording: Recording, records: Bytes) -> None:
        try:
            recording.write(records)
        except BaseException:
            self._end(recording, OSError)
            raise

    def _queue_interrupted(self, attempt: _Attempt) -> None:
        """Queue the part of an interrupted attempt that took effect. This can itself be interrupted and repeated."""
        count = self._driver.index - attempt.calls
        if count and self._driver.last_events & _REFUSALS:
            count -= 1
        end = max((record.end for record in itertools.islice(stream.records(attempt.records), count)), default=0)
        self._queue[attempt.queued :] = attempt.records[:end]
        self._attempt = None


def _effective(records: Bytes, stop: Stop) -> Bytes:
    """The records that took effect, and the result of the last one."""
    if Event.IGNORED in stop.events:
        return records[: stop.start]
    return bytes(records) + stream.encode_expect(stop.reply) if Event.REPLY in stop.events else records
