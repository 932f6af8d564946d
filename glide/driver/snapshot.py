"""The snapshot record: a chip and its driver as two compressed blobs (docs/formats/stream.md)."""

import json
import math
import struct
import zlib
from collections.abc import Iterable

import numpy as np

from glide.api import stream
from glide.api.table import calls
from glide.driver import snapshot_version_1
from glide.driver._core import Core
from glide.driver.members import DriverMemory, Members, members_of, memory_of, setting_names
from hw import Chip, Snapshot
from hw.cards import CARDS
from hw.platform import untouched_zeros
from hw.snapshot import memory_bytes

VERSION = 2

_PREFIX = struct.Struct("<II")  # It holds the version of the format, and that of Glide.
_HEADER_SIZE = struct.Struct("<I")
_NUMBER_TYPES = ("|u1", "<u2", "<u4", "<u8", "<i4", "<i8", "<f4", "<f8")
_MAX_HEADER_BYTES = 1 << 16
_MAX_DRIVER_BYTES = 96 << 20  # Every slot can hold a saved state.
_MAX_CHIP_BYTES = max(map(memory_bytes, CARDS.values())) + (1 << 20)
_PIECE_BYTES = 1 << 20


def encode_snapshot(api: int, core: Core, chip: Chip) -> bytes:
    members = members_of(DriverMemory(core.save(), core.slots))
    return join_blobs(api, _deflate(chip.snapshot().parts()), encode_driver(api, members))


def restore_snapshot(api: int, core: Core, chip: Chip, payload: stream.Bytes) -> None:
    """Raises ValueError, with nothing changed, if the record cannot be restored."""
    chip_blob, driver_blob = split_blobs(api, payload)
    memory = decode_driver(api, driver_blob)
    saved = Snapshot.from_bytes(_inflate(chip_blob, _MAX_CHIP_BYTES))
    if not saved.card.has_same_hardware(chip.card):
        from glide.driver.snapshot_translation import translate  # It imports the model, which few runs need.

        saved, memory = translate(api, saved, memory, chip.card)
    chip.restore(saved)
    memory.load_into(core)


def join_blobs(api: int, chip_blob: bytes, driver_blob: bytes) -> bytes:
    return stream.encode(calls(api)["snapshot"], [chip_blob, driver_blob])


def split_blobs(api: int, payload: stream.Bytes) -> tuple[bytes, bytes]:
    opcode = calls(api)["snapshot"].opcode
    assert opcode is not None
    chip_blob, driver_blob = stream.decode(api, opcode, payload)[1]
    return chip_blob or b"", driver_blob or b""


def encode_driver(api: int, members: Members) -> bytes:
    described = {name: [array.dtype.str, array.shape] for name, array in members.items()}
    header = json.dumps({"settings": setting_names(), "members": described}, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 4)
    arrays = (array.tobytes() for array in members.values())
    return _deflate([_PREFIX.pack(VERSION, api), _HEADER_SIZE.pack(len(header)), header, *arrays])


def decode_driver(api: int, blob: bytes) -> DriverMemory:
    """Reads any version. Raises ValueError."""
    data = _inflate(blob, _MAX_DRIVER_BYTES)
    if len(data) < _PREFIX.size + _HEADER_SIZE.size:
        raise ValueError("the driver's state is cut short")
    version, stored_api = _PREFIX.unpack_from(data)
    if version not in (1, VERSION):
        raise ValueError(f"it is of version {version}, but only 1 and {VERSION} can be read")
    if stored_api != api:
        raise ValueError(f"it is not of Glide {api}")
    if version == 1:
        return memory_of(snapshot_version_1.read_members(data[_PREFIX.size :]), snapshot_version_1.SETTINGS)
    return memory_of(*_read_members(data[_PREFIX.size :]))


def _read_members(data: memoryview) -> tuple[Members, list[str]]:
    at = _HEADER_SIZE.size + min(_HEADER_SIZE.unpack_from(data)[0], _MAX_HEADER_BYTES)
    members = {}
    try:
        header = json.loads(bytes(data[_HEADER_SIZE.size : at]))
        settings = list(header["settings"])
        for name, (dtype, shape) in header["members"].items():
            if dtype not in _NUMBER_TYPES or not all(type(length) is int and length >= 0 for length in shape):
                raise ValueError
            members[name] = np.frombuffer(data, dtype, math.prod(shape), at).reshape(shape)
            at += members[name].nbytes
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise ValueError("the driver's state does not match its header") from None
    if at != len(data):
        raise ValueError("the driver's state is longer than its header says")
    return members, settings


def _deflate(parts: Iterable[stream.Bytes]) -> bytes:
    deflater = zlib.compressobj(1)
    return b"".join([*map(deflater.compress, parts), deflater.flush()])


def _inflate(blob: bytes, limit: int) -> memoryview:
    """The result takes no memory where it is zero, as most of a card's memory is."""
    inflater, data, size = zlib.decompressobj(), untouched_zeros(limit + _PIECE_BYTES), 0
    try:
        while not inflater.eof and size < limit and (piece := inflater.decompress(blob, _PIECE_BYTES)):
            if piece != bytes(len(piece)):
                data[size : size + len(piece)] = piece
            blob, size = inflater.unconsumed_tail, size + len(piece)
    except zlib.error as error:
        raise ValueError(f"it is damaged ({error})") from None
    if not inflater.eof:
        raise ValueError("it is cut short, or larger than any card")
    return memoryview(data)[:size]
