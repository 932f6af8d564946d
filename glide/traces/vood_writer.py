"""Register traces from what a chip's tap records.

The format has only writes. It cannot reset the card, set initEnable or restore a snapshot, so the writer follows the
card that a reader will have, and makes writes that have the same effect on every later frame.
"""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.errors import TraceError
from glide.traces.vood import RECORD, WRITE_KINDS, pack_header
from hw import ACCESS, AccessKind, Chip, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, draws, lfb_writes, writes_to
from hw.cards import DEFAULT_CARD, CardSpec
from hw.model.parameters import PARAMETERS, parameter_value
from hw.model.state import RegisterFile, reset_snapshot
from hw.snapshot import SLOTS

_INIT_REGISTERS = (reg.FBI_INIT0, reg.FBI_INIT1, reg.FBI_INIT2, reg.FBI_INIT3, reg.FBI_INIT4)

# A layout in which the three buffers follow one another without a gap, and reach all of the largest memory.
_STRIDE, _ROWS = 960, 960
_LEVEL_BYTES = 2 * 256 * 256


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
    """Exact, but for an S, T or W start that sub-pixel correction has left with more bits than any write can load."""
    yield _writes(reg.VERTICES.offset + 4 * np.arange(6), state["vertices"] & 0xFFFF)
    for part, register in ("start", reg.STARTS), ("step_x", reg.STEPS_X), ("step_y", reg.STEPS_Y):
        for slot, value in zip(SLOTS, state[part].tolist(), strict=True):
            name, tmu = slot[0], slot[1:]
            address = register.offset + 4 * PARAMETERS.index(name) + (reg.TO_TMU0 << int(tmu) if tmu else reg.TO_FBI)
            fixed = value // parameter_value(name, 1, is_float=False) & 0xFFFFFFFF
            if parameter_value(name, fixed, is_float=False) == value:
                yield _writes(address, fixed)
            else:
                huge = abs(value) == 2**63 - 1
                single = np.float32(np.copysign(np.inf, value) if huge else value / 2**32)
                yield _writes(address + reg.FLOAT_TWIN, single.view(np.uint32))


def _register_writes(state: NDArray[np.void], tmus: int) -> Iterator[Accesses]:
    yield _set(reg.FBI_INIT1, video_reset=0)
    yield _writes(reg.CLUT_DATA.offset, np.arange(33) << 24 | state["gamma"][:33])

    # The picture's size is taken only while all three registers are non-zero, and then outlasts them.
    size = reg.VIDEO_DIMENSIONS.encode(width=min(int(state["width"]), 1023), height=min(int(state["height"]), 1023))
    yield _writes([reg.VIDEO_DIMENSIONS.offset, reg.H_SYNC.offset, reg.V_SYNC.offset], [size | 1 << 31, 1, 1])
    yield _writes([reg.H_SYNC.offset, reg.V_SYNC.offset], 0)

    for register in reg.REGISTERS.values():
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


def _is_triple(state: NDArray[np.void]) -> int:
    return RegisterFile(state["fbi"])[reg.FBI_INIT2].triple_buffer


class RegisterWriter:
    """Writes to `stream` at once and never seeks, so there is nothing to close."""

    def __init__(self, stream: BinaryIO, card: CardSpec = DEFAULT_CARD) -> None:
        self._stream, self._tmus = stream, card.tmus
        self._is_new = True
        self._init_enable = 0
        # The reader's card, but for what is drawn on it.
        self._card = Chip(card=card, threads=1)
        self._card.set_init_enable(1)
        # Set while the reader's colour buffers have other numbers than the tapped card's: to the triple-buffer bit
        # under which that cannot be seen.
        self._renumbered_for: int | None = None
        stream.write(pack_header(card))

    def write(self, accesses: Accesses) -> None:
        """Append an `ACCESS` array."""
        start = 0
        for index in np.flatnonzero(np.isin(accesses["kind"], (AccessKind.INIT_ENABLE, AccessKind.RESET))).tolist():
            self._write_plain(accesses[start:index])
            start = index + 1
            if accesses["kind"][index] == AccessKind.INIT_ENABLE:
                self._init_enable = int(accesses["value"][index])
            elif self._is_new:
                self._init_enable = 0
            else:
                self.write_snapshot(reset_snapshot(self._card.card))
        self._write_plain(accesses[start:])

    def write_snapshot(self, snapshot: Snapshot) -> None:
        """Append writes after which the card draws as if it had restored `snapshot`. Its counters start at zero."""
        self._emit(_set(reg.FBI_INIT2, triple_buffer=0))
        current = self._card.snapshot()
        front = int(current.state["front"])
        parts = list(_frame_memory_writes(self._renumber(snapshot, front, int(current.state["back"])), front))
        for tmu in range(self._tmus):
            parts += _texture_memory_writes(tmu, current.texture_memory[tmu], snapshot.texture_memory[tmu])
        parts += _parameter_writes(snapshot.state)
        parts += _register_writes(snapshot.state, self._tmus)
        self._emit(np.concatenate(parts))
        self._init_enable = int(snapshot.state["init_enable"])

    def _renumber(self, snapshot: Snapshot, front: int, back: int) -> NDArray[np.uint16]:
        """The snapshot's frame-buffer memory, with its front and back buffers moved to those of the reader's card.

        Only a swap could change the card's own numbers, and a reader would take that for a frame.
        """
        state, memory = snapshot.state, snapshot.frame_memory
        buffers = 3 if _is_triple(state) else 2
        shift = (front - int(state["front"])) % buffers
        if (int(state["back"]) + shift) % buffers != back:
            raise _triple_buffer_error()
        self._renumbered_for = _is_triple(state) if shift else None
        words = 2048 * RegisterFile(state["fbi"])[reg.FBI_INIT2].buffer_pages
        padded = np.pad(memory, (0, max(0, buffers * words - len(memory))))
        padded[: buffers * words] = np.roll(padded[: buffers * words], shift * words)
        return padded[: len(memory)]

    def _write_plain(self, accesses: Accesses) -> None:
        ignored = (accesses["kind"] == AccessKind.WRITE_16) & ~lfb_writes(accesses)
        if not self._init_enable & 1:
            ignored |= writes_to(accesses, *_INIT_REGISTERS)
        self._emit(accesses[~ignored])
        swapped = self._renumbered_for is not None and writes_to(accesses, reg.SWAPBUFFER_CMD).any()
        if swapped and _is_triple(self._card.state) != self._renumbered_for:
            raise _triple_buffer_error()

    def _emit(self, accesses: Accesses) -> None:
        self._is_new &= not len(accesses)
        self._card.play(accesses[~draws(accesses)])
        records = np.zeros(len(accesses), RECORD)
        address = accesses["address"] % reg.WINDOW_BYTES
        for kind, (access, space, mask) in enumerate(WRITE_KINDS.tolist()):
            records["kind"][(accesses["kind"] == access) & (address | mask == space | mask)] = kind
        records["address"] = address & WRITE_KINDS["mask"][records["kind"]]
        records["value"], records["repeats"] = accesses["value"], 1
        self._stream.write(records.tobytes())


def _triple_buffer_error() -> TraceError:
    return TraceError(
        "a register trace cannot reopen the screen to or from triple buffering at this frame, because only a swap "
        "could renumber the buffers. Trim the trace to the frames of one screen first."
    )
