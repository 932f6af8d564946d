"""Ending a command promptly on Ctrl-C, a kill or a hang-up, with no unfinished file left behind."""

import os
import signal
import threading
import time
from types import FrameType

from glide.files import remove_drafts

_GRACE_SECONDS = 2


def stop_on_signals() -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _unwind)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    threading.Thread(target=_enforce, args=[reader], name="signals", daemon=True).start()


def _unwind(number: int, _: FrameType | None) -> None:
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _enforce(signals: int) -> None:
    """Python runs a handler only between native calls, and one call of a trace can draw for hours."""
    while signal.getsignal(number := os.read(signals, 1)[0]) is not _unwind:
        pass  # The command has taken this one over.
    time.sleep(_GRACE_SECONDS)
    try:
        remove_drafts()
    finally:
        os._exit(128 + number)
