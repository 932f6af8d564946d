"""Bookmarks in two traces, from which a late frame can be played again without those before it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from glide.compare.sides import TraceSide
from glide.inspect.follow import open_quietly, seek_frame
from glide.traces import Bookmark, Player

_SECONDS_BETWEEN_MARKS = 0.5
_PLAY_TO_MARK_RATIO = 12  # So that bookmarks add under a tenth to the time.


class Trail:
    def __init__(self, a: TraceSide, b: TraceSide, offset: int) -> None:
        self.sides, self.offset = (a, b), offset
        self.marks: list[Bookmark] = []
        self._next_mark = time.process_time() + _SECONDS_BETWEEN_MARKS

    def mark(self) -> None:
        """Both players have just finished a frame."""
        if (start := time.process_time()) >= self._next_mark:
            self.marks = [side.player.bookmark() for side in self.sides]
            end = time.process_time()
            self._next_mark = end + max(_SECONDS_BETWEEN_MARKS, _PLAY_TO_MARK_RATIO * (end - start))

    @contextmanager
    def players(self, from_mark: bool) -> Iterator[tuple[Player, Player]]:
        """New players, at the start of frames that go together."""
        with ExitStack() as stack:
            a, b = (
                stack.enter_context(open_quietly(side.name, threads=side.threads, start=mark))
                for side, mark in zip(self.sides, self.marks if from_mark else (None, None), strict=True)
            )
            seek_frame(a, max(self.offset, 0))
            seek_frame(b, max(-self.offset, 0))
            yield a, b
