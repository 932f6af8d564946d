"""Compresses chunks and writes them in order."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import zstandard

from glide.api.stream import Bytes
from glide.traces.byte_writer import ByteWriter
from glide.traces.gtrace.layout import MAGIC, START, VERSION, ChunkHeader, ChunkKind, ChunkPlace
from hw.threads import default_threads

DEFAULT_LEVEL = 6
_MAX_THREADS = 8

# It is told the offset at which a chunk was written.
OnWritten = Callable[[int], None]


class PacedCompressor:
    """Compresses a recording well while there is time to spare for it, and otherwise hardly at all."""

    SHARE_OF_IDLE_TIME = 0.25
    MAX_BUDGET_SECONDS = 0.002

    def __init__(self) -> None:
        self._thorough = zstandard.ZstdCompressor(1, write_checksum=True)
        self._fast = zstandard.ZstdCompressor(-1000, write_checksum=True)
        self._budget_seconds, self._allowance_seen = self.MAX_BUDGET_SECONDS, self._allowance()

    def _allowance(self) -> float:
        """A running total of the seconds that may be spent on thorough compression."""
        busy = time.process_time()  # While any of our threads works, the program may be waiting for it.
        return self.SHARE_OF_IDLE_TIME * (time.perf_counter() - busy)

    def compress(self, data: Bytes) -> bytes:
        allowance = self._allowance()
        earned, self._allowance_seen = max(0.0, allowance - self._allowance_seen), allowance
        self._budget_seconds = min(self._budget_seconds + earned, self.MAX_BUDGET_SECONDS)
        if self._budget_seconds < 0:
            return self._fast.compress(data)
        start = time.thread_time()
        packed = self._thorough.compress(data)
        self._budget_seconds -= time.thread_time() - start
        return packed


def _compress(data: bytes, level: int) -> bytes:
    return zstandard.ZstdCompressor(level, write_checksum=True).compress(data)


class ChunkWriter:
    """A `live` one writes each chunk at once. Any other compresses several at a time, on threads of its own."""

    def __init__(self, output: ByteWriter, live: bool, level: int) -> None:
        self._level = level
        self._output, self._place = output, ChunkPlace()
        self._paced = PacedCompressor() if live else None
        self._threads = min(default_threads(), _MAX_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, "gtrace")
        self._waiting: deque[tuple[ChunkHeader, Future[bytes], OnWritten | None]] = deque()
        output.write(START.pack(MAGIC, VERSION))

    def add(self, kind: ChunkKind, content: Bytes, entries: int = 0, on_written: OnWritten | None = None) -> None:
        """The caller may reuse the content's memory afterwards."""
        header = ChunkHeader(kind.value, 0, 0, len(content), entries)
        if self._paced:
            body = self._paced.compress(content) if kind is ChunkKind.CALLS else _compress(bytes(content), 1)
            self._write(header, body, on_written)
            return
        self._waiting.append((header, self._pool.submit(_compress, bytes(content), self._level), on_written))
        self._write_waiting(keep=2 * self._threads)

    def flush(self) -> ChunkPlace:
        """Write every chunk that has been added. Returns the place of the next."""
        self._write_waiting(keep=0)
        return self._place

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _write_waiting(self, keep: int) -> None:
        while len(self._waiting) > keep:
            header, body, on_written = self._waiting.popleft()
            self._write(header, body.result(), on_written)

    def _write(self, header: ChunkHeader, body: bytes, on_written: OnWritten | None) -> None:
        header = header._replace(number=self._place.number, stored=len(body))
        self._output.write(header.to_bytes())
        self._output.write(body)
        if on_written:
            on_written(self._place.offset)
        self._place = self._place.after(header, body)
