"""Finds, without drawing, the few accesses that may reach a pixel. The plain model is too slow to be given them all."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from glide.inspect.target import Target
from glide.traces import Traffic, _bus_scan
from glide.traces.search import count_calls
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, triangles, writes_to
from hw.cards import Feature
from hw.model import memory, register_space
from hw.model.state import ChipState, reset_snapshot

_LAYOUT_REGISTERS = (reg.FBI_INIT1, reg.FBI_INIT2, reg.FBI_INIT3, reg.BUFFER_LAYOUT)
_FLIP = reg.FBZ_MODE.encode(flip_y=1)
_LFB_ROW_BYTES = 2048
_ROW_ALIGNMENT = 64  # Every row of every buffer starts at a multiple of this many words.
_NEAR_CALLS = 100  # Playing so many calls twice costs less than setting the stepper up again.

# A flipped triangle that reaches above the screen has rows past the largest coordinate.
_ROWS = np.arange(2 * memory.MAX_COORDINATE)
_BUFFER_NUMBERS = np.arange(4)


def positions_of(addresses: Iterable[int], layout: memory.BufferLayout) -> NDArray[np.int64]:
    """Each x and row, in any buffer, that is one of those words. A draw can run off a row or a buffer."""
    starts = _BUFFER_NUMBERS[:, None] * layout.distance + _ROWS * layout.stride
    x = np.array([address for address in addresses if address != memory.ABSENT], np.int64)[:, None, None] - starts
    found = (x >= 0) & (x < memory.MAX_COORDINATE)
    return np.unique(np.stack([x[found], np.nonzero(found)[-1]], axis=1), axis=0)


class Reach:
    """Which draws may reach the target. `scan` is shown the traffic first, from where the chip was as in `start`."""

    def __init__(self, target: Target, start: Snapshot) -> None:
        self._target = target
        self._shift = reg.WIDE_VERTEX_SHIFT * (Feature.WIDE_SCREENS in start.card.features)
        self._positions = positions_of(target.addresses, target.layout)
        self._flips = set[int]()
        self._take_state(start)
        self._settled = 0  # From this index on, the buffers lie as they do at the target's end.
        self._indices: list[int] = []

    def scan(self, traffic: Traffic) -> None:
        """The traffic may be brief."""
        accesses = traffic.accesses
        # Most accesses are the vertices of triangles, which lie below every register that matters here.
        others = accesses[
            (accesses["address"] >= reg.FTRIANGLE_CMD.offset + 4) | (accesses["kind"] != AccessKind.WRITE)
        ]
        self._flips.update(np.unique(others["value"][writes_to(others, reg.FBZ_MODE)] & _FLIP != 0).tolist())
        is_reset, is_enable = others["kind"] == AccessKind.RESET, others["kind"] == AccessKind.INIT_ENABLE
        for kind, address, value, tag in others[writes_to(others, *_LAYOUT_REGISTERS) | is_reset | is_enable].tolist():
            layout = memory.buffer_layout(self._chip.fbi)
            if kind == AccessKind.RESET:
                self._take_state(reset_snapshot(self._chip.card))
            elif kind == AccessKind.INIT_ENABLE:
                self._chip.state["init_enable"] = value
            else:
                register_space.write(self._chip, address, value, None)
            if kind == AccessKind.RESET or memory.buffer_layout(self._chip.fbi) != layout:
                self._settled = tag + 1
        self._indices += np.unique(accesses["tag"][self._near(accesses)]).tolist()
        if traffic.snapshot:
            self._settled = traffic.calls.first_index + count_calls(traffic.calls.records)
            self._take_state(traffic.snapshot)

    def call_ranges(self, start: int) -> list[range]:
        """The runs of calls, from index `start` on, that the stepper has to play."""
        runs = [range(start, self._settled)] if self._settled > start else []
        for index in self._indices:
            if runs and index < runs[-1].stop + _NEAR_CALLS:
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, index + 1))
            else:
                runs.append(range(index, index + 1))
        return runs

    def pick(self, accesses: Accesses) -> Mask:
        """Marks the draws that may reach the target, once all traffic has been scanned."""
        picked = self._near(accesses)
        if len(accesses) and accesses["tag"][0] < self._settled:
            picked |= (accesses["tag"] < self._settled) & (triangles(accesses) | self._stores_in_column(accesses))
        return picked

    def _take_state(self, snapshot: Snapshot) -> None:
        self._chip = ChipState(replace(snapshot, state=snapshot.state.copy()))  # Only its layout is kept up to date.
        self._flips.add(self._chip.fbi[reg.FBZ_MODE].flip_y)

    def _near(self, accesses: Accesses) -> Mask:
        x, row = self._positions.T
        rows = [self._target.layout.y_origin - row if flip else row for flip in self._flips]
        centres = np.concatenate([np.stack([x, y], axis=1) for y in rows]) + 0.5
        words = np.ascontiguousarray(accesses).view(np.uint32)
        near = np.zeros(len(accesses), bool)
        near[_bus_scan.triangles_near(words, centres, self._shift)] = True
        rest = np.flatnonzero(accesses["address"] > reg.FTRIANGLE_CMD.offset)
        others = accesses[rest]
        near[rest] |= writes_to(others, reg.FASTFILL_CMD)
        if len(stores := rest[self._stores_in_column(others)]):
            near[stores] |= self._in_rows(accesses[stores])
        return near

    def _stores_in_column(self, accesses: Accesses) -> Mask:
        """An LFB write can reach the pixel only if their columns are equal modulo the alignment of rows."""
        address, column = accesses["address"], self._target.x % _ROW_ALIGNMENT
        word, is_run = address >> 2, accesses["kind"] >= AccessKind.RUN
        in_column = (word % _ROW_ALIGNMENT == column) | (word % (_ROW_ALIGNMENT // 2) == column // 2)
        in_lfb = (address & (reg.LFB_SPACE | reg.TEXTURE_SPACE) == reg.LFB_SPACE) | (address >= reg.WIDE_LFB_SPACE)
        found: Mask = in_lfb & (in_column | is_run)
        return found

    def _in_rows(self, accesses: Accesses) -> Mask:
        """Whether an LFB write or a run of them may lie in one of the rows, whatever its mode is."""
        row = self._positions[:, 1]
        wanted = np.concatenate([row, self._target.layout.y_origin - row]) % 1024
        first = accesses["address"].astype(np.int64)
        length = np.where(accesses["kind"] >= AccessKind.RUN, accesses["value"].astype(np.int64), 1)
        last = first + np.where(accesses["kind"] == AccessKind.RUN, 4, 2) * (length - 1)
        found = np.zeros(len(accesses), bool)
        for row_bytes in _LFB_ROW_BYTES, 2 * _LFB_ROW_BYTES, 4 * _LFB_ROW_BYTES:
            found |= np.isin(first // row_bytes % 1024, wanted) | np.isin(last // row_bytes % 1024, wanted)
            found |= last // row_bytes - first // row_bytes > 1
        return found
