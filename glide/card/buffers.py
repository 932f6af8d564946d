"""The frame buffer as arrays: copies out of the buffers and into them, and locks. `Card` documents the arguments."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from glide.api import constants as gr
from glide.card.arrays import as_bytes, as_integers, as_numbers, describe
from glide.card.calls.arguments import as_integer
from glide.card.calls.locks import BUFFER_NAMES
from glide.card.calls.session import Session
from glide.card.textures.images import as_channels
from glide.errors import UsageError
from glide.traces.interrupts import deferring_interrupts
from hw.chip import BufferName


def read(
    session: Session, buffer: BufferName, x: int, y: int, width: int | None, height: int | None
) -> NDArray[np.uint16]:
    _buffer_constant(buffer, "read: buffer")
    pixels = session.buffer(buffer)
    if pixels is None:
        raise UsageError("read: the screen was opened without an aux buffer")
    rows, columns = pixels.shape
    x = as_integer("read: x", range(columns + 1), None, x)
    y = as_integer("read: y", range(rows + 1), None, y)
    width = columns - x if width is None else as_integer("read: width", range(columns - x + 1), None, width)
    height = rows - y if height is None else as_integer("read: height", range(rows - y + 1), None, height)
    return np.ascontiguousarray(pixels[y : y + height, x : x + width])


def read_only_copy(session: Session, buffer: BufferName) -> NDArray[np.uint16]:
    pixels = read(session, buffer, 0, 0, None, None)
    pixels.flags.writeable = False  # A store into the copy would look as if it drew.
    return pixels


def write(session: Session, pixels: ArrayLike | Image.Image, x: int, y: int, buffer: BufferName) -> None:
    target = _buffer_constant(buffer, "write: buffer")
    x, y = (as_integer(f"write: {name}", range(-(1 << 31), 1 << 31), None, at) for name, at in (("x", x), ("y", y)))
    words, format = _as_words(pixels, buffer)
    with session.chip.lock:
        if not session.driver.is_open:
            raise UsageError("write: no screen is open")
        if session.driver.write_lock:
            raise UsageError("write: a write lock is held. Store through its array, or release it first.")
        columns, rows = session.size()
        words = words[max(-y, 0) : max(rows - y, 0), max(-x, 0) : max(columns - x, 0)]
        if words.size:
            height, width = words.shape
            region = target, max(x, 0), max(y, 0), format, width, height, *([False] if session.api == 3 else [])
            with _plain_stores(session, dither=words.dtype == np.uint32):
                session.call("grLfbWriteRegion", *region, width * words.itemsize, words)


@contextmanager
def lock_for_reading(session: Session, buffer: BufferName) -> Iterator[NDArray[np.uint16]]:
    source = _buffer_constant(buffer, "lock_for_reading: buffer")
    with _undoing(session) as undo:
        with session.chip.lock, deferring_interrupts():
            info = session.lock(gr.Lock.READ_ONLY, source, gr.LfbWriteMode.ANY, gr.Origin.UPPER_LEFT, False)
            undo.callback(session.release_read_lock, source)
        yield info.lfbPtr


@contextmanager
def lock_for_writing(session: Session, buffer: BufferName, mode: int, pixel_pipeline: bool) -> Iterator[NDArray[Any]]:
    target = _buffer_constant(buffer, "lock_for_writing: buffer")
    with _undoing(session) as undo:
        with session.chip.lock, deferring_interrupts(), ExitStack() as steps:
            if mode == gr.LfbWriteMode.ANY and not pixel_pipeline and not session.driver.write_lock:
                steps.enter_context(_plain_stores(session, dither=False))
            info = session.lock(gr.Lock.WRITE_ONLY, target, mode, gr.Origin.UPPER_LEFT, pixel_pipeline)
            steps.callback(session.call, "grLfbUnlock", gr.Lock.WRITE_ONLY, target)
            undo.push(steps.pop_all())
        yield info.lfbPtr  # The chip's lock is free here, since the block may wait for another thread.


@contextmanager
def _undoing(session: Session) -> Iterator[ExitStack]:
    """A stack that is unwound as a whole, so that neither another thread nor Ctrl-C can leave a buffer locked."""
    undo = ExitStack()
    try:
        yield undo
    finally:
        try:
            with deferring_interrupts(), session.chip.lock:
                undo.close()
        finally:
            undo.close()  # Ctrl-C may have come before it could be deferred.


@contextmanager
def _plain_stores(session: Session, dither: bool) -> Iterator[None]:
    """Make stores ARGB and unswizzled for a block. Dither would move some RGB565 words by a step."""
    with session.saved_state():
        session.call("grLfbWriteColorFormat", gr.ColorFormat.ARGB)
        session.call("grLfbWriteColorSwizzle", False, False)
        if not dither:
            session.call("grDitherMode", gr.DitherMode.DISABLE)
        yield


def _as_words(pixels: ArrayLike | Image.Image, buffer: BufferName) -> tuple[NDArray[Any], gr.LfbSourceFormat]:
    """A picture as the 16-bit or 32-bit words of one of `grLfbWriteRegion`'s formats."""
    if isinstance(pixels, Image.Image):
        pixels = as_channels(pixels, "write: pixels")
    array = as_numbers(pixels, "write: pixels")
    if buffer != "aux" and (array.shape[2:] == (1,) or (array.ndim == 2 and array.dtype == np.uint8)):
        array = np.dstack([array] * 3)
    if array.ndim == 2:
        format = gr.LfbSourceFormat.ZA16 if buffer == "aux" else gr.LfbSourceFormat.FMT_565
        return as_integers(array, np.uint16, "write: pixels"), format
    if array.ndim == 3 and array.shape[2] in (3, 4) and buffer != "aux":
        format = gr.LfbSourceFormat.FMT_888 if array.shape[2] == 3 else gr.LfbSourceFormat.FMT_8888
        return _argb_words(as_bytes(array, "write: pixels")), format
    shapes = "(height, width)" + ("" if buffer == "aux" else " or (height, width, 3 or 4)")
    raise UsageError(f"write: pixels must have shape {shapes}, not {array.shape}")


def _argb_words(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    bgra = np.zeros((*pixels.shape[:2], 4), np.uint8)
    for source, target in enumerate((2, 1, 0, 3)[: pixels.shape[2]]):
        bgra[..., target] = pixels[..., source]
    return bgra.view(np.uint32)[..., 0]


def _buffer_constant(name: BufferName, where: str) -> gr.Buffer:
    if name not in BUFFER_NAMES:
        raise UsageError(f"{where} must be 'front', 'back' or 'aux', not {describe(name)}")
    return gr.Buffer(BUFFER_NAMES.index(name))
