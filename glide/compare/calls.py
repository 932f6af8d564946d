"""Finds the first call at which two traces differ. It only reads them, which is much faster than playing them."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.api.schema import Role
from glide.api.stream import TexInfo, records
from glide.compare.results import CallDifference
from glide.errors import TraceError
from glide.inspect.calls import describe_call
from glide.inspect.state import TraceCall
from glide.traces import CallTrace, LoggedCall, open_trace
from glide.traces.player import NO_CALLS, VertexLayout
from glide.traces.search import call_from, calls_with, count_calls

_BYTES_AT_ONCE = 1 << 16
_CALLS_ONE_BY_ONE = 64


def name_call(logged: LoggedCall, layout: VertexLayout | None = None) -> TraceCall:
    return TraceCall(logged.index, logged.line, logged.call.name, describe_call(logged, layout, full=True))


class _CallReader:
    def __init__(self, trace: CallTrace) -> None:
        self.index = 0
        self._trace, self._batches = trace, trace.batches()
        self._batch, self._start = NO_CALLS, 0

    def unread(self) -> memoryview:
        """The rest of the present batch. It is empty only at the end of the trace."""
        while self._start >= len(self._batch.records) and (batch := next(self._batches, None)):
            self._batch, self._start = batch, 0
        return memoryview(self._batch.records)[self._start :]

    def skip(self, size: int, calls: int) -> None:
        self._start, self.index = self._start + size, self.index + calls

    def take(self) -> LoggedCall | None:
        if not self.unread():
            return None
        logged = self._trace.call_at(self._batch, self._start, self.index)
        self.skip(len(logged.records), 1)
        return logged


def first_different_call(a: str, b: str, last_frame: int) -> CallDifference | None:
    """Searches to the end of `last_frame`. Logged results are not compared, and a register trace has no calls."""
    # Playing the traces has already raised any fault that lies before that frame.
    with open_trace(a) as trace_a, open_trace(b) as trace_b, suppress(TraceError):
        if trace_a.api is not None and trace_b.api is not None and trace_a.api == trace_b.api:
            return _search(_CallReader(trace_a), _CallReader(trace_b), trace_a.api, last_frame)
    return None


def _search(a: _CallReader, b: _CallReader, api: int, last_frame: int) -> CallDifference | None:
    swaps = 0
    while swaps <= last_frame and (a.unread() or b.unread()):
        if same := _common_prefix(a.unread(), b.unread()):
            swaps += sum(1 for _ in calls_with(same, api, Role.SWAP))
            for reader in a, b:
                reader.skip(len(same), count_calls(same))
            continue
        for _ in range(_CALLS_ONE_BY_ONE):
            call_a, call_b = a.take(), b.take()
            if swaps > last_frame or not (call_a or call_b):
                return None
            if not call_a or not call_b or _call_bytes(call_a) != _call_bytes(call_b):
                detail = _detail(call_a, call_b, a, b) if call_a and call_b else None
                return CallDifference(call_a and name_call(call_a), call_b and name_call(call_b), detail)
            swaps += call_a.call.role is Role.SWAP
    return None


def _common_prefix(a: memoryview, b: memoryview) -> bytes:
    """A long run of whole calls that both begin with, or no bytes if there is a difference within its length."""
    end = call_from(a, 0, min(len(a), len(b), _BYTES_AT_ONCE))
    same = bytes(a[:end])
    return same if same == bytes(b[:end]) and call_from(b, 0, end) == end else b""


def _call_bytes(logged: LoggedCall) -> bytes:
    """The call's record without its logged result."""
    record = next(iter(records(logged.records)))
    return record.opcode.to_bytes(4, "little") + bytes(record.payload)


def _detail(call_a: LoggedCall, call_b: LoggedCall, a: _CallReader, b: _CallReader) -> str | None:
    """A sentence about how two calls differ. Each reader is just past its call."""
    after_a, after_b = (call and _call_bytes(call) for call in (a.take(), b.take()))
    b_lacks_one, a_lacks_one = after_a == _call_bytes(call_b), after_b == _call_bytes(call_a)
    if a_lacks_one and b_lacks_one:
        return "This call and the next have changed places."
    if after_a != after_b and (a_lacks_one or b_lacks_one):
        return f"Only {'B' if a_lacks_one else 'A'} makes its call: the other goes straight on to the next."
    return data_difference(call_a, call_b)


def data_difference(a: LoggedCall, b: LoggedCall) -> str | None:
    if a.call is not b.call or a.call.role is Role.DRAW:
        return None
    for data_a, data_b in zip(map(_data, a.args), map(_data, b.args), strict=True):
        if len(data_a) == len(data_b) and len(places := np.flatnonzero(data_a != data_b)):
            at = int(places[0])
            values = f"{data_a[at]:#04x} in A and {data_b[at]:#04x} in B"
            return f"The data differs in {len(places):,} of its {len(data_a):,} bytes. Byte {at} is {values}."
    return None


def _data(argument: Any) -> NDArray[np.uint8]:
    data = argument.data if isinstance(argument, TexInfo) else argument
    return np.frombuffer(data if isinstance(data, bytes | memoryview) else b"", np.uint8)
