"""Writes a register trace from what a chip's tap records.

The format has only writes. It cannot reset the card, set initEnable or restore a snapshot. So the writer keeps the
chip that a reader will have, and makes writes that have the same effect on it.
"""

from typing import BinaryIO, Literal

import numpy as np

from glide.errors import TraceError, UsageError
from glide.traces.byte_writer import ByteWriter
from glide.traces.vood.chip_field import Tmu0Restorer
from glide.traces.vood.layout import END_MARK, RECORD, WRITE_KINDS, pack_header, why_unsupported
from hw import AccessKind, Chip, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, draws, lfb_writes, writes_to
from hw.cards import DEFAULT_CARD, CardSpec

_INIT_REGISTERS = (reg.FBI_INIT0, reg.FBI_INIT1, reg.FBI_INIT2, reg.FBI_INIT3, reg.FBI_INIT4)


class RegisterWriter:
    """Writes to `stream` at once, and never seeks. The header of a `live` trace promises an end mark.

    Writes cannot restore every snapshot exactly. So from the first snapshot on, each frame is drawn both from the
    snapshot and from the writes, and TraceError is raised if the two differ. `name` is for that message.
    """

    def __init__(
        self,
        stream: BinaryIO | ByteWriter,
        card: CardSpec = DEFAULT_CARD,
        *,
        name: str = "register trace",
        live: bool = False,
    ) -> None:
        if reason := why_unsupported(card):
            raise UsageError(f"{name}: {reason}")
        stream.write(pack_header(card, has_end_mark=live))
        self._stream, self._card, self._name, self._live = stream, card, name, live
        self._is_empty = True
        self._init_enable = 0
        self._frames = 0
        self._has_unfinished_frame = False
        self._tmu0_restorer = Tmu0Restorer()
        self._reader_chip = Chip(card=card, threads=1)  # It skips the draws until there is a reference chip.
        self._reader_chip.set_init_enable(1)
        self._reference_chip: Chip | None = None

    def write(self, accesses: Accesses) -> None:
        """Append an `ACCESS` array."""
        start = 0
        for index in np.flatnonzero(np.isin(accesses["kind"], (AccessKind.INIT_ENABLE, AccessKind.RESET))).tolist():
            self._write_bus_accesses(accesses[start:index])
            start = index + 1
            if accesses["kind"][index] == AccessKind.INIT_ENABLE:
                self._init_enable = int(accesses["value"][index])
            elif self._is_empty:
                self._init_enable = 0
            else:
                with Chip(card=self._card, threads=1) as new_chip:
                    self.write_snapshot(new_chip.snapshot())
        self._write_bus_accesses(accesses[start:])

    def write_snapshot(self, snapshot: Snapshot) -> None:
        """Append writes after which the card draws as if it had restored `snapshot`. Its counters start at zero."""
        # This brings in the plain model, which a replay does not need.
        from glide.traces.vood.snapshot_writes import end_triple_buffering, writes_between

        self._reference_chip = self._reference_chip or Chip(card=self._card, threads=1)
        self._reference_chip.restore(snapshot)
        self._reference_chip.set_init_enable(1)
        self._emit(end_triple_buffering())
        self._emit(writes_between(self._reader_chip.snapshot(), snapshot))
        self._init_enable = int(snapshot.state["init_enable"])
        self._has_unfinished_frame = False

    def finish(self) -> None:
        """Check what was drawn after the last swap, and mark the end of a live trace."""
        if self._has_unfinished_frame:
            self._check_frame()
            self._check_frame("back")
        if self._live:
            self._stream.write(END_MARK)

    def close(self) -> None:
        """Free the chips. The stream stays open."""
        self._reader_chip.close()
        if self._reference_chip:
            self._reference_chip.close()

    def _write_bus_accesses(self, accesses: Accesses) -> None:
        ignored = (accesses["kind"] == AccessKind.WRITE_16) & ~lfb_writes(accesses)
        if not self._init_enable & 1:
            ignored |= writes_to(accesses, *_INIT_REGISTERS)
        accesses = accesses[~ignored]
        *frames, rest = np.split(accesses, np.flatnonzero(writes_to(accesses, reg.SWAPBUFFER_CMD)) + 1)
        for frame in frames:
            self._emit_and_follow(frame)
            self._check_frame()
            self._frames += 1
            self._has_unfinished_frame = False
        if len(rest):
            self._emit_and_follow(rest)
            self._has_unfinished_frame |= bool(draws(rest).any())

    def _emit_and_follow(self, accesses: Accesses) -> None:
        self._emit(accesses)
        if self._reference_chip:
            self._reference_chip.play(accesses)

    def _check_frame(self, buffer: Literal["front", "back"] = "front") -> None:
        if not self._reference_chip:
            return
        written, wanted = self._reader_chip.frame(buffer), self._reference_chip.frame(buffer)
        if not all(np.array_equal(getattr(written, part), getattr(wanted, part)) for part in ("color", "aux", "gamma")):
            raise TraceError(
                f"{self._name}: frame {self._frames} would change, because bus writes cannot restore all of the state "
                "that it is drawn from. That can happen when a screen is reopened to or from triple buffering. "
                "Trim the trace to the frames of one screen, or keep it as a .gtrace."
            )

    def _emit(self, accesses: Accesses) -> None:
        self._is_empty = False
        accesses = self._tmu0_restorer.apply(accesses)
        self._reader_chip.play(accesses if self._reference_chip else accesses[~draws(accesses)])
        records = np.zeros(len(accesses), RECORD)
        address = accesses["address"] % reg.WINDOW_BYTES
        for kind, (access, space, mask) in enumerate(WRITE_KINDS.tolist()):
            records["kind"][(accesses["kind"] == access) & (address | mask == space | mask)] = kind
        records["address"] = address & WRITE_KINDS["mask"][records["kind"]]
        records["value"], records["repeats"] = accesses["value"], 1
        self._stream.write(records.tobytes())
