"""The file of a live recording. It grows under its final name, so that a crash leaves its finished frames there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from glide.errors import OutputError
from glide.files import StrPath, keep_from_children, lock_output, open_binary
from glide.platform import system


@contextmanager
def recording_file(name: StrPath) -> Iterator[BinaryIO]:
    """An empty file, locked against other writers. Raises OutputError if another recording has the name.

    An earlier file of that name waits as NAME.~1~, and is removed only if the block ends without an error. If the new
    file cannot be written, the earlier one gets its name back.
    """
    path, process = Path(name), os.getpid()
    if path.exists() and not path.is_file():
        with keep_from_children(path.open("wb")) as file:
            lock_output(file, name)
            yield file
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    file, earlier = _claim(path, name)
    try:
        yield file
        file.flush()
        if earlier and os.getpid() == process:
            os.fsync(file)  # Some file systems report a full disk only now.
            system.remove(earlier)
    except BaseException as error:
        if earlier and os.getpid() == process and _is_at(file, path):
            _restore_earlier(earlier, path, error)
        raise
    finally:
        with suppress(OSError):  # Closing repeats the flush, whose failure is already on its way to the caller.
            file.close()


def _claim(path: Path, name: StrPath) -> tuple[BinaryIO, Path | None]:
    """The new file, and where the earlier one went. Each file is locked before it is moved or written."""
    earlier = None
    while True:
        with ExitStack() as opened:
            is_read_only = path.exists() and not os.access(path, os.W_OK)
            file = opened.enter_context(keep_from_children(open_binary(path, "rb" if is_read_only else "ab")))
            lock_output(file, name)
            if not _is_at(file, path):
                continue  # Another recording moved the file before the lock was taken.
            if is_read_only or path.stat().st_size:
                earlier = path.rename(_unused_backup_name(path))
                continue
            if earlier:
                shutil.copymode(earlier, path)
            opened.pop_all()
            return file, earlier


def _restore_earlier(earlier: Path, path: Path, error: BaseException) -> None:
    """Give the earlier file its name back if the new one is empty, or failed to be written."""
    if not path.stat().st_size:
        # Windows does not replace an open file, and keeps its name taken even after it is removed.
        system.remove(path.rename(_unused_backup_name(path)))
        earlier.rename(path)
    elif isinstance(error, OSError):
        partial = path.rename(_unused_backup_name(path))
        earlier.rename(path)
        raise OutputError(
            f"{path}: cannot write: {error.strerror or error}. The earlier file is kept, and what was recorded until "
            f"then is in {partial.name}"
        ) from error


def _is_at(file: BinaryIO, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False


def _unused_backup_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
