"""The rows of a frame's list, and their text.

A row is a call. In a register trace it is a run of records: a triangle with its parameters, a row of stores, a
download, or any other single write.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from glide.api import stream
from glide.api.records import EXPECT
from glide.api.schema import Role
from glide.api.table import calls_by_opcode
from glide.inspect import TraceCursor, Traffic, Watcher
from glide.inspect.calls import describe_call
from glide.inspect.registers import describe_access
from glide.inspect.triangles import triangle_registers
from glide.traces import LoggedCall
from glide.traces.register_player import draw_ends
from glide.traces.trace import Batch, decode_call
from hw import ACCESS
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads, lfb_writes, triangles, writes_to


class RowKind(IntEnum):
    STATE = 0
    QUERY = 1
    DOWNLOAD = 2
    SWAP = 3
    # These can change pixels.
    DRAW = 4
    CLEAR = 5
    STORE = 6
    RESTORE = 7


_KIND_OF_ROLE = {role: RowKind.__members__.get(role.name, RowKind.STATE) for role in Role} | {
    Role.OPEN: RowKind.RESTORE
}


class Rows(Watcher, ABC):
    """Collects rows from a frame's traffic. Read them only once all of it has been shown."""

    def __init__(self) -> None:
        self.count = self.kept_bytes = 0
        self._index_parts = [np.empty(0, np.int64)]
        self._kind_parts = [np.empty(0, np.uint8)]

    @cached_property
    def indices(self) -> NDArray[np.int64]:
        """The index of each row's call, or of its last record."""
        return np.concatenate(self._index_parts)

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return np.concatenate(self._kind_parts)

    @abstractmethod
    def text(self, row: int) -> str:
        """The row as one line. A draw's vertices are left out."""

    @abstractmethod
    def text_key(self, row: int) -> object:
        """A value that is quick to find. Rows with equal keys have the same text."""

    def find(self, words: str) -> NDArray[np.intp]:
        """The rows whose text has all of the words, in any case."""
        texts, numbers = self._distinct_texts
        wanted = words.lower().split()
        return np.flatnonzero(np.array([all(word in text for word in wanted) for text in texts], bool)[numbers])

    @cached_property
    def _distinct_texts(self) -> tuple[list[str], NDArray[np.intp]]:
        texts: list[str] = []
        known: dict[object, int] = {}
        numbers = np.empty(self.count, np.intp)
        for row in range(self.count):
            numbers[row] = number = known.setdefault(self.text_key(row), len(texts))
            if number == len(texts):
                texts.append(self.text(row).lower())
        return texts, numbers

    def _add(self, indices: NDArray[np.int64], kinds: NDArray[np.uint8]) -> None:
        self._index_parts.append(indices)
        self._kind_parts.append(kinds)
        self.count += len(indices)


class CallRows(Rows):
    def __init__(self, api: int) -> None:
        super().__init__()
        self._api = api
        self._kinds = {opcode: _KIND_OF_ROLE[call.role] for opcode, call in calls_by_opcode(api).items()}
        self._only_vertices = {
            opcode
            for opcode, call in calls_by_opcode(api).items()
            if call.role is Role.DRAW and all("*" in param.c_type for param in call.params)
        }
        self._first_rows: list[int] = []
        self._batches: list[tuple[Batch, list[int]]] = []  # With each goes the offset of each call, and of the end.

    def pick(self, traffic: Traffic) -> Mask:
        batch = traffic.calls._replace(records=bytes(traffic.calls.records))
        calls = [(one.start, self._kinds[one.opcode]) for one in stream.records(batch.records) if one.opcode != EXPECT]
        if calls:
            starts, kinds = zip(*calls, strict=True)
            self._first_rows.append(self.count)
            self._batches.append((batch, [*starts, len(batch.records)]))
            self.kept_bytes += len(batch.records)
            self._add(batch.first_index + np.arange(len(calls)), np.array(kinds, np.uint8))
        return super().pick(traffic)

    def text(self, row: int) -> str:
        batch, index, records = self._locate(row)
        return describe_call(
            LoggedCall(index, batch.line(index), *decode_call(self._api, records), records), brief=True
        )

    def text_key(self, row: int) -> object:
        records = self._locate(row)[2]
        opcode = stream.HEADER.unpack_from(records)[0]
        return opcode if opcode in self._only_vertices else records

    def _locate(self, row: int) -> tuple[Batch, int, memoryview]:
        part = bisect_right(self._first_rows, row) - 1
        (batch, starts), at = self._batches[part], row - self._first_rows[part]
        return batch, batch.first_index + at, memoryview(batch.records)[starts[at] : starts[at + 1]]


class RecordRows(Rows):
    def __init__(self, cursor: TraceCursor) -> None:
        super().__init__()
        self._card = cursor.card
        self._last_parts = [np.empty(0, ACCESS)]

    @cached_property
    def _last_accesses(self) -> Accesses:
        return np.concatenate(self._last_parts)

    def pick(self, traffic: Traffic) -> Mask:
        accesses = traffic.accesses
        is_download, tags = downloads(accesses), accesses["tag"]
        ends = ~(triangle_registers(accesses) | lfb_writes(accesses) | is_download) | draw_ends(accesses)
        ends |= is_download & ~np.append(is_download[1:], False)[: len(tags)]
        ends &= np.diff(tags, append=0) != 0  # A record that repeats is one row.
        last = accesses[ends & (tags != 0)]  # Record 0 is only implied.
        sorts = {
            RowKind.DRAW: triangles(last),
            RowKind.CLEAR: writes_to(last, reg.FASTFILL_CMD),
            RowKind.STORE: lfb_writes(last),
            RowKind.DOWNLOAD: downloads(last),
            RowKind.SWAP: writes_to(last, reg.SWAPBUFFER_CMD),
        }
        self._last_parts.append(last)
        self._add(last["tag"].astype(np.int64), np.select([*sorts.values()], [*sorts], RowKind.STATE).astype(np.uint8))
        return super().pick(traffic)

    def text(self, row: int) -> str:
        kind, address, value, _ = self._last_accesses[row].item()
        if name := _RUN_NAMES.get(self.kinds[row]):
            return name
        return " ".join(describe_access(kind, address, value, card=self._card).split())

    def text_key(self, row: int) -> object:
        return _RUN_NAMES.get(self.kinds[row]) or self._last_accesses[row].item()[:3]


_RUN_NAMES = {RowKind.DRAW: "triangle", RowKind.STORE: "LFB writes", RowKind.DOWNLOAD: "texture download"}
