"""Running a program on the drop-in libraries."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from glide.dropin import LIBDIR, roll
from glide.dropin.settings import Settings
from glide.errors import OutputError
from glide.files import refuse_overwriting, reporting_write_errors
from glide.traces import check_extension

_KEYBOARD_SIGNALS = (signal.SIGINT, signal.SIGQUIT)


class Outcome(NamedTuple):
    status: int  # As a shell gives it: 128 and the number, for a signal.
    devices: int
    is_all_written: bool


def run_program(command: Sequence[str], settings: Settings) -> Outcome:
    """Returns once the program has ended and each of its devices has finished its files."""
    _check(settings, command)
    with tempfile.NamedTemporaryFile(prefix="glide-run-") as roll_file:
        environment = os.environ | settings.to_environment()
        environment |= {
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(LIBDIR), os.environ.get("LD_LIBRARY_PATH")])),
            "GLIDE_DEVICE": str(LIBDIR / "glide-device"),
            "GLIDE_PYTHON": sys.executable,
            roll.VARIABLE: roll_file.name,
        }
        with subprocess.Popen(command, env=environment, close_fds=False) as program, _passing_signals_to(program):
            status = program.wait()
        return Outcome(status if status >= 0 else 128 - status, *roll.await_devices(Path(roll_file.name)))


def _check(settings: Settings, command: Sequence[str]) -> None:
    """Refuse now what would otherwise fail only after the program had been played to its end."""
    if settings.record:
        check_extension(settings.record)
        refuse_overwriting(settings.record, *command)
        if settings.record.is_dir():
            raise OutputError(f"{settings.record}: cannot write: it is a folder")
        if not settings.record.exists():
            _check_folder(settings.record.parent)
    if settings.out:
        _check_folder(settings.out)
    if settings.window:
        from glide.window import Window

        Window("").close()


def _check_folder(folder: Path) -> None:
    with reporting_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def _passing_signals_to(program: subprocess.Popen[bytes]) -> Iterator[None]:
    def pass_on(number: int, _: FrameType | None) -> None:
        if not (number in _KEYBOARD_SIGNALS and _is_in_foreground()):  # There the program has had it already.
            program.send_signal(number)

    earlier = {number: signal.signal(number, pass_on) for number in (*_KEYBOARD_SIGNALS, signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
