"""Reads a .gtrace as a command stream."""

import io
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.errors import TraceError
from glide.text import counted
from glide.traces.byte_reader import ByteReader
from glide.traces.gtrace import _triangle_runs
from glide.traces.gtrace.key_frame_reader import KeyFrameReader, read_chunk_at
from glide.traces.gtrace.layout import (
    ENTRY,
    HEADER_BYTES,
    MAX_BLOB_BYTES,
    MAX_CHUNK_BYTES,
    MIN_BLOB_BYTES,
    START,
    VERSION,
    WORD,
    BlobStore,
    ChunkError,
    ChunkHeader,
    ChunkKind,
    ChunkPlace,
    ReadPosition,
    StoredBlob,
)
from glide.traces.search import calls_with, count_calls
from glide.traces.trace import NEVER_CLOSED, Batch, CallTrace, StoredHeader


class _Chunk(NamedTuple):
    offset: int
    header: ChunkHeader
    content: bytes

    def split(self) -> tuple[memoryview, Iterator[tuple[int, ...]]]:
        """The literal bytes and the blob entries."""
        table_start, content = len(self.content) - self.header.entries * ENTRY.size, memoryview(self.content)
        if table_start < 0:
            raise ChunkError(f"the chunk has no room for its {self.header.entries} blob entries")
        return content[:table_start], ENTRY.iter_unpack(content[table_start:])


class GtraceFile(CallTrace):
    format = "gtrace"

    def __init__(self, file: "io.BufferedReader[ByteReader]", name: str) -> None:
        super().__init__(file, name)
        self._place = ChunkPlace()
        self._calls = self._swaps = 0
        self._store = BlobStore()
        self._blobs: dict[int, bytes] = {}  # After a seek, the store's other blobs are read when they are needed.
        self._key_frames: KeyFrameReader | None = None
        try:
            self._version = self._read_head()
        except (ValueError, msgspec.DecodeError, RecursionError) as fault:
            raise TraceError(f"{name}: in the header: {fault}") from fault

    def batches(self) -> Iterator[Batch]:
        while True:
            offset = self._place.offset
            try:
                records = self._read_calls()
                if records is None:
                    return
                batch = Batch(records, self._calls)
                self._calls += count_calls(records)
            except ValueError as fault:
                place = f"byte {offset}, after {counted(self._calls, 'call')} and {counted(self._swaps, 'frame')}"
                raise TraceError(f"{self.name}: {place}: {fault}") from fault
            self._swaps += sum(1 for _ in calls_with(records, self.api, Role.SWAP))
            yield batch

    @property
    def can_seek(self) -> bool:
        return self._file.raw.seekable()

    @property
    def position(self) -> ReadPosition:
        """Where the next batch starts."""
        return self._store.position(self._place, self._calls, self._swaps)

    def go_to(self, position: ReadPosition) -> None:
        """Make the next batch the one at that position. The file must be able to seek."""
        self._file.seek(min(position.place.offset, self._file.raw.size))
        self._place, self._calls, self._swaps = position.place, position.calls, position.swaps
        self._store = BlobStore(position.next_blob, position.blobs)
        self._blobs = {number: blob for number, blob in self._blobs.items() if number in self._store.blobs}

    @property
    def key_frames(self) -> KeyFrameReader | None:
        """The index is read when this is first asked for. A pipe has none."""
        if not self._key_frames and self._version > 1 and self.can_seek:
            self._key_frames = KeyFrameReader(self, self._file.raw)
        return self._key_frames

    def close(self) -> None:
        super().close()
        # An exception that a caller keeps may keep this object, so it lets go of the blobs now.
        self._blobs.clear()
        self._key_frames = None

    def _read_head(self) -> int:
        """Returns the version of the format."""
        _, version = START.unpack(self._read(START.size))
        if not 1 <= version <= VERSION:
            raise ChunkError(f"the file has format version {version}, but this softglide reads versions 1 to {VERSION}")
        _, chunk, content = self._read_chunk()
        if chunk.kind != ChunkKind.HEAD or len(content) < WORD.size:
            raise ChunkError("the first chunk must be a HEAD that names the Glide version")
        if version == 1:
            header = StoredHeader(api=WORD.unpack_from(content)[0], title=content[WORD.size :].decode(errors="replace"))
        else:
            header = msgspec.json.decode(content, type=StoredHeader)
        self.api, self.title, self.card = header.to_header()
        return int(version)

    def _read_calls(self) -> Bytes | None:
        """The records of the next chunk of calls, or None at the end mark."""
        while True:
            if not self._file.peek(1) and not self._file.raw.failure:
                raise ChunkError(NEVER_CLOSED)
            if not (chunk := self._read_chunk()).header.is_optional:
                break
        kind = chunk.header.kind
        if kind == ChunkKind.END:
            if self._file.peek(1):
                raise ChunkError("more data follows the end mark")
            if self._file.raw.failure:
                raise ChunkError(self._file.raw.failure)
            return None
        if kind != ChunkKind.CALLS:
            raise ChunkError(f"a chunk of kind {kind.decode('latin-1')!r} cannot stand here")
        packed = self._with_blobs(chunk) if chunk.header.entries else chunk.content
        records = _triangle_runs.unpack(packed, MAX_CHUNK_BYTES)
        if records[: WORD.size] == WORD.pack(stream.EXPECT):
            raise ChunkError("a logged result follows no call")
        return records

    def _read_chunk(self) -> _Chunk:
        place, header = self._place, ChunkHeader.parse(self._read(HEADER_BYTES))
        if header.number != place.number:
            raise ChunkError(f"chunk {place.number} should come next, not chunk {header.number}")
        body = self._read(header.stored)
        content = b"" if header.is_optional else header.content(body)
        if header.kind != ChunkKind.END:  # A position at the end leads to the end mark again.
            self._place = place.after(header, body)
        return _Chunk(place.offset, header, content)

    def _read(self, size: int) -> bytes:
        data = self._file.read(size)
        if len(data) < size:
            cut = f"the trace is cut short: the file ends inside a chunk, at byte {self._file.raw.tell()}"
            raise ChunkError(self._file.raw.failure or cut)
        return data

    def _with_blobs(self, chunk: _Chunk) -> bytearray:
        """Put the repeated blobs back, and keep the new ones."""
        (literals, entries), records, done = chunk.split(), bytearray(), 0
        for place, number, size in entries:
            is_new = number == self._store.next_number
            end = place + size * is_new
            if not (done <= place and end <= len(literals) and MIN_BLOB_BYTES <= size <= MAX_BLOB_BYTES):
                raise ChunkError(f"blob {number} cannot have {size} bytes at {place}")
            records += literals[done:end]
            done = end
            if is_new:
                self._blobs[number] = bytes(literals[place:end])
                for evicted in self._store.add(size, chunk.offset):
                    self._blobs.pop(evicted, None)
            elif (stored := self._store.blobs.get(number)) and len(blob := self._blob(stored)) == size:
                self._store.use(number)
                records += blob
            else:
                raise ChunkError(f"no blob {number} of {size} bytes is in the store")
            if len(records) + len(literals) - done > MAX_CHUNK_BYTES:
                raise ChunkError(f"with its blobs, a chunk passes the limit of {MAX_CHUNK_BYTES} bytes")
        records += literals[done:]
        return records

    def _blob(self, wanted: StoredBlob) -> bytes:
        """One that is not in memory is read with all others that were new in the same chunk."""
        if wanted.number not in self._blobs:
            literals, entries = _Chunk(0, *read_chunk_at(self._file.raw, wanted.offset, ChunkKind.CALLS)).split()
            for place, number, size in entries:
                if self._store.blobs.get(number) == (number, size, wanted.offset) and number not in self._blobs:
                    self._blobs[number] = bytes(literals[place : place + size])
        return self._blobs.get(wanted.number, b"")
