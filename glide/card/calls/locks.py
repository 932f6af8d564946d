"""The arrays that stand for locked buffers.

Nothing tells us of a store into an array, so each is filled beforehand and searched for changes afterwards. It holds
the buffer's own pixels where storing one of those would change nothing. Any other is of a wider type than its pixels
and full of -1, so that, unlike a C program's pointer, it shows every store.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glide.api import table
from glide.api.constants import LfbWriteMode
from glide.driver import Driver, Lock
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
_HEADER_WORDS = 5  # Of an lfbWrite record: the opcode, the size, x, y, and the size of the pixels.


class Locks:
    """Keeps the arrays of a driver's read lock and write lock in step with its chip."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._mirrors: dict[int, NDArray[np.uint16]] = {}  # Each locked buffer's own pixels.
        self._target: NDArray[Any] | None = None  # The write lock's array.
        self._before: NDArray[np.uint16] | int = _UNTOUCHED

    def for_reading(self, lock: Lock) -> NDArray[np.uint16]:
        pixels = self._mirror(lock.buffer).view()
        pixels.flags.writeable = False
        return pixels

    def for_writing(self, lock: Lock) -> NDArray[Any]:
        mode = LfbWriteMode(lock.write_mode)
        if self._stores_own_pixels(mode) and not lock.pixel_pipeline:
            self._target = self._mirror(lock.buffer).view()
        else:
            self._target = np.empty(self._driver.chip.size[::-1], np.int32 if mode in _SHORT_MODES else np.int64)
        return self._target

    def stores(self) -> bytes:
        """An lfbWrite record for each run of pixels that was stored since `refresh`."""
        if self._target is None:
            return b""
        stored = self._target != self._before
        if not stored.any():
            return b""
        return _runs(self._target[stored].astype("<u4" if self._target.dtype == np.int64 else "<u2"), stored)

    def refresh(self) -> bool:
        """Fill the arrays again, after a call. Returns whether any lock is still held."""
        locks = [lock for lock in (self._driver.read_lock, self._driver.write_lock) if lock]
        self._mirrors = {lock.buffer: self._mirrors[lock.buffer] for lock in locks if lock.buffer in self._mirrors}
        flipped = bool(self._mirrors) and self._lfb_mode()["flip_y"]
        for buffer, mirror in self._mirrors.items():
            mirror[:] = self._driver.chip.buffer(BUFFER_NAMES[buffer])[:: -1 if flipped else 1]
        if self._target is not None:
            self._refresh_target(self._target)
        return bool(locks)

    def _refresh_target(self, target: NDArray[Any]) -> None:
        if not self._driver.write_lock:
            target.flags.writeable = False  # A late store would be lost, so let it fail.
            self._target = None
        elif target.dtype == np.uint16:
            self._before = target.copy()
        else:
            target[:] = self._before = _UNTOUCHED

    def _mirror(self, buffer: int) -> NDArray[np.uint16]:
        width, height = self._driver.chip.size
        return self._mirrors.setdefault(buffer, np.empty((height, width), np.uint16))

    def _lfb_mode(self) -> dict[str, int]:
        return registers.LFB_MODE.decode(self._driver.chip.read(registers.LFB_MODE.offset))

    def _stores_own_pixels(self, mode: LfbWriteMode) -> bool:
        """Whether storing a word that the buffer holds would leave it as it is, but for dither."""
        fields = self._lfb_mode()
        if fields["write_swap_halves"] or fields["write_reverse_bytes"]:
            return False
        red_on_top = fields["channel_order"] in (registers.ChannelOrder.ARGB, registers.ChannelOrder.RGBA)
        return mode is LfbWriteMode.ZA16 or (mode is LfbWriteMode.LFBWRITEMODE_565 and red_on_top)


def _runs(pixels: NDArray[Any], stored: NDArray[np.bool_]) -> bytes:
    """Records for the stored pixels, given in order. They are built all at once, since there can be 150,000."""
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
