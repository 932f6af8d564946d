"""The snapshot record: a chip and its driver as two compressed blobs (docs/formats/stream.md)."""

import struct
import zlib

from glide.api import stream
from glide.api.table import calls
from glide.driver._core import MAX_SLOTS, SLOT_BYTES, Core
from hw import Chip, Snapshot

SNAPSHOT_FORMAT = 1

_PAIR = struct.Struct("<II")
_MAX_BYTES = 64 << 20


def encode_snapshot(api: int, core: Core, chip: Chip) -> bytes:
    slots = (_PAIR.pack(*key) + saved for key, saved in sorted(core.slots.items()))
    driver = b"".join([_PAIR.pack(SNAPSHOT_FORMAT, api), core.save(), *slots])
    blobs = [zlib.compress(blob, 1) for blob in (chip.snapshot().to_bytes(), driver)]
    return stream.encode(calls(api)["snapshot"], blobs)


def restore_snapshot(api: int, core: Core, chip: Chip, payload: stream.Bytes) -> None:
    """Raises ValueError, with nothing changed, if the record is unsound."""
    opcode = calls(api)["snapshot"].opcode
    assert opcode is not None
    card, driver = map(_inflate, stream.decode(api, opcode, payload)[1])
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


def _inflate(blob: bytes | None) -> bytes:
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(blob or b"", _MAX_BYTES)
    except zlib.error as error:
        raise ValueError(f"it is damaged ({error})") from None
    if not inflater.eof:
        raise ValueError("it is cut short, or larger than any card")
    return data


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
