"""The live window runs in a process of its own, so that nothing which goes wrong with it can end or stall the device.

A display can vanish or hang, and its libraries then exit or block. The two processes exchange pickles over pipes.
"""

import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing, redirect_stdout, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from glide.errors import GlideError, UsageError
from glide.window.controls import Shortcut
from glide.window.live import LiveOptions, LiveWindow
from hw import Frame

_START = f"import json, sys; sys.path[:] = json.loads(sys.argv[1]); import {__name__} as window; window.main()"
_EVENT_SECONDS = 0.02
_EXIT_SECONDS = 2
_MAX_RESTARTS = 3
_CANNOT_OPEN = 2  # The exit status of a process that could open no window, and has said why.


def open_desktop_window(options: LiveOptions) -> LiveWindow:
    """Open the window in this process. Raises GlideError if there can be none."""
    if os.name == "posix" and os.environ.get("DISPLAY"):
        from glide.window.x11.live_window import X11LiveWindow

        with redirect_stdout(None):  # python-xlib prints a warning if a server needs no password.
            return X11LiveWindow(options)
    from glide.window.sdl_window import SdlLiveWindow

    return SdlLiveWindow(options)


class _Mailbox:
    """Holds the latest value of each key, so that a slow reader skips frames."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._changed = threading.Condition()
        self.is_closed = False

    def put(self, **values: object) -> None:
        with self._changed:
            self._values |= values
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            self._changed.notify()

    def take(self, timeout: float | None = None) -> dict[str, Any]:
        with self._changed:
            self._changed.wait_for(lambda: self._values or self.is_closed, timeout)
            values, self._values = self._values, {}
            return values


class WindowProcess(LiveWindow):
    """The device's side. No method waits for the window, except that `close` gives it a moment to end.

    `on_notice` is told what went wrong. `on_failure` is called as well if no window could ever be opened.
    """

    def __init__(self, options: LiveOptions, on_notice: Callable[[str], None], on_failure: Callable[[], None]) -> None:
        self._on_notice, self._on_failure = on_notice, on_failure
        self._state: dict[str, object] = {"options": options}  # A new process is sent all of this.
        self._reports: SimpleQueue[Shortcut | str] = SimpleQueue()
        self._restarts = 0
        self._start()

    def show(self, frame: Frame) -> None:
        self._set(frame=frame)

    def hide(self) -> None:
        self._set(frame=None)

    def use_handle(self, handle: int) -> None:
        self._set(handle=handle)

    def say(self, text: str) -> None:
        self._outbox.put(note=text)

    def take_shortcuts(self) -> list[Shortcut]:
        has_ended = self.is_open and not self._receiver.is_alive()
        shortcuts = self._take_reports()
        if has_ended:
            self._after_exit(may_restart=self._restarts < _MAX_RESTARTS)
        return shortcuts

    def close(self) -> None:
        if self.is_open:
            self._outbox.close()
            self._receiver.join(_EXIT_SECONDS)
            self._take_reports()
            if self._receiver.is_alive():
                self._process.kill()
            elif self._process.wait() == _CANNOT_OPEN and not self._restarts:
                self._on_failure()
            self.is_open = False

    def _set(self, **values: object) -> None:
        self._state |= values
        self._outbox.put(**values)

    def _start(self) -> None:
        python = [sys.executable, "-I" if sys.flags.isolated else "-P"]
        self._outbox = _Mailbox()
        self._outbox.put(**self._state)
        try:
            self._process = process = subprocess.Popen(
                [*python, "-c", _START, json.dumps(sys.path)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            threading.Thread(target=_send_all, args=(self._outbox, process.stdin), daemon=True).start()
            self._receiver = threading.Thread(
                target=_receive_all, args=(process.stdout, self._reports.put), daemon=True
            )
            self._receiver.start()
        except (OSError, RuntimeError) as error:  # The system has no room for another process or thread.
            self._outbox.close()
            raise UsageError(f"cannot open a window: {error}") from error

    def _take_reports(self) -> list[Shortcut]:
        shortcuts = []
        with suppress(Empty):
            while True:
                if isinstance(report := self._reports.get_nowait(), Shortcut):
                    shortcuts.append(report)
                else:
                    self._on_notice(report)
        return shortcuts

    def _after_exit(self, *, may_restart: bool) -> None:
        self._outbox.close()
        self.is_open = False
        status = self._process.wait()
        if status == _CANNOT_OPEN and not self._restarts:
            self._on_failure()
        elif status not in (0, _CANNOT_OPEN) and may_restart:
            self._restarts += 1
            self._start()
            self.is_open = True
        elif status:
            self._on_notice("the window is lost. The program and any recording go on without it")


def _send_all(outbox: _Mailbox, pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while values := outbox.take():
            pickle.dump(values, pipe, pickle.HIGHEST_PROTOCOL)
            pipe.flush()


def _receive_all(pipe: IO[bytes], deliver: Callable[[Any], None]) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
        while True:
            deliver(pickle.load(pipe))


def main() -> None:
    """The window's side. It ends with status 0 if the user has closed the window, or the device has ended."""
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints must not pass for a report.

    def report(message: Shortcut | str) -> None:
        with suppress(OSError):
            reports.write(pickle.dumps(message))

    inbox = _Mailbox()
    threading.Thread(target=_fill, args=[inbox], daemon=True).start()
    status = _CANNOT_OPEN
    try:
        if first := inbox.take():
            with closing(open_desktop_window(first["options"])) as window:
                status = 1
                _serve(window, first, inbox, report)
        status = 0
    except GlideError as error:
        report(str(error))
    except Exception as error:
        report(f"the window has failed: {str(error) or type(error).__name__}")
    os._exit(status)


def _fill(inbox: _Mailbox) -> None:
    _receive_all(sys.stdin.buffer, lambda values: inbox.put(**values))
    inbox.close()
    # If the display hangs and the device is killed, nobody else would end this process.
    threading.Timer(_EXIT_SECONDS, os._exit, [0]).start()


def _serve(window: LiveWindow, values: dict[str, Any], inbox: _Mailbox, report: Callable[[Shortcut], None]) -> None:
    while window.is_open and not inbox.is_closed:
        if "handle" in values:
            window.use_handle(values["handle"])
        if values.get("frame"):
            window.show(values["frame"])
        elif "frame" in values:
            window.hide()
        if "note" in values:
            window.say(values["note"])
        for shortcut in window.take_shortcuts():
            report(shortcut)
        values = inbox.take(_EVENT_SECONDS)
