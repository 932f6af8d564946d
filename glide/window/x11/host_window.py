"""Finding the window that a running program has made for itself."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from Xlib import X, Xutil
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext import res
from Xlib.xobject.drawable import Window

from glide.window.controls import Size

_EVERY_CLIENT = 0


class HostWindow(NamedTuple):
    window: Window
    size: Size
    is_managed: bool  # An old game's full-screen window bypasses the window manager, and lies above all others.


def find_host_window(display: Display, process: int | None, handle: int) -> HostWindow | None:
    """The window that `handle` names, or else the largest one of that process. A minimized window counts."""
    if handle not in (0, display.screen().root.id) and (named := _describe(_window(display, handle))):
        return named
    found = filter(None, map(_describe, _windows_of(display, process))) if process else ()
    return max(found, key=lambda host: host.size[0] * host.size[1], default=None)


def read_numbers(display: Display, window: Window, name: str) -> list[int]:
    """A property's values. There are none if the property or the window does not exist."""
    with suppress(XError):
        if found := window.get_full_property(display.get_atom(name), X.AnyPropertyType):
            return list(found.value)
    return []


def _describe(window: Window) -> HostWindow | None:
    with suppress(XError):  # The window may be destroyed at any moment.
        attributes, state = window.get_attributes(), window.get_wm_state()
        is_shown = attributes.map_state == X.IsViewable or (state and state.state != Xutil.WithdrawnState)
        if is_shown and attributes.win_class == X.InputOutput:
            geometry = window.get_geometry()
            return HostWindow(window, (geometry.width, geometry.height), not attributes.override_redirect)
    return None


def _windows_of(display: Display, process: int) -> Iterator[Window]:
    root, clients = display.screen().root, _clients_of(display, process)
    top_level = root.query_tree().children
    managed = [_window(display, number) for number in read_numbers(display, root, "_NET_CLIENT_LIST")]
    if not managed:  # A window manager without that list keeps each window directly inside a frame.
        for frame in top_level:
            with suppress(XError):
                managed += frame.query_tree().children
    mask = display.display.info.resource_id_mask
    if clients:
        yield from (window for window in top_level + managed if window.id & ~mask in clients)
    else:  # The server knows no process of another machine, but most toolkits name theirs.
        yield from (window for window in managed if read_numbers(display, window, "_NET_WM_PID") == [process])


def _clients_of(display: Display, process: int) -> set[int]:
    """The first resource id of each connection that the process has to the server."""
    if display.has_extension(res.extname):
        with suppress(XError):
            reply = display.res_query_client_ids([{"client": _EVERY_CLIENT, "mask": res.LocalClientPIDMask}])
            return {each.spec.client for each in reply.ids if list(each.value) == [process]}
    return set()


def _window(display: Display, number: int) -> Window:
    return display.create_resource_object("window", number)
