"""Writes a command stream as a .gtrace."""

import io
from functools import cache, partial

import msgspec

from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.api.table import calls_by_opcode
from glide.errors import UsageError
from glide.traces import _scan
from glide.traces.byte_writer import ByteWriter
from glide.traces.gtrace._triangle_runs import Packer
from glide.traces.gtrace.chunk_writer import DEFAULT_LEVEL, ChunkWriter
from glide.traces.gtrace.key_frame_writer import KeyFrameWriter
from glide.traces.gtrace.layout import ENTRY, MAX_BLOB_BYTES, MAX_CHUNK_BYTES, MIN_BLOB_BYTES, BlobStore, ChunkKind
from glide.traces.search import call_from
from glide.traces.setters import LastCalls
from glide.traces.trace import CardState, FormatWriter, Header

_CHUNK_BYTES = 1 << 20
_NO_BLOB = -1, b""


class GtraceWriter(FormatWriter):
    def __init__(self, output: ByteWriter, header: Header, live: bool, level: int = DEFAULT_LEVEL) -> None:
        head = msgspec.json.encode(header.to_stored())
        if len(head) > MAX_CHUNK_BYTES:
            raise UsageError(f"the title is too long for a .gtrace, whose limit is {MAX_CHUNK_BYTES >> 20} MiB")
        self._api, self._chunks = header.api, ChunkWriter(output, live, level)
        self._key_frames = KeyFrameWriter(self._chunks, header.api)
        self._calls, self._last_calls = 0, LastCalls()
        self._literals = io.BytesIO()  # This is rewound for each chunk, so its memory is reused.
        self._entries = bytearray()
        self._stream_bytes = 0  # The size of the records in the current chunk.
        self._store, self._first_new_blob = BlobStore(), 0
        self._blobs: dict[int, tuple[int, bytes]] = {}  # The number and content of the latest blob with each hash.
        self._keys: dict[int, int] = {}  # The hash of each stored blob.
        self._packer = Packer(header.api)
        self._chunks.add(ChunkKind.HEAD, head)

    def write(self, records: Bytes) -> None:
        view, start = memoryview(records), 0
        while start < len(view):
            end = call_from(view, start, start + _CHUNK_BYTES - self._stream_bytes)
            self._packer.add(view[start:end])
            self.write_packed(self._packer)
            if end < len(view):
                self._end_chunk()
            start = end

    def write_packed(self, packer: Packer) -> None:
        """Take what `packer` has gathered. All of it goes into the current chunk."""
        self._stream_bytes += packer.stream_bytes
        packed = packer.take()
        self._calls += self._last_calls.add_calls(self._api, packed, self._calls)
        self._key_frames.follow(packed)
        self._add(packed)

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
        self._blobs.clear()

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
        literals, done = self._literals, 0
        for start, end, key in _scan.find_blobs(records, _fixed_words(self._api), MIN_BLOB_BYTES, MAX_BLOB_BYTES):
            literals.write(records[done:start])
            blob, done = records[start:end], end
            number, known = self._blobs.get(key, _NO_BLOB)
            # `startswith` compares with a view at the speed of memcmp, which == does not.
            if len(known) == end - start and known.startswith(blob):
                self._entries += ENTRY.pack(literals.tell(), number, end - start)
                self._store.use(number)
            else:
                self._add_new_blob(key, blob)
        literals.write(records[done:])

    def _add_new_blob(self, key: int, blob: memoryview) -> None:
        number = self._store.next_number
        self._entries += ENTRY.pack(self._literals.tell(), number, len(blob))
        self._literals.write(blob)
        self._blobs[key], self._keys[number] = (number, bytes(blob)), key
        for evicted in self._store.add(len(blob)):
            if self._blobs.get(key := self._keys.pop(evicted), _NO_BLOB)[0] == evicted:
                del self._blobs[key]


@cache
def _fixed_words(api: int) -> bytes:
    """The fixed part stays out of a blob, so that texels loaded at another address are still a repeat."""
    calls = calls_by_opcode(api)
    words = {opcode: call.fixed_words for opcode, call in calls.items() if call.role in (Role.DOWNLOAD, Role.STORE)}
    return bytes(words.get(opcode, 0) for opcode in range(max(calls) + 1))
