"""Baselines: the hashes of a trace's frames, as JSON Lines (docs/formats/baseline.md)."""

import codecs
import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from glide.compare.frame_data import FrameData
from glide.errors import AssetError
from glide.files import StrPath, atomic_write
from glide.traces import ReplayedFrame

FORMAT, VERSION = "glide-baseline", 1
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


def _first_object(head: bytes) -> dict[str, Any]:
    try:
        line = head.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0]
        return msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}


def has_header(head: bytes) -> bool:
    return _first_object(head).get("format") == FORMAT


def is_baseline(head: bytes) -> bool:
    """Whether a file that starts so is a baseline, or what `glide replay --hashes` prints."""
    return has_header(head) or "frame" in _first_object(head)


def read_baseline(path: StrPath) -> Iterator[FrameData]:
    """Raises AssetError at the first bad line."""
    last = None
    with Path(path).open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
            place = f"{path}:{number}"
            if len(line) > MAX_LINE_BYTES:
                raise AssetError(f"{place}: a baseline's line has at most {MAX_LINE_BYTES} bytes")
            if not (line := line.removeprefix(codecs.BOM_UTF8).strip()):
                continue
            if last is None and has_header(line):
                if (version := _decode(line, _Header, place).version) != VERSION:
                    raise AssetError(f"{place}: the baseline is of version {version}, but only {VERSION} can be read")
                continue
            entry = _decode(line, _Entry, place)
            if last is not None and entry.frame <= last:
                raise AssetError(f"{place}: frame {entry.frame} follows frame {last}, but the numbers must rise")
            named = {"color": entry.color, "aux": entry.aux, "display": entry.display}
            if not (hashes := {name: value.lower() for name, value in named.items() if value}):
                raise AssetError(f"{place}: frame {entry.frame} has none of the hashes {', '.join(named)}")
            last = entry.frame
            yield FrameData(entry.frame, entry.finished, hashes=hashes)


def _decode(line: bytes, kind: type[_Line], place: str) -> _Line:
    try:
        return msgspec.json.decode(line, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = "it is a mark of a merge conflict" if line.startswith((b"<<<<<<<", b"=======")) else error
        raise AssetError(f"{place}: not a line of a baseline: {cause}") from error


def write_baseline(path: StrPath, frames: Iterable[ReplayedFrame]) -> None:
    """The file is replaced only once all the frames have come without an error."""
    with atomic_write(path) as file:
        file.write(json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n")
        for frame in frames:
            entry = {"frame": frame.number, **frame.hashes} | ({} if frame.finished else {"finished": False})
            file.write(json.dumps(entry).encode() + b"\n")
