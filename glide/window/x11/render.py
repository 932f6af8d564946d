"""Scaling a picture in the X server, with the RENDER extension, which python-xlib does not have."""

import struct

import numpy as np
from numpy.typing import NDArray
from Xlib import X
from Xlib.display import Display
from Xlib.protocol import rq
from Xlib.xobject.drawable import Drawable
from Xlib.xobject.fontable import GC

from glide.errors import UsageError
from glide.window.controls import Box, Size

# These numbers are from renderproto.h and render.h.
_QUERY_FORMATS, _CREATE_PICTURE, _FREE_PICTURE, _COMPOSITE, _SET_TRANSFORM, _SET_FILTER = 1, 4, 7, 8, 28, 30
_REPEAT_ATTRIBUTE, _REPEAT_EDGE = 1, 2
_OPERATOR_SOURCE = 1
_FIXED_ONE = 1 << 16
_FORMAT = struct.Struct("=IxB2x8H4x")  # The id, the depth, and a shift and a mask for red, green, blue and alpha.

_DEPTH, _RED_MASK = 24, 0xFF0000
_PUT_IMAGE_HEADER_BYTES = 24
_NOTE_ORIGIN = 8, 20


class _Request(rq.Request):  # type: ignore[misc]
    _request = rq.Struct(rq.Card8("opcode"), rq.Card8("minor"), rq.RequestLength(), rq.Binary("data"))


class _QueryFormats(rq.ReplyRequest):  # type: ignore[misc]
    _request = rq.Struct(rq.Card8("opcode"), rq.Opcode(_QUERY_FORMATS), rq.RequestLength())
    _reply = rq.Struct(
        rq.ReplyCode(),
        rq.Pad(1),
        rq.Card16("sequence_number"),
        rq.ReplyLength(),
        rq.Card32("count"),
        rq.Pad(20),
        rq.Binary("formats"),
    )


class Scaler:
    """Keeps one picture in the server, and paints it on windows that have the screen's default visual."""

    def __init__(self, display: Display) -> None:
        extension = display.query_extension("RENDER")
        if extension is None:
            raise UsageError("cannot open a window: the X server has no RENDER extension")
        self._display, self._opcode = display, extension.major_opcode
        screen = display.screen()
        visuals = (visual for depth in screen.allowed_depths for visual in depth.visuals)
        red_mask = next(visual.red_mask for visual in visuals if visual.visual_id == screen.root_visual)
        self._source_format = self._find_format(_DEPTH, _RED_MASK)
        self._window_format = self._find_format(screen.root_depth, red_mask)
        self._word = "<u4" if display.display.info.image_byte_order == X.LSBFirst else ">u4"
        self._size: Size | None = None

    def load(self, pixels: NDArray[np.uint32], note: str) -> None:
        """`pixels` are rows of 0xRRGGBB. The note is written over their top left corner."""
        height, width = pixels.shape
        if self._size != (width, height):
            self._allocate((width, height))
        rows_at_once = (4 * self._display.display.info.max_request_length - _PUT_IMAGE_HEADER_BYTES) // (4 * width)
        for top in range(0, height, rows_at_once):
            rows = pixels[top : top + rows_at_once].astype(self._word, copy=False)
            self._pixmap.put_image(self._context, 0, top, width, len(rows), X.ZPixmap, _DEPTH, 0, rows.tobytes())
            self._display.flush()  # python-xlib copies all that is queued each time that it sends a part.
        if note:
            self._pixmap.image_text(self._context, *_NOTE_ORIGIN, f" {note} ".encode("latin-1", "replace")[:255])

    def paint(self, window: Drawable, box: Box, *, smooth: bool) -> None:
        assert self._size is not None
        across, down = (round(_FIXED_ONE * side / scaled) for side, scaled in zip(self._size, box[2:], strict=True))
        name = b"bilinear" if smooth else b"nearest"
        self._send(_SET_TRANSFORM, "I9i", self._source, across, 0, 0, 0, down, 0, 0, 0, _FIXED_ONE)
        self._send(_SET_FILTER, "IH2x8s", self._source, len(name), name)
        target = self._new_picture(window, self._window_format)
        self._send(_COMPOSITE, "B3x3I6h2H", _OPERATOR_SOURCE, self._source, X.NONE, target, 0, 0, 0, 0, *box)
        self._free_picture(target)

    def _allocate(self, size: Size) -> None:
        if self._size:
            self._free_picture(self._source)
            self._context.free()
            self._pixmap.free()
        self._size = size
        self._pixmap: Drawable = self._display.screen().root.create_pixmap(*size, _DEPTH)
        self._context: GC = self._pixmap.create_gc(foreground=0xFFFFFF, background=0)
        self._source: int = self._new_picture(self._pixmap, self._source_format)

    def _new_picture(self, drawable: Drawable, format: int) -> int:
        picture: int = self._display.display.allocate_resource_id()
        self._send(_CREATE_PICTURE, "5I", picture, drawable.id, format, _REPEAT_ATTRIBUTE, _REPEAT_EDGE)
        return picture

    def _free_picture(self, picture: int) -> None:
        self._send(_FREE_PICTURE, "I", picture)
        self._display.display.free_resource_id(picture)

    def _find_format(self, depth: int, red_mask: int) -> int:
        reply = _QueryFormats(display=self._display.display, opcode=self._opcode)
        for format, its_depth, red_shift, red_bits, *_ in _FORMAT.iter_unpack(
            reply.formats[: reply.count * _FORMAT.size]
        ):
            if (its_depth, red_bits << red_shift) == (depth, red_mask):
                return int(format)
        raise UsageError(f"cannot open a window: the X server cannot scale pictures of {depth} bits a pixel")

    def _send(self, minor: int, layout: str, *fields: int | bytes) -> None:
        _Request(self._display.display, opcode=self._opcode, minor=minor, data=struct.pack(f"={layout}", *fields))
