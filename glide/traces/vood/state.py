"""Reads a capture's state file, which holds the card as it was when the trace began."""

import struct
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from glide.errors import TraceError
from glide.traces.vood.layout import COMMANDS, STATE_MAGIC, STATE_VERSION, check_hardware, read_fields
from hw import Chip, Snapshot
from hw import registers as reg

MAX_STATE_REGISTERS = 65536

# The magic and the version; the card type, frame-buffer bytes, bytes a TMU, TMUs and registers; the draw offset; the
# width and the height.
_HEADER = struct.Struct("<4sI4x5I8xI4x2I8x")
_VIDEO_REGISTERS = (reg.VIDEO_DIMENSIONS, reg.H_SYNC, reg.V_SYNC)


def load_state(stream: BinaryIO, name: str, chip: Chip) -> None:
    """Put a new chip in the state that the file describes. Raises TraceError unless the chip can take all of it."""

    def read(size: int, limit: int, what: str) -> NDArray[np.uint8]:
        if size > limit:
            raise TraceError(f"{name}: the header says {size} bytes of {what}, and the limit is {limit}")
        if len(data := stream.read(size)) < size:
            raise TraceError(f"{name}: the file is cut short, at {len(data)} of its {size} bytes of {what}")
        return np.frombuffer(data, np.uint8)

    card_type, frame_bytes, texture_bytes, tmus, count, draw_offset, width, height = read_fields(
        stream, name, _HEADER, STATE_MAGIC, STATE_VERSION
    )
    check_hardware(name, card_type, tmus)
    chip.set_init_enable(1)
    for address, value in read(8 * count, 8 * MAX_STATE_REGISTERS, "registers").view("<u4").reshape(-1, 2).tolist():
        if address & 0x3FC not in COMMANDS:
            chip.write(address & 0x3FFFFF, value)

    saved = chip.snapshot()
    state, frame, textures = saved.state.copy(), saved.frame_memory.copy(), saved.texture_memory.copy()
    frame.view(np.uint8)[:frame_bytes] = read(frame_bytes, frame.nbytes, "frame buffer")
    for tmu in range(max(tmus, 1)):
        memory = read(texture_bytes, textures[0].nbytes, f"textures for TMU {tmu}")
        if tmu < len(textures):
            textures[tmu, :texture_bytes] = memory
        elif memory.any():
            raise TraceError(f"{name}: it holds textures for TMU {tmu}, which a {chip.card.title} does not have")
    if stream.read(1):
        raise TraceError(f"{name}: more data follows the memories that its header describes")

    state["front"], state["back"] = (0, 1) if draw_offset else (1, 0)
    registers_set_size = all(state["fbi"][register.offset // 4] for register in _VIDEO_REGISTERS)
    if width and height and not registers_set_size:
        if max(width, height) > chip.card.max_side:
            raise TraceError(f"{name}: the header says {width}x{height}, and the limit is {chip.card.max_side} a side")
        state["width"], state["height"] = width, height
    chip.restore(Snapshot(state, frame, textures, saved.card))
