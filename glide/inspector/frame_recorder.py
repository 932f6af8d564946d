"""Watches a frame being played once, and keeps what the inspector needs of its draws and downloads."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.inspect import BusStepper, TraceCursor, Traffic, Watcher
from glide.inspect.triangles import triangle_registers, vertices_at
from glide.inspector.draw_states import DrawStates
from glide.inspector.shapes import SHAPE, ShapeKind, Shapes, store_boxes
from glide.traces.player import Notice
from glide.traces.register_player import draw_ends
from hw import AccessKind, Snapshot
from hw.accesses import Accesses, Mask, downloads, draws, lfb_writes, triangles
from hw.model import texels
from hw.model.state import ChipState


class Download(NamedTuple):
    """The bytes of a TMU's memory that a call, or a run of records, wrote."""

    index: int  # type: ignore[assignment]
    tmu: int
    start: int
    stop: int


class FrameRecorder(Watcher):
    """It pauses the stepper only at the first draw after other writes, and at the start of each download."""

    def __init__(self, cursor: TraceCursor) -> None:
        self.states = DrawStates()
        self.downloads: list[Download] = []
        self.notices: list[Notice] = []
        self._card, self._has_calls = cursor.card, cursor.api is not None
        self._vertices = cursor.chip.state["vertices"].copy()
        self._parts: list[Shapes] = [np.empty(0, SHAPE)]
        self._visited_states: list[int] = []
        self._pending_downloads: deque[Accesses] = deque()

    def shapes(self) -> Shapes:
        shapes = np.concatenate(self._parts)
        shapes["state"] = np.array(self._visited_states, np.int32)[shapes["state"]]
        return shapes

    def pick(self, traffic: Traffic) -> Mask:
        self.notices += traffic.notices
        accesses = traffic.accesses
        is_draw, is_download = draws(accesses), downloads(accesses)
        changes = np.cumsum(~is_draw & ~triangle_registers(accesses), dtype=np.int32)
        picked = is_draw.copy()
        picked[is_draw] = np.diff(changes[is_draw], prepend=-1) != 0

        # Until `shapes` is called, a shape's state is the number of the visit that will read it.
        ends, shapes = self._shapes_in(accesses)
        shapes["state"] = len(self._visited_states) + np.searchsorted(np.flatnonzero(picked), ends, "right") - 1
        self._parts.append(shapes)

        starts, stops = self._runs(accesses, is_download)
        self._pending_downloads.extend(accesses[start:stop] for start, stop in zip(starts, stops, strict=True))
        picked[starts] = True
        picked |= accesses["kind"] == AccessKind.RESET
        return picked

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        if access["kind"].item() == AccessKind.RESET:
            self.states.forget_texels()
        elif downloads(access).item():
            self.states.forget_texels()
            self.downloads += _written_ranges(stepper.registers, self._pending_downloads.popleft())
        else:
            self._visited_states.append(self.states.number_of(stepper, access["tag"].item()))

    def visit_snapshot(self, stepper: BusStepper, snapshot: Snapshot, index: int) -> None:
        self.states.forget_texels()
        self._vertices = snapshot.state["vertices"].copy()

    def _runs(self, accesses: Accesses, marked: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The start and stop of each run of marked accesses. A run does not reach from one call into the next."""
        goes_on = marked[1:] & marked[:-1]
        if self._has_calls:
            goes_on &= np.diff(accesses["tag"]) == 0
        padded = np.concatenate([[False], goes_on, [False]])[: len(marked) + 1]
        return np.flatnonzero(marked & ~padded[:-1]), np.flatnonzero(marked & ~padded[1:]) + 1

    def _shapes_in(self, accesses: Accesses) -> tuple[NDArray[np.intp], Shapes]:
        """The position of each shape's last access, and the shapes. One call's run of stores is one shape."""
        is_store, is_end = lfb_writes(accesses), draw_ends(accesses)
        if self._has_calls:
            is_end &= ~is_store
            is_end[self._runs(accesses, is_store)[1] - 1] = True
        ends = np.flatnonzero(is_end)
        shapes = np.zeros(len(ends), SHAPE)
        shapes["index"] = accesses["tag"][ends]
        kinds = [ShapeKind.TRIANGLE, ShapeKind.STORE]
        shapes["kind"] = np.select([triangles(accesses[ends]), is_store[ends]], kinds, ShapeKind.FILL)

        vertices = vertices_at(accesses, np.append(ends, len(accesses)), self._vertices, self._card)
        shapes["numbers"], self._vertices = vertices[:-1], vertices[-1]
        if is_store.any():
            starts = np.concatenate([[0], np.flatnonzero(is_end[is_store])[:-1] + 1])
            shapes["numbers"][is_store[ends]] = store_boxes(accesses["address"][is_store], starts)
        return ends, shapes


def _written_ranges(chip: ChipState, run: Accesses) -> Iterator[Download]:
    """For each level that the run writes, the bytes from its first row to its last."""
    targets, rows = run["address"] >> 17 & 0x3F, run["address"] >> 9 & 0xFF
    for target in np.flatnonzero(np.bincount(targets)).tolist():
        number, level_number = divmod(target, 16)
        if number < len(chip.tmus) and level_number < texels.LEVELS:
            tmu, written = chip.tmus[number], rows[targets == target]
            level = texels.levels(tmu)[level_number]
            row_bytes = level.width * texels.texel_bytes(tmu)
            start = (level.start + int(written.min()) * row_bytes) % len(tmu.memory)
            yield Download(int(run["tag"][-1]), number, start, start + (int(np.ptp(written)) + 1) * row_bytes)
