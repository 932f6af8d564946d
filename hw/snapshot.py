"""The whole state of a card, in a form that the kernels and the plain model both save and restore."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

# The order of `start`, `step_x` and `step_y`.
SLOTS = ("r", "g", "b", "z", "a", "w", "s0", "t0", "w0", "s1", "t1", "w1")

# Everything but the memories. cext/chip/state.pxd has the same layout. A missing TMU's share stays zero.
STATE = np.dtype(
    [
        # Sign-extended, as section 5.1 of the chip's reference stores them.
        ("start", "<i8", len(SLOTS)),
        ("step_x", "<i8", len(SLOTS)),
        ("step_y", "<i8", len(SLOTS)),
        ("vertices", "<i4", 6),
        # Registers by offset / 4. Triangle registers, commands, read-only ones, clutData and dacData stay zero.
        ("fbi", "<u4", 256),
        ("tmu", "<u4", (2, 256)),
        ("palette", "<u4", (2, 256)),  # 0x00RRGGBB
        ("gamma", "<u4", 33),  # 0x00RRGGBB
        ("counters", "<u4", 5),  # In register order, modulo 2**24.
        ("dac", "<u4", 8),
        ("dac_latch", "<u4"),
        ("init_enable", "<u4"),
        ("front", "<u4"),
        ("back", "<u4"),
        ("width", "<u4"),
        ("height", "<u4"),
    ]
)

# The size of the frame-buffer memory and of each TMU's, by the number of TMUs.
MEMORY_BYTES = {1: 2 << 20, 2: 4 << 20}

_LARGEST = {"front": 2, "back": 2, "width": 1024, "height": 1024}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`state` is a STATE array of no dimensions, and `texture_memory` has a row of bytes for each TMU."""

    state: NDArray[np.void]
    frame_memory: NDArray[np.uint16]
    texture_memory: NDArray[np.uint8]

    @property
    def tmus(self) -> int:
        return len(self.texture_memory)

    def parts(self) -> list[bytes | memoryview]:
        """What `to_bytes` joins."""
        return [self.state.tobytes(), self.frame_memory.data, self.texture_memory.data]

    def to_bytes(self) -> bytes:
        return b"".join(self.parts())

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        """The memories are views of `data`. Raises ValueError if no card could have saved it."""
        sizes = {STATE.itemsize + (1 + tmus) * size: tmus for tmus, size in MEMORY_BYTES.items()}
        if len(data) not in sizes:
            raise ValueError(f"a chip snapshot has {' or '.join(map(str, sizes))} bytes, not {len(data)}")
        tmus = sizes[len(data)]
        state = np.frombuffer(data, STATE, count=1).reshape(()).copy()
        for name, largest in _LARGEST.items():
            if state[name] > largest:
                raise ValueError(f"the chip snapshot's {name} is {state[name]}, but it cannot pass {largest}")
        memories = np.frombuffer(data, np.uint8, offset=STATE.itemsize).reshape(1 + tmus, -1)
        return cls(state, memories[0].view("<u2"), memories[1:])
