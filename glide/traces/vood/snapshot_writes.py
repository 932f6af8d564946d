"""The bus writes that bring a card to the state of a snapshot, since a register trace can hold nothing else."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hw import ACCESS, Snapshot
from hw import registers as reg
from hw.accesses import Accesses
from hw.model.parameters import PARAMETERS, parameter_value
from hw.model.state import RegisterFile
from hw.snapshot import SLOTS

# In this layout the three buffers follow one another without a gap, and cover a Voodoo Graphics' 4 MiB.
_STRIDE, _ROWS = 960, 960
_LEVEL_BYTES = 2 * 256 * 256


def writes_between(current: Snapshot, wanted: Snapshot) -> Accesses:
    """Writes that take a card from one state to the other. `current` must not be triple buffered."""
    front = int(current.state["front"])
    parts = list(_frame_memory_writes(_renumbered_memory(wanted, front), front))
    for tmu in range(wanted.card.tmus):
        parts += _texture_memory_writes(tmu, current.texture_memory[tmu], wanted.texture_memory[tmu])
    parts += _parameter_writes(wanted.state)
    parts += _register_writes(wanted.state, wanted.card.tmus, wanted.card.gamma_entries)
    return np.concatenate(parts)


def end_triple_buffering() -> Accesses:
    return _set(reg.FBI_INIT2, triple_buffer=0)


def _renumbered_memory(snapshot: Snapshot, front: int) -> NDArray[np.uint16]:
    """The snapshot's frame-buffer memory, with its colour buffers rotated so that the front one is number `front`.

    Only a swap could change the card's own numbers, and a reader would take that for a frame.
    """
    state, memory = snapshot.state, snapshot.frame_memory
    layout = RegisterFile(state["fbi"])[reg.FBI_INIT2]
    buffers, words = 3 if layout.triple_buffer else 2, 2048 * layout.buffer_pages
    shift = (front - int(state["front"])) % buffers
    padded = np.pad(memory, (0, max(0, buffers * words - len(memory))))
    padded[: buffers * words] = np.roll(padded[: buffers * words], shift * words)
    return padded[: len(memory)]


def _writes(addresses: ArrayLike, values: ArrayLike) -> Accesses:
    addresses, values = np.broadcast_arrays(addresses, values)
    accesses = np.zeros(addresses.size, ACCESS)
    accesses["address"], accesses["value"] = addresses.ravel(), values.ravel()
    return accesses


def _set(register: reg.Register, to: int = 0, **fields: int) -> Accesses:
    return _writes(register.offset | to, register.encode(**fields))


def _frame_memory_writes(memory: NDArray[np.uint16], front: int) -> Iterator[Accesses]:
    """Fill all of memory with zeros, then store the other words. `front` is 0 or 1, and the back buffer the other."""
    yield _set(reg.FBI_INIT1, stride=_STRIDE // 64)
    yield _set(reg.FBI_INIT2, buffer_pages=_STRIDE * _ROWS // 2048)
    yield _set(reg.CLIP_LEFT_RIGHT, right=_STRIDE)
    yield _set(reg.CLIP_LOW_HIGH, high=_ROWS)
    yield _set(reg.COLOR1)
    yield _set(reg.ZA_COLOR)
    for buffer in reg.Buffer.FRONT, reg.Buffer.BACK:
        yield _set(reg.FBZ_MODE, write_color=1, write_aux=1, draw_buffer=buffer)
        yield _set(reg.FASTFILL_CMD)

    modes: list[dict[str, int]] = [
        {"write_buffer": front},
        {"write_buffer": 1 - front},
        {"format": reg.LfbFormat.DEPTH},
    ]
    for number, mode in enumerate(modes):
        pairs = memory[number * _STRIDE * _ROWS :][: _STRIDE * _ROWS].view("<u4")
        used = np.flatnonzero(pairs)
        row, pair = np.divmod(used, _STRIDE // 2)
        yield _set(reg.LFB_MODE, 0, **mode)
        yield _writes(reg.LFB_SPACE + 2048 * row + 4 * pair, pairs[used])


def _texture_memory_writes(tmu: int, old: NDArray[np.uint8], new: NDArray[np.uint8]) -> Iterator[Accesses]:
    """Download the words that differ, taking memory as a row of 256x256 textures of 16 bits."""
    to = reg.TO_TMU0 << tmu
    yield _set(reg.TEXTURE_MODE, to, format=reg.TexelFormat.RGB565)
    yield _set(reg.T_LOD, to)
    for start in range(0, len(new), _LEVEL_BYTES):
        old_words, new_words = (memory[start : start + _LEVEL_BYTES].view("<u4") for memory in (old, new))
        if len(changed := np.flatnonzero(old_words != new_words)):
            yield _set(reg.TEX_BASE, to, address=start // 8)
            yield _writes(reg.TEXTURE_SPACE + (tmu << 21) + 4 * changed, new_words[changed])


def _parameter_writes(state: NDArray[np.void]) -> Iterator[Accesses]:
    """These are exact, unless sub-pixel correction has left an S, T or W start with more bits than a write loads."""
    yield _writes(reg.VERTICES.offset + 4 * np.arange(6), state["vertices"] & 0xFFFF)
    for part, register in ("start", reg.STARTS), ("step_x", reg.STEPS_X), ("step_y", reg.STEPS_Y):
        values = dict(zip(SLOTS, state[part].tolist(), strict=True))
        # A core that ignores the chip field keeps the last value written, so TMU 1 goes first.
        for slot, value in sorted(values.items(), key=lambda item: not item[0].endswith("1")):
            name, tmu = slot[0], slot[1:]
            address = register.offset + 4 * PARAMETERS.index(name) + (reg.TO_TMU0 << int(tmu) if tmu else reg.TO_FBI)
            fixed = value // parameter_value(name, 1, is_float=False) & 0xFFFFFFFF
            if parameter_value(name, fixed, is_float=False) == value:
                yield _writes(address, fixed)
            else:
                huge = abs(value) == 2**63 - 1
                single = np.float32(np.copysign(np.inf, value) if huge else value / 2**32)
                yield _writes(address + reg.FLOAT_TWIN, single.view(np.uint32))


def _register_writes(state: NDArray[np.void], tmus: int, gamma_entries: int) -> Iterator[Accesses]:
    yield _set(reg.FBI_INIT1, video_reset=0)
    yield _writes(reg.CLUT_DATA.offset, np.arange(gamma_entries) << 24 | state["gamma"][:gamma_entries])

    # The picture's size is taken only while all three registers are non-zero, and then outlasts them.
    size = reg.VIDEO_DIMENSIONS.encode(width=min(int(state["width"]), 1023), height=min(int(state["height"]), 1023))
    yield _writes([reg.VIDEO_DIMENSIONS.offset, reg.H_SYNC.offset, reg.V_SYNC.offset], [size | 1 << 31, 1, 1])
    yield _writes([reg.H_SYNC.offset, reg.V_SYNC.offset], 0)

    for register in reg.REGISTERS.values():
        if register.feature:  # Only later cards have it.
            continue
        offsets = register.offset + 4 * np.arange(register.words)
        is_stored = register.offset > reg.FTRIANGLE_CMD.offset and register not in (reg.CLUT_DATA, reg.DAC_DATA)
        if register.owner == reg.Owner.FBI and register.writable and is_stored:
            yield _writes(offsets, state["fbi"][offsets // 4])
        elif register.owner == reg.Owner.TMU:
            yield from (_writes(offsets | reg.TO_TMU0 << tmu, state["tmu"][tmu, offsets // 4]) for tmu in range(tmus))

    entry = np.arange(256)
    for tmu in range(tmus):
        addresses = reg.NCC_TABLE0.offset + 4 * (4 + entry % 2) | reg.TO_TMU0 << tmu
        yield _writes(addresses, 1 << 31 | entry // 2 << 24 | state["palette"][tmu])
    yield _set(reg.NOP_CMD, reset_counters=1)
