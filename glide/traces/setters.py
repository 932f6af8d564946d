"""Remembers the last call of each kind that set state, so that a value can be traced to its call without a search."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from glide.api import stream
from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.api.table import calls, calls_by_opcode
from glide.traces import _bus_scan, _scan
from hw.accesses import Accesses
from hw.cards import MAX_TMUS

_MAX_RECORD_BYTES = 128


class LastCall(NamedTuple):
    """For a call, `code` is its opcode, and `unit` is the TMU that it names, or else 0. A long one has no `record`.

    For a register write, `code` is the register's offset, and `unit` is 0 for the FBI or 1 more than a TMU's number.
    """

    code: int
    unit: int
    number: int
    frame: int
    line: int | None = None
    record: bytes = b""


class LastCalls:
    """It is shown all calls or all accesses in turn, from the start of a trace or from where `known` was taken."""

    def __init__(self, known: Iterable[LastCall] = (), frame: int = 0) -> None:
        self.swaps = frame
        self._last = {(call.code, call.unit): call for call in known}

    def add_calls(self, api: int, records: Bytes, first_index: int, lines: Sequence[int] | None = None) -> int:
        """Returns the number of calls."""
        units, swap = _units(api)
        found = np.full((len(units), MAX_TMUS, 3), -1)
        count, swaps = _scan.find_last(records, units, swap, found)
        keys = np.nonzero(found[..., 0] >= 0)
        for opcode, unit, (start, before, swaps_before) in zip(
            *(a.tolist() for a in (*keys, found[keys])), strict=True
        ):
            size = stream.HEADER.size + stream.HEADER.unpack_from(records, start)[1]
            record = bytes(records[start : start + size]) if size <= _MAX_RECORD_BYTES else b""
            line = lines[before] if lines else None
            self._last[opcode, unit] = LastCall(
                opcode, unit, first_index + before, self.swaps + swaps_before, line, record
            )
        self.swaps += swaps
        return count

    def add_accesses(self, accesses: Accesses, frame: int) -> None:
        tags = np.full((256, 1 + MAX_TMUS), -1)
        _bus_scan.last_writes(np.ascontiguousarray(accesses).view(np.uint32), tags)
        for number, unit in np.argwhere(tags >= 0).tolist():
            self._last[4 * number, unit] = LastCall(4 * number, unit, tags.item(number, unit), frame)

    def at(self, frame: int | None = None) -> list[LastCall]:
        """`frame` is the one being drawn. It is below `swaps` if the driver has ignored a swap."""
        ignored = 0 if frame is None else self.swaps - frame
        return [call._replace(frame=max(call.frame - ignored, 0)) for call in self._last.values()]


@cache
def _units(api: int) -> tuple[bytes, int]:
    """For each opcode, how many units it has a last call for. Also the opcode of a swap."""
    units = bytearray(max(calls_by_opcode(api)) + 1)
    for opcode, call in calls_by_opcode(api).items():
        if call.role in (Role.STATE, Role.OPEN, Role.RESTORE) or call.loads_table:
            units[opcode] = MAX_TMUS if call.params and call.params[0].names_tmu else 1
    return bytes(units), calls(api)["grBufferSwap"].opcode or 0
