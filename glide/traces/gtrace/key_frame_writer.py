"""Writes a .gtrace's key frames and its index."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from glide.api.stream import Bytes
from glide.traces.gtrace import _triangle_runs
from glide.traces.gtrace.chunk_writer import ChunkWriter
from glide.traces.gtrace.index import (
    PAGE_BYTES,
    ZERO_PAGE,
    Index,
    IndexEntry,
    StoredKeyFrame,
    StoredState,
    memory_checksum,
    pages_of,
)
from glide.traces.gtrace.layout import MAX_CHUNK_BYTES, ChunkKind, ReadPosition
from glide.traces.key_frames import draw_from
from glide.traces.setters import LastCall
from glide.traces.trace import CardState

_ZEROS = bytes(PAGE_BYTES)
_MAX_KNOWN_PAGES = 8192
_MAX_LEAD_IN_BYTES = 64 << 20


class KeyFrameWriter:
    """A page of memory is stored once, and later key frames refer to it."""

    def __init__(self, chunks: ChunkWriter, api: int) -> None:
        self._chunks, self._api = chunks, api
        self._entries: list[IndexEntry] = []
        self._last_index: int | None = None
        self._pages: dict[bytes, int] = {}  # The offset of each page by its digest, with the latest used last.
        self._lead_in: tuple[CardState, ReadPosition] | None = None
        self._lead_in_records = bytearray()

    def follow(self, packed: Bytes) -> None:
        """It is shown all records that are written, with their triangles packed."""
        records = _triangle_runs.unpack(packed, MAX_CHUNK_BYTES) if self._lead_in else b""
        if self._lead_in and len(self._lead_in_records) + len(records) > _MAX_LEAD_IN_BYTES:
            self._lead_in, self._lead_in_records = None, bytearray()
        if self._lead_in:
            self._lead_in_records += records

    def add(self, state: CardState, position: ReadPosition, last_calls: list[LastCall]) -> None:
        """All calls up to `position` have been written."""
        if state.is_lead_in:
            blank = replace(state.chip, frame_memory=np.zeros(state.chip.frame_memory.shape, np.uint16))
            self._lead_in, self._lead_in_records = (state._replace(chip=blank), position), bytearray()
            return
        redrawn = self._redrawn_pages(state)
        lead_in = self._store(*self._lead_in, set()) if self._lead_in and redrawn else None
        self._lead_in, self._lead_in_records = None, bytearray()
        content = msgspec.json.encode(StoredKeyFrame(self._store(state, position, redrawn), lead_in, last_calls))
        if len(content) > MAX_CHUNK_BYTES:  # Only tens of thousands of saved states could do this.
            return
        entry = IndexEntry(state.frame, position.calls, self._chunks.flush(), memory_checksum(state.chip))
        self._chunks.add(ChunkKind.KEY_FRAME, content)
        self._entries.append(entry)
        self._write_index(self._last_index, [entry], None)

    def finish(self, swaps: int) -> None:
        self._write_index(None, self._entries, swaps)

    def _write_index(self, previous: int | None, entries: list[IndexEntry], swaps: int | None) -> None:
        self._last_index = self._chunks.flush().offset
        self._chunks.add(ChunkKind.INDEX, msgspec.json.encode(Index(self._last_index, previous, entries, swaps)))

    def _redrawn_pages(self, state: CardState) -> set[int]:
        """The numbers of the frame buffer's pages that drawing from the lead-in gets right."""
        with suppress(ValueError):
            if self._lead_in:
                drawn = draw_from(self._api, self._lead_in[0], [self._lead_in_records], threads=1)
                ours, theirs = (chip.frame_memory.reshape(-1, PAGE_BYTES // 2) for chip in (state.chip, drawn))
                return set(np.flatnonzero((ours == theirs).all(axis=1) & ours.any(axis=1)).tolist())
        return set()

    def _store(self, state: CardState, position: ReadPosition, redrawn: set[int]) -> StoredState:
        digests = {}
        for number, page in enumerate(map(bytes, pages_of(state.chip))):
            if number not in redrawn and page != _ZEROS:
                digest = digests[number] = hashlib.sha256(page).digest()
                if digest not in self._pages:
                    self._pages[digest] = ZERO_PAGE
                    self._chunks.add(ChunkKind.PAGE, page, on_written=partial(self._pages.__setitem__, digest))
        self._chunks.flush()
        pages: list[int | None] = [None if n in redrawn else ZERO_PAGE for n in range(len(pages_of(state.chip)))]
        for number, digest in digests.items():
            pages[number] = self._pages[digest] = self._pages.pop(digest)
        for digest in list(self._pages)[:-_MAX_KNOWN_PAGES]:
            del self._pages[digest]
        return StoredState(state.frame, position, b"".join(state.chip.parts()[:-2]), state.driver, pages)
