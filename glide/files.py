"""Writing files so that a full disk, Ctrl-C or a kill leaves neither half a new one nor a damaged old one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from glide.errors import OutputError

StrPath = str | os.PathLike[str]

DRAFT_PREFIX = ".unfinished-"

_drafts: set[Path] = set()


def refuse_overwriting(output: StrPath, *inputs: StrPath) -> None:
    """Raise OutputError if `output` is one of `inputs`, under whatever name."""
    for source in inputs:
        with suppress(OSError):  # One of them does not exist.
            if Path(output).samefile(source):
                raise OutputError(f"{output}: the output is also an input. Choose another name for it.")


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
    """A new name with the same suffix, which becomes `path` if the block ends without an error.

    Missing folders are made, and a symbolic link is followed. A pipe or a device is written directly.
    """
    with reporting_write_errors(path):
        if Path(path).is_dir():
            raise OutputError(f"{path}: cannot write: it is a folder")
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)
            return
        final = Path(os.path.realpath(path))
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f"{DRAFT_PREFIX}{os.urandom(6).hex()}{final.suffix}")
        try:
            _drafts.add(draft)
            yield draft
            if final.exists():
                _flush_to_disk(draft)  # Otherwise a power cut could lose both files.
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
            _drafts.discard(draft)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that appears as `path` if the block ends without an error."""
    with atomic_path(path) as draft, draft.open("wb") as file:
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
    """For a process that is about to end without leaving its `atomic_path` blocks."""
    for draft in list(_drafts):
        draft.unlink(missing_ok=True)


def _flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file)
