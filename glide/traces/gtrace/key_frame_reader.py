"""Finds and loads a .gtrace's key frames. They are only a cache, so whatever is wrong with one just rules it out."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from glide.api.stream import Bytes
from glide.errors import TraceError
from glide.traces.byte_reader import ByteReader
from glide.traces.gtrace.index import (
    PAGE_BYTES,
    ZERO_PAGE,
    Index,
    IndexEntry,
    StoredKeyFrame,
    StoredState,
    memory_checksum,
)
from glide.traces.gtrace.layout import (
    HEADER_BYTES,
    STORE_BYTES,
    WORD,
    ChunkError,
    ChunkHeader,
    ChunkKind,
    ChunkPlace,
    ReadPosition,
)
from glide.traces.key_frames import draw_from
from glide.traces.search import count_calls
from glide.traces.setters import LastCall
from glide.traces.trace import Batch, CardState
from hw import Snapshot
from hw.cards import CardSpec
from hw.platform import untouched_zeros
from hw.snapshot import memory_bytes

_SEARCH_STEP_BYTES = 1 << 20
_MAX_SEARCH_BYTES = 512 << 20  # The calls between two key frames take far less than this.
_MAX_FALSE_FINDS = 64
_MAX_KEY_FRAMES = 1 << 18
_CHECKED_CHUNKS = 8192  # So many chunks before a key frame are checked against its chain.
_MAX_LEAD_IN_FRAMES = 16

_T = TypeVar("_T")


class KeyFrame(NamedTuple):
    """`lead_in` has no frame buffer. Only a writer has a use for it."""

    state: CardState
    position: ReadPosition
    last_calls: list[LastCall]
    lead_in: tuple[CardState, ReadPosition] | None


class _Reader(Protocol):
    card: CardSpec

    @property
    def api(self) -> int: ...
    @property
    def position(self) -> ReadPosition: ...
    def go_to(self, position: ReadPosition) -> None: ...
    def batches(self) -> Iterator[Batch]: ...


def read_chunk_at(file: ByteReader, offset: int, kind: ChunkKind, size: int | None = None) -> tuple[ChunkHeader, bytes]:
    """A chunk's header and content. Raises ChunkError unless it has that kind, and that size if one is given."""
    header = ChunkHeader.parse(file.read_at(offset, HEADER_BYTES))
    if header.kind != kind or size not in (None, header.size):
        raise ChunkError(f"no {kind.value.decode()} chunk is at byte {offset}")
    return header, header.content(file.read_at(offset + HEADER_BYTES, header.stored))


class KeyFrameReader:
    """`entries` has the key frames in order. `swaps` counts the trace's swaps, if it was closed in good order."""

    def __init__(self, reader: _Reader, file: ByteReader) -> None:
        self._file, self._reader = file, reader
        self._checked: set[ChunkPlace] = set()
        self.entries: list[IndexEntry] = []
        self.swaps: int | None = None
        self._read_index()

    def load(self, entry: IndexEntry, threads: int | None = None) -> KeyFrame:
        """Raises ValueError if the key frame is damaged, or does not belong to the calls before it."""
        self._check_chain(entry)
        stored = self._decode(entry.place.offset, ChunkKind.KEY_FRAME, StoredKeyFrame)
        position, lead_in, drawn = stored.state.position, None, None
        if (stored.state.frame, position.calls, position.place.chain) != (entry.frame, entry.call, entry.place.chain):
            raise ChunkError("it is not the key frame that the index names")
        if stored.lead_in:
            lead_in = self._state(stored.lead_in, None)._replace(is_lead_in=True), stored.lead_in.position
            with closing(self._records(lead_in[1], position)) as records:
                drawn = draw_from(self._reader.api, lead_in[0], records, threads)
        state = self._state(stored.state, drawn)
        if memory_checksum(state.chip) != entry.checksum:
            raise ChunkError("its memory fails its checksum")
        return KeyFrame(state, position, stored.last_calls, lead_in)

    def _decode(self, offset: int, kind: ChunkKind, struct: type[_T]) -> _T:
        try:
            return msgspec.json.decode(read_chunk_at(self._file, offset, kind)[1], type=struct)
        except (msgspec.DecodeError, RecursionError) as error:
            raise ChunkError(f"it is malformed: {error}") from error

    def _read_index(self) -> None:
        """A recording that was killed has no last index, but each of its others leads to the one before."""
        index, found = self._last_index(), list[IndexEntry]()
        self.swaps = index.swaps if index else None
        with suppress(ChunkError):
            while index and len(found) < _MAX_KEY_FRAMES:
                found += index.key_frames[::-1]
                if index.previous is None or index.previous >= index.offset or not index.key_frames:
                    break
                index = self._index_at(index.previous)
        for entry in found[::-1]:
            last = self.entries[-1] if self.entries else IndexEntry(0, 0, ChunkPlace(), 0)
            if entry.frame > last.frame and entry.call > last.call and entry.place.offset > last.place.offset:
                self.entries.append(entry)

    def _index_at(self, offset: int) -> Index:
        index = self._decode(offset, ChunkKind.INDEX, Index)
        if index.offset != offset:
            raise ChunkError("the index has moved")
        return index

    def _last_index(self) -> Index | None:
        for _, offset in zip(range(_MAX_FALSE_FINDS), self._find_backwards(ChunkKind.INDEX.value), strict=False):
            with suppress(ChunkError):
                return self._index_at(offset)
        return None

    def _find_backwards(self, text: bytes) -> Iterator[int]:
        size = self._file.size
        for end in range(size, max(size - _MAX_SEARCH_BYTES, 0), -_SEARCH_STEP_BYTES):
            start = max(end - _SEARCH_STEP_BYTES, 0)
            block = self._file.read_at(start, end - start + len(text) - 1)
            at = len(block)
            while (at := block.rfind(text, 0, at + len(text) - 1)) >= 0:
                yield start + at

    def _check_chain(self, entry: IndexEntry) -> None:
        """Walk over the headers of the chunks before a key frame. That shows whether their calls have been changed."""
        if entry.place in self._checked:
            return
        earlier = (
            each.place for each in self.entries[::-1] if each.place.number <= entry.place.number - _CHECKED_CHUNKS
        )
        place = next(earlier, ChunkPlace())
        while place.offset < entry.place.offset:
            header = ChunkHeader.parse(self._file.read_at(place.offset, HEADER_BYTES))
            end = place.offset + HEADER_BYTES + header.stored
            place = place.after(header, b"" if header.is_optional else self._file.read_at(end - WORD.size, WORD.size))
        if place != entry.place:
            raise ChunkError("the calls before it have changed since it was made")
        self._checked.add(place)

    def _state(self, stored: StoredState, drawn: Snapshot | None) -> CardState:
        card, start = self._reader.card, len(stored.chip)
        if len(stored.pages) * PAGE_BYTES != memory_bytes(card) or start % WORD.size:
            raise ChunkError(f"it does not hold the memory of a {card.title}")
        if sum(blob.size for blob in stored.position.blobs) > STORE_BYTES:
            raise ChunkError("it has more blobs than the store holds")
        data = memoryview(untouched_zeros(start + memory_bytes(card)))
        data[:start] = stored.chip
        redrawn = drawn.frame_memory.data.cast("B") if drawn else b""
        for at, offset in zip(range(0, memory_bytes(card), PAGE_BYTES), stored.pages, strict=True):
            if offset is None and at >= len(redrawn):
                raise ChunkError("one of its pages is missing")
            if offset is None:
                data[start + at :][:PAGE_BYTES] = redrawn[at : at + PAGE_BYTES]
            elif offset != ZERO_PAGE:
                data[start + at :][:PAGE_BYTES] = read_chunk_at(self._file, offset, ChunkKind.PAGE, PAGE_BYTES)[1]
        chip = Snapshot.from_bytes(data)
        if chip.card != card:
            raise ChunkError(f"it was made on a {chip.card}")
        return CardState(stored.frame, chip, stored.driver)

    def _records(self, start: ReadPosition, end: ReadPosition) -> Generator[Bytes, None, None]:
        """The calls between two positions. The reader is then put back where it was."""
        if not 0 < end.swaps - start.swaps <= _MAX_LEAD_IN_FRAMES:
            raise ChunkError("its lead-in is too long")
        reader, before = self._reader, self._reader.position
        reader.go_to(start)
        try:
            for batch in reader.batches():
                yield batch.records
                if batch.first_index + count_calls(batch.records) >= end.calls:
                    return
        except TraceError as error:
            raise ChunkError("its lead-in cannot be read") from error
        finally:
            reader.go_to(before)
