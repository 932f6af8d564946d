"""Holding a program's latest frames, for `--last N`.

The calls go into a few segments, each a nameless temporary file that starts with the state of the card. A segment is
dropped once later ones hold enough frames. To write a trace, a second card plays from the oldest segment's state.
"""

import struct
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import zstandard

from glide.api.stream import Bytes
from glide.driver import Driver, Event, Stop
from glide.dropin.outputs import Output
from glide.dropin.recording import start_recording, starting_records
from glide.traces.gtrace import _triangle_runs
from glide.traces.gtrace.chunk_writer import PacedCompressor
from glide.traces.gtrace.layout import MAX_CHUNK_BYTES
from glide.traces.writer import TraceWriter
from hw import Chip, Snapshot

# Saving the state takes some milliseconds, so a segment lasts for this long, or until it has this many bytes on disk.
_SEGMENT_SECONDS, _SEGMENT_BYTES = 1.0, 32 << 20
_SEGMENTS_FOR_ALL_FRAMES = 4
# A frame that goes on for this many bytes of calls goes on in a new segment, so that its middle can be dropped.
LONG_FRAME_BYTES = 64 << 20

_BLOCK_BYTES = 2 << 20
_BLOCK_SIZE = struct.Struct("<I")


class _Segment:
    def __init__(self, driver: Driver, folder: Path | None, frame: int, *, starts_frame: bool) -> None:
        self.frame, self.starts_frame = frame, starts_frame
        self.follows_gap = False
        self.swaps = self.bytes_since_swap = 0
        self.started = time.monotonic()
        self._index = driver.index
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._zstd = PacedCompressor()
        self._packer = _triangle_runs.Packer(driver.api)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._write_block(driver.own_state())
            self._write_block(b"".join(driver.chip.snapshot().parts()))
            on_failure.pop_all()
        self._calls_start = self._file.tell()

    @property
    def stored_bytes(self) -> int:
        return self._file.tell() - self._calls_start

    def add(self, records: memoryview) -> None:
        self.bytes_since_swap += len(records)
        self._packer.add(records)
        if self._packer.stream_bytes >= _BLOCK_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._packer.stream_bytes:
            self._write_block(self._packer.take())

    def restore(self, driver: Driver) -> None:
        blocks = self._blocks(0)
        driver.restore_own_state(next(blocks))
        driver.chip.restore(Snapshot.from_bytes(next(blocks)))
        driver.index = self._index

    def calls(self) -> Iterator[memoryview]:
        for block in self._blocks(self._calls_start):
            yield memoryview(_triangle_runs.unpack(block, MAX_CHUNK_BYTES))

    def close(self) -> None:
        with suppress(OSError):  # Closing repeats a write that has failed.
            self._file.close()

    def _write_block(self, data: Bytes) -> None:
        packed = self._zstd.compress(data)
        self._file.write(_BLOCK_SIZE.pack(len(packed)))
        self._file.write(packed)
        self._file.flush()

    def _blocks(self, at: int) -> Iterator[bytes]:
        """Between two blocks the file stands at its end, ready for more calls."""
        self.flush()
        end = self._file.tell()
        while at < end:
            self._file.seek(at)
            packed = self._file.read(_BLOCK_SIZE.unpack(self._file.read(_BLOCK_SIZE.size))[0])
            at = self._file.tell()
            self._file.seek(end)
            yield zstandard.decompress(packed)


class LastFrames:
    """`trace` is the name that will be written. The segments lie beside it, since /tmp is often in memory."""

    def __init__(self, driver: Driver, count: int, trace: Path) -> None:
        self._driver, self._count = driver, count
        self._folder = None if trace.exists() and not trace.is_file() else trace.resolve().parent
        self._frame = 0
        self._segments: list[_Segment] = []

    def part(self, writer: TraceWriter) -> Output:
        """An output that holds the calls, and gives the last frames to `writer` when it is closed."""
        try:
            if not self._segments:
                self._begin_segment(starts_frame=True)
        except OSError as error:
            writer.fail(error)
        return _Part(self, writer)

    def add(self, records: memoryview, stop: Stop) -> None:
        segment = self._segments[-1]
        segment.add(records)
        if Event.SWAP in stop.events:
            self._frame += 1
            segment.swaps, segment.bytes_since_swap = segment.swaps + 1, 0
            while len(self._segments) > 1 and self._is_early_enough(self._segments[1]):
                self._segments.pop(0).close()
            if segment.swaps * _SEGMENTS_FOR_ALL_FRAMES >= self._count and (
                segment.stored_bytes >= _SEGMENT_BYTES or time.monotonic() - segment.started >= _SEGMENT_SECONDS
            ):
                self._begin_segment(starts_frame=True)
        elif segment.bytes_since_swap >= LONG_FRAME_BYTES:
            self._drop_middle_of_frame()
            self._begin_segment(starts_frame=False)

    def write(self, writer: TraceWriter, *, complete: bool) -> None:
        """Write the last frames and whatever follows them, and close `writer`."""
        with Chip(card=self._driver.chip.card, threads=self._driver.chip.threads) as chip:
            driver, frame, recording = Driver(self._driver.api, chip), self._segments[0].frame, None
            self._segments[0].restore(driver)
            if frame == self._first_frame:
                recording = start_recording(driver, writer, starting_records(driver))
            for records, stop in self._play(driver):
                if recording:
                    recording.played(records, stop)
                elif Event.SWAP in stop.events and (frame := frame + 1) == self._first_frame:
                    recording = start_recording(driver, writer, starting_records(driver))
            assert recording
            recording.close(complete=complete)

    def close(self) -> None:
        while self._segments:
            self._segments.pop().close()

    @property
    def _first_frame(self) -> int:
        return max(self._frame - self._count, 0)

    def _is_early_enough(self, segment: _Segment) -> bool:
        return segment.frame < self._first_frame or (segment.frame == self._first_frame and segment.starts_frame)

    def _begin_segment(self, *, starts_frame: bool) -> None:
        if self._segments:
            self._segments[-1].flush()
        self._segments.append(_Segment(self._driver, self._folder, self._frame, starts_frame=starts_frame))

    def _drop_middle_of_frame(self) -> None:
        """A program may never swap. The trace then has a snapshot in place of these calls, so no frame changes."""
        if len(self._segments) > 2 and not (self._segments[-2].swaps or self._segments[-2].starts_frame):
            self._segments.pop(-2).close()
            self._segments[-1].follows_gap = True

    def _play(self, driver: Driver) -> Iterator[tuple[memoryview, Stop]]:
        for segment in self._segments:
            if segment.follows_gap:
                segment.restore(driver)
                snapshot = memoryview(driver.snapshot())
                yield snapshot, Stop(len(snapshot))
            for records in segment.calls():
                start = 0
                while start < len(records):
                    stop = driver.run(records, start, stop_at=Event.SWAP | Event.REPLY)
                    yield records[start : stop.end], stop
                    start = stop.end


class _Part(Output):
    """If a segment cannot be written, neither can the trace. So an earlier file of that name gets the name back."""

    def __init__(self, frames: LastFrames, writer: TraceWriter) -> None:
        self._frames, self._writer = frames, writer
        self._has_failed = False

    def played(self, records: memoryview, stop: Stop) -> None:
        try:
            self._frames.add(records, stop)
        except OSError as error:
            self._has_failed = True
            self._writer.fail(error)

    def close(self, *, complete: bool) -> None:
        try:
            if not self._has_failed:
                self._frames.write(self._writer, complete=complete)
        except OSError as error:
            self._writer.fail(error)
