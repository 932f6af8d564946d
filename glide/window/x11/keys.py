"""Watching for the window's keys without taking them, since a game may have grabbed the keyboard."""

import struct
from contextlib import suppress

from Xlib import XK
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext import ge, xinput
from Xlib.protocol.rq import Event

from glide.window.controls import Shortcut

_RAW_KEY = struct.Struct("=6xI")  # The key's code follows the device and the time.


class KeyWatcher:
    """It sees every key of the desktop, and keeps only the state of Ctrl, Alt and the shortcuts' letters."""

    def __init__(self, display: Display) -> None:
        def codes(*symbols: int) -> set[int]:
            return {code for symbol in symbols for code, _ in display.keysym_to_keycodes(symbol)}

        self._control, self._alt = codes(XK.XK_Control_L, XK.XK_Control_R), codes(XK.XK_Alt_L, XK.XK_Alt_R)
        self._shortcuts = {code: shortcut for shortcut in Shortcut for code in codes(ord(shortcut))}
        self._watched = {*self._control, *self._alt, *self._shortcuts}
        self._held: set[int] = set()
        if display.has_extension(xinput.extname):
            with suppress(XError):
                # From version 2.1 on, raw events are sent during another client's grab too.
                opcode = display.display.get_extension_major(xinput.extname)
                xinput.XIQueryVersion(display=display.display, opcode=opcode, major_version=2, minor_version=1)
                mask = xinput.RawKeyPressMask | xinput.RawKeyReleaseMask
                display.screen().root.xinput_select_events([(xinput.AllMasterDevices, mask)])

    def follow(self, event: Event) -> Shortcut | None:
        """Give this every event. It returns the shortcut that the event completes, if there is one."""
        if event.type != ge.GenericEventCode or (code := _RAW_KEY.unpack_from(event.data)[0]) not in self._watched:
            return None
        if event.evtype == xinput.RawKeyRelease:
            self._held.discard(code)
        elif code not in self._held:
            self._held.add(code)
            if self._held & self._control and self._held & self._alt:
                return self._shortcuts.get(code)
        return None
