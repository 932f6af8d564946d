"""Plays the whole trace in the background, for each frame's cost and thumbnail."""

import io
import tempfile
import threading
from collections.abc import Generator
from typing import NamedTuple

from PIL import Image

from glide.errors import TraceError
from glide.inspect import Counts, TraceCursor, count_frames
from glide.inspector.background import Foreground, Job
from glide.inspector.inspected_trace import InspectedTrace
from glide.traces.player import KeyFrameError
from hw import Frame

THUMBNAIL_SIZE = (160, 120)

# To reach frames that are farther ahead than this, the scan seeks.
_NEAR_FRAMES = 16


class FrameCost(NamedTuple):
    frame: int
    calls: int
    triangles: int
    pixels: int
    texture_bytes: int


class Timeline(Job):
    """`costs` grows in the order of the scan. Thumbnails wait in a temporary file, so memory does not grow with them.

    If the trace has key frames, the scan goes first to the frames that are `wanted`, which the page has in view.
    """

    def __init__(self, trace: InspectedTrace, foreground: Foreground) -> None:
        super().__init__(foreground)
        self.costs: list[FrameCost] = []
        self.wanted = range(0)
        self.frame_count = trace.cursor.frame_count or 0
        self._trace, self._can_jump = trace, trace.has_key_frames
        self._places: dict[int, tuple[int, int]] = {}
        self._thumbnails = tempfile.TemporaryFile()  # noqa: SIM115
        self._file_lock = threading.Lock()
        self._first_missing = 0
        self._end: int | None = None  # No frame from here on exists.

    def stop(self) -> None:
        super().stop()
        self._thumbnails.close()

    def thumbnail(self, frame: int) -> bytes | None:
        """A JPEG file, or None if the scan has not been there."""
        if not (place := self._places.get(frame)):
            return None
        with self._file_lock:
            self._thumbnails.seek(place[0])
            return self._thumbnails.read(place[1])

    def steps(self) -> Generator[None]:
        with self._trace.new_cursor(key_frames=True) as cursor:
            while (frame := self._next_frame(cursor)) is not None:
                yield from self._scan(cursor, frame)

    def _scan(self, cursor: TraceCursor, frame: int) -> Generator[None]:
        """Go on from a frame for as long as that is the best place to be."""
        rest, is_damaged = Counts(), False
        try:
            cursor.seek_frame(frame)
            for counts in count_frames(cursor):
                if cursor.frame == frame:
                    rest = counts
                    continue
                self._add(frame, counts, cursor.picture())
                frame = cursor.frame
                if not self._can_jump:
                    self._trace.scan_bookmarks.offer(cursor)
                yield
                if self._next_frame(cursor) != frame:
                    return
        except KeyFrameError as error:
            self.problems.append(str(error))
            self._can_jump, self._first_missing, self._places = False, 0, {}  # The scan starts again without them.
            return
        except TraceError as error:
            self.problems.append(str(error))
            is_damaged = True

        # The frame in which a trace ends is shown if it drew something or went wrong, or if there is no other.
        is_shown = cursor.has_unfinished_frame or is_damaged or not cursor.frame
        if is_shown and cursor.frame not in self._places:
            has_picture = cursor.has_unfinished_frame and all(cursor.chip.size)
            self._add(cursor.frame, rest, cursor.picture() if has_picture else None)
        self._end = self.frame_count = cursor.frame + is_shown

    def _next_frame(self, cursor: TraceCursor) -> int | None:
        while self._first_missing in self._places:
            self._first_missing += 1
        if self._end is not None and self._first_missing >= self._end:
            return None
        if not self._can_jump:
            return self._first_missing
        end = self.frame_count
        can_go_on = cursor.frame not in self._places and (self._end is None or cursor.frame < self._end)
        wanted = next((frame for frame in self.wanted if frame < end and frame not in self._places), None)
        if wanted is not None and not (can_go_on and 0 <= wanted - cursor.frame <= _NEAR_FRAMES):
            return wanted
        return cursor.frame if can_go_on else self._first_missing

    def _add(self, frame: int, counts: Counts, picture: Frame | None) -> None:
        image, jpeg = picture.image() if picture else Image.new("RGB", THUMBNAIL_SIZE), io.BytesIO()
        image.thumbnail(THUMBNAIL_SIZE, Image.Resampling.BILINEAR, reducing_gap=1)
        image.save(jpeg, "JPEG", quality=80)
        with self._file_lock:
            self._places[frame] = self._thumbnails.seek(0, io.SEEK_END), self._thumbnails.write(jpeg.getvalue())
        self.costs.append(FrameCost(frame, counts.calls, counts.triangles, counts.pixels_covered, counts.texture_bytes))
        self.frame_count = max(self.frame_count, frame + 1)
