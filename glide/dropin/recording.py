"""Writing a running program's calls as one trace."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait

from glide.api import stream
from glide.driver import Driver, Event, Scrubber, Stop
from glide.dropin.outputs import Output
from glide.traces.gtrace._triangle_runs import Packer
from glide.traces.key_frames import KeyFrameSource
from glide.traces.trace import CardState
from glide.traces.writer import TraceWriter

_CHUNK_BYTES = 8 << 20  # A frame with more bytes of calls is written in pieces.
_MAX_WAITING_CHUNKS = 4


class Recording(Output):
    """One trace in any format, which stands alone."""

    def __init__(self, driver: Driver, writer: TraceWriter) -> None:
        self._writer = writer
        self._scrubber = Scrubber(driver.api, driver.chip.card)

    def played(self, records: memoryview, stop: Stop) -> None:
        self._write(records)
        if Event.REPLY in stop.events:
            self._write(stream.encode_expect(stop.reply))

    def close(self, *, complete: bool) -> None:
        self._writer.close(complete=complete)

    def _write(self, records: stream.Bytes) -> None:
        self._writer.write(self._scrubber.scrub(records))


class _GtraceRecording(Recording):
    """It packs the calls while they are still in the processor's cache. Another thread then writes each frame.

    A key frame takes as long to write as several frames take to draw, and a player would feel that.
    """

    def __init__(self, driver: Driver, writer: TraceWriter) -> None:
        super().__init__(driver, writer)
        self._api, self._packer, self._key_frames = driver.api, Packer(driver.api), KeyFrameSource(driver)
        self._thread = ThreadPoolExecutor(1, "recording")
        self._waiting: deque[Future[Packer]] = deque()
        self._last_key_frame: Future[Packer] | None = None

    def played(self, records: memoryview, stop: Stop) -> None:
        if self._packer.stream_bytes + len(records) > _CHUNK_BYTES:
            self._end_chunk()
        super().played(records, stop)
        self._key_frames.count(len(records))
        if Event.SWAP in stop.events:
            if state := self._key_frames.after_swap():
                self._scrubber.note_key_frame()
            self._end_chunk(state)

    def before_answer(self) -> None:
        """Let finished frames reach the file, so that they outlive the device. A key frame is too slow to wait for."""
        is_key_frame_due = self._last_key_frame and not self._last_key_frame.done()
        if self._waiting and not self._waiting[-1].done() and not is_key_frame_due:
            wait([self._waiting[-1]])

    def close(self, *, complete: bool) -> None:
        self._thread.shutdown()
        while self._waiting:
            self._waiting.popleft().result()
        if self._packer.stream_bytes:
            self._writer.write_packed(self._packer)
        super().close(complete=complete)

    def _write(self, records: stream.Bytes) -> None:
        self._packer.add(records, self._scrubber.scrub)

    def _end_chunk(self, state: CardState | None = None) -> None:
        if not self._packer.stream_bytes:
            return
        full = self._packer
        if len(self._waiting) == _MAX_WAITING_CHUNKS or (self._waiting and self._waiting[0].done()):
            self._packer = self._waiting.popleft().result()  # Its memory is used again. A write's error comes out here.
        else:
            self._packer = Packer(self._api)
        self._waiting.append(self._thread.submit(self._write_chunk, full, state))
        if state:
            self._last_key_frame = self._waiting[-1]

    def _write_chunk(self, packer: Packer, state: CardState | None) -> Packer:
        self._writer.write_packed(packer)
        if state:
            self._writer.add_key_frame(state)
        return packer


def starting_records(driver: Driver) -> bytes:
    """What a trace needs in order to start at the driver's next call."""
    return driver.snapshot() if driver.index else b""


def start_recording(driver: Driver, writer: TraceWriter, start: bytes) -> Recording:
    """`start` is what `starting_records` gave before the trace's first call."""
    recording = (_GtraceRecording if writer.has_key_frames else Recording)(driver, writer)
    recording.played(memoryview(start), Stop(len(start)))
    return recording
