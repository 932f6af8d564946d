"""The two kinds of X window that the picture is painted on. Neither ever has the keyboard."""

from Xlib import X, Xatom, Xutil
from Xlib.display import Display
from Xlib.ext import shape
from Xlib.protocol import event as events
from Xlib.protocol.rq import Event
from Xlib.xobject.drawable import Window

from glide.window.controls import Box, Size
from glide.window.x11.host_window import HostWindow, read_numbers

_POINTER_EVENTS = {
    X.ButtonPress: (events.ButtonPress, X.ButtonPressMask),
    X.ButtonRelease: (events.ButtonRelease, X.ButtonReleaseMask),
    X.MotionNotify: (events.MotionNotify, X.PointerMotionMask),
}
_VIEW_EVENTS = X.ExposureMask | X.StructureNotifyMask
_FROM_A_USER = 2  # The source of a _NET_ACTIVE_WINDOW request. Window managers always follow this one.


def create_overlay(display: Display, host: HostWindow) -> Window:
    """A child that covers the host's window. So it is always shown, moved and stacked with that window."""
    window = _create(display, host.window, host.size, _VIEW_EVENTS)
    if display.has_extension(shape.extname):  # With no input area, it cannot even make the pointer leave the host.
        window.shape_rectangles(shape.SO.Set, shape.SK.Input, 0, 0, 0, [])
    window.map()
    return window


def create_own_window(display: Display, title: str, size: Size, host: HostWindow | None, *, fullscreen: bool) -> Window:
    """A top-level window that stays above the others, and declines the focus (ICCCM 4.1.7)."""
    root = display.screen().root
    if fullscreen and not read_numbers(display, root, "_NET_SUPPORTING_WM_CHECK"):
        geometry = root.get_geometry()
        size = geometry.width, geometry.height
    window = _create(display, root, size, _VIEW_EVENTS | sum(mask for _, mask in _POINTER_EVENTS.values()))
    window.set_wm_name(title)
    window.set_wm_class("softglide", "softglide")
    window.set_wm_hints(flags=Xutil.InputHint, input=False)
    window.set_wm_protocols([display.get_atom("WM_DELETE_WINDOW")])
    states = ["_NET_WM_STATE_ABOVE", *["_NET_WM_STATE_FULLSCREEN"] * fullscreen]
    window.change_property(display.get_atom("_NET_WM_STATE"), Xatom.ATOM, 32, [*map(display.get_atom, states)])
    if host:  # This keeps it above the host even when that fills the screen.
        window.set_wm_transient_for(host.window)
        window_type = display.get_atom("_NET_WM_WINDOW_TYPE_NORMAL")  # A dialog could not fill the screen.
        window.change_property(display.get_atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM, 32, [window_type])
    window.map()
    return window


def pass_pointer_event(display: Display, event: Event, picture: Box, host: HostWindow) -> None:
    """Send the host a click or a move on our own window, at the matching place of its window."""
    if event.type not in _POINTER_EVENTS:
        return
    kind, mask = _POINTER_EVENTS[event.type]
    x, y = picture.to_source((event.event_x, event.event_y), host.size)
    place = {"event_x": min(max(x, 0), host.size[0] - 1), "event_y": min(max(y, 0), host.size[1] - 1)}
    kept = {name: getattr(event, name) for name in ("time", "root", "root_x", "root_y", "state", "detail")}
    if event.type == X.ButtonPress:
        request = events.ClientMessage(
            window=host.window,
            client_type=display.get_atom("_NET_ACTIVE_WINDOW"),
            data=(32, [_FROM_A_USER, event.time, 0, 0, 0]),
        )
        display.screen().root.send_event(request, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
    host.window.send_event(kind(window=host.window, child=X.NONE, same_screen=True, **place, **kept), mask)


def _create(display: Display, parent: Window, size: Size, event_mask: int) -> Window:
    screen = display.screen()
    return parent.create_window(
        *(0, 0, *size, 0, screen.root_depth, X.InputOutput, screen.root_visual),
        background_pixel=screen.black_pixel,
        border_pixel=screen.black_pixel,
        colormap=screen.default_colormap,
        event_mask=event_mask,
    )
