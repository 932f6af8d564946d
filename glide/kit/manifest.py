"""What a kit holds. Every name in it has eight and three capitals at most, so that any disk or CD can carry it."""

import zlib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from glide.errors import AssetError, UsageError
from glide.external.output import find_entry
from hw.cards import CardSpec

MANIFEST, SCRIPTS, TRACES, RESULTS = "KIT.JSN", "SCRIPTS", "TRACES", "RESULTS"
MAX_ENTRIES = 9999
_MAX_MANIFEST_BYTES = 16 << 20


class Entry(msgspec.Struct):
    """One probe or trace. `card` has the keys that name a card in a trace's header."""

    key: Annotated[str, msgspec.Meta(pattern=r"^[PT][0-9]{2,4}\Z")]
    name: str
    api: Literal[2, 3]
    card: dict[str, Any]
    identity: int

    @property
    def is_probe(self) -> bool:
        return self.key.startswith("P")

    @property
    def script_name(self) -> str:
        return f"{self.key}.GLS"

    @property
    def trace_name(self) -> str:
        return f"{self.key}.GTR"


class Manifest(msgspec.Struct, kw_only=True):
    format: Literal["glide-kit"] = "glide-kit"
    version: Literal[1] = 1
    entries: Annotated[list[Entry], msgspec.Meta(min_length=1, max_length=MAX_ENTRIES)]


def file_identity(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            checksum = zlib.crc32(piece, checksum)
    return checksum


def read_manifest(folder: Path) -> Manifest:
    path = find_entry(folder, MANIFEST)
    if not path.is_file():
        raise UsageError(f"{folder}: this is not a kit, since it has no {MANIFEST}. glide export --kit writes one")
    try:
        with path.open("rb") as file:
            manifest = msgspec.json.decode(file.read(_MAX_MANIFEST_BYTES), type=Manifest)
        for entry in manifest.entries:
            CardSpec.from_stored(entry.card)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise AssetError(f"{path}: the kit's list is damaged: {error}") from error
    return manifest
