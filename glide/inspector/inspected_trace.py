"""One trace under the inspector: a cursor, and what it has lately found out."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from glide.inspect import PastTheEndError, PlayedCall, StateValue, TraceCursor
from glide.inspector.frame_table import FrameTable
from glide.inspector.scan_bookmarks import ScanBookmarks
from glide.traces import ReplayedFrame
from hw import ACCESS
from hw.accesses import Accesses

_TABLES_KEPT = 4
_ANSWERS_KEPT = 8


class InspectedTrace:
    """Use it from one thread at a time. Only `new_cursor`, `known_table` and `scan_bookmarks` are for any thread."""

    def __init__(self, cursor: TraceCursor, card: str | None, mip_rule: str | None) -> None:
        """`card` and `mip_rule` are the overrides with which the cursor was opened."""
        self.cursor, self._card, self._mip_rule = cursor, card, mip_rule
        self.has_key_frames = cursor.frame_count is not None and not card and not mip_rule
        self.path = Path(cursor.path)
        self._tables: dict[int, FrameTable] = {}
        self.scan_bookmarks = ScanBookmarks()
        self.picture_after = lru_cache(_ANSWERS_KEPT)(self._picture_after)
        self.finished_picture = lru_cache(_ANSWERS_KEPT)(self._finished_picture)
        self.state_after = lru_cache(_ANSWERS_KEPT)(self._state_after)
        self.pixel_history = lru_cache(_ANSWERS_KEPT)(cursor.pixel_history)

    def new_cursor(self, *, key_frames: bool) -> TraceCursor:
        """A cursor for a job in the background. It leaves the other processors to the user's clicks."""
        return TraceCursor(
            self.path, card=self._card, mip_rule=self._mip_rule, threads=1, bookmarks=False, key_frames=key_frames
        )

    def forget(self) -> None:
        self._tables = {}
        for answers in self.picture_after, self.finished_picture, self.state_after, self.pixel_history:
            answers.cache_clear()

    def known_table(self, frame: int) -> FrameTable | None:
        return self._tables.get(frame)

    def table(self, frame: int) -> FrameTable:
        """Raises PastTheEndError, or the TraceError of an earlier frame, if the trace does not reach this one."""
        if not (table := self._tables.get(frame)):
            self.seek_frame(frame)
            table = FrameTable(self.cursor)
            if not table.rows.count and not table.problem:
                raise PastTheEndError(f"{self.cursor.trace.name}: the trace has no frame {frame}")
        others = [item for item in self._tables.items() if item[0] != frame]
        self._tables = dict([*others, (frame, table)][-_TABLES_KEPT:])
        return table

    def go_after(self, frame: int, row: int) -> None:
        table = self.table(frame)
        if table.finished and row == table.rows.count - 1:
            self._finish(frame)
        else:
            self.cursor.seek(table.indices_of(row).stop)

    def _finish(self, frame: int) -> None:
        """An index cannot name the end of every frame, since one record of a register trace can swap many times."""
        if self.cursor.frame != frame + 1 or self.cursor.index != self.table(frame).rows.indices[-1] + 1:
            self.cursor.seek_frame(frame + 1)

    def frame_of(self, index: int) -> int:
        """The frame that holds a call. Raises PastTheEndError if there is no such call."""
        self.scan_bookmarks.lend(self.cursor, index=index)
        self.cursor.seek(index)
        frame = self.cursor.frame
        self.cursor.seek(index + 1)
        return frame

    def seek_frame(self, frame: int) -> None:
        self.scan_bookmarks.lend(self.cursor, frame=frame)
        self.cursor.seek_frame(frame)

    def play_row(self, frame: int, row: int) -> tuple[PlayedCall | None, Accesses]:
        """A row's call, if it is one, and its writes to the chip."""
        indices = self.table(frame).indices_of(row)
        self.cursor.seek(indices.start)
        if self.cursor.api and (played := self.cursor.step_call()):
            return played, played.accesses
        parts = [traffic.accesses for traffic in self.cursor.traffic(indices.stop)]
        return None, np.concatenate([np.empty(0, ACCESS), *parts])

    def _finished_picture(self, frame: int) -> ReplayedFrame:
        """Raises PastTheEndError or TraceError unless a swap ends the frame."""
        self.seek_frame(frame)
        if picture := self.cursor.step_frame():
            return picture
        raise self.cursor.no_such_frame(frame)

    def _picture_after(self, frame: int, row: int) -> ReplayedFrame | None:
        """There is none while the screen has no size."""
        self.go_after(frame, row)
        return self.cursor.picture() if all(self.cursor.chip.size) else None

    def _state_after(self, frame: int, row: int | None) -> list[StateValue]:
        """Without a row, it is the state at the start of the frame."""
        if row is None:
            self.cursor.seek_frame(frame)
        else:
            self.go_after(frame, row)
        return self.cursor.state()
