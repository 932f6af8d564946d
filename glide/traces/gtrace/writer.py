"""Writes a command stream as a .gtrace."""

import hashlib
import io
import time
import zlib

import msgspec
import zstandard

from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.api.table import calls_by_opcode
from glide.errors import UsageError
from glide.traces.byte_writer import ByteWriter
from glide.traces.gtrace import _triangle_runs
from glide.traces.gtrace.layout import (
    CHUNK,
    ENTRY,
    MAGIC,
    MAX_BLOB_BYTES,
    MAX_CHUNK_BYTES,
    MIN_BLOB_BYTES,
    START,
    VERSION,
    WORD,
    BlobStore,
    ChunkKind,
)
from glide.traces.search import call_from, calls_with
from glide.traces.trace import FormatWriter, Header

_CHUNK_BYTES = 1 << 20
_LEVEL = 6


class _PacedCompressor:
    """Compresses a recording well while there is time to spare for it, and otherwise hardly at all."""

    SHARE_OF_BUSY_TIME = 0.005
    SHARE_OF_IDLE_TIME = 0.25
    MAX_BUDGET_SECONDS = 0.002

    def __init__(self) -> None:
        self._thorough = zstandard.ZstdCompressor(1, write_checksum=True)
        self._fast = zstandard.ZstdCompressor(-1000, write_checksum=True)
        self._budget_seconds, self._allowance_seen = self.MAX_BUDGET_SECONDS, self._allowance()

    def _allowance(self) -> float:
        """A running total of the seconds that may be spent on thorough compression."""
        busy = time.thread_time()
        return self.SHARE_OF_BUSY_TIME * busy + self.SHARE_OF_IDLE_TIME * (time.perf_counter() - busy)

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


class GtraceWriter(FormatWriter):
    def __init__(self, output: ByteWriter, header: Header, live: bool) -> None:
        self._output, self._api = output, header.api
        self._zstd = _PacedCompressor() if live else zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
        self._chunks = 0
        self._literals = io.BytesIO()  # This is rewound for each chunk, so its memory is reused.
        self._entries = bytearray()
        self._stream_bytes = 0  # The size of the records in the current chunk.
        self._store = BlobStore()
        self._numbers: dict[bytes, int] = {}  # The number of each stored blob, by its digest.
        self._digests: dict[int, bytes] = {}
        head = msgspec.json.encode(header.to_stored())
        if len(head) > MAX_CHUNK_BYTES:
            raise UsageError(f"the title is too long for a .gtrace, whose limit is {MAX_CHUNK_BYTES >> 20} MiB")
        output.write(START.pack(MAGIC, VERSION))
        self._write_chunk(ChunkKind.HEAD, head)

    def write(self, records: Bytes) -> None:
        view, start = memoryview(records), 0
        while start < len(view):
            end = call_from(view, start, start + _CHUNK_BYTES - self._stream_bytes)
            self._add(memoryview(_triangle_runs.pack(view[start:end])))
            self._stream_bytes += end - start
            if end < len(view):
                self.flush()
            start = end

    def flush(self) -> None:
        if self._stream_bytes:
            self._literals.write(self._entries)
            with self._literals.getbuffer()[: self._literals.tell()] as content:
                self._write_chunk(ChunkKind.CALLS, content, len(self._entries) // ENTRY.size)
            self._literals.seek(0)
            self._entries, self._stream_bytes = bytearray(), 0

    def finish(self) -> None:
        self.flush()
        self._write_chunk(ChunkKind.END, b"")

    def _add(self, records: memoryview) -> None:
        done = 0
        for start, _ in calls_with(records, self._api, Role.DOWNLOAD, Role.STORE):
            # The fixed part stays out of the blob, so that texels loaded at another address are still a repeat.
            opcode, size = stream.HEADER.unpack_from(records, start)
            payload = start + stream.HEADER.size
            blob_start, blob_end = payload + 4 * calls_by_opcode(self._api)[opcode].fixed_words, payload + size
            if MIN_BLOB_BYTES <= blob_end - blob_start <= MAX_BLOB_BYTES:
                self._literals.write(records[done:blob_start])
                self._add_blob(records[blob_start:blob_end])
                done = blob_end
        self._literals.write(records[done:])

    def _add_blob(self, blob: memoryview) -> None:
        digest = hashlib.sha256(blob).digest()
        number = self._numbers.setdefault(digest, self._store.next_number)
        self._entries += ENTRY.pack(self._literals.tell(), number, len(blob))
        if number < self._store.next_number:
            self._store.use(number)
            return
        self._literals.write(blob)
        self._digests[number] = digest
        for evicted in self._store.add(len(blob)):
            del self._numbers[self._digests.pop(evicted)]

    def _write_chunk(self, kind: ChunkKind, content: Bytes, entries: int = 0) -> None:
        packed = self._zstd.compress(content)
        header = CHUNK.pack(kind.value, self._chunks, len(packed), len(content), entries)
        self._output.write(header + WORD.pack(zlib.crc32(header)))
        self._output.write(packed)
        self._chunks += 1
