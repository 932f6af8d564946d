"""The contents of the optional chunks that let a reader start in the middle of a .gtrace."""

import zlib

import msgspec

from glide.traces.gtrace.layout import ChunkPlace, Count, ReadPosition
from glide.traces.setters import LastCall
from hw import Snapshot

PAGE_BYTES = 64 << 10
ZERO_PAGE = 0  # No chunk has this offset.


class StoredState(msgspec.Struct, frozen=True):
    """`chip` is a chip's snapshot without its memories. `pages` gives those, each by the offset of its chunk.

    A page that is None is the one that drawing from the lead-in leaves.
    """

    frame: Count
    position: ReadPosition
    chip: bytes
    driver: bytes
    pages: list[Count | None]


class StoredKeyFrame(msgspec.Struct, frozen=True):
    state: StoredState
    lead_in: StoredState | None
    last_calls: list[LastCall]


class IndexEntry(msgspec.Struct, frozen=True):
    """A key frame, at `place` in the file. It stands before the call of that number."""

    frame: Count
    call: Count
    place: ChunkPlace
    checksum: Count

    def is_before(self, frame: int | None, call: int | None) -> bool:
        """Whether playing from here leads to the start of that frame, or to that call."""
        return (frame is None or self.frame <= frame) and (call is None or self.call <= call)


class Index(msgspec.Struct, frozen=True):
    """`offset` is the chunk's own. `previous` is that of an index of earlier key frames. Only the last has `swaps`."""

    offset: Count
    previous: Count | None
    key_frames: list[IndexEntry]
    swaps: Count | None = None


def memory_checksum(chip: Snapshot) -> int:
    return zlib.crc32(chip.texture_memory.data, zlib.crc32(chip.frame_memory.data))


def pages_of(chip: Snapshot) -> list[memoryview]:
    memories = (memory.data.cast("B") for memory in (chip.frame_memory, chip.texture_memory))
    return [memory[start : start + PAGE_BYTES] for memory in memories for start in range(0, len(memory), PAGE_BYTES)]
