"""SpinalVoodoo's register traces and state files, as streams of bus accesses (docs/formats/vood.md)."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.errors import TraceError
from hw import ACCESS, AccessKind, Chip, Snapshot
from hw import registers as reg
from hw.accesses import draws, triangles, writes_to
from hw.cards import VERSION_1_CARD, CardSpec, MipRule, find_card

if TYPE_CHECKING:
    from hw.model import Model

MAGIC = b"DOOV"
VERSION = 1
STATE_MAGIC = b"VSTA"
STATE_VERSION = 2

# For a record that draws or swaps. Any other write has the same effect however often it is repeated.
MAX_REPEATS = 1024
MAX_TRIANGLE_REPEATS = 64  # One triangle can have eight million pixels.
MAX_STATE_REGISTERS = 65536

# Magic, version, card type, frame-buffer MiB, MiB a TMU, TMUs; then the number of records and the spare bytes.
HEADER = struct.Struct("<4s5I20xI16s")
# We keep these in the spare bytes: a signature, the card's row, the mip rule, flags and the gamma setting.
_EXTENSION = struct.Struct("<4s3Bxd")
_SIGNATURE = b"SGLD"
# A header holds positions in these, so new values go at the end.
CARD_NAMES = ("voodoo1", "voodoo1-2mb")
_MIP_RULES = (MipRule.DOSBOX, MipRule.FOOTPRINT)

RECORD = np.dtype(
    [("times", "<u4", 2), ("kind", "u1"), ("spare", "V3"), ("address", "<u4"), ("value", "<u4"), ("repeats", "<u4")]
)
# Magic, version; then frame-buffer bytes, bytes a TMU; then the number of registers; then the draw offset.
_STATE_HEADER = struct.Struct("<4sI8x2I4xI8xI20x")

# By a record's kind. The later kinds are reads and markers, which change nothing.
WRITE_KINDS = np.array(
    [
        (AccessKind.WRITE, 0, 0x3FFFFF),
        (AccessKind.WRITE_16, 0, 0x3FFFFF),
        (AccessKind.WRITE, reg.LFB_SPACE, 0x3FFFFF),
        (AccessKind.WRITE_16, reg.LFB_SPACE, 0x3FFFFF),
        (AccessKind.WRITE, reg.TEXTURE_SPACE, 0x7FFFFF),
    ],
    [("access", "<u4"), ("space", "<u4"), ("mask", "<u4")],
)
_LAST_KIND = 13

_RECORDS_AT_ONCE = 16384
_ACCESSES_AT_ONCE = 65536

COMMANDS = [register.offset for register in reg.REGISTERS.values() if register.owner == reg.Owner.COMMAND]


class Stretch(NamedTuple):
    """Accesses tagged with their records' numbers, from 1. If they end a frame, the last of them is the swap."""

    accesses: NDArray[np.void]
    ends_frame: bool


def _read_header(stream: BinaryIO, name: str, layout: struct.Struct, magic: bytes, version: int) -> list[Any]:
    data = stream.read(layout.size)
    if not data.startswith(magic):
        raise TraceError(f"{name}: the file should start with {magic.decode()}, as SpinalVoodoo writes it")
    if len(data) < layout.size:
        raise TraceError(f"{name}: the header is cut short, at {len(data)} of its {layout.size} bytes")
    _, found_version, *fields = layout.unpack(data)
    if found_version != version:
        raise TraceError(f"{name}: the header says version {found_version}, but only version {version} can be read")
    return fields


def pack_header(card: CardSpec) -> bytes:
    extension = _EXTENSION.pack(_SIGNATURE, CARD_NAMES.index(card.name), _MIP_RULES.index(card.mip_rule), 0, card.gamma)
    return HEADER.pack(MAGIC, VERSION, 0, card.frame_mib, card.texture_mib, card.tmus, 0, extension)


def _card_in_header(frame_mib: int, texture_mib: int, tmus: int, spare: bytes) -> CardSpec:
    signature, row, mip_rule, _, gamma = _EXTENSION.unpack(spare)
    if signature != _SIGNATURE:
        return find_card("voodoo1-2mb" if (frame_mib, texture_mib, tmus) == (2, 2, 1) else None, base=VERSION_1_CARD)
    if row >= len(CARD_NAMES) or mip_rule >= len(_MIP_RULES):
        raise ValueError(f"this softglide does not know card number {row} with mip rule number {mip_rule}")
    card = find_card(CARD_NAMES[row], _MIP_RULES[mip_rule])
    return card.with_settings(frame_mib=frame_mib, texture_mib=texture_mib, tmus=tmus, gamma=gamma)


class RegisterReader:
    """Play each stretch in turn on a new `card`. `name` is for messages."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        fields = _read_header(stream, name, HEADER, MAGIC, VERSION)
        card_type, frame_mib, texture_mib, tmus, self._promised, spare = fields
        if card_type > 1:
            raise TraceError(f"{name}: the header says card type {card_type}, but Voodoo Graphics is 0 or 1")
        for what, size in ("frame-buffer", frame_mib), ("texture", texture_mib):
            if size not in (1, 2, 4):
                raise TraceError(f"{name}: the header says {size} MiB of {what} memory, but a card has 1, 2 or 4")
        if tmus > 3:
            raise TraceError(f"{name}: the header says {tmus} TMUs, but a card has at most 3")
        try:
            self.card = _card_in_header(frame_mib, texture_mib, tmus, spare)
        except ValueError as error:
            raise TraceError(f"{name}: in the header: {error}") from error

    def __iter__(self) -> Iterator[Stretch]:
        """Raises TraceError at a bad record, once all before it have been given."""
        yield Stretch(np.array([(AccessKind.INIT_ENABLE, 0, 1, 0)], ACCESS), ends_frame=False)
        done, cut = 0, 0
        while data := self._stream.read(_RECORDS_AT_ONCE * RECORD.itemsize):
            whole, cut = divmod(len(data), RECORD.itemsize)
            yield from self._decode(np.frombuffer(data, RECORD, whole), first=done + 1)
            done += whole
        if cut:
            raise self._error(done + 1, f"the trace is cut short, at {cut} of this record's {RECORD.itemsize} bytes")
        if done < self._promised:
            raise self._error(done + 1, f"the trace is cut short: its header promises {self._promised} records")

    def _error(self, record: int, cause: str) -> TraceError:
        return TraceError(f"{self._name}: record {record}: {cause}")

    def _decode(self, records: NDArray[np.void], first: int) -> Iterator[Stretch]:
        kinds = WRITE_KINDS.take(records["kind"], mode="clip")
        accesses = np.empty(len(records), ACCESS)
        accesses["kind"] = kinds["access"]
        accesses["address"] = kinds["space"] | records["address"] & kinds["mask"]
        accesses["value"] = np.where(kinds["access"] == AccessKind.WRITE, records["value"], records["value"] & 0xFFFF)
        accesses["tag"] = np.arange(first, first + len(records))

        accumulates = draws(accesses) | writes_to(accesses, reg.SWAPBUFFER_CMD)
        repeats = np.where(accumulates, np.maximum(records["repeats"], 1), 1) * (records["kind"] < len(WRITE_KINDS))
        limits = np.where(triangles(accesses), MAX_TRIANGLE_REPEATS, MAX_REPEATS)
        bad = np.flatnonzero((records["kind"] > _LAST_KIND) | (repeats > limits))
        good = int(bad[0]) if len(bad) else len(records)
        yield from _expand(accesses[:good], repeats[:good].astype(np.int64))

        if len(bad) and (kind := records["kind"][good]) > _LAST_KIND:
            raise self._error(first + good, f"its kind is {kind}, but kinds run from 0 to {_LAST_KIND}")
        if len(bad):
            raise self._error(first + good, f"it draws or swaps {repeats[good]} times, and the limit is {limits[good]}")


def _expand(accesses: NDArray[np.void], repeats: NDArray[np.int64]) -> Iterator[Stretch]:
    """Repeat each access, a bounded number at a time, and cut after each swap."""
    cuts = np.flatnonzero(np.diff(np.cumsum(repeats) // _ACCESSES_AT_ONCE)) + 1
    for start, end in pairwise([0, *cuts, len(accesses)]):
        expanded = np.repeat(accesses[start:end], repeats[start:end])
        *frames, rest = np.split(expanded, np.flatnonzero(writes_to(expanded, reg.SWAPBUFFER_CMD)) + 1)
        yield from (Stretch(frame, ends_frame=True) for frame in frames)
        if len(rest):
            yield Stretch(rest, ends_frame=False)


def load_state(stream: BinaryIO, name: str, chip: "Chip | Model") -> None:
    """Put a new card in the state that a capture's state.bin describes."""

    def read(size: int, limit: int, what: str) -> bytes:
        if size > limit:
            raise TraceError(f"{name}: the header says {size} bytes of {what}, and the limit is {limit}")
        if len(data := stream.read(size)) < size:
            raise TraceError(f"{name}: the file is cut short, at {len(data)} of its {size} bytes of {what}")
        return data

    frame_bytes, texture_bytes, count, draw_offset = _read_header(
        stream, name, _STATE_HEADER, STATE_MAGIC, STATE_VERSION
    )
    pairs = np.frombuffer(read(8 * count, 8 * MAX_STATE_REGISTERS, "registers"), "<u4").reshape(-1, 2)
    chip.set_init_enable(1)
    for address, value in pairs.tolist():
        if address & 0x3FC not in COMMANDS:
            chip.write(address & 0x3FFFFF, value)

    saved = chip.snapshot()
    state, frame, textures = saved.state.copy(), saved.frame_memory.copy(), saved.texture_memory.copy()
    frame.view(np.uint8)[:frame_bytes] = np.frombuffer(read(frame_bytes, frame.nbytes, "frame buffer"), np.uint8)
    textures[0, :texture_bytes] = np.frombuffer(read(texture_bytes, textures[0].nbytes, "textures"), np.uint8)
    state["front"], state["back"] = (0, 1) if draw_offset else (1, 0)
    chip.restore(Snapshot(state, frame, textures, saved.card))
