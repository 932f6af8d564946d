"""How `glide run` keeps track of the devices that its program starts, none of which is its child.

They share one file. Each device holds a shared lock on it while it lives, and appends what `glide run` should know.
"""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

VARIABLE = "GLIDE_RUN_ROLL"

_FAILED = b"failed"


class Attendance:
    """A device's entry. Outside `glide run` there is no roll, and no device is the first."""

    def __init__(self) -> None:
        self._file: int | None = None
        self.is_first = False
        with suppress(KeyError, OSError):
            self._file = os.open(os.environ[VARIABLE], os.O_RDWR | os.O_APPEND)
            fcntl.flock(self._file, fcntl.LOCK_SH)
            written = os.write(self._file, b"started\n")
            self.is_first = os.lseek(self._file, 0, os.SEEK_CUR) == written

    def note_failure(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                os.write(self._file, _FAILED + b"\n")

    def note_finished(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                os.write(self._file, b"finished\n")


def await_devices(roll: Path) -> tuple[int, bool]:
    """Wait until no device is left. Gives how many there were, and whether all of them wrote all that was asked."""
    with roll.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        entries = file.read().split()
    started = entries.count(b"started")
    return started, entries.count(b"finished") == started and _FAILED not in entries
