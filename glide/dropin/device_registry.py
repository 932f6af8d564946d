"""How `glide run` keeps track of the devices that its program starts, none of which is its child.

They share one private file. Each device holds a shared lock on it while it lives, and appends a line for each event.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from glide.platform import system

VARIABLE = "GLIDE_RUN_REGISTRY"


class _Entry(StrEnum):
    REPLACEABLE = auto()
    STARTED = auto()
    FIRST_CALL = auto()
    OUTPUT = auto()
    RECORDING = auto()
    TOGGLE = auto()
    REFUSAL = auto()
    FAILED = auto()
    FINISHED = auto()


class RunPosition(NamedTuple):
    """A device's place in a run, which decides the files that it may replace."""

    is_in_run: bool = False
    is_first: bool = False
    replaceable: str | None = None


class Summary(NamedTuple):
    users: int  # The devices that played a call.
    outputs: list[Path]  # Each device's folder and first trace.
    recordings: list[Path]
    is_all_written: bool


class DeviceRegistry:
    """The side of `glide run`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def toggle_recording(self) -> None:
        """Ask each device to stop its recording, or to start one."""
        with suppress(OSError), open(self.path, "ab", buffering=0, opener=system.open_file) as file:
            file.write(_line(_Entry.TOGGLE, ""))

    def await_devices(self) -> Summary:
        """Wait until no device is left."""
        with open(self.path, "rb", opener=system.open_file) as file:
            system.lock(file.fileno())
        started, finished = (len(_read(self.path, entry)) for entry in (_Entry.STARTED, _Entry.FINISHED))
        return Summary(
            users=len(_read(self.path, _Entry.FIRST_CALL)),
            outputs=[Path(name) for name in _read(self.path, _Entry.OUTPUT)],
            recordings=[Path(name) for name in _read(self.path, _Entry.RECORDING)],
            is_all_written=finished == started and not _read(self.path, _Entry.FAILED),
        )


@contextmanager
def new_registry(replaceable: str | None) -> Iterator[DeviceRegistry]:
    """`replaceable` identifies the earlier recording that the first device may replace."""
    descriptor, name = tempfile.mkstemp(prefix="glide-run-")
    try:
        with os.fdopen(descriptor, "wb") as file:  # Windows cannot open it a second time until this is closed.
            if replaceable:
                file.write(_line(_Entry.REPLACEABLE, replaceable))
        yield DeviceRegistry(Path(name))
    finally:
        with suppress(OSError):
            system.remove(Path(name))


class DeviceStatus:
    """The side of a device. Outside `glide run` there is no registry, and nothing is noted."""

    def __init__(self) -> None:
        self._path = Path(os.environ.get(VARIABLE, ""))
        self._file: int | None = None
        self._size_seen = self._toggles_seen = 0
        with suppress(OSError):  # The variable is unset, or `glide run` has ended already.
            self._file = system.open_file(self._path, os.O_RDWR | os.O_APPEND)
            system.lock(self._file, shared=True)
        self._append(_Entry.STARTED)

    def note_first_call(self) -> RunPosition:
        """Returns where this device stands among those of its run."""
        name = os.urandom(8).hex()
        self._append(_Entry.FIRST_CALL, name)
        with suppress(OSError):
            if self._file is not None:
                is_first = _read(self._path, _Entry.FIRST_CALL)[:1] == [name]
                return RunPosition(True, is_first, next(iter(_read(self._path, _Entry.REPLACEABLE)), None))
        return RunPosition()

    def take_toggles(self) -> int:
        """How many times `glide run` has asked to start or stop recording, since the last call."""
        with suppress(OSError):
            if self._file is not None and (size := os.fstat(self._file).st_size) != self._size_seen:
                self._size_seen, earlier = size, self._toggles_seen
                self._toggles_seen = len(_read(self._path, _Entry.TOGGLE))
                return self._toggles_seen - earlier
        return 0

    def note_refusal(self, kind: str) -> bool:
        """Whether to tell the user: this is `glide run`, and none of its devices has told of this kind of call."""
        with suppress(OSError):
            if self._file is None or kind in _read(self._path, _Entry.REFUSAL):
                return False
        self._append(_Entry.REFUSAL, kind)
        return True

    def note_output(self, path: Path) -> None:
        self._append(_Entry.OUTPUT, str(path))

    def note_recording(self, path: Path) -> None:
        self._append(_Entry.RECORDING, str(path))

    def note_failure(self) -> None:
        self._append(_Entry.FAILED)

    def note_finished(self) -> None:
        self._append(_Entry.FINISHED)

    def _append(self, entry: _Entry, value: str = "") -> None:
        if self._file is not None:
            with suppress(OSError):
                os.write(self._file, _line(entry, value))


def _line(entry: _Entry, value: str) -> bytes:
    return json.dumps([entry, value]).encode() + b"\n"


def _read(path: Path, wanted: _Entry) -> list[str]:
    values = []
    for line in path.read_bytes().splitlines():
        with suppress(ValueError):  # A full disk can cut a line short. That device then counts as not finished.
            entry, value = json.loads(line)
            if entry == wanted:
                values.append(value)
    return values
