"""Baselines: the hashes of a trace's frames, as JSON Lines (docs/formats/baseline.md)."""

import codecs
import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from glide.compare.frame_data import FrameData
from glide.compare.rules import BUFFERS
from glide.errors import AssetError
from glide.files import StrPath, atomic_write
from glide.traces import ReplayedFrame
from hw.cards import CardSpec

FORMAT, VERSION = "glide-baseline", 2
SUFFIX = ".baseline"
MAX_LINE_BYTES = 4096

_Hash = Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{64}$")]
_Line = TypeVar("_Line")


class _Header(msgspec.Struct):
    format: str
    version: int


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    frame: Annotated[int, msgspec.Meta(ge=0)]
    color: _Hash | None = None
    aux: _Hash | None = None
    display: _Hash | None = None
    finished: bool = True

    @property
    def hashes(self) -> dict[str, str]:
        return {name: value.lower() for name in BUFFERS if (value := getattr(self, name))}


def _first_object(head: bytes) -> dict[str, Any]:
    try:
        line = head.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0]
        return msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}


def has_header(head: bytes) -> bool:
    return _first_object(head).get("format") == FORMAT


def is_baseline(head: bytes) -> bool:
    """Whether a file that starts with `head` is a baseline, or what `glide replay --hashes` prints."""
    return has_header(head) or "frame" in _first_object(head)


class BaselineFile:
    """Opening one checks all of it, and raises AssetError at the first bad line.

    Hashes without a header have no `card`.
    """

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self.card: CardSpec | None = None
        self._kept_buffers: set[str] = set()
        for entry in self._entries():
            self._kept_buffers.update(entry.hashes)
        # A writer that hashes the colours twice would have hashed an aux buffer too.
        if {"color", "display"} <= self._kept_buffers:
            self._kept_buffers.add("aux")

    def frames(self) -> Iterator[FrameData]:
        kept, is_full = frozenset(self._kept_buffers), self.card is not None
        for entry in self._entries():
            yield FrameData(
                entry.frame, entry.finished, hashes=entry.hashes, kept_buffers=kept, from_full_baseline=is_full
            )

    def _entries(self) -> Iterator[_Entry]:
        last = None
        for index, (place, line) in enumerate(self._lines()):
            if index == 0 and has_header(line):
                self._read_header(place, line)
                continue
            entry = _decode(line, _Entry, place)
            if last is not None and entry.frame <= last:
                raise AssetError(f"{place}: frame {entry.frame} follows frame {last}, but the numbers must rise")
            if not entry.hashes:
                raise AssetError(f"{place}: frame {entry.frame} has none of the hashes {', '.join(BUFFERS)}")
            last = entry.frame
            yield entry

    def _read_header(self, place: str, line: bytes) -> None:
        version = _decode(line, _Header, place).version
        if not 1 <= version <= VERSION:
            raise AssetError(f"{place}: the baseline is of version {version}, but only 1 to {VERSION} can be read")
        try:
            self.card = CardSpec.from_stored(_first_object(line))
        except ValueError as error:
            raise AssetError(f"{place}: {error}") from error
        if version > 1:
            self._kept_buffers.update(BUFFERS)

    def _lines(self) -> Iterator[tuple[str, bytes]]:
        """Each line that is not blank, with its place."""
        with Path(self._path).open("rb") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
                place = f"{self._path}:{number}"
                if len(line) > MAX_LINE_BYTES:
                    raise AssetError(f"{place}: a baseline's line has at most {MAX_LINE_BYTES} bytes")
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield place, line


def _decode(line: bytes, kind: type[_Line], place: str) -> _Line:
    try:
        return msgspec.json.decode(line, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = "it is a mark of a merge conflict" if line.startswith((b"<<<<<<<", b"=======")) else error
        raise AssetError(f"{place}: not a line of a baseline: {cause}") from error


def write_baseline(path: StrPath, frames: Iterable[ReplayedFrame], card: CardSpec) -> None:
    """`card` is what drew the frames. The file is replaced only once they have all come without an error."""
    with atomic_write(path) as file:
        file.write(json.dumps({"format": FORMAT, "version": VERSION, **card.to_stored()}).encode() + b"\n")
        for frame in frames:
            entry = {"frame": frame.number, **frame.hashes} | ({} if frame.finished else {"finished": False})
            file.write(json.dumps(entry).encode() + b"\n")
