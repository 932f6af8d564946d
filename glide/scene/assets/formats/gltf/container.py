"""Parsing a .gltf or .glb file into a checked document."""

import json
import struct
from typing import Any

import msgspec

from glide.scene.assets.formats.gltf.schema import Root

MAX_JSON_OBJECTS = 1_000_000
MAX_JSON_VALUES = 16_000_000

_MAX_CHUNKS = 256
_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


class Container:
    """Raises ValueError with the place and the cause."""

    def __init__(self, data: bytes) -> None:
        text, self.binary = _chunks(data) if data.startswith(b"glTF") else (data, None)
        self.extras: dict[str, Any] = {}
        self.extensions: dict[str, None] = {}
        """The names of the extensions that objects really have, whatever the file declares."""
        try:
            tree = self._without_extras(_parsed(text), "")
        except RecursionError as error:
            raise ValueError("the JSON is nested too deeply") from error
        asset = tree.get("asset") if isinstance(tree, dict) else None
        if isinstance(asset, dict) and not str(asset.get("version", 2)).startswith("2"):
            raise ValueError("only glTF 2 is read")
        try:
            self.root = msgspec.convert(tree, Root, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"not valid glTF 2: {error}") from error

    def _without_extras(self, value: Any, place: str) -> Any:
        """Set the extras aside, and note the extensions. Some exporters write null for a key that they leave out."""
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [self._without_extras(item, f"{place}[{n}]") for n, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        kept = {key: item for key, item in value.items() if item is not None}
        if "extras" in kept:
            self.extras[place] = kept.pop("extras")
        if place.endswith("extensions"):
            self.extensions |= dict.fromkeys(kept)
        return {key: self._without_extras(item, f"{place[:200]}.{key}" if place else key) for key, item in kept.items()}


def _parsed(text: bytes) -> Any:
    if text.count(b"{") > MAX_JSON_OBJECTS or text.count(b",") + text.count(b"[") > MAX_JSON_VALUES:
        raise ValueError(f"the JSON may have {MAX_JSON_OBJECTS:,} objects and {MAX_JSON_VALUES:,} values")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid glTF 2: line {error.lineno}, column {error.colno}: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise ValueError(f"not valid glTF 2: byte {error.start:,} of the JSON is not UTF-8") from error


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON and the binary chunk of a GLB file. Chunks of other types come after these, and are passed over."""
    _, version, size = _HEADER.unpack_from(data.ljust(_HEADER.size))
    if len(data) < _HEADER.size + _CHUNK_HEADER.size:
        raise ValueError(f"the file is cut short: it has only {len(data)} bytes")
    if version != 2:
        raise ValueError("only glTF 2 is read")
    if size > len(data):
        raise ValueError(f"the file is cut short: it has {len(data):,} of its {size:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    at = _HEADER.size
    for _ in range(_MAX_CHUNKS):
        if at + _CHUNK_HEADER.size > len(data) or {b"JSON", b"BIN\0"} <= chunks.keys():
            break
        length, kind = _CHUNK_HEADER.unpack_from(data, at)
        at += _CHUNK_HEADER.size
        chunks.setdefault(kind, memoryview(data)[at : at + length])
        at += length
    if b"JSON" not in chunks:
        raise ValueError("the file has no JSON chunk")
    # The padding should be spaces, but some exporters write zeros.
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")
