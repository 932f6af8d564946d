"""Reads a register trace as runs of bus accesses."""

import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.errors import GlideWarning, TraceError
from glide.traces.trace import NEVER_CLOSED
from glide.traces.vood.layout import COMMAND_FIFO_KIND, END_MARK, LAST_KIND, RECORD, WRITE_KINDS, read_header
from hw import ACCESS, AccessKind
from hw import registers as reg
from hw.accesses import Accesses, downloads, draws, triangles, writes_to

# These limit a record that draws or swaps. Any other write has the same effect however often it is repeated.
MAX_REPEATS = 1024
MAX_TRIANGLE_REPEATS = 64  # One triangle can have eight million pixels.

_RECORDS_AT_ONCE = 16384
_ACCESSES_AT_ONCE = 65536


class AccessRun(NamedTuple):
    """Accesses tagged with their records' numbers, from 1. If they end a frame, the last of them is the swap."""

    accesses: Accesses
    ends_frame: bool


class RegisterReader:
    """Gives the runs to play in turn on a new `card`. `name` is for messages."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        self.header = read_header(stream, name)
        self.card = self.header.card
        self._has_warned = False

    def __iter__(self) -> Iterator[AccessRun]:
        """Raises TraceError at a bad record, after giving all that came before it."""
        yield AccessRun(np.array([(AccessKind.INIT_ENABLE, 0, 1, 0)], ACCESS), ends_frame=False)
        done, cut, lacks_end_mark = 0, 0, self.header.has_end_mark
        while data := self._stream.read(_RECORDS_AT_ONCE * RECORD.itemsize):
            whole, cut = divmod(len(data), RECORD.itemsize)
            yield from self._decode(np.frombuffer(data, RECORD, whole), first=done + 1)
            done += whole
            lacks_end_mark = lacks_end_mark and END_MARK not in data
        if cut:
            raise self._error(done + 1, f"the trace is cut short, at {cut} of this record's {RECORD.itemsize} bytes")
        if done < (stated := self.header.stated_records):
            raise self._error(done + 1, f"the trace is cut short: its header promises {stated} records")
        if lacks_end_mark:
            raise self._error(done + 1, NEVER_CLOSED)

    def _error(self, record: int, cause: str) -> TraceError:
        return TraceError(f"{self._name}: record {record}: {cause}")

    def _decode(self, records: NDArray[np.void], first: int) -> Iterator[AccessRun]:
        kinds = WRITE_KINDS.take(records["kind"], mode="clip")
        accesses = np.empty(len(records), ACCESS)
        accesses["kind"] = kinds["access"]
        accesses["address"] = kinds["space"] | records["address"] & kinds["mask"]
        accesses["value"] = np.where(kinds["access"] == AccessKind.WRITE, records["value"], records["value"] & 0xFFFF)
        accesses["tag"] = np.arange(first, first + len(records))

        accumulates = draws(accesses) | writes_to(accesses, reg.SWAPBUFFER_CMD)
        repeats = np.where(accumulates, np.maximum(records["repeats"], 1), 1) * (records["kind"] < len(WRITE_KINDS))
        limits = np.where(triangles(accesses), MAX_TRIANGLE_REPEATS, MAX_REPEATS)
        is_bad = (records["kind"] > LAST_KIND) | (repeats > limits)
        if self.header.stated_tmus > self.card.tmus:
            is_bad |= (repeats > 0) & downloads(accesses) & (accesses["address"] >> 21 & 3 == self.card.tmus)
        good = int(is_bad.argmax()) if is_bad.any() else len(records)
        self._warn_of_fifo_writes(records[:good], first)
        yield from _expand(accesses[:good], repeats[:good].astype(np.int64))

        if good == len(records):
            return
        if (kind := records["kind"][good]) > LAST_KIND:
            raise self._error(first + good, f"its kind is {kind}, but kinds run from 0 to {LAST_KIND}")
        if repeats[good] > limits[good]:
            raise self._error(first + good, f"it draws or swaps {repeats[good]} times, and the limit is {limits[good]}")
        raise self._error(first + good, "it loads a texture into a third TMU, but no card here has more than two")

    def _warn_of_fifo_writes(self, records: NDArray[np.void], first: int) -> None:
        if not self._has_warned and len(found := np.flatnonzero(records["kind"] == COMMAND_FIFO_KIND)):
            self._has_warned = True
            cause = "writes to the command FIFO are skipped from here on, because a Voodoo Graphics has none"
            warnings.warn(str(self._error(first + int(found[0]), cause)), GlideWarning, stacklevel=1)


def _expand(accesses: Accesses, repeats: NDArray[np.int64]) -> Iterator[AccessRun]:
    """Repeat each access, a bounded number at a time, and end a run after each swap."""
    cuts = np.flatnonzero(np.diff(np.cumsum(repeats) // _ACCESSES_AT_ONCE)) + 1
    for start, end in pairwise([0, *cuts, len(accesses)]):
        expanded = np.repeat(accesses[start:end], repeats[start:end])
        *frames, rest = np.split(expanded, np.flatnonzero(writes_to(expanded, reg.SWAPBUFFER_CMD)) + 1)
        yield from (AccessRun(frame, ends_frame=True) for frame in frames)
        if len(rest):
            yield AccessRun(rest, ends_frame=False)
