"""All that is learnt from playing one frame once: its rows, groups, shapes, textures and downloads."""

import numpy as np
from numpy.typing import NDArray

from glide.errors import TraceError, UsageError
from glide.inspect import Reached, TraceCursor
from glide.inspector.frame_recorder import FrameRecorder
from glide.inspector.groups import NO_STATE, find_groups
from glide.inspector.overdraw import overdraw
from glide.inspector.rows import CallRows, RecordRows, RowKind, Rows
from glide.inspector.shapes import RASTER, ShapeKind, outlines
from glide.traces.player import KeyFrameError

# A program that never swaps has its whole run in one frame. The list then stops at whichever limit comes first.
MAX_ROWS = 500_000
MAX_BYTES = 256 << 20
_CALLS_AT_ONCE = 50_000


class FrameTable:
    """Plays the frame at whose start the cursor stands. `problem` says why the rows end before the frame does."""

    def __init__(self, cursor: TraceCursor) -> None:
        self.number, self.first_index = cursor.frame, cursor.index
        self.rows: Rows = CallRows(cursor.api) if cursor.api else RecordRows(cursor)
        self.problem: str | None = None
        recorder = FrameRecorder(cursor)
        self._play(cursor, recorder)
        self.finished = cursor.frame > self.number

        self.states, self.textures = recorder.states.states, recorder.states.textures
        self.downloads = recorder.downloads
        self.notices = [(self.row_of(index), kind, message) for index, kind, message in recorder.notices]
        self.shapes = recorder.shapes()
        self._rasters = np.array([state.raster for state in self.states], RASTER)
        self.outlines = outlines(self.shapes, self._rasters)
        # Row n drew the shapes from shape_starts[n] up to shape_starts[n + 1].
        self.shape_starts = np.append(0, np.searchsorted(self.shapes["index"], self.rows.indices, "right"))

        row_states = np.full(self.rows.count, NO_STATE, np.int32)
        has_shapes = np.diff(self.shape_starts) > 0
        row_states[has_shapes] = self.shapes["state"][self.shape_starts[1:][has_shapes] - 1]
        self.groups = find_groups(self.rows.kinds, row_states)

    def _play(self, cursor: TraceCursor, recorder: FrameRecorder) -> None:
        try:
            while cursor.watch(self.rows, recorder, until=cursor.index + _CALLS_AT_ONCE) is Reached.INDEX:
                if self.rows.count >= MAX_ROWS or self.rows.kept_bytes >= MAX_BYTES:
                    self.problem = f"The frame is too long to list whole. These are its first {self.rows.count:,} rows."
                    return
        except KeyFrameError:
            raise
        except TraceError as error:
            self.problem = str(error)

    def row_of(self, index: int | None) -> int:
        """The row that holds a call or a record. None means the last row."""
        last = self.rows.count - 1
        if last < 0:
            raise UsageError(self.problem or f"frame {self.number} is empty")
        return last if index is None else min(int(np.searchsorted(self.rows.indices, index)), last)

    def indices_of(self, row: int) -> range:
        first = int(self.rows.indices[row - 1]) + 1 if row else self.first_index
        last = int(self.rows.indices[row])
        return range(min(first, last), last + 1)

    def previous_draw(self, row: int) -> int | None:
        """The latest row before this one that drew something."""
        if not (shapes_before := self.shape_starts[row]):
            return None
        return self.row_of(int(self.shapes["index"][shapes_before - 1]))

    def overdraw(self, row: int, width: int, height: int) -> NDArray[np.uint16]:
        """How many triangles have covered each pixel, just after a row."""
        return overdraw(self.shapes[self._drawn_by(row)], self._rasters, width, height)

    def unreached(self, row: int, width: int, height: int) -> NDArray[np.bool_]:
        """Marks the pixels that no draw of a colour has covered yet. They still show an earlier frame."""
        shapes, points = self.shapes[self._drawn_by(row)], self.outlines[self._drawn_by(row)]
        has_color = self._rasters["writes_color"][shapes["state"]] | (shapes["kind"] == ShapeKind.STORE)
        unreached: NDArray[np.bool_] = overdraw(shapes[has_color], self._rasters, width, height) == 0
        boxes = np.sort(points[has_color & (shapes["kind"] != ShapeKind.TRIANGLE), :2], axis=1)
        for (left, top), (right, bottom) in boxes.clip(0).astype(int).tolist():
            unreached[top:bottom, left:right] = False
        return unreached

    def _drawn_by(self, row: int) -> slice:
        """The shapes up to a row's last. Opening a screen or restoring a snapshot wipes out the earlier ones."""
        restarts = np.flatnonzero(self.rows.kinds[: row + 1] == RowKind.RESTORE)
        first = self.shape_starts[restarts[-1]] if len(restarts) else 0
        return slice(first, self.shape_starts[row + 1])
