"""The snapshot record: a chip and its driver as two compressed blobs (docs/formats/stream.md)."""

import mmap
import struct
import zlib
from collections.abc import Iterable

from glide.api import stream
from glide.api.table import calls
from glide.driver._core import MAX_SLOTS, SLOT_BYTES, Core
from hw import Chip, Snapshot

SNAPSHOT_FORMAT = 1

_PAIR = struct.Struct("<II")
_MAX_BYTES = 64 << 20
_PIECE_BYTES = 1 << 20


def encode_snapshot(api: int, core: Core, chip: Chip) -> bytes:
    slots = (_PAIR.pack(*key) + saved for key, saved in sorted(core.slots.items()))
    blobs = [_deflate(chip.snapshot().parts()), _deflate([_PAIR.pack(SNAPSHOT_FORMAT, api), core.save(), *slots])]
    return stream.encode(calls(api)["snapshot"], blobs)


def restore_snapshot(api: int, core: Core, chip: Chip, payload: stream.Bytes) -> None:
    """Raises ValueError, with nothing changed, if the record is unsound."""
    opcode = calls(api)["snapshot"].opcode
    assert opcode is not None
    blobs = stream.decode(api, opcode, payload)[1]
    card, driver = _inflate(blobs[0]), bytes(_inflate(blobs[1]))
    if not driver.startswith(_PAIR.pack(SNAPSHOT_FORMAT, api)):
        raise ValueError(f"it is not in format {SNAPSHOT_FORMAT}, or not of Glide {api}")
    slots_start = _PAIR.size + core.memory_bytes
    if len(driver) < slots_start:
        raise ValueError("the driver's state is cut short")
    slots = _read_slots(driver, slots_start)
    chip.restore(Snapshot.from_bytes(card))
    core.load(driver[_PAIR.size : slots_start])
    core.slots.clear()
    core.slots.update(slots)


def _deflate(parts: Iterable[stream.Bytes]) -> bytes:
    deflater = zlib.compressobj(1)
    return b"".join([*map(deflater.compress, parts), deflater.flush()])


def _inflate(blob: bytes | None) -> memoryview:
    """Into memory that takes no room where it stays zero, as most of a card's does."""
    inflater, data, size = zlib.decompressobj(), mmap.mmap(-1, _MAX_BYTES, mmap.MAP_PRIVATE), 0
    rest = blob or b""
    try:
        while not inflater.eof and size < _MAX_BYTES and (piece := inflater.decompress(rest, _PIECE_BYTES)):
            if piece != bytes(len(piece)):
                data[size : size + len(piece)] = piece
            rest, size = inflater.unconsumed_tail, size + len(piece)
    except zlib.error as error:
        raise ValueError(f"it is damaged ({error})") from None
    if not inflater.eof:
        raise ValueError("it is cut short, or larger than any card")
    return memoryview(data)[:size]


def _read_slots(driver: bytes, at: int) -> dict[tuple[int, int], bytes]:
    slots = {}
    for _ in range(MAX_SLOTS):
        if at + _PAIR.size > len(driver):
            break
        kind, number = _PAIR.unpack_from(driver, at)
        if kind >= len(SLOT_BYTES):
            break
        start = at + _PAIR.size
        at = start + SLOT_BYTES[kind]
        slots[kind, number] = driver[start:at]
    if at != len(driver):
        raise ValueError("its saved states are damaged")
    return slots
