"""An output folder with a list of what we wrote there (docs/formats/folder.md).

The list tells our files from the user's, and the last run's files from those of earlier runs.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec

from glide.errors import AssetError, OutputError
from glide.files import StrPath, atomic_path, refuse_overwriting, reporting_write_errors, write_bytes

FORMAT, VERSION = "glide-folder", 1
MAX_LINE_BYTES = 4096
REPLACED = "replaced"

# A list is untrusted, so it can name only pictures and raw buffers, and none outside its folder.
_Name = Annotated[str, msgspec.Meta(pattern=r"^(\w[\w.+ -]*/)*\w[\w.+ -]*\.(png|raw)\Z")]


class _File(msgspec.Struct, tag="file", forbid_unknown_fields=True, omit_defaults=True):
    name: _Name
    sha256: str
    stale: bool = False


class _End(msgspec.Struct, tag="end", forbid_unknown_fields=True):
    pass


@dataclass
class FileList:
    """`files` and `stale` map names to SHA-256: of the last run's files, and of those left from earlier runs."""

    header: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    stale: dict[str, str] = field(default_factory=dict)
    complete: bool = False


def list_path(folder: StrPath, kind: str) -> Path:
    """Each kind of output has its own list, so that two commands can share a folder."""
    return Path(folder) / f".glide-{kind}"


def read_list(folder: StrPath, kind: str) -> FileList | None:
    """Returns None for a folder that has no list. Raises AssetError for a damaged one."""
    path, listed, number = list_path(folder, kind), FileList(), 1
    try:
        if not path.is_symlink() and not path.exists():
            return None
        if not path.is_file():
            raise ValueError("it is not a file")
        with path.open("rb") as file:
            lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
            listed.header = msgspec.json.decode(next(lines, b""), type=dict[str, Any])
            if (listed.header.get("format"), listed.header.get("version")) != (FORMAT, VERSION):
                raise ValueError(f"it is not version {VERSION} of {FORMAT}")
            for number, line in enumerate(lines, 2):  # noqa: B007
                if not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES:
                    listed.complete = False  # The run was killed as it wrote this line.
                    break
                entry = msgspec.json.decode(line, type=_File | _End)
                listed.complete = isinstance(entry, _End)
                if isinstance(entry, _File):
                    (listed.stale if entry.stale else listed.files)[entry.name] = entry.sha256
    except OSError as error:
        raise AssetError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise AssetError(f"{path}:{number}: the list of this folder's files is damaged: {error}") from error
    return listed


def is_unchanged(folder: Path, name: str, sha256: str) -> bool:
    """Whether a listed file is still what we wrote. We write no links, so a link never is."""
    path = folder / name
    with suppress(OSError):
        if path.is_file() and path.resolve() == folder.resolve() / name:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    return False


def mark_stale(folder: StrPath, kind: str) -> None:
    """Record that a new run has begun, before anything can make it fail. A folder with no list is left alone."""
    if earlier := _earlier_files(Path(folder), kind):
        _write_list(Path(folder), kind, {}, earlier)


class OutputFolder:
    """One run's files. An earlier run's files are removed once the first new one is whole.

    A file that we did not write, or that has changed since, is never removed. If it has a name that this run needs,
    it moves to a subfolder, and `on_notice` is told. `header` has further keys for the list's first line.
    """

    def __init__(
        self,
        path: StrPath,
        kind: str,
        *,
        on_notice: Callable[[str], None],
        header: Mapping[str, object] | None = None,
        inputs: Sequence[StrPath] = (),
    ) -> None:
        self.path = Path(path)
        self._kind, self._header, self._inputs, self._on_notice = kind, header or {}, inputs, on_notice
        self._stale = _earlier_files(self.path, kind)
        self._written: set[str] = set()
        self._is_writing = False
        _write_list(self.path, kind, self._header, self._stale)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *exception: object) -> None:
        self.close(complete=error_type is None)

    def write(self, name: str, data: bytes) -> Path:
        """`name` ends in .png or .raw, and may have folders before it, separated by /."""
        path = self.path / msgspec.convert(name, _Name)
        refuse_overwriting(path, *self._inputs)
        self._is_writing = True
        with reporting_write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_symlink() or (path.exists() and not path.is_file()):
                self._move_aside(name)
            with atomic_path(path) as draft:
                draft.write_bytes(data)  # This comes first, so that a full disk costs no earlier file.
                self._remove_stale()
                if path.exists() and name not in self._written:
                    self._move_aside(name)
                self._append(_File(name, hashlib.sha256(data).hexdigest()))
        self._written.add(name)
        self._is_writing = False
        return path

    def close(self, *, complete: bool = True) -> None:
        """Without `complete`, the list says that the run ended early. So it does if a write failed."""
        if self._is_writing:
            return
        with reporting_write_errors(self.path):
            self._remove_stale()
            if complete:
                self._append(_End())

    def _append(self, entry: _File | _End) -> None:
        with list_path(self.path, self._kind).open("ab") as file:
            file.write(_lines([entry]))

    def _remove_stale(self) -> None:
        if not self._stale:
            return
        for name, sha256 in self._stale.items():
            if is_unchanged(self.path, name, sha256):
                with suppress(OutputError):  # An input stays, even if we once wrote it.
                    refuse_overwriting(self.path / name, *self._inputs)
                    (self.path / name).unlink()
        self._stale = {}
        _write_list(self.path, self._kind, self._header, {})

    def _move_aside(self, name: str) -> None:
        target = self._replaced / name
        target.parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).rename(target)

    @cached_property
    def _replaced(self) -> Path:
        """A new subfolder for the files that are in this run's way."""
        for number in count(1):
            folder = self.path / (REPLACED if number == 1 else f"{REPLACED}-{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
        self._on_notice(f"{self.path} had other files with the names of the new ones. They are now in {folder}")
        return folder


def _earlier_files(folder: Path, kind: str) -> dict[str, str]:
    """A damaged list proves nothing, so then every file counts as the user's."""
    try:
        listed = read_list(folder, kind)
    except AssetError:
        return {}
    return listed.stale | listed.files if listed else {}


def _write_list(folder: Path, kind: str, header: Mapping[str, object], stale: Mapping[str, str]) -> None:
    path = list_path(folder, kind)
    with reporting_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise OutputError(f"{path}: cannot write the list of this folder's files, because this is not a plain file")
    first_line = json.dumps({"format": FORMAT, "version": VERSION, **header}).encode() + b"\n"
    write_bytes(path, first_line + _lines(_File(name, sha256, stale=True) for name, sha256 in stale.items()))


def _lines(entries: Iterable[_File | _End]) -> bytes:
    return msgspec.json.Encoder().encode_lines(entries)
