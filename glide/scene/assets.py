"""Finding the files that a scene or a model names, without leaving the folders that it may read."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Self
from unicodedata import normalize

from glide.errors import AssetError, GlideWarning
from glide.files import StrPath

MAX_FILE_BYTES = 256 << 20


class NoSuchFile(LookupError):
    """A name that leads to no file, and would not if any folder were allowed."""


class Folders:
    """The trees in which files that are named by other files must lie."""

    def __init__(self, roots: Iterable[StrPath]) -> None:
        self.roots = tuple(Path(os.path.realpath(root)) for root in roots)
        self.found: list[Path] = []
        """Every file that was handed out, so that none is overwritten."""

    def __contains__(self, path: Path) -> bool:
        # Unless it is strict, realpath gives up without a word where a path grows too long, though open() does not.
        real = Path(os.path.realpath(path, strict=os.path.exists(path)))  # noqa: PTH110  Path.exists can raise.
        return any(real.is_relative_to(root) for root in self.roots)


class AssetFile:
    """A file, with the folders in which the files that it names are looked for."""

    def __init__(self, path: Path, folders: Folders, *, forgiving: bool = False) -> None:
        self.path = path
        self.folders = folders
        self.forgiving = forgiving
        folders.found.append(path)

    @classmethod
    def chosen(cls, path: "StrPath | AssetFile", allow: Iterable[StrPath] = ()) -> "AssetFile":
        """A file that the user named. It may lie anywhere, and may name others in its own tree and those allowed."""
        if isinstance(path, AssetFile):
            return path
        return cls(Path(path), Folders([Path(path).parent, *allow]))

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

    def neighbour(self, name: str) -> Self:
        """The file that this one calls `name`, with backslashes and letter case as forgiving as on Windows.

        Raises LookupError with the cause, for the caller to add the place.
        """
        if "://" in name:
            raise LookupError(f"{name!r} is an address, and nothing is read from the network")
        try:
            path = self.path.parent / name.replace("\\", "/")
            if path in self.folders:
                path = _as_spelt_on_disk(path)
            if path not in self.folders:
                refusal = LookupError if os.path.lexists(path) else NoSuchFile
                raise refusal(f"{name!r} is outside {self.folders.roots[0]} (--allow FOLDER admits another folder)")
            if path.is_file():
                return type(self)(path, self.folders, forgiving=self.forgiving)
        except (OSError, ValueError) as error:  # Too long a name, or a NUL in it.
            raise LookupError(f"{name[:200]!r} cannot be looked up: {getattr(error, 'strerror', error)}") from error
        hint = f" (is {self.path.name} saved as UTF-8?)" if "\N{REPLACEMENT CHARACTER}" in name else ""
        raise NoSuchFile(f"there is no file {name!r} in {self.path.parent.absolute()}{hint}")

    def do_without(self, place: str, error: LookupError) -> None:
        """Warn that a material file or an image is missing, if this file is `forgiving`. Otherwise raise AssetError."""
        if not (self.forgiving and isinstance(error, NoSuchFile)):
            raise AssetError(f"{self}: {place}: {error}") from error
        warnings.warn(f"{self}: {place}: {error}. The model is drawn without it", GlideWarning, stacklevel=2)


def _as_spelt_on_disk(path: Path) -> Path:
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
