"""The arrays that stand for locked buffers.

Nothing reports a store into an array, so each array is filled beforehand and searched for changes afterwards. It holds
the buffer's own pixels if storing one of those would change nothing. Otherwise its type is wider than its pixels, and
it is filled with -1. So it shows every store, which a C program's pointer cannot do.
"""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.api import table
from glide.api.constants import LfbWriteMode
from glide.driver import Driver
from hw import registers
from hw.chip import BufferName

BUFFER_NAMES: tuple[BufferName, ...] = ("front", "back", "aux")

_UNTOUCHED = -1
_SHORT_MODES = (
    LfbWriteMode.LFBWRITEMODE_565,
    LfbWriteMode.LFBWRITEMODE_555,
    LfbWriteMode.LFBWRITEMODE_1555,
    LfbWriteMode.ZA16,
)
_HEADER_WORDS = 5  # An lfbWrite record starts with its opcode, its size, x, y, and the size of its pixels.


class LockArrays:
    """Keeps the arrays of a driver's read lock and write lock in step with its chip."""

    def __init__(self) -> None:
        self.any_held = False
        self._mirrors: dict[int, NDArray[np.uint16]] = {}  # These hold each locked buffer's own pixels.
        self._target: NDArray[Any] | None = None  # This is the write lock's array.
        self._unchanged: NDArray[np.uint16] | None = None  # A target that is a mirror held this before any store.
        self._owner: threading.Thread | None = None

    @property
    def is_foreign(self) -> bool:
        """Whether another thread, which is still running, took the write lock."""
        return self._owner is not None and self._owner is not threading.current_thread() and self._owner.is_alive()

    def take_over(self) -> None:
        """Let any thread send the write lock's stores."""
        self._owner = None

    def for_reading(self, driver: Driver) -> NDArray[np.uint16]:
        assert driver.read_lock
        pixels = self._mirror(driver, driver.read_lock.buffer).view()
        pixels.flags.writeable = False
        self.any_held = True
        return pixels

    def for_writing(self, driver: Driver) -> NDArray[Any]:
        lock = driver.write_lock
        assert lock
        target: NDArray[Any]
        if lock.stores_plain_pixels:
            target = self._mirror(driver, lock.buffer).view()
            self._unchanged = target.copy()
        else:
            wider = np.int32 if lock.write_mode in _SHORT_MODES else np.int64
            target = np.full(driver.chip.size[::-1], _UNTOUCHED, wider)
        self._target, self._owner, self.any_held = target, threading.current_thread(), True
        return target

    def take_stores(self) -> bytes:
        """An lfbWrite record for each run of pixels that was stored since the last time."""
        if self._target is None:
            return b""
        stored = self._target != (_UNTOUCHED if self._unchanged is None else self._unchanged)
        if not stored.any():
            return b""
        places = slice(None) if stored.all() else stored  # A slice is much quicker than a mask.
        pixels = self._target[places].copy()
        if self._unchanged is None:
            self._target[places] = _UNTOUCHED
        else:
            self._unchanged[places] = pixels
        return _runs(pixels.ravel().astype("<u4" if pixels.dtype == np.int64 else "<u2", copy=False), stored)

    def refresh(self, driver: Driver) -> None:
        """Bring the arrays up to date after a call."""
        write_lock = driver.write_lock
        if not write_lock:
            self._release_target()
        buffers = {lock.buffer for lock in (driver.read_lock, write_lock) if lock}
        self._mirrors = {buffer: mirror for buffer, mirror in self._mirrors.items() if buffer in buffers}
        for buffer, mirror in self._mirrors.items():
            pixels = _as_locked(driver, buffer)
            if write_lock and write_lock.buffer == buffer and self._unchanged is not None:
                # Only what the call drew is copied, so that a store made meanwhile by a helper thread is kept.
                np.copyto(mirror, pixels, where=pixels != self._unchanged)
                self._unchanged = pixels
            else:
                mirror[:] = pixels
        self.any_held = bool(buffers)

    def release(self) -> None:
        self._release_target()
        self._mirrors, self.any_held = {}, False

    def _release_target(self) -> None:
        if self._target is not None:
            self._target.flags.writeable = False  # A late store would be lost, so it has to fail.
        self._target = self._unchanged = self._owner = None

    def _mirror(self, driver: Driver, buffer: int) -> NDArray[np.uint16]:
        if buffer not in self._mirrors:
            self._mirrors[buffer] = np.ascontiguousarray(_as_locked(driver, buffer))
        return self._mirrors[buffer]


def _as_locked(driver: Driver, buffer: int) -> NDArray[np.uint16]:
    """A copy of a buffer, with its rows in the order that a lock shows them."""
    is_flipped = registers.LFB_MODE.decode(driver.chip.read(registers.LFB_MODE.offset))["flip_y"]
    return driver.chip.buffer(BUFFER_NAMES[buffer])[:: -1 if is_flipped else 1]


def _runs(pixels: NDArray[Any], stored: NDArray[np.bool_]) -> bytes:
    """Records for the stored pixels, given in order. They are built all at once, since there can be very many."""
    edges = np.flatnonzero(np.diff(stored, axis=1, prepend=False, append=False))
    y, x = np.divmod(edges[::2], stored.shape[1] + 1)
    size = (edges[1::2] - edges[::2]) * pixels.itemsize
    padding = size % 4
    opcode = np.full_like(size, table.calls(2)["lfbWrite"].opcode)
    headers = np.stack([opcode, 12 + size + padding, x, y, size], axis=1).astype("<u4")

    # Each 16-bit word of the result is part of a header, of a pixel, or of padding.
    lengths = np.stack([np.full_like(size, 4 * _HEADER_WORDS), size, padding], axis=1) // 2
    parts = np.tile(np.arange(3, dtype=np.uint8), len(size)).repeat(lengths.ravel())
    words = np.zeros(len(parts), "<u2")
    words[parts == 0] = headers.view("<u2").ravel()
    words[parts == 1] = pixels.view("<u2")
    return words.tobytes()
