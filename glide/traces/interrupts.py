"""Keeping Ctrl-C, and every other signal with a Python handler, out of the middle of a piece of work."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

# The work may be stuck, for example on a pipe that nobody reads. So a signal is not deferred after this long.
_PATIENCE_SECONDS = 5

_SIGNALS = signal.valid_signals() & set(signal.Signals)  # On Windows, some members of Signals are not signals.


@contextmanager
def deferring_interrupts() -> Iterator[None]:
    """Run the handlers of the signals that arrive during a block once the block has ended."""
    if threading.current_thread() is not threading.main_thread():  # Handlers only run on the main thread.
        yield
        return
    handlers = {int(number): handler for number in _SIGNALS if callable(handler := signal.getsignal(number))}
    arrived: dict[int, FrameType | None] = {}
    deadline = time.monotonic() + _PATIENCE_SECONDS

    def defer(number: int, frame: FrameType | None) -> None:
        if time.monotonic() < deadline:
            arrived[number] = frame
        else:
            handlers[number](number, frame)

    try:
        for number in handlers:
            signal.signal(number, defer)
        yield
    finally:
        try:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        finally:
            deadline = 0  # If a restored handler cut that loop short, `defer` now passes the other signals on.
            with ExitStack() as deliveries:
                for number, frame in arrived.items():
                    deliveries.callback(handlers[number], number, frame)
