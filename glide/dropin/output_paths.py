"""Choosing where each device writes, so that none overwrites the work of another device or of another run."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from glide.dropin.device_registry import RunPosition
from glide.errors import AssetError, OutputError
from glide.files import refuse_if_recording, reporting_write_errors
from glide.output_folder import mark_stale, read_list
from glide.platform import system
from glide.traces.pictures import FRAMES, frame_path, refuse_file_name
from glide.traces.writer import TraceWriter, check_extension

# This empty file tells a subfolder that we numbered from one that the user gave the same name.
_NUMBERED = ".glide-numbered"


def identify_finished_trace(path: Path) -> str | None:
    """A text that changes whenever the file does. It is None if there is no file, or a recording is writing to it."""
    if not path.is_file() or _is_being_recorded(path):
        return None
    status = path.stat()
    return f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns}"


def open_numbered_trace(path: Path, position: RunPosition, open_writer: Callable[[Path], TraceWriter]) -> TraceWriter:
    """Open `path` or, if that is taken, the first free one of game.2.gtrace, game.3.gtrace and so on."""
    split = -len(check_extension(path))
    with reporting_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if _create(path) or _may_replace(path, position):
            try:
                return open_writer(path)
            except OutputError:
                if not (path.is_fifo() or _is_being_recorded(path)):  # Otherwise another writer has locked it.
                    raise
        names = (path.with_name(f"{path.name[:split]}.{number}{path.name[split:]}") for number in count(2))
        return open_writer(next(filter(_create, names)))


def _create(path: Path) -> bool:
    """Make an empty file, unless the name is taken."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _may_replace(path: Path, position: RunPosition) -> bool:
    if position.is_in_run and not position.is_first:
        return False
    if not path.is_file():  # A pipe, a device or a dangling link holds no earlier recording.
        return True
    return position.replaceable is not None and identify_finished_trace(path) == position.replaceable


def _is_being_recorded(path: Path) -> bool:
    try:
        refuse_if_recording(path)
    except OutputError:
        return True
    return False


@contextmanager
def reserve_folder(path: Path) -> Iterator[Path]:
    """For `glide run`: keep other runs out of `path`, or out of a numbered subfolder if another run has `path`.

    The frames of an earlier run are marked as stale at once, since the program may end before it calls Glide.
    """
    with reporting_write_errors(path):
        folder, descriptor = _lock_free_folder(path, lambda folder: folder == path or not _has_frames(folder))
    try:
        mark_stale(folder, FRAMES)
        for marker in folder.glob(f"*/{_NUMBERED}"):
            if (subfolder_lock := _try_lock(marker.parent)) is not None:
                mark_stale(marker.parent, FRAMES)
                os.close(subfolder_lock)
        system.lock(descriptor, shared=True)  # The first device takes a shared lock too, in case it outlives us.
        yield folder
    finally:
        os.close(descriptor)


def claim_folder(path: Path, position: RunPosition) -> Path:
    """For a device: `path` or, if that is taken, the first free one of its subfolders 2, 3 and so on.

    The folder stays locked until the process ends.
    """
    refuse_file_name(path)
    with reporting_write_errors(path):
        path.mkdir(parents=True, exist_ok=True)
        if position.is_first and _try_lock(path, shared=True) is not None:
            return path
        return _lock_free_folder(
            path, lambda folder: not _has_frames(folder) or (position.is_in_run and _is_stale_subfolder(folder))
        )[0]


def _lock_free_folder(path: Path, is_free: Callable[[Path], bool]) -> tuple[Path, int]:
    path.mkdir(parents=True, exist_ok=True)
    folder, numbers = path, count(2)
    while True:
        if folder.is_dir() and (descriptor := _try_lock(folder)) is not None:
            if is_free(folder):
                return folder, descriptor
            os.close(descriptor)
        folder = path / str(next(numbers))
        with suppress(FileExistsError):
            folder.mkdir()
            (folder / _NUMBERED).touch()


def _try_lock(folder: Path, *, shared: bool = False) -> int | None:
    descriptor = system.open_folder(folder)
    if system.try_lock(descriptor, shared=shared):
        return descriptor
    os.close(descriptor)
    return None


def _has_frames(folder: Path) -> bool:
    return any(folder.glob(frame_path("", 0).name.replace("00000", "*")))


def _is_stale_subfolder(folder: Path) -> bool:
    with suppress(AssetError):
        listed = read_list(folder, FRAMES)
        return (folder / _NUMBERED).exists() and listed is not None and not listed.files
    return False
