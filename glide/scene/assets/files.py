"""Finding the files that a scene or a model names, without leaving the folders that it may read."""

import os
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Self
from unicodedata import normalize

from glide.errors import AssetError, GlideWarning
from glide.files import StrPath

MAX_FILE_BYTES = 256 << 20
MAX_FOLDER_ENTRIES = 50_000


class NoSuchFile(LookupError):
    """The file does not exist, as opposed to lying outside the allowed folders."""


class AllowedFolders:
    """The folder trees from which a scene or a model may read the files that it names."""

    def __init__(self, roots: Iterable[StrPath]) -> None:
        self.roots = tuple(Path(os.path.realpath(root)) for root in roots)
        self.found: list[Path] = []
        """Every file that has been named, so that a command can refuse to overwrite one."""

    def __contains__(self, path: Path) -> bool:
        # Unless it is strict, realpath silently stops following links when a path grows too long, but open() goes on.
        real = Path(os.path.realpath(path, strict=os.path.exists(path)))  # noqa: PTH110  Path.exists can raise.
        return any(real.is_relative_to(root) for root in self.roots)


class AssetFile:
    """A file, with the folders in which the files that it names are looked for."""

    def __init__(self, path: Path, folders: AllowedFolders, *, allow_missing: bool = False) -> None:
        self.path = path
        self.folders = folders
        self.allow_missing = allow_missing
        folders.found.append(path)

    @classmethod
    def chosen(cls, path: "StrPath | AssetFile", allow: Iterable[StrPath] = ()) -> "AssetFile":
        """A file that the user named. It may lie anywhere, and may name files in its own tree and in `allow`."""
        if isinstance(path, AssetFile):
            return path
        return cls(Path(path), AllowedFolders([Path(path).parent, *allow]))

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"AssetFile({str(self.path)!r})"

    def read(self, limit: int = MAX_FILE_BYTES) -> bytes:
        try:
            with self.path.open("rb") as file:
                data = b"" if (size := os.fstat(file.fileno()).st_size) > limit else file.read(size or limit + 1)
        except OSError as error:
            raise AssetError(f"{self}: cannot read: {error.strerror}") from error
        if max(size, len(data)) > limit:
            raise AssetError(f"{self}: the file is larger than the limit of {limit >> 20} MiB")
        return data

    def resolve(self, name: str) -> Self:
        """Find the file that this one calls `name`. As on Windows, backslashes and any letter case are accepted.

        Raises LookupError with the cause, for the caller to add the place.
        """
        if (path := self._path_of(name)).is_file():
            return type(self)(path, self.folders, allow_missing=self.allow_missing)
        raise NoSuchFile(f"there is no file {name!r} in {self.path.parent.absolute()}")

    def resolve_first(self, names: Iterable[str]) -> Self:
        """Find the first of several names that is a file. If none is, the error is that of the first."""
        errors = []
        for name in dict.fromkeys(names):
            try:
                return self.resolve(name)
            except LookupError as error:
                errors.append(error)
        raise errors[0]

    def resolve_all(self, name: str, suffixes: Iterable[str]) -> list[Self]:
        """Find the file that this one calls `name` or, if that is a folder, the files with those suffixes under it."""
        folder, wanted = self._path_of(name), set(suffixes)
        if not folder.is_dir():
            return [self.resolve(name)]
        paths = list(islice(folder.rglob("*"), MAX_FOLDER_ENTRIES + 1))
        if len(paths) > MAX_FOLDER_ENTRIES:
            raise LookupError(f"{name!r} holds more than the limit of {MAX_FOLDER_ENTRIES:,} files")
        paths = [path for path in sorted(paths) if path.suffix.lower() in wanted and path.is_file()]
        return [self.resolve(f"{name}/{path.relative_to(folder).as_posix()}") for path in paths]

    def _path_of(self, name: str) -> Path:
        if "://" in name:
            raise LookupError(f"{name!r} is an address, and nothing is read from the network")
        try:
            path = self.path.parent / name.replace("\\", "/")
            if path in self.folders:
                path = _match_case_on_disk(path)
            if path not in self.folders:
                refusal = LookupError if os.path.lexists(path) else NoSuchFile
                raise refusal(f"{name!r} is outside {self.folders.roots[0]} (--allow FOLDER admits another folder)")
            path.exists()  # This raises if the name cannot be looked up.
        except (OSError, ValueError) as error:  # The name is too long, or has a NUL in it.
            raise LookupError(f"{name[:200]!r} cannot be looked up: {getattr(error, 'strerror', error)}") from error
        return path

    def report_missing(self, place: str, error: LookupError) -> None:
        """Raise AssetError for a missing material file or image, or only warn if `allow_missing` is set."""
        if not (self.allow_missing and isinstance(error, NoSuchFile)):
            raise AssetError(f"{self}: {place}: {error}") from error
        warnings.warn(f"{self}: {place}: {error}. The model is drawn without it", GlideWarning, stacklevel=2)


def _match_case_on_disk(path: Path) -> Path:
    found = Path()
    for part in path.parts:
        if not (found / part).exists() and found.is_dir():
            matches = sorted(entry.name for entry in found.iterdir() if _folded(entry.name) == _folded(part))
            if len(matches) > 1:
                raise LookupError(f"{part!r} could be {' or '.join(map(repr, matches))}")
            part = matches[0] if matches else part
        found /= part
    return found


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
