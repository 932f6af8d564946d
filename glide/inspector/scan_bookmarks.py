"""Bookmarks that the scan leaves all through a trace without key frames, so that any of its frames is near one."""

import time

from glide.inspect import TraceCursor
from glide.traces import Bookmark

FIRST_INTERVAL_SECONDS = 0.5
MAX_BYTES = 96 << 20


class ScanBookmarks:
    """They lie evenly by the work between them. One thread may add to them while another reads them."""

    def __init__(self) -> None:
        self._kept: list[Bookmark] = []
        self._interval, self._last_time = FIRST_INTERVAL_SECONDS, 0.0

    def offer(self, cursor: TraceCursor) -> None:
        """The cursor stands at the start of a frame, past all that were offered before."""
        if time.thread_time() - self._last_time < self._interval or not (bookmark := cursor.bookmark()):
            return
        self._kept.append(bookmark)
        if sum(one.size for one in self._kept) > MAX_BYTES:
            self._kept, self._interval = self._kept[1::2], 2 * self._interval
        self._last_time = time.thread_time()

    def lend(self, cursor: TraceCursor, *, frame: int = 0, index: int = 0) -> None:
        """Give a cursor the last bookmark before a frame or a call."""
        before = [one for one in self._kept if one.frame_number <= frame or one.next_index <= index]
        if before:
            cursor.add_bookmark(before[-1])
