"""A trace's frames in memory, with one copy of each texture or picture that the trace sends again and again."""

from collections.abc import Iterator

from glide.api.schema import Role
from glide.traces.search import calls_with, count_calls
from glide.traces.trace import Batch

# What Python spends on a piece or on a line number, apart from its content.
_OVERHEAD_BYTES = 40


class StoredFrames:
    """Takes batches in order. Each frame ends with its swap, and calls after the last swap are left out."""

    def __init__(self, api: int) -> None:
        self._api = api
        self._frames: list[list[bytes]] = []
        self._open: list[bytes] = []
        self._distinct: dict[bytes, bytes] = {}
        self._first_indices: list[int] = []
        self._lines: list[int] = []
        self._open_bytes = self._largest_frame = self._distinct_bytes = 0
        self.whole_bytes = 0

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def stored_bytes(self) -> int:
        """The memory that it takes to keep the frames and to put any one of them together."""
        return self._distinct_bytes + max(self._largest_frame, self._open_bytes) + _OVERHEAD_BYTES * len(self._lines)

    def add(self, batch: Batch) -> None:
        records = memoryview(batch.records)
        self._first_indices = self._first_indices or [batch.first_index]
        self._lines += batch.lines or ()
        start, index = 0, batch.first_index
        for _, end in calls_with(records, self._api, Role.SWAP):
            self._add_calls(records[start:end])
            start, index = end, index + count_calls(records[start:end])
            self._frames.append(self._open)
            self._first_indices.append(index)
            self._largest_frame = max(self._largest_frame, self._open_bytes)
            self._open, self._open_bytes = [], 0
        self._add_calls(records[start:])

    def join(self) -> None:
        """Put every frame together now, so that giving one out costs nothing. This takes `whole_bytes`."""
        self._frames = [[b"".join(pieces)] for pieces in self._frames]
        self._distinct.clear()

    def __iter__(self) -> Iterator[bytes]:
        return map(b"".join, self._frames)

    def batch(self, frame: int) -> Batch:
        first, end = (index - self._first_indices[0] for index in self._first_indices[frame : frame + 2])
        return Batch(b"".join(self._frames[frame]), self._first_indices[frame], self._lines[first:end] or None)

    def _add_calls(self, records: memoryview) -> None:
        done = 0
        for start, end in calls_with(records, self._api, Role.DOWNLOAD, Role.STORE):
            self._add_piece(records[done:start])
            self._add_piece(records[start:end])
            done = end
        self._add_piece(records[done:])

    def _add_piece(self, records: memoryview) -> None:
        if not records:
            return
        piece = bytes(records)
        kept = self._distinct.setdefault(piece, piece)
        self._open.append(kept)
        self._distinct_bytes += _OVERHEAD_BYTES + (len(piece) if kept is piece else 0)
        self._open_bytes += len(piece)
        self.whole_bytes += len(piece)
