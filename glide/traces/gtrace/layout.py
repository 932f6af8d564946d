"""What the writer and the reader of a .gtrace agree on."""

import struct
from collections import OrderedDict
from enum import Enum

MAGIC = b"\x89GTRACE\n"
VERSION = 2

MAX_CHUNK_BYTES = 72 << 20  # This has room for the largest record after a full chunk's worth of others.
STORE_BYTES = 64 << 20
MIN_BLOB_BYTES, MAX_BLOB_BYTES = 512, 4 << 20

START = struct.Struct("<8sI")  # The magic and the version.
CHUNK = struct.Struct("<4s4I")  # The kind, the chunk's number, its size stored, its size unpacked, its blob entries.
WORD = struct.Struct("<I")
ENTRY = struct.Struct("<3I")  # A place in the chunk's literal bytes, a blob's number, its size.


class ChunkKind(bytes, Enum):
    HEAD = b"HEAD"
    CALLS = b"CALL"
    END = b"DONE"


def is_optional(kind: bytes) -> bool:
    """Whether a reader that does not know this kind of chunk may skip it. A small first letter says so, as in PNG."""
    return kind[:1].islower()


class BlobStore:
    """The blobs that a chunk may refer to. Writer and reader both evict the least recently used."""

    def __init__(self) -> None:
        self.next_number = 0
        self._sizes: OrderedDict[int, int] = OrderedDict()
        self._bytes = 0

    def use(self, number: int) -> None:
        self._sizes.move_to_end(number)

    def add(self, size: int) -> list[int]:
        """Take in blob `next_number`, and return the numbers of the blobs that were evicted for it."""
        self._sizes[self.next_number] = size
        self.next_number += 1
        self._bytes += size
        evicted = []
        while self._bytes > STORE_BYTES:
            number, freed = self._sizes.popitem(last=False)
            self._bytes -= freed
            evicted.append(number)
        return evicted
