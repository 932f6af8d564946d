"""Plays a register trace straight onto the bus."""

import numpy as np
from numpy.typing import NDArray

from glide.traces.player import NO_ACCESSES, NO_CALLS, Bookmark, PlayedCall, Player, Reached, Traffic, UpcomingDraws
from glide.traces.registers import RegisterTrace
from hw.accesses import Accesses, Mask, draws, lfb_writes
from hw.cards import CardSpec
from hw.registers import WIDE_LFB_SPACE

FIRST_RECORD = 1  # Index 0 is the write to initEnable that every register trace implies.

_LFB_ROW_BYTES = 2048


def draw_ends(accesses: Accesses) -> Mask:
    """Marks each triangle, each fill, and the last write of each row of LFB writes."""
    is_store, address = lfb_writes(accesses), accesses["address"]
    rows = np.where(is_store, address // np.where(address < WIDE_LFB_SPACE, _LFB_ROW_BYTES, 2 * _LFB_ROW_BYTES), 0)
    row_goes_on = is_store & np.append(rows[1:] == rows[:-1], False)
    ends: Mask = draws(accesses) & ~row_goes_on
    return ends


class RegisterPlayer(Player):
    trace: RegisterTrace

    # What is left of the run of accesses that was read last. The draws are found only when they are asked for.
    _unplayed: Accesses
    _tags: NDArray[np.int64]
    _draw_indices: NDArray[np.int64] | None
    _ends_frame: bool

    def __init__(self, trace: RegisterTrace, card: CardSpec, threads: int | None = None) -> None:
        super().__init__(trace.new_chip(threads, card))
        self.trace, self.starts_from_state = trace, trace.state is not None
        self._runs = trace.runs()
        self._index = 0
        self._has_drawn = False
        self._load(NO_ACCESSES, ends_frame=False)
        if self.starts_from_state:
            self._remember_front()

    def close(self) -> None:
        self._runs = iter(())
        self._load(NO_ACCESSES, ends_frame=False)
        super().close()

    @property
    def index(self) -> int:
        return self._index

    @property
    def has_unfinished_frame(self) -> bool:
        return self._has_drawn

    def play_call(self) -> PlayedCall | None:
        """Records that write nothing are passed over."""
        self.advance(FIRST_RECORD)
        if not self._refill():
            return None
        index = int(self._tags[0])
        traffic = self._tap_some(index + 1)
        return PlayedCall(index, traffic.frame, traffic.accesses)

    def upcoming_draws(self, count: int) -> UpcomingDraws | None:
        if not self._refill():
            return None
        if self._draw_indices is None:
            self._draw_indices = np.unique(self._tags[draw_ends(self._unplayed)])
        found = self._draw_indices[np.searchsorted(self._draw_indices, self._tags[0]) :][:count]
        # A swap record that repeats has accesses left when the index has already passed it.
        after_run = max(int(self._tags[-1]), self._index) + 1
        return UpcomingDraws(len(found), int(found[-1]) if len(found) == count else after_run)

    def _play_some(self, until: int | None) -> Reached:
        return self._tap_some(until).reached

    def _tap_some(self, until: int | None, brief: bool = False) -> Traffic:
        frame, reached = self.frame_number, Reached.INDEX
        if not self._refill():
            return Traffic(frame, NO_CALLS, NO_ACCESSES, None, Reached.END)
        after_run = int(self._tags[-1]) + 1
        self._index = after_run if until is None else min(until, after_run)
        count = int(np.searchsorted(self._tags, self._index))
        played, self._unplayed, self._tags = self._unplayed[:count], self._unplayed[count:], self._tags[count:]
        self.chip.play(played)
        self._last_calls.add_accesses(played, frame)
        self._has_drawn = self._has_drawn or bool(draws(played).any())
        if self._ends_frame and not len(self._unplayed):
            self._has_drawn, reached = False, Reached.FRAME
            self._begin_frame(frame + 1)
        return Traffic(frame, NO_CALLS, played, None, reached)

    def _skip_to(self, bookmark: Bookmark) -> bool:
        frames = 0
        while frames < bookmark.frame_number:
            if (run := self._read(self._runs)) is None:
                return False
            frames += run.ends_frame
        self._index = bookmark.next_index
        return True

    def _refill(self) -> bool:
        """Read on until there is an access to play. Returns False at the end."""
        self._check_usable()
        while not len(self._unplayed):
            if (run := self._read(self._runs)) is None:
                return False
            self._load(*run)
        return True

    def _load(self, accesses: Accesses, ends_frame: bool) -> None:
        self._unplayed, self._ends_frame = accesses, ends_frame
        self._tags = accesses["tag"].astype(np.int64)
        self._draw_indices = None
