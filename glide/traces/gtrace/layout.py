"""What the writer and the reader of a .gtrace agree on."""

import struct
import zlib
from collections import OrderedDict
from collections.abc import Iterable
from enum import Enum
from typing import Annotated, NamedTuple, Self

import msgspec
import zstandard

from glide.api.stream import Bytes

MAGIC = b"\x89GTRACE\n"
VERSION = 2

MAX_CHUNK_BYTES = 72 << 20  # This has room for the largest record after a full chunk's worth of others.
STORE_BYTES = 64 << 20
MIN_BLOB_BYTES, MAX_BLOB_BYTES = 512, 4 << 20

START = struct.Struct("<8sI")  # The magic and the version.
CHUNK = struct.Struct("<4s4I")
WORD = struct.Struct("<I")
ENTRY = struct.Struct("<3I")  # A place in the chunk's literal bytes, a blob's number, its size.
HEADER_BYTES = CHUNK.size + WORD.size

Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 60)]


class ChunkKind(bytes, Enum):
    HEAD = b"HEAD"
    CALLS = b"CALL"
    END = b"DONE"
    PAGE = b"page"
    KEY_FRAME = b"keyf"
    INDEX = b"indx"


class ChunkError(ValueError):
    """Says what is wrong with a chunk."""


class ChunkHeader(NamedTuple):
    kind: bytes
    number: int
    stored: int  # The size of the body.
    size: int  # The size of the content.
    entries: int

    @classmethod
    def parse(cls, data: bytes) -> Self:
        if len(data) != HEADER_BYTES or data[CHUNK.size :] != WORD.pack(zlib.crc32(data[: CHUNK.size])):
            raise ChunkError("the file is damaged: a chunk's header fails its checksum")
        header = cls(*CHUNK.unpack_from(data))
        if (largest := max(header.stored, header.size)) > MAX_CHUNK_BYTES:
            raise ChunkError(f"a chunk has {largest} bytes, and the limit is {MAX_CHUNK_BYTES}")
        return header

    def to_bytes(self) -> bytes:
        return CHUNK.pack(*self) + WORD.pack(zlib.crc32(CHUNK.pack(*self)))

    @property
    def is_optional(self) -> bool:
        """Whether a reader that does not know this kind of chunk may skip it. A small letter says so, as in PNG."""
        return self.kind[:1].islower()

    def content(self, body: bytes) -> bytes:
        try:
            frame = zstandard.get_frame_parameters(body)
            if frame.content_size != self.size or not frame.has_checksum:
                raise ChunkError("the file is damaged: a chunk's zstd frame must state its size and have a checksum")
            return zstandard.ZstdDecompressor().decompress(body, allow_extra_data=False)
        except zstandard.ZstdError as error:
            raise ChunkError(f"the file is damaged: {error}") from error


class ChunkPlace(NamedTuple):
    """Where a chunk starts. `chain` is a checksum of all chunks before it that are not optional."""

    offset: Count = START.size
    number: Count = 0
    chain: Count = 0

    def after(self, header: ChunkHeader, body: Bytes) -> "ChunkPlace":
        """The place of the next chunk. Only the last word of `body` counts: it is zstd's checksum of the content."""
        chain = self.chain
        if not header.is_optional:
            chain = zlib.crc32(body[-WORD.size :], zlib.crc32(CHUNK.pack(*header), chain))
        return ChunkPlace(self.offset + HEADER_BYTES + header.stored, self.number + 1, chain)


class StoredBlob(NamedTuple):
    """`offset` is that of the chunk in which the blob was new."""

    number: Count
    size: Count
    offset: Count


class ReadPosition(msgspec.Struct, frozen=True):
    """All that a reader needs to go on from a chunk. `blobs` has the store, with the least recently used first."""

    place: ChunkPlace
    calls: Count
    swaps: Count
    next_blob: Count
    blobs: list[StoredBlob]


class BlobStore:
    """The blobs that a chunk may refer to. Writer and reader both evict the least recently used."""

    def __init__(self, next_number: int = 0, blobs: Iterable[StoredBlob] = ()) -> None:
        self.next_number = next_number
        self.blobs = OrderedDict((blob.number, blob) for blob in blobs)
        self._bytes = sum(blob.size for blob in self.blobs.values())

    def use(self, number: int) -> None:
        self.blobs.move_to_end(number)

    def add(self, size: int, offset: int = 0) -> list[int]:
        """Take in blob `next_number`, and return the numbers of the blobs that were evicted for it."""
        self.blobs[self.next_number] = StoredBlob(self.next_number, size, offset)
        self.next_number += 1
        self._bytes += size
        evicted = []
        while self._bytes > STORE_BYTES:
            number, freed = self.blobs.popitem(last=False)
            self._bytes -= freed.size
            evicted.append(number)
        return evicted

    def locate(self, numbers: Iterable[int], offset: int) -> None:
        """A writer learns where a chunk lies only after it has filled it."""
        for number in numbers:
            if blob := self.blobs.get(number):
                self.blobs[number] = blob._replace(offset=offset)

    def position(self, place: ChunkPlace, calls: int, swaps: int) -> ReadPosition:
        return ReadPosition(place, calls, swaps, self.next_number, list(self.blobs.values()))
