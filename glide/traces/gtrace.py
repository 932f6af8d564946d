"""The native trace file: a command stream in compressed, checksummed chunks (docs/formats/gtrace.md)."""

import hashlib
import io
import struct
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import zstandard

from glide.api import stream
from glide.api.constants import VERSIONS
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.api.table import calls_by_opcode
from glide.errors import TraceError
from glide.traces.search import call_from, calls_with, count_calls
from glide.traces.sink import Sink
from glide.traces.source import Source
from glide.traces.trace import Batch, CallTrace, Encoder

MAGIC = b"\x89GTRACE\n"
VERSION = 1

MAX_CHUNK_BYTES = 72 << 20  # Room for the largest record after a full chunk's worth of others.
MAX_TITLE_BYTES = 64 << 10
STORE_BYTES = 64 << 20
MIN_BLOB_BYTES, MAX_BLOB_BYTES = 512, 4 << 20

_START = struct.Struct("<8sI")  # The magic and the version.
_CHUNK = struct.Struct("<4s4I")  # The kind, the chunk's number, its size stored, its size unpacked, its blob entries.
_WORD = struct.Struct("<I")
_ENTRY = struct.Struct("<3I")  # A place in the chunk's literal bytes, a blob's number, its size.

_CHUNK_BYTES = 1 << 20
_LEVEL, _LIVE_LEVEL = 6, -20


class Kind(bytes, Enum):
    HEAD = b"HEAD"
    CALLS = b"CALL"
    END = b"DONE"


class _Chunk(NamedTuple):
    kind: bytes
    content: bytes
    entries: int


class _Store:
    """The blobs that a chunk may refer to. Writer and reader forget the same ones: the longest unused."""

    def __init__(self) -> None:
        self.next_number = 0
        self._sizes: OrderedDict[int, int] = OrderedDict()
        self._bytes = 0

    def use(self, number: int) -> None:
        self._sizes.move_to_end(number)

    def add(self, size: int) -> list[int]:
        """Take in blob `next_number`, and say which were forgotten to make room."""
        self._sizes[self.next_number] = size
        self.next_number += 1
        self._bytes += size
        forgotten = []
        while self._bytes > STORE_BYTES:
            number, freed = self._sizes.popitem(last=False)
            self._bytes -= freed
            forgotten.append(number)
        return forgotten


class NativeEncoder(Encoder):
    def __init__(self, sink: Sink, api: int, title: str | None, live: bool) -> None:
        self._sink, self._api = sink, api
        self._zstd = zstandard.ZstdCompressor(_LIVE_LEVEL if live else _LEVEL, write_checksum=True)
        self._chunks = 0
        self._literals, self._entries = bytearray(), bytearray()
        self._stream_bytes = 0  # What the chunk in hand stands for.
        self._store = _Store()
        self._numbers: dict[bytes, int] = {}  # By digest.
        self._digests: dict[int, bytes] = {}
        sink.write(_START.pack(MAGIC, VERSION))
        self._write_chunk(Kind.HEAD, _WORD.pack(api) + (title or "").encode(errors="replace")[:MAX_TITLE_BYTES])

    def write(self, records: Bytes) -> None:
        view, start = memoryview(records), 0
        while start < len(view):
            end = call_from(view, start, start + _CHUNK_BYTES - self._stream_bytes)
            self._add(view[start:end])
            if end < len(view):
                self.flush()
            start = end

    def flush(self) -> None:
        if self._literals:
            self._literals += self._entries
            self._write_chunk(Kind.CALLS, self._literals, len(self._entries) // _ENTRY.size)
            self._literals, self._entries, self._stream_bytes = bytearray(), bytearray(), 0

    def finish(self) -> None:
        self.flush()
        self._write_chunk(Kind.END, b"")

    def _add(self, records: memoryview) -> None:
        done = 0
        for start, _ in calls_with(records, self._api, Role.DOWNLOAD, Role.STORE):
            # The fixed part stays out of the blob, so that texels loaded at another address are still a repeat.
            opcode, size = stream.HEADER.unpack_from(records, start)
            payload = start + stream.HEADER.size
            blob_start, blob_end = payload + 4 * calls_by_opcode(self._api)[opcode].fixed_words, payload + size
            if MIN_BLOB_BYTES <= blob_end - blob_start <= MAX_BLOB_BYTES:
                self._literals += records[done:blob_start]
                self._add_blob(records[blob_start:blob_end])
                done = blob_end
        self._literals += records[done:]
        self._stream_bytes += len(records)

    def _add_blob(self, blob: memoryview) -> None:
        digest = hashlib.sha256(blob).digest()
        number = self._numbers.setdefault(digest, self._store.next_number)
        self._entries += _ENTRY.pack(len(self._literals), number, len(blob))
        if number < self._store.next_number:
            self._store.use(number)
            return
        self._literals += blob
        self._digests[number] = digest
        for forgotten in self._store.add(len(blob)):
            del self._numbers[self._digests.pop(forgotten)]

    def _write_chunk(self, kind: Kind, content: Bytes, entries: int = 0) -> None:
        packed = self._zstd.compress(content)
        header = _CHUNK.pack(kind.value, self._chunks, len(packed), len(content), entries)
        self._sink.write(header + _WORD.pack(zlib.crc32(header)))
        self._sink.write(packed)
        self._chunks += 1


class _Fault(ValueError):
    """What is wrong with the chunk in hand."""


class NativeTrace(CallTrace):
    format = "gtrace"

    def __init__(self, file: "io.BufferedReader[Source]", name: str) -> None:
        super().__init__(file, name)
        self._zstd = zstandard.ZstdDecompressor()
        self._offset = self._chunks = 0
        self._store = _Store()
        self._blobs: dict[int, bytes] = {}
        try:
            self._read_head()
        except _Fault as fault:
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
                place = f"byte {offset}, after {calls} calls and {frames} frames"
                raise TraceError(f"{self.name}: {place}: {fault}") from fault
            frames += sum(1 for _ in calls_with(records, self.api, Role.SWAP))
            yield batch

    def _read_head(self) -> None:
        _, version = _START.unpack(self._read(_START.size))
        if version != VERSION:
            raise _Fault(f"the file has format version {version}, but this softglide reads version {VERSION}")
        kind, content, _ = self._read_chunk()
        if kind != Kind.HEAD or not _WORD.size <= len(content) <= _WORD.size + MAX_TITLE_BYTES:
            raise _Fault(f"the first chunk must be a HEAD, with a title of at most {MAX_TITLE_BYTES} bytes")
        (self.api,) = _WORD.unpack_from(content)
        self.title = content[_WORD.size :].decode(errors="replace") or None
        if self.api not in VERSIONS:
            raise _Fault(f"the Glide version must be 2 or 3, not {self.api}")

    def _read_calls(self) -> Bytes | None:
        if not self._file.peek(1) and not self._file.raw.failure:
            raise _Fault("the trace is cut short: the file ends here, and the recording was never closed")
        chunk = self._read_chunk()
        if chunk.kind == Kind.END:
            if self._file.peek(1):
                raise _Fault("more data follows the end mark")
            return None
        if chunk.kind != Kind.CALLS:
            raise _Fault(f"a chunk of kind {chunk.kind.decode('latin-1')!r} cannot stand here")
        records = self._with_blobs(chunk) if chunk.entries else chunk.content
        if records[: _WORD.size] == _WORD.pack(stream.EXPECT):
            raise _Fault("a logged result follows no call")
        return records

    def _read_chunk(self) -> _Chunk:
        header = self._read(_CHUNK.size)
        if self._read(_WORD.size) != _WORD.pack(zlib.crc32(header)):
            raise _Fault("the file is damaged: a chunk's header fails its checksum")
        kind, number, stored, size, entries = _CHUNK.unpack(header)
        if number != self._chunks:
            raise _Fault(f"chunk {self._chunks} should come next, not chunk {number}")
        if max(stored, size) > MAX_CHUNK_BYTES:
            raise _Fault(f"a chunk has {max(stored, size)} bytes, and the limit is {MAX_CHUNK_BYTES}")
        packed = self._read(stored)
        self._chunks += 1
        try:
            frame = zstandard.get_frame_parameters(packed)
            if frame.content_size != size or not frame.has_checksum:
                raise _Fault("the file is damaged: a chunk's zstd frame must state its size and have a checksum")
            return _Chunk(kind, self._zstd.decompress(packed, allow_extra_data=False), entries)
        except zstandard.ZstdError as error:
            raise _Fault(f"the file is damaged: {error}") from error

    def _read(self, size: int) -> bytes:
        data = self._file.read(size)
        self._offset += len(data)
        if len(data) < size:
            cut = f"the trace is cut short: the file ends inside a chunk, at byte {self._offset}"
            raise _Fault(self._file.raw.failure or cut)
        return data

    def _with_blobs(self, chunk: _Chunk) -> bytearray:
        """Put the repeated blobs back, and keep the new ones."""
        table_start = len(chunk.content) - chunk.entries * _ENTRY.size
        if table_start < 0:
            raise _Fault(f"the chunk has no room for its {chunk.entries} blob entries")
        content = memoryview(chunk.content)
        literals, records, done = content[:table_start], bytearray(), 0
        for place, number, size in _ENTRY.iter_unpack(content[table_start:]):
            is_new = number == self._store.next_number
            end = place + size * is_new
            if not (done <= place and end <= len(literals) and MIN_BLOB_BYTES <= size <= MAX_BLOB_BYTES):
                raise _Fault(f"blob {number} cannot have {size} bytes at {place}")
            records += literals[done:end]
            done = end
            if is_new:
                self._blobs[number] = bytes(literals[place:end])
                for forgotten in self._store.add(size):
                    del self._blobs[forgotten]
            elif len(self._blobs.get(number, b"")) == size:
                self._store.use(number)
                records += self._blobs[number]
            else:
                raise _Fault(f"no blob {number} of {size} bytes is in the store")
            if len(records) + len(literals) - done > MAX_CHUNK_BYTES:
                raise _Fault(f"with its blobs, a chunk passes the limit of {MAX_CHUNK_BYTES} bytes")
        records += literals[done:]
        return records
