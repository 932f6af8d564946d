"""Keeps two traces in step: for a row of one side's frame, it finds the row of the other's.

Draws that end with the same triangle on both sides are anchors. Between two anchors, draws are paired in order. So a
side may have more state calls, lack some draws, or be a register trace.
"""

from bisect import bisect_left
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from glide.inspector.frame_table import FrameTable
from glide.inspector.rows import RowKind


class Alignment:
    def __init__(self, ours: FrameTable, theirs: FrameTable) -> None:
        self._counts = ours.rows.count, theirs.rows.count
        self._our_draws, self._their_draws = (np.flatnonzero(one.rows.kinds >= RowKind.DRAW) for one in (ours, theirs))
        our_rows, their_rows = _rows_by_shape(ours), _rows_by_shape(theirs)
        pairs = sorted(
            pair
            for shape, rows in our_rows.items()
            if len(rows) == len(their_rows.get(shape, ()))
            for pair in zip(rows, their_rows[shape], strict=True)
        )
        anchors = np.array(_longest_rising(pairs), np.intp).reshape(-1, 2)
        self._our_anchors = _numbered(anchors[:, 0], self._our_draws)
        self._their_anchors = _numbered(anchors[:, 1], self._their_draws)

    def their_row(self, row: int) -> int:
        """The ends of the frames go together. The other side's frame must have a row."""
        last = self._counts[1] - 1
        if row == self._counts[0] - 1:
            return last
        draw = int(np.searchsorted(self._our_draws, row, "right")) - 1
        anchor = int(np.searchsorted(self._our_anchors, draw, "right")) - 1
        wanted = int(self._their_anchors[anchor] + draw - self._our_anchors[anchor])
        their_draw = min(wanted, int(self._their_anchors[anchor + 1]) - 1)

        # A row that does not draw stays as far behind the latest draw on their side, but short of their next one.
        since_draw = row - (int(self._our_draws[draw]) if draw >= 0 else -1)
        start = int(self._their_draws[their_draw]) if their_draw >= 0 else -1
        end = int(self._their_draws[their_draw + 1]) if their_draw + 1 < len(self._their_draws) else last
        return max(min(start + since_draw, end - 1), start, 0)


def _rows_by_shape(table: FrameTable) -> dict[bytes, list[int]]:
    rows = defaultdict(list)
    for row in np.flatnonzero(np.diff(table.shape_starts)).tolist():
        rows[table.outlines[table.shape_starts[row + 1] - 1].tobytes()].append(row)
    return rows


def _numbered(rows: NDArray[np.intp], draws: NDArray[np.intp]) -> NDArray[np.intp]:
    """The number of each anchor among the draws, with one more anchor before the first draw and one after the last."""
    return np.concatenate([[-1], np.searchsorted(draws, rows), [len(draws)]])


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs whose second numbers rise, found by patience sorting."""
    tops: list[int] = []
    lengths = []
    for _, value in pairs:
        lengths.append(pile := bisect_left(tops, value))
        tops[pile : pile + 1] = [value]
    chosen: list[tuple[int, int]] = []
    for pair, pile in zip(pairs[::-1], lengths[::-1], strict=True):
        if pile == len(tops) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]
