"""Reads a .gtrace as a command stream."""

import io
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import zstandard

from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.errors import TraceError
from glide.text import counted
from glide.traces.byte_reader import ByteReader
from glide.traces.gtrace import _triangle_runs
from glide.traces.gtrace.layout import (
    CHUNK,
    ENTRY,
    MAX_BLOB_BYTES,
    MAX_CHUNK_BYTES,
    MIN_BLOB_BYTES,
    START,
    VERSION,
    WORD,
    BlobStore,
    ChunkKind,
    is_optional,
)
from glide.traces.search import calls_with, count_calls
from glide.traces.trace import NEVER_CLOSED, Batch, CallTrace, StoredHeader


class _Chunk(NamedTuple):
    kind: bytes
    content: bytes
    entries: int


class _ChunkError(ValueError):
    """Says what is wrong with the current chunk."""


class GtraceFile(CallTrace):
    format = "gtrace"

    def __init__(self, file: "io.BufferedReader[ByteReader]", name: str) -> None:
        super().__init__(file, name)
        self._offset = self._chunks = 0
        self._store = BlobStore()
        self._blobs: dict[int, bytes] = {}
        try:
            self._read_head()
        except (ValueError, msgspec.DecodeError, RecursionError) as fault:
            raise TraceError(f"{name}: in the header: {fault}") from fault

    def batches(self) -> Iterator[Batch]:
        calls = frames = 0
        while True:
            offset = self._offset
            try:
                records = self._read_calls()
                if records is None:
                    return
                batch = Batch(records, calls)
                calls += count_calls(records)
            except ValueError as fault:
                place = f"byte {offset}, after {counted(calls, 'call')} and {counted(frames, 'frame')}"
                raise TraceError(f"{self.name}: {place}: {fault}") from fault
            frames += sum(1 for _ in calls_with(records, self.api, Role.SWAP))
            yield batch

    def close(self) -> None:
        super().close()
        # An exception that a caller keeps may keep this object, so it lets go of the blobs now.
        self._blobs.clear()

    def _read_head(self) -> None:
        _, version = START.unpack(self._read(START.size))
        if not 1 <= version <= VERSION:
            raise _ChunkError(
                f"the file has format version {version}, but this softglide reads versions 1 to {VERSION}"
            )
        kind, content, _ = self._read_chunk()
        if kind != ChunkKind.HEAD or len(content) < WORD.size:
            raise _ChunkError("the first chunk must be a HEAD that names the Glide version")
        if version == 1:
            header = StoredHeader(api=WORD.unpack_from(content)[0], title=content[WORD.size :].decode(errors="replace"))
        else:
            header = msgspec.json.decode(content, type=StoredHeader)
        self.api, self.title, self.card = header.to_header()

    def _read_calls(self) -> Bytes | None:
        """The records of the next chunk of calls, or None at the end mark."""
        while True:
            if not self._file.peek(1) and not self._file.raw.failure:
                raise _ChunkError(NEVER_CLOSED)
            if not is_optional((chunk := self._read_chunk()).kind):
                break
        if chunk.kind == ChunkKind.END:
            if self._file.peek(1):
                raise _ChunkError("more data follows the end mark")
            if self._file.raw.failure:
                raise _ChunkError(self._file.raw.failure)
            return None
        if chunk.kind != ChunkKind.CALLS:
            raise _ChunkError(f"a chunk of kind {chunk.kind.decode('latin-1')!r} cannot stand here")
        records = _triangle_runs.unpack(self._with_blobs(chunk) if chunk.entries else chunk.content, MAX_CHUNK_BYTES)
        if records[: WORD.size] == WORD.pack(stream.EXPECT):
            raise _ChunkError("a logged result follows no call")
        return records

    def _read_chunk(self) -> _Chunk:
        header = self._read(CHUNK.size)
        if self._read(WORD.size) != WORD.pack(zlib.crc32(header)):
            raise _ChunkError("the file is damaged: a chunk's header fails its checksum")
        kind, number, stored, size, entries = CHUNK.unpack(header)
        if number != self._chunks:
            raise _ChunkError(f"chunk {self._chunks} should come next, not chunk {number}")
        if max(stored, size) > MAX_CHUNK_BYTES:
            raise _ChunkError(f"a chunk has {max(stored, size)} bytes, and the limit is {MAX_CHUNK_BYTES}")
        packed = self._read(stored)
        self._chunks += 1
        if is_optional(kind):
            return _Chunk(kind, b"", 0)
        try:
            frame = zstandard.get_frame_parameters(packed)
            if frame.content_size != size or not frame.has_checksum:
                raise _ChunkError("the file is damaged: a chunk's zstd frame must state its size and have a checksum")
            return _Chunk(kind, zstandard.ZstdDecompressor().decompress(packed, allow_extra_data=False), entries)
        except zstandard.ZstdError as error:
            raise _ChunkError(f"the file is damaged: {error}") from error

    def _read(self, size: int) -> bytes:
        data = self._file.read(size)
        self._offset += len(data)
        if len(data) < size:
            cut = f"the trace is cut short: the file ends inside a chunk, at byte {self._offset}"
            raise _ChunkError(self._file.raw.failure or cut)
        return data

    def _with_blobs(self, chunk: _Chunk) -> bytearray:
        """Put the repeated blobs back, and keep the new ones."""
        table_start = len(chunk.content) - chunk.entries * ENTRY.size
        if table_start < 0:
            raise _ChunkError(f"the chunk has no room for its {chunk.entries} blob entries")
        content = memoryview(chunk.content)
        literals, records, done = content[:table_start], bytearray(), 0
        for place, number, size in ENTRY.iter_unpack(content[table_start:]):
            is_new = number == self._store.next_number
            end = place + size * is_new
            if not (done <= place and end <= len(literals) and MIN_BLOB_BYTES <= size <= MAX_BLOB_BYTES):
                raise _ChunkError(f"blob {number} cannot have {size} bytes at {place}")
            records += literals[done:end]
            done = end
            if is_new:
                self._blobs[number] = bytes(literals[place:end])
                for evicted in self._store.add(size):
                    del self._blobs[evicted]
            elif len(self._blobs.get(number, b"")) == size:
                self._store.use(number)
                records += self._blobs[number]
            else:
                raise _ChunkError(f"no blob {number} of {size} bytes is in the store")
            if len(records) + len(literals) - done > MAX_CHUNK_BYTES:
                raise _ChunkError(f"with its blobs, a chunk passes the limit of {MAX_CHUNK_BYTES} bytes")
        records += literals[done:]
        return records
