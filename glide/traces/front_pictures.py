"""Picks the pictures that a program shows without swapping, as a film that it draws on the front buffer.

The front buffer is examined after each call that may complete a picture, and before each that may begin one. What it
holds then is a picture if the program waits for the card there, or later draws over a pixel that was new in it. So a
film that is stored in strips gives whole pictures. The rule depends only on the calls, and never on their timing.
"""

from collections.abc import Callable

import numpy as np

from glide.api import stream
from glide.api.stream import Bytes
from glide.api.table import calls_by_opcode
from glide.driver import Driver, Event, Stop
from glide.traces.search import calls_named
from glide.traces.unfinished import draws_on_front
from hw import Frame

_WAITS = frozenset({"grSstIdle", "grFinish"})
_EXAMINE_AFTER = _WAITS | {"grFlush", "grLfbUnlock", "grLfbWriteRegion", "grLfbReadRegion", "grLfbEnd"}
# A film may be a texture on a quad. Downloads are many, so they count only while triangles go to the front buffer.
_DOWNLOADS = frozenset({"grTexDownloadMipMap", "grTexDownloadMipMapLevel", "guTexDownloadMipMap"})
_EXAMINE_BEFORE = _DOWNLOADS | {"grBufferClear", "grBufferSwap", "grSstWinClose", "grGlideShutdown"}
_NEW_FRONT = Event.SWAP | Event.SCREEN | Event.RESTORE


class FrontPictures:
    """Run the driver no further than `next_pause`, and call `played` after each run.

    `on_picture` gets each picture with its number in the frame, from 0. A picture is given only once something has
    replaced it, so the one that is left at the end is not. That is the trace's unfinished frame.
    """

    def __init__(self, driver: Driver, on_picture: Callable[[int, Frame], object]) -> None:
        self._driver, self._on_picture = driver, on_picture
        self._count = 0
        self._pause, self._is_wait = -1, False
        self._restart()

    def next_pause(self, records: Bytes, start: int) -> int:
        """The offset in `records`, after `start`, at which the front buffer must next be examined."""
        api, rest = self._driver.api, memoryview(records)[start:]
        self._pause, self._is_wait = -1, False
        for first, end in calls_named(rest, api, _EXAMINE_AFTER | _EXAMINE_BEFORE):
            name = calls_by_opcode(api)[stream.HEADER.unpack_from(rest, first)[0]].name
            if name in _EXAMINE_AFTER:
                self._pause, self._is_wait = start + end, name in _WAITS
                return self._pause
            if first:
                return start + first  # The call is examined when it is the first of those that are left.
            if name not in _DOWNLOADS or draws_on_front(self._driver.chip):
                self._examine(is_wait=False)
        return len(records)

    def played(self, stop: Stop) -> None:
        if stop.events & _NEW_FRONT:
            if Event.SWAP in stop.events:
                self._give()
                self._count = 0
            elif self._driver.is_open and not self._driver.unfinished:
                self._give()
            else:
                return  # The screen was closed or hidden, and its last picture stays.
            self._restart()
        elif stop.end == self._pause:
            self._examine(is_wait=self._is_wait)

    def _restart(self) -> None:
        self._front = self._driver.chip.buffer("front")
        self._picture: Frame | None = None  # This is `_front`, if that has been drawn on since the last picture.
        self._is_new = np.zeros(self._front.shape, bool)

    def _examine(self, *, is_wait: bool) -> None:
        chip = self._driver.chip
        if not self._driver.is_open:
            return
        front = chip.buffer("front")
        if (changed := front != self._front).any():
            if (changed & self._is_new).any():
                self._give()
                self._is_new[:] = False
            self._is_new |= changed
            self._front, self._picture = front, Frame(front, None, chip.gamma, card=chip.card)
        if is_wait and self._picture:
            self._is_new[:] = True

    def _give(self) -> None:
        if self._picture:
            self._on_picture(self._count, self._picture)
            self._count += 1
            self._picture = None
