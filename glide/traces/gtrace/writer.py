"""Writes a command stream as a .gtrace."""

import hashlib
import io
from functools import partial

import msgspec

from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.api.table import calls_by_opcode
from glide.errors import UsageError
from glide.traces.byte_writer import ByteWriter
from glide.traces.gtrace import _triangle_runs
from glide.traces.gtrace.chunk_writer import ChunkWriter
from glide.traces.gtrace.key_frame_writer import KeyFrameWriter
from glide.traces.gtrace.layout import ENTRY, MAX_BLOB_BYTES, MAX_CHUNK_BYTES, MIN_BLOB_BYTES, BlobStore, ChunkKind
from glide.traces.search import call_from, calls_with
from glide.traces.setters import LastCalls
from glide.traces.trace import CardState, FormatWriter, Header

_CHUNK_BYTES = 1 << 20


class GtraceWriter(FormatWriter):
    def __init__(self, output: ByteWriter, header: Header, live: bool) -> None:
        head = msgspec.json.encode(header.to_stored())
        if len(head) > MAX_CHUNK_BYTES:
            raise UsageError(f"the title is too long for a .gtrace, whose limit is {MAX_CHUNK_BYTES >> 20} MiB")
        self._api, self._chunks = header.api, ChunkWriter(output, live)
        self._key_frames = KeyFrameWriter(self._chunks, header.api)
        self._calls, self._last_calls = 0, LastCalls()
        self._literals = io.BytesIO()  # This is rewound for each chunk, so its memory is reused.
        self._entries = bytearray()
        self._stream_bytes = 0  # The size of the records in the current chunk.
        self._store, self._first_new_blob = BlobStore(), 0
        self._numbers: dict[bytes, int] = {}  # The number of each stored blob, by its digest.
        self._digests: dict[int, bytes] = {}
        self._chunks.add(ChunkKind.HEAD, head)

    def write(self, records: Bytes) -> None:
        view, start = memoryview(records), 0
        self._calls += self._last_calls.add_calls(self._api, view, self._calls)
        self._key_frames.follow(view)
        while start < len(view):
            end = call_from(view, start, start + _CHUNK_BYTES - self._stream_bytes)
            self._add(memoryview(_triangle_runs.pack(view[start:end])))
            self._stream_bytes += end - start
            if end < len(view):
                self._end_chunk()
            start = end

    def add_key_frame(self, state: CardState) -> None:
        self._end_chunk()
        position = self._store.position(self._chunks.flush(), self._calls, self._last_calls.swaps)
        self._key_frames.add(state, position, self._last_calls.at(state.frame))

    def flush(self) -> None:
        self._end_chunk()
        self._chunks.flush()

    def finish(self) -> None:
        self._end_chunk()
        self._key_frames.finish(self._last_calls.swaps)
        self._chunks.add(ChunkKind.END, b"")
        self._chunks.flush()

    def close(self) -> None:
        self._chunks.close()

    def _end_chunk(self) -> None:
        if not self._stream_bytes:
            return
        self._literals.write(self._entries)
        locate_blobs = partial(self._store.locate, range(self._first_new_blob, self._store.next_number))
        with self._literals.getbuffer()[: self._literals.tell()] as content:
            self._chunks.add(ChunkKind.CALLS, content, len(self._entries) // ENTRY.size, locate_blobs)
        self._literals.seek(0)
        self._entries, self._stream_bytes, self._first_new_blob = bytearray(), 0, self._store.next_number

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
