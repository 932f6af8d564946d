"""Running a program on the drop-in libraries."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from glide.dropin import device_registry
from glide.dropin.libraries import library_variables
from glide.dropin.output_paths import identify_finished_trace, reserve_folder
from glide.dropin.settings import Settings
from glide.dropin.window_process import open_desktop_window
from glide.errors import OutputError
from glide.files import refuse_overwriting, reporting_write_errors
from glide.platform import system
from glide.traces.pictures import refuse_file_name
from glide.traces.writer import check_extension
from glide.window.live import LiveOptions


class RunResult(NamedTuple):
    status: int  # This is the number that a shell would give: 128 plus the signal's number for a killed program.
    is_all_written: bool
    notices: list[str]
    recordings: list[Path]


def run_program(
    command: Sequence[str], environment: Mapping[str, str], overrides: Mapping[str, str] | None = None
) -> RunResult:
    """Returns once the program has ended and each of its devices has finished its files.

    `overrides` are variables that replace even those which lead the program to our libraries.
    """
    settings = Settings.from_environment(environment)
    _check(settings, command)
    replaceable = identify_finished_trace(settings.record) if settings.record else None
    with ExitStack() as stack:
        registry = stack.enter_context(device_registry.new_registry(replaceable))
        environment = {**environment, **library_variables(environment), device_registry.VARIABLE: str(registry.path)}
        environment |= {**_python_variables(), **(overrides or {})}
        # The program may change its working folder.
        environment["GLIDE_SCREENSHOTS"] = str(settings.screenshots.absolute())
        if settings.record:
            environment["GLIDE_RECORD"] = str(settings.record.absolute())
        if settings.out:
            environment["GLIDE_OUT"] = str(stack.enter_context(reserve_folder(settings.out)).absolute())
        with (
            subprocess.Popen(command, env=environment, close_fds=False) as program,
            _passing_signals_to(program, registry.toggle_recording if settings.record else None),
        ):
            status = program.wait()
        summary = registry.await_devices()
    lacks_frames = settings.frames is not None and not summary.recordings
    return RunResult(
        status if status >= 0 else 128 - status,
        summary.is_all_written and not lacks_frames,
        _notices(command[0], settings, summary),
        summary.recordings,
    )


def _python_variables() -> dict[str, str]:
    """With these, a device's Python starts just as ours did, whatever the program does to its environment."""
    return {
        "GLIDE_PYTHON_PATH": json.dumps([str(Path(folder).absolute()) for folder in sys.path]),
        "GLIDE_PYTHON_HOME": "" if sys.flags.ignore_environment else os.environ.get("PYTHONHOME", ""),
        "GLIDE_PYTHON_LIBRARY_PATH": _absolute_folders(os.environ.get(system.library_path_variable(), "")),
        "GLIDE_PYTHON_PRELOAD": os.environ.get("LD_PRELOAD", ""),
    }


def _absolute_folders(search_path: str) -> str:
    return os.pathsep.join(str(Path(folder).absolute()) for folder in search_path.split(os.pathsep) if folder)


def _notices(program: str, settings: Settings, summary: device_registry.Summary) -> list[str]:
    """What the user must be told in order to find the output."""
    asked = [path.absolute() for path in (settings.record, settings.out) if path]
    if asked and not summary.users:
        return [f"{program} made no Glide call through these libraries, so nothing was written"]
    if settings.paused and not summary.recordings:
        return ["recording was never started, so no trace was written. Ctrl+Alt+R starts and stops it"]
    numbered = ", ".join(str(path) for path in summary.outputs if path not in asked)
    if not numbered:
        return []
    if summary.users > 1:
        return [f"{summary.users} processes or libraries used Glide, so some output has a number: {numbered}"]
    return [f"another run was writing to the same name, so this run wrote {numbered}"]


def _check(settings: Settings, command: Sequence[str]) -> None:
    """Refuse now what would otherwise fail only after the program had started."""
    if settings.record:
        check_extension(settings.record, settings.card)
        refuse_overwriting(settings.record, *command)
        if settings.record.is_dir():
            raise OutputError(f"{settings.record}: cannot write: it is a folder")
        if not settings.record.exists():
            _check_folder(settings.record.parent)
    if settings.out:
        refuse_file_name(settings.out)
        _check_folder(settings.out)
    if settings.needs_window and sys.platform != "win32":  # A DLL needs nothing to show its picture.
        open_desktop_window(LiveOptions()).close()


def _check_folder(folder: Path) -> None:
    with reporting_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def _passing_signals_to(program: subprocess.Popen[bytes], on_user_signal: Callable[[], None] | None) -> Iterator[None]:
    def pass_on(number: int, _: FrameType | None) -> None:
        if number == system.user_signal and on_user_signal:
            on_user_signal()
        # A terminal sends the keyboard's signals to the program too, and it must not get them twice.
        elif not (number in system.keyboard_signals and system.is_in_foreground()):
            program.send_signal(number)

    numbers = filter(None, {*system.keyboard_signals, *system.stop_signals, system.user_signal})
    earlier = {number: signal.signal(number, pass_on) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        if system.user_signal and on_user_signal:  # One that comes too late must not end us while files are finished.
            signal.signal(system.user_signal, signal.SIG_IGN)
