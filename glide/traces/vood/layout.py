"""What the writer and the reader of a register trace agree on."""

import struct
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from glide.errors import TraceError
from hw import AccessKind
from hw import registers as reg
from hw.cards import VERSION_1_CARD, CardSpec, MipRule, find_card

EXTENSIONS = (".vood", ".vood.xz")
MAGIC, VERSION = b"DOOV", 1
STATE_MAGIC, STATE_VERSION = b"VSTA", 2

# The magic, the version, the card type, frame-buffer MiB, MiB a TMU and TMUs; the number of records; the spare bytes.
_HEADER = struct.Struct("<4s5I20xI16s")
# What softglide keeps in the spare bytes: its signature, the card, the mip rule, flags and the card's gamma.
_SPARE = struct.Struct("<4s3Bxd")
_SIGNATURE = b"SGLD"
_HAS_END_MARK = 1
# A header holds positions in these two, so a new value goes at the end.
_CARD_NAMES = ("voodoo1", "voodoo1-2mb")
_MIP_RULES = (MipRule.DOSBOX, MipRule.FOOTPRINT)

RECORD = np.dtype(
    [("times", "<u4", 2), ("kind", "u1"), ("spare", "V3"), ("address", "<u4"), ("value", "<u4"), ("repeats", "<u4")]
)
# The access that each of the first kinds of record makes. The later kinds change nothing.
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
COMMAND_FIFO_KIND = 5
LAST_KIND = 13
# The last record of a recording. It is a "frame end" marker, which SpinalVoodoo skips.
END_MARK = np.array([((0, 0), LAST_KIND, bytes(3), 0, int.from_bytes(b"DONE", "little"), 1)], RECORD).tobytes()

COMMANDS = [register.offset for register in reg.REGISTERS.values() if register.owner == reg.Owner.COMMAND]


class VoodHeader(NamedTuple):
    card: CardSpec
    has_end_mark: bool = False
    is_signed: bool = True  # False for a trace from elsewhere, or from a softglide that did not name the card.
    stated_tmus: int = 0  # A trace from elsewhere may state more or fewer TMUs than `card` has.
    stated_records: int = 0  # This is 0 if the number is unknown.


def why_unsupported(card: CardSpec) -> str | None:
    """Why no register trace can be written for this card, or None if one can."""
    if card.name in _CARD_NAMES:
        return None
    return f"a register trace holds the bus writes of a {' or a '.join(_CARD_NAMES)}, and this card is a {card.name}"


def pack_header(card: CardSpec, has_end_mark: bool) -> bytes:
    flags = _HAS_END_MARK * has_end_mark
    spare = _SPARE.pack(_SIGNATURE, _CARD_NAMES.index(card.name), _MIP_RULES.index(card.mip_rule), flags, card.gamma)
    return _HEADER.pack(MAGIC, VERSION, 0, card.frame_mib, card.texture_mib, card.tmus, 0, spare)


def read_header(stream: BinaryIO, name: str) -> VoodHeader:
    card_type, frame_mib, texture_mib, tmus, records, spare = read_fields(stream, name, _HEADER, MAGIC, VERSION)
    check_hardware(name, card_type, tmus)
    for what, size in ("frame-buffer", frame_mib), ("texture", texture_mib):
        if size not in (1, 2, 4):
            raise TraceError(f"{name}: the header says {size} MiB of {what} memory, but a card has 1, 2 or 4")
    signature, row, mip_rule, flags, gamma = _SPARE.unpack(spare)
    if signature != _SIGNATURE:
        card = find_card("voodoo1-2mb" if (frame_mib, texture_mib, tmus) == (2, 2, 1) else None, base=VERSION_1_CARD)
        return VoodHeader(card, is_signed=False, stated_tmus=tmus, stated_records=records)
    if row >= len(_CARD_NAMES) or mip_rule >= len(_MIP_RULES):
        raise TraceError(f"{name}: the header names card {row} and mip rule {mip_rule}, which this softglide lacks")
    try:
        card = find_card(_CARD_NAMES[row], _MIP_RULES[mip_rule])
        card = card.with_settings(frame_mib=frame_mib, texture_mib=texture_mib, tmus=tmus, gamma=gamma)
    except ValueError as error:
        raise TraceError(f"{name}: in the header: {error}") from error
    return VoodHeader(card, bool(flags & _HAS_END_MARK), stated_tmus=tmus, stated_records=records)


def read_fields(stream: BinaryIO, name: str, layout: struct.Struct, magic: bytes, version: int) -> list[Any]:
    """The fields of a trace's or a state file's header that follow its magic and its version."""
    data = stream.read(layout.size)
    if not data.startswith(magic):
        raise TraceError(f"{name}: the file should start with {magic.decode()}, as SpinalVoodoo writes it")
    if len(data) < layout.size:
        raise TraceError(f"{name}: the header is cut short, at {len(data)} of its {layout.size} bytes")
    _, found_version, *fields = layout.unpack(data)
    if found_version != version:
        raise TraceError(f"{name}: the header says version {found_version}, but only version {version} can be read")
    return fields


def check_hardware(name: str, card_type: int, tmus: int) -> None:
    if card_type > 1:
        raise TraceError(f"{name}: the header says card type {card_type}, but Voodoo Graphics is 0 or 1")
    if tmus > 3:
        raise TraceError(f"{name}: the header says {tmus} TMUs, but a card has at most 3")
