"""Decides where a trace needs key frames, and takes the card's state for them (docs/formats/gtrace.md)."""

from collections.abc import Iterable
from contextlib import suppress

from glide.api.stream import Bytes
from glide.driver import BadRecord, Driver, Event
from glide.traces.search import call_from
from glide.traces.trace import CardState, FormatWriter, Header
from hw import Chip, Snapshot

# The time that one thread would take to replay the calls is estimated, so that the same calls give the same file.
SECONDS_BETWEEN_KEY_FRAMES = 0.7
_SECONDS_FOR_A_BYTE = 0.8e-9
_SECONDS_FOR_A_TRIANGLE = 200e-9
_SECONDS_FOR_A_COVERED_PIXEL = 2.5e-9
_SECONDS_FOR_A_WRITTEN_PIXEL = 1.5e-9
_SECONDS_FOR_A_SWAP = 200e-6

# A lead-in costs a few frames of drawing, so a key frame has one only if it stands for many.
LEAD_IN_FRAMES = 3
FRAMES_WORTH_A_LEAD_IN = 48


class KeyFrameSource:
    """Follows the driver that runs a trace's calls, from the first, and takes its state when a key frame is due.

    With `scrub`, a state holds only what a recording may. The recording's scrubber must then be told of each one.
    """

    def __init__(self, driver: Driver, *, scrub: bool = True) -> None:
        self._driver, self._scrub = driver, scrub
        self._frame = self._bytes = self._last_frame = 0
        self._lead_in_end: int | None = None
        self._last_seconds = self._seconds()

    def count(self, stream_bytes: int, *, passed_swaps: int = 0) -> None:
        """The driver has run so many more bytes. `passed_swaps` are swaps among them that `after_swap` will miss."""
        self._bytes += stream_bytes
        self._frame += passed_swaps

    def after_swap(self) -> CardState | None:
        """The driver has just swapped. Returns a state that the trace's writer should get straight after that swap."""
        self._frame += 1
        if self._lead_in_end is None:
            if self._seconds() - self._last_seconds < SECONDS_BETWEEN_KEY_FRAMES:
                return None
            if self._frame - self._last_frame >= FRAMES_WORTH_A_LEAD_IN:
                self._lead_in_end = self._frame + LEAD_IN_FRAMES
                return self._state(is_lead_in=True)
        elif self._frame < self._lead_in_end:
            return None
        self._last_frame, self._last_seconds, self._lead_in_end = self._frame, self._seconds(), None
        return self._state(is_lead_in=False)

    def _state(self, is_lead_in: bool) -> CardState:
        driver = self._driver
        return CardState(self._frame, driver.chip.snapshot(), driver.own_state(scrub=self._scrub), is_lead_in)

    def _seconds(self) -> float:
        covered, *_, written = self._driver.chip.pixel_totals
        return (
            _SECONDS_FOR_A_BYTE * self._bytes
            + _SECONDS_FOR_A_TRIANGLE * self._driver.triangles
            + _SECONDS_FOR_A_COVERED_PIXEL * covered
            + _SECONDS_FOR_A_WRITTEN_PIXEL * written
            + _SECONDS_FOR_A_SWAP * self._frame
        )


def draw_from(api: int, start: CardState, parts: Iterable[Bytes], threads: int | None = None) -> Snapshot:
    """The chip after those records. Raises ValueError if the state or a record is bad."""
    with Chip(card=start.chip.card, threads=threads) as chip:
        driver = Driver(api, chip)
        driver.restore_own_state(start.driver)
        chip.restore(start.chip)
        for records in parts:
            driver.run(records, stop_at=Event.NONE)
        return chip.snapshot()


class DrawingWriter(FormatWriter):
    """Runs the calls on a card of its own, to give another writer its key frames."""

    def __init__(self, writer: FormatWriter, header: Header) -> None:
        self._writer = writer
        self._driver = Driver(header.api, Chip(card=header.card))
        # This state follows from the written calls alone, so it holds nothing that they do not.
        self._source = KeyFrameSource(self._driver, scrub=False)

    def write(self, records: Bytes) -> None:
        view, start, written = memoryview(records), 0, 0
        while start < len(view) and (ran := self._run(view, start)):
            start, state = ran
            if state:
                start = call_from(view, start, start)
                self._writer.write(view[written:start])
                self._writer.add_key_frame(state)
                written = start
        self._writer.write(view[written:])

    def flush(self) -> None:
        self._writer.flush()

    def finish(self) -> None:
        self._writer.finish()

    def close(self) -> None:
        self._driver.chip.close()

    def _run(self, records: memoryview, start: int) -> tuple[int, CardState | None] | None:
        """Run through the next swap. Returns None from a bad record on, since no replay gets past that."""
        if self._driver.chip.closed:
            return None
        with suppress(BadRecord):
            stop = self._driver.run(records, start, stop_at=Event.SWAP)
            if stop.end > start:
                self._source.count(stop.end - start)
                return stop.end, self._source.after_swap() if Event.SWAP in stop.events else None
        self._driver.chip.close()
        return None
