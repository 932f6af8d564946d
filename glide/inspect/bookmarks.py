"""Decides when a cursor saves its state, and which saved states it keeps."""

import time
from bisect import bisect_right, insort

from glide.traces import Bookmark, Player

SECONDS_BETWEEN_BOOKMARKS = 0.25
PLAY_TO_SAVE_RATIO = 12  # Saving then adds less than a tenth to the time of a replay.
MAX_BOOKMARKS = 64
MAX_BYTES = 64 << 20


class Bookmarks:
    """Frame starts from which a trace can be played again. They lie closest together near the latest one."""

    def __init__(self) -> None:
        self._kept: list[Bookmark] = []
        self._due = time.process_time() + SECONDS_BETWEEN_BOOKMARKS

    def before_frame(self, frame: int) -> Bookmark | None:
        """The last bookmark at or before the start of that frame."""
        count = bisect_right(self._kept, frame, key=lambda bookmark: bookmark.frame_number)
        return self._kept[count - 1] if count else None

    def before_index(self, index: int) -> Bookmark | None:
        """The last bookmark from which the call of that index is still to be played."""
        count = bisect_right(self._kept, index, key=lambda bookmark: bookmark.next_index)
        return self._kept[count - 1] if count else None

    def offer(self, player: Player) -> None:
        """Save the player, which is at the start of a frame, if enough work has been done since the last time."""
        if time.process_time() >= self._due:
            self.add(player)

    def add(self, player: Player) -> Bookmark:
        frame, start = player.frame_number, time.process_time()
        bookmark = self.before_frame(frame)
        if bookmark and bookmark.frame_number == frame and player.is_at_frame_start:
            return bookmark
        self.keep(bookmark := player.bookmark())
        end = time.process_time()
        self._due = end + max(SECONDS_BETWEEN_BOOKMARKS, PLAY_TO_SAVE_RATIO * (end - start))
        return bookmark

    def keep(self, bookmark: Bookmark) -> None:
        frame = bookmark.frame_number
        self._kept = [kept for kept in self._kept if kept.frame_number != frame]
        insort(self._kept, bookmark, key=lambda kept: kept.frame_number)
        while len(self._kept) > 1 and (len(self._kept) > MAX_BOOKMARKS or self._bytes > MAX_BYTES):
            del self._kept[self._least_useful(frame)]

    def clear(self) -> None:
        self._kept.clear()

    @property
    def _bytes(self) -> int:
        return sum(bookmark.size for bookmark in self._kept)

    def _least_useful(self, frame: int) -> int:
        """The position of the bookmark that lies closest to the one before it, for its distance from `frame`."""
        frames = [0, *(bookmark.frame_number for bookmark in self._kept)]
        others = (position for position in range(len(self._kept)) if frames[position + 1] != frame)
        return min(others, key=lambda at: (frames[at + 1] - frames[at]) / abs(frames[at + 1] - frame))
