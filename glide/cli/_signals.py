"""Ending a command promptly on Ctrl-C, a kill or a hang-up, with no unfinished file left behind."""

import os
import signal
import threading
import time
from collections.abc import Callable
from types import FrameType

from glide.files import remove_drafts
from glide.platform import system

_GRACE_SECONDS = 2


def stop_on_signals() -> None:
    for number in system.stop_signals:
        if signal.getsignal(number) != signal.SIG_IGN:  # A signal that was ignored, as under nohup, stays so.
            signal.signal(number, _unwind)
    threading.Thread(
        target=_exit_after_grace_period, args=[system.watch_signals()], name="signals", daemon=True
    ).start()


def _unwind(number: int, _: FrameType | None) -> None:
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _exit_after_grace_period(next_signal: Callable[[], int]) -> None:
    """Python runs a handler only between native calls, and one call of a trace can draw for hours."""
    while signal.getsignal(number := next_signal()) is not _unwind:
        pass  # The command has installed its own handler for this signal.
    time.sleep(_GRACE_SECONDS)
    try:
        remove_drafts()
    finally:
        os._exit(128 + number)
