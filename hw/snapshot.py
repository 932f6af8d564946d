"""The whole state of a chip, in a form that the kernels and the plain model both save and restore.

docs/formats/stream.md describes its bytes.
"""

import json
import struct
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hw.cards import CARDS, MAX_TMUS, VERSION_1_CARD, CardSpec, find_card

# The order of `start`, `step_x` and `step_y`.
SLOTS = ("r", "g", "b", "z", "a", "w", "s0", "t0", "w0", "s1", "t1", "w1")

# Everything but the memories. cext/chip/state.pxd has the same layout. What a card lacks stays zero.
STATE = np.dtype(
    [
        # These are sign-extended, as section 5.1 of the chip's reference stores them.
        ("start", "<i8", len(SLOTS)),
        ("step_x", "<i8", len(SLOTS)),
        ("step_y", "<i8", len(SLOTS)),
        ("vertices", "<i4", 6),
        # Registers by offset / 4. Triangle registers, commands, read-only ones, clutData and dacData stay zero.
        ("fbi", "<u4", 256),
        ("tmu", "<u4", (MAX_TMUS, 256)),
        ("palette", "<u4", (MAX_TMUS, 256)),  # 0x00RRGGBB
        ("gamma", "<u4", 256),  # 0x00RRGGBB
        ("counters", "<u4", 5),  # In register order, modulo 2**24.
        ("dac", "<u4", 8),
        ("dac_latch", "<u4"),
        ("init_enable", "<u4"),
        ("front", "<u4"),
        ("back", "<u4"),
        ("width", "<u4"),
        ("height", "<u4"),
        ("other_padding", "<u4"),  # The chip's reference, section 14.11.
    ],
    align=True,
)

VERSION = 2

_MAGIC = b"SST CHIP"
_PREFIX = struct.Struct("<8sI")  # The magic, and the size of the JSON header.
_MAX_HEADER_BYTES = 4096

# Version 1 has no header. Its members had these sizes in bytes, and its length tells its card.
_VERSION_1_MEMBERS = {
    "start": 96, "step_x": 96, "step_y": 96, "vertices": 24, "fbi": 1024, "tmu": 2048, "palette": 2048, "gamma": 132,
    "counters": 20, "dac": 32, "dac_latch": 4, "init_enable": 4, "front": 4, "back": 4, "width": 4, "height": 4,
}  # fmt: skip
_VERSION_1_CARDS = (find_card(CARDS["voodoo1-2mb"], VERSION_1_CARD.mip_rule), VERSION_1_CARD)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`state` is a STATE array of no dimensions. `texture_memory` has a row of bytes for each texture memory."""

    state: NDArray[np.void]
    frame_memory: NDArray[np.uint16]
    texture_memory: NDArray[np.uint8]
    card: CardSpec

    @classmethod
    def over(cls, card: CardSpec, state: NDArray[np.void], memories: NDArray[np.uint8]) -> Self:
        """A snapshot whose memories are views of `memory_bytes(card)` bytes."""
        frame, textures = np.split(memories, [card.frame_bytes])
        return cls(state, frame.view("<u2"), textures.reshape(-1, card.texture_bytes), card)

    def for_card(self, card: CardSpec) -> Self:
        """The same state under another mip rule or gamma. Raises ValueError if the hardware differs."""
        if not self.card.has_same_hardware(card):
            raise ValueError(f"it holds the memory of a {self.card.title}, which a {card.title} cannot take on")
        return replace(self, card=card)

    def parts(self) -> list[bytes | memoryview]:
        """What `to_bytes` joins."""
        members = {name: self.state[name].tobytes() for name in STATE.names or ()}
        sizes = {name: len(data) for name, data in members.items()}
        header = json.dumps({"version": VERSION, **self.card.to_stored(), "members": sizes}).encode()
        header += b" " * (-len(header) % 4)
        prefix = _PREFIX.pack(_MAGIC, len(header))
        return [prefix, header, *members.values(), self.frame_memory.data, self.texture_memory.data]

    def to_bytes(self) -> bytes:
        return b"".join(self.parts())

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        """Reads any version. The memories are views of `data`. Raises ValueError if no card could have saved it."""
        card, members, offset = _read_header(data) if data[: len(_MAGIC)] == _MAGIC else _version_1_header(len(data))
        size = offset + sum(members.values()) + memory_bytes(card)
        if len(data) != size:
            raise ValueError(f"a chip snapshot of a {card.name} has {size} bytes, not {len(data)}")
        state = np.zeros((), STATE)
        for name, length in members.items():
            state[name].reshape(-1).view(np.uint8)[:length] = np.frombuffer(data, np.uint8, length, offset)
            offset += length
        for name, largest in {"front": 2, "back": 2, "width": card.max_side, "height": card.max_side}.items():
            if state[name] > largest:
                raise ValueError(f"the chip snapshot's {name} is {state[name]}, but it cannot pass {largest}")
        return cls.over(card, state, np.frombuffer(data, np.uint8, offset=offset))


def memory_bytes(card: CardSpec) -> int:
    """The size of the frame-buffer memory and all texture memories."""
    return card.frame_bytes + card.texture_memories * card.texture_bytes


def _read_header(data: bytes | memoryview) -> tuple[CardSpec, dict[str, int], int]:
    """The card, the size of each member of the state, and where the first begins."""
    try:
        end = _PREFIX.size + min(_PREFIX.unpack_from(data)[1], _MAX_HEADER_BYTES)
        header: dict[str, Any] = json.loads(bytes(data[_PREFIX.size : end]))
        version, members = header["version"], dict(header["members"])
    except (ValueError, TypeError, KeyError, RecursionError, struct.error):
        raise ValueError("the chip snapshot's header is damaged") from None
    if version != VERSION:
        raise ValueError(f"the chip snapshot is of version {version!r:.20}, but only 1 and {VERSION} can be read")
    for name, size in members.items():
        if name not in (STATE.names or ()) or type(size) is not int or not 0 <= size <= STATE[name].itemsize:
            raise ValueError(f"the chip snapshot has {size!r:.20} bytes of {name!r:.40}, which no chip has")
    return CardSpec.from_stored(header), members, end


def _version_1_header(size: int) -> tuple[CardSpec, dict[str, int], int]:
    cards = {sum(_VERSION_1_MEMBERS.values()) + memory_bytes(card): card for card in _VERSION_1_CARDS}
    if size not in cards:
        raise ValueError(f"a chip snapshot with no header has {' or '.join(map(str, cards))} bytes, not {size}")
    return cards[size], _VERSION_1_MEMBERS, 0
