"""Keeps Ctrl-C from striking in the middle of a write, where it would leave half a chunk or half a line."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from glide.platform import system


@contextmanager
def deferring_interrupts() -> Iterator[None]:
    """Run the Python handlers of Ctrl-C and the other stop signals only after the block.

    Blocking the signals would not do: another thread would take them, and Python would run the handlers here.
    """
    with ExitStack() as afterwards:
        if threading.current_thread() is threading.main_thread():  # No other thread runs handlers.
            arrived: list[int] = []
            afterwards.callback(_raise_signals, arrived)
            for number in system.stop_signals:
                if callable(handler := signal.getsignal(number)):
                    afterwards.callback(signal.signal, number, handler)
                    signal.signal(number, lambda number, _: arrived.append(number))
        yield


def _raise_signals(numbers: list[int]) -> None:
    for number in numbers:
        signal.raise_signal(number)
