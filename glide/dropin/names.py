"""Choosing where each device writes, so that none overwrites another's work or an earlier run's."""

import fcntl
import os
from itertools import count
from pathlib import Path

from glide.files import reporting_write_errors
from glide.traces import check_extension, frame_path


def claim_trace(path: Path, *, may_replace: bool) -> Path:
    """`path` or, if that is taken, the first free one of game.2.gtrace, game.3.gtrace and so on."""
    split = -len(check_extension(path))
    with reporting_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            name = path if number == 1 else path.with_name(f"{path.name[:split]}.{number}{path.name[split:]}")
            try:
                name.touch(exist_ok=False)
                break
            except FileExistsError:
                if may_replace or not name.is_file():  # Whoever names a pipe means it.
                    break
    return name


def claim_folder(path: Path, *, may_replace: bool) -> Path:
    """`path` or, if that has frames or is about to, the first free one of its subfolders 2, 3 and so on."""
    with reporting_write_errors(path):
        for number in count(1):
            folder = path if number == 1 else path / str(number)
            folder.mkdir(parents=True, exist_ok=True)
            if _lock_for_life(folder) and (may_replace or not _has_frames(folder)):
                break
    return folder


def _has_frames(folder: Path) -> bool:
    return any(frame_path(folder, 0, finished=finished).exists() for finished in (True, False))


def _lock_for_life(folder: Path) -> bool:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return False
    return True
