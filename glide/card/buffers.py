"""The frame buffer as arrays."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.api import constants as gr
from glide.card.arrays import as_bytes, as_integers, as_numbers, describe
from glide.card.calls.arguments import as_integer
from glide.card.calls.generated import Calls
from glide.card.calls.locks import BUFFER_NAMES
from glide.card.textures.images import as_channels
from glide.errors import UsageError
from hw.chip import BufferName


class BufferAccess(Calls):
    """Copies out of the buffers and into them, and locks."""

    @property
    def width(self) -> int:
        return self.chip.size[0]

    @property
    def height(self) -> int:
        return self.chip.size[1]

    @property
    def front(self) -> NDArray[np.uint16]:
        """A read-only copy of the buffer that is shown, as RGB565."""
        return self._copy("front")

    @property
    def back(self) -> NDArray[np.uint16]:
        """A read-only copy of the buffer that is being drawn, as RGB565."""
        return self._copy("back")

    @property
    def aux(self) -> NDArray[np.uint16]:
        """A read-only copy of the depth or alpha buffer."""
        return self._copy("aux")

    def read(
        self, buffer: BufferName = "back", x: int = 0, y: int = 0, width: int | None = None, height: int | None = None
    ) -> NDArray[np.uint16]:
        """A copy of a rectangle of a buffer, top row first. It runs to the screen's edges unless told otherwise."""
        _buffer(buffer, "read: buffer")
        x = as_integer("read: x", range(self.width + 1), None, x)
        y = as_integer("read: y", range(self.height + 1), None, y)
        across, down = self.width - x, self.height - y
        width = across if width is None else as_integer("read: width", range(across + 1), None, width)
        height = down if height is None else as_integer("read: height", range(down + 1), None, height)
        self._flush_stores()
        return np.ascontiguousarray(self.chip.buffer(buffer)[y : y + height, x : x + width])

    def write(self, pixels: ArrayLike | Image.Image, x: int = 0, y: int = 0, buffer: BufferName = "back") -> None:
        """Copy a picture into a buffer, past every test and mask. What falls off the screen is left out.

        A (height, width) array holds RGB565 words or depths, which are stored exactly. A Pillow image, a
        (height, width, 3 or 4) array of RGB or RGBA, or a `uint8` array of greys is dithered as triangles are.
        """
        target = _buffer(buffer, "write: buffer")
        x, y = (as_integer(f"write: {name}", range(-(1 << 31), 1 << 31), None, at) for name, at in (("x", x), ("y", y)))
        if isinstance(pixels, Image.Image):
            pixels = as_channels(pixels, "write: pixels")
        array = as_numbers(pixels, "write: pixels")
        if buffer != "aux" and (array.shape[2:] == (1,) or (array.ndim == 2 and array.dtype == np.uint8)):
            array = np.dstack([array] * 3)
        words: NDArray[np.uint16] | NDArray[np.uint32]
        if array.ndim == 2:
            words = as_integers(array, np.uint16, "write: pixels")
            format = gr.LfbSourceFormat.ZA16 if buffer == "aux" else gr.LfbSourceFormat.FMT_565
        elif array.ndim == 3 and array.shape[2] in (3, 4) and buffer != "aux":
            words = _argb_words(as_bytes(array, "write: pixels"))
            format = gr.LfbSourceFormat.FMT_888 if array.shape[2] == 3 else gr.LfbSourceFormat.FMT_8888
        else:
            shapes = "(height, width)" + ("" if buffer == "aux" else " or (height, width, 3 or 4)")
            raise UsageError(f"write: pixels must have shape {shapes}, not {array.shape}")
        if not self._driver.is_open:
            raise UsageError("write: no screen is open")
        if self._driver.write_lock:
            raise UsageError("write: a write lock is held. Store through its array, or release it first.")

        words = words[max(-y, 0) : max(self.height - y, 0), max(-x, 0) : max(self.width - x, 0)]
        if words.size:
            height, width = words.shape
            region = target, max(x, 0), max(y, 0), format, width, height, *([False] if self.api == 3 else [])
            with self._plain_stores(dither=array.ndim == 3):
                self._call("grLfbWriteRegion", *region, width * words.itemsize, words)

    @contextmanager
    def lock_for_reading(self, buffer: BufferName = "back") -> Iterator[NDArray[np.uint16]]:
        """A read-only array that follows a buffer, top row first, for the length of a block."""
        with self._lock(gr.Lock.READ_ONLY, _buffer(buffer, "lock_for_reading: buffer")) as pixels:
            yield pixels

    @contextmanager
    def lock_for_writing(
        self,
        buffer: BufferName = "back",
        mode: gr.LfbWriteMode | int = gr.LfbWriteMode.ANY,
        *,
        pixel_pipeline: bool = False,
    ) -> Iterator[NDArray[Any]]:
        """An array whose stores go to a buffer, top row first, for the length of a block.

        By default it holds the buffer's own RGB565 words or depths, and stores are exact; for that, dither is off in
        the block, and the drawing state is put back after it. With another `mode`, or through the pixel pipeline,
        the array is only for storing, and holds -1 where nothing has been stored.
        """
        target = _buffer(buffer, "lock_for_writing: buffer")
        with ExitStack() as stack:
            if mode == gr.LfbWriteMode.ANY and not pixel_pipeline and not self._driver.write_lock:
                stack.enter_context(self._plain_stores(dither=False))
            yield stack.enter_context(self._lock(gr.Lock.WRITE_ONLY, target, mode, pixel_pipeline))

    def _copy(self, buffer: BufferName) -> NDArray[np.uint16]:
        pixels = self.read(buffer)
        pixels.flags.writeable = False  # A store into it would look as if it drew.
        return pixels

    @contextmanager
    def _lock(
        self, kind: gr.Lock, buffer: gr.Buffer, mode: int = gr.LfbWriteMode.ANY, pixel_pipeline: bool = False
    ) -> Iterator[NDArray[Any]]:
        info = self.grLfbLock(kind, buffer, mode, gr.Origin.UPPER_LEFT, pixel_pipeline)
        try:
            yield info.lfbPtr
        finally:
            self.grLfbUnlock(kind, buffer)

    @contextmanager
    def _plain_stores(self, dither: bool) -> Iterator[None]:
        """Stores are ARGB and unswizzled. Dither would move some RGB565 words by a step."""
        with self.saved_state():
            self.grLfbWriteColorFormat(gr.ColorFormat.ARGB)
            self.grLfbWriteColorSwizzle(False, False)
            if not dither:
                self.grDitherMode(gr.DitherMode.DISABLE)
            yield


def _argb_words(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    bgra = np.zeros((*pixels.shape[:2], 4), np.uint8)
    for source, target in enumerate((2, 1, 0, 3)[: pixels.shape[2]]):
        bgra[..., target] = pixels[..., source]
    return bgra.view(np.uint32)[..., 0]


def _buffer(name: BufferName, where: str) -> gr.Buffer:
    if name not in BUFFER_NAMES:
        raise UsageError(f"{where} must be 'front', 'back' or 'aux', not {describe(name)}")
    return gr.Buffer(BUFFER_NAMES.index(name))
