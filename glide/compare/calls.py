"""The first call at which two traces are not the same. They are read, not played."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.api.schema import Role
from glide.api.stream import TexInfo, records
from glide.compare.results import CallDifference, TraceCall
from glide.errors import TraceError
from glide.inspect.calls import VertexLayout, describe_call
from glide.traces import Batch, CallTrace, LoggedCall, open_trace
from glide.traces.search import call_from, calls_with, count_calls

_BYTES_AT_ONCE = 1 << 16
_CALLS_ONE_BY_ONE = 64


def name_call(logged: LoggedCall, layout: VertexLayout | None = None) -> TraceCall:
    return TraceCall(logged.index, logged.line, logged.call.name, describe_call(logged, layout, full=True))


class _Cursor:
    def __init__(self, trace: CallTrace) -> None:
        self.index = 0
        self._trace, self._batches = trace, trace.batches()
        self._batch, self._start = Batch(b"", 0), 0

    def rest(self) -> memoryview:
        """The calls in hand. There are none only at the end."""
        while self._start >= len(self._batch.records) and (batch := next(self._batches, None)):
            self._batch, self._start = batch, 0
        return memoryview(self._batch.records)[self._start :]

    def skip(self, size: int, calls: int) -> None:
        self._start, self.index = self._start + size, self.index + calls

    def take(self) -> LoggedCall | None:
        if not self.rest():
            return None
        logged = self._trace.call_at(self._batch, self._start, self.index)
        self.skip(len(logged.records), 1)
        return logged


def first_different_call(a: str, b: str, last_frame: int) -> CallDifference | None:
    """Up to the end of a frame. Logged results do not count, and neither does a trace that has no calls."""
    with open_trace(a) as ours, open_trace(b) as theirs, suppress(TraceError):  # Playing them has raised any in reach.
        if isinstance(ours, CallTrace) and isinstance(theirs, CallTrace) and ours.api == theirs.api:
            return _search(_Cursor(ours), _Cursor(theirs), ours.api, last_frame)
    return None


def _search(a: _Cursor, b: _Cursor, api: int, last_frame: int) -> CallDifference | None:
    swaps = 0
    while swaps <= last_frame and (a.rest() or b.rest()):
        if same := _common_start(a.rest(), b.rest()):
            swaps += sum(1 for _ in calls_with(same, api, Role.SWAP))
            for cursor in a, b:
                cursor.skip(len(same), count_calls(same))
            continue
        for _ in range(_CALLS_ONE_BY_ONE):
            ours, theirs = a.take(), b.take()
            if swaps > last_frame or not (ours or theirs):
                return None
            if not ours or not theirs or _own_record(ours) != _own_record(theirs):
                detail = _detail(ours, theirs, a, b) if ours and theirs else None
                return CallDifference(ours and name_call(ours), theirs and name_call(theirs), detail)
            swaps += ours.call.role is Role.SWAP
    return None


def _common_start(a: memoryview, b: memoryview) -> bytes:
    """Many whole calls that both begin with, or else nothing."""
    end = call_from(a, 0, min(len(a), len(b), _BYTES_AT_ONCE))
    same = bytes(a[:end])
    return same if same == bytes(b[:end]) and call_from(b, 0, end) == end else b""


def _own_record(logged: LoggedCall) -> bytes:
    """Without its logged result."""
    record = next(iter(records(logged.records)))
    return record.opcode.to_bytes(4, "little") + bytes(record.payload)


def _detail(ours: LoggedCall, theirs: LoggedCall, a: _Cursor, b: _Cursor) -> str | None:
    """The cursors are just past the two calls."""
    after_a, after_b = (call and _own_record(call) for call in (a.take(), b.take()))
    b_lacks_one, a_lacks_one = after_a == _own_record(theirs), after_b == _own_record(ours)
    if a_lacks_one and b_lacks_one:
        return "This call and the next have changed places."
    if after_a != after_b and (a_lacks_one or b_lacks_one):
        return f"Only {'B' if a_lacks_one else 'A'} makes its call: the other goes straight on to the next."
    return _data_difference(ours, theirs)


def _data_difference(a: LoggedCall, b: LoggedCall) -> str | None:
    if a.call is not b.call or a.call.role is Role.DRAW:
        return None
    for ours, theirs in zip(map(_data, a.args), map(_data, b.args), strict=True):
        if len(ours) == len(theirs) and len(places := np.flatnonzero(ours != theirs)):
            at = int(places[0])
            values = f"{ours[at]:#04x} in A and {theirs[at]:#04x} in B"
            return f"The data differs in {len(places):,} of its {len(ours):,} bytes. Byte {at} is {values}."
    return None


def _data(argument: Any) -> NDArray[np.uint8]:
    data = argument.data if isinstance(argument, TexInfo) else argument
    return np.frombuffer(data if isinstance(data, bytes | memoryview) else b"", np.uint8)
