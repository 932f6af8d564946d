"""Decides where the picture goes, and keeps it there while the program makes, resizes and destroys its windows."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from Xlib import X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError, XError
from Xlib.protocol.rq import Event
from Xlib.xobject.drawable import Window

from glide.errors import UsageError
from glide.window.controls import Box, Shortcut, Size, fit
from glide.window.live import NOTE_SECONDS, LiveOptions, LiveWindow
from glide.window.x11.canvases import create_overlay, create_own_window, pass_pointer_event
from glide.window.x11.host_window import HostWindow, find_host_window
from glide.window.x11.keys import KeyWatcher
from glide.window.x11.render import Scaler
from hw import Frame

_SEARCH_SECONDS = 0.25
# Nobody saw a game's window on a card with a pass-through cable, so it may be tiny.
_SMALLEST_USABLE_HOST = 256, 192
_EVERY_COLOR = np.arange(1 << 16, dtype=np.uint16).reshape(256, 256)


class _Placement(NamedTuple):
    """When any of this changes, the canvas is made anew."""

    host_id: int | None
    is_overlay: bool
    fullscreen: bool


class X11LiveWindow(LiveWindow):
    def __init__(self, options: LiveOptions) -> None:
        try:
            self._display = Display()
        except (DisplayError, ConnectionClosedError, OSError, OverflowError) as error:
            raise UsageError(f"cannot open a window: {error}. Check DISPLAY.") from error
        # The host may destroy its window, and ours with it, between any two of our requests.
        self._display.set_error_handler(lambda *_: None)
        self._scaler, self._keys = Scaler(self._display), KeyWatcher(self._display)
        self._options, self._wants_own_window = options, False
        self._first_focus = self._display.get_input_focus().focus
        self._handle = 0
        self._host: HostWindow | None = None
        self._next_search = 0.0

        self._canvas: Window | None = None
        self._placement: _Placement | None = None
        self._canvas_size: Size = 1, 1
        self._chosen_size: Size | None = None  # The user has given our own window this size.

        self._pixels: NDArray[np.uint32] | None = None
        self._gamma, self._colors = b"", np.empty(0, np.uint32)
        self._note, self._note_ends = "", 0.0

    def use_handle(self, handle: int) -> None:
        self._handle, self._next_search = handle & 0xFFFFFFFF, 0.0

    def show(self, frame: Frame) -> None:
        earlier, self._pixels = self._pixels, self._convert(frame)
        if earlier is None or earlier.shape != self._pixels.shape:
            self._remove_canvas()
            self._place()
        self._load_and_paint()

    def hide(self) -> None:
        self._pixels = None
        self._remove_canvas()
        self._display.flush()

    def close(self) -> None:
        with suppress(ConnectionClosedError):
            self._display.close()

    def say(self, text: str) -> None:
        self._note, self._note_ends = text, time.monotonic() + NOTE_SECONDS
        self._load_and_paint()

    def take_shortcuts(self) -> list[Shortcut]:
        shortcuts = []
        while self._display.pending_events():
            event = self._display.next_event()
            if (shortcut := self._keys.follow(event)) and self._has_attention() and not self._serve(shortcut):
                shortcuts.append(shortcut)
            self._follow(event)
        if self._pixels is not None and time.monotonic() >= self._next_search:
            self._place()
        if self._note and time.monotonic() >= self._note_ends:
            self.say("")
        self._display.flush()
        return shortcuts

    def _serve(self, shortcut: Shortcut) -> bool:
        options = self._options
        if shortcut is Shortcut.SMOOTH:
            self._options = options._replace(smooth=not options.smooth)
            self.say("Sharp scaling" if options.smooth else "Smooth scaling")
        elif shortcut is Shortcut.FULL_SCREEN:
            self._options = options._replace(fullscreen=not options.fullscreen)
        elif shortcut is Shortcut.OWN_WINDOW:
            self._options, self._wants_own_window = options._replace(fullscreen=False), not self._wants_own_window
        else:
            return False
        self._next_search = 0.0
        return True

    def _has_attention(self) -> bool:
        """Whether the keys are meant for this program: it has the focus, or the pointer is on its picture."""
        with suppress(XError):
            focus = self._display.get_input_focus().focus
            if isinstance(focus, int):  # No window has the focus, so the keys go to the one under the pointer.
                return self._is_under_pointer()
            if not self._host:  # The program reads the terminal in which it was started.
                return bool(focus == self._first_focus) or self._is_under_pointer()
            mask = self._display.display.info.resource_id_mask
            return bool(focus.id & ~mask == self._host.window.id & ~mask)
        return False

    def _is_under_pointer(self) -> bool:
        window = self._display.screen().root
        while window := window.query_pointer().child:
            if window == self._canvas or (self._host and window == self._host.window):
                return True
        return False

    def _follow(self, event: Event) -> None:
        window = getattr(event, "window", None)
        if self._host and window == self._host.window:  # It was resized, hidden or destroyed.
            self._next_search = 0.0
        elif self._canvas is None or window != self._canvas:
            return
        elif event.type == X.Expose and not event.count:
            self._paint()
        elif event.type == X.ConfigureNotify:
            self._resized((event.width, event.height))
        elif event.type == X.DestroyNotify:
            self._remove_canvas()
            self._next_search = 0.0
        elif event.type == X.ClientMessage and event.data[1][0] == self._display.get_atom("WM_DELETE_WINDOW"):
            # While the program's window can take the picture back, closing ours does only that.
            self.is_open = self._can_overlay()
            self._options, self._wants_own_window = self._options._replace(fullscreen=False), False
            self._next_search = 0.0
        elif self._host:
            pass_pointer_event(self._display, event, self._picture_box(), self._host)

    def _resized(self, size: Size) -> None:
        if size == self._canvas_size or self._canvas is None or self._placement is None:
            return
        self._canvas_size = size
        if not (self._placement.is_overlay or self._placement.fullscreen):
            self._chosen_size = size
        self._canvas.clear_area()
        self._paint()

    def _can_overlay(self) -> bool:
        host, (least_width, least_height) = self._host, _SMALLEST_USABLE_HOST
        return host is not None and host.size[0] >= least_width and host.size[1] >= least_height

    def _place(self) -> None:
        self._next_search = time.monotonic() + _SEARCH_SECONDS
        self._host = host = find_host_window(self._display, self._options.host_process, self._handle)
        wants_own = (self._wants_own_window or self._options.fullscreen) and host and host.is_managed
        is_overlay = self._can_overlay() and not wants_own
        placement = _Placement(host.window.id if host else None, is_overlay, self._options.fullscreen)
        if self._canvas is not None and placement == self._placement:
            if host and is_overlay:
                self._canvas.configure(width=host.size[0], height=host.size[1], stack_mode=X.Above)
            return
        self._remove_canvas()
        self._placement = placement
        if host:
            host.window.change_attributes(event_mask=X.StructureNotifyMask)
        if host and is_overlay:
            self._canvas = create_overlay(self._display, host)
            self._canvas_size = host.size
        else:
            size = self._chosen_size or self._picture_size()
            self._canvas = create_own_window(
                self._display, self._options.title, size, host, fullscreen=placement.fullscreen
            )
            geometry = self._canvas.get_geometry()
            self._canvas_size = geometry.width, geometry.height

    def _remove_canvas(self) -> None:
        if self._canvas is not None:
            self._canvas.destroy()
        self._canvas = None

    def _convert(self, frame: Frame) -> NDArray[np.uint32]:
        if self._options.filter:
            return _packed(frame.picture(filter=True))
        if self._gamma != frame.gamma.tobytes():
            self._gamma, self._colors = frame.gamma.tobytes(), _packed(replace(frame, color=_EVERY_COLOR).display)
        return self._colors.take(frame.color)

    def _load_and_paint(self) -> None:
        if self._pixels is not None:
            self._scaler.load(self._pixels, self._note)
            self._paint()
            self._display.sync()  # A slow server must make us skip frames, and not fall behind.

    def _paint(self) -> None:
        if self._canvas is not None:
            self._scaler.paint(self._canvas, self._picture_box(), smooth=self._options.smooth)

    def _picture_size(self) -> Size:
        assert self._pixels is not None
        return self._pixels.shape[1], self._pixels.shape[0]

    def _picture_box(self) -> Box:
        return fit(self._picture_size(), self._canvas_size)


def _packed(picture: NDArray[np.uint8]) -> NDArray[np.uint32]:
    red, green, blue = np.moveaxis(picture, -1, 0).astype(np.uint32)
    return np.asarray(red << 16 | green << 8 | blue, np.uint32)
