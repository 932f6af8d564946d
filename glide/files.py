"""Writing files so that a full disk, Ctrl-C or a kill leaves neither half a new file nor a damaged old one.

A file is written as a draft, under a hidden name, and renamed when it is whole. Only the process that began a file
writes, renames or removes it. A forked child never does.
"""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast
from weakref import WeakSet

from glide.errors import OutputError
from glide.platform import system

StrPath = str | os.PathLike[str]

DRAFT_PREFIX = ".unfinished-"

_drafts: set[Path] = set()  # The drafts that this process owns.
_open_files: WeakSet[BinaryIO] = WeakSet()


def open_binary(path: StrPath, mode: str) -> BinaryIO:
    """A file that can be renamed or removed while it is open, on any system."""
    return cast(BinaryIO, open(path, mode, opener=system.open_file))


def refuse_overwriting(output: StrPath, *inputs: StrPath) -> None:
    """Raise OutputError if `output` is one of `inputs`, under whatever name."""
    for source in inputs:
        with suppress(OSError):  # One of them does not exist.
            if Path(output).samefile(source):
                raise OutputError(f"{output}: the output is also an input. Choose another name for it.")


def refuse_if_recording(path: StrPath) -> None:
    """Raise OutputError if a live recording, of any process, is writing to this file."""
    with suppress(OSError):  # Whoever goes on to write the file reports what else is wrong with it.
        if Path(path).is_file():
            with keep_from_children(open_binary(path, "rb")) as file:
                lock_output(file, path, shared=True)


def lock_output(file: BinaryIO, path: StrPath, *, shared: bool = False) -> None:
    """Lock a file until it is closed, or raise OutputError. A device such as /dev/null may have many writers."""
    is_device = stat.S_ISCHR(os.fstat(file.fileno()).st_mode)
    if not is_device and not system.try_lock(file.fileno(), shared=shared):
        raise OutputError(f"{path}: another recording is writing to this file. Choose another name, or let it end.")


def keep_from_children(file: BinaryIO) -> BinaryIO:
    """Returns `file`. In a forked child it leads to the null device, so the child cannot flush it or hold its lock."""
    _open_files.add(file)
    return file


@contextmanager
def reporting_write_errors(path: StrPath) -> Iterator[None]:
    """Turn the system's errors into an OutputError that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror or error}") from error


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """The name of a draft with the same suffix, which becomes `path` if the block ends without an error.

    Missing folders are made, and a symbolic link is followed. A pipe or a device is written directly. A live recording
    is never replaced.
    """
    with reporting_write_errors(path):
        if Path(path).is_dir():
            raise OutputError(f"{path}: cannot write: it is a folder")
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)
            return
        refuse_if_recording(path)
        final = Path(os.path.realpath(path))
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f"{DRAFT_PREFIX}{os.urandom(6).hex()}{final.suffix}")
        try:
            _drafts.add(draft)
            yield draft
            if draft in _drafts:
                _publish(draft, final)
        finally:
            if draft in _drafts:
                system.remove(draft)
                _drafts.discard(draft)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that appears as `path` if the block ends without an error."""
    with atomic_path(path) as draft, keep_from_children(open_binary(draft, "wb")) as file:
        if draft not in _drafts:
            lock_output(file, path, shared=True)  # It is a pipe, which a recording may be writing to.
        yield file


def abandon(files: ExitStack) -> None:
    """Close files as an error would, so that none is taken for complete."""
    with suppress(_Abandoned), files:
        raise _Abandoned


class _Abandoned(Exception):
    pass


def write_bytes(path: StrPath, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


def remove_drafts() -> None:
    """Remove this process's drafts, when it is about to end without leaving its `atomic_path` blocks."""
    for draft in list(_drafts):
        with suppress(PermissionError):  # On Windows a library may have it open. The other drafts must still go.
            system.remove(draft)


def _publish(draft: Path, final: Path) -> None:
    if final.exists():
        # Some file systems report a full disk only now. Without this, a power cut could also lose both files.
        with draft.open("rb+") as file:
            os.fsync(file)
        shutil.copymode(final, draft)
        refuse_if_recording(final)  # One may have begun while the draft was being written.
    system.replace(draft, final)


def _disown_files() -> None:
    """Runs in a forked child, which must leave its parent's files alone."""
    _drafts.clear()
    for file in list(_open_files):
        if not file.closed:
            with Path(os.devnull).open("r+b") as null:
                os.dup2(null.fileno(), file.fileno(), inheritable=False)


system.after_fork_in_child(_disown_files)
