"""Plays a register trace straight onto the bus."""

import numpy as np
from numpy.typing import NDArray

from glide.traces import vood
from glide.traces.player import Bookmark, Player, Reached
from glide.traces.registers import RegisterTrace
from hw import ACCESS, Snapshot
from hw.accesses import draws
from hw.cards import CardSpec


class RegisterPlayer(Player):
    trace: RegisterTrace

    def __init__(self, trace: RegisterTrace, card: CardSpec, threads: int | None = None) -> None:
        super().__init__(trace.new_chip(threads, card))
        self.trace = trace
        self._stretches = trace.stretches()
        self._stretch = vood.Stretch(np.empty(0, ACCESS), ends_frame=False)
        self._index = 0
        self._drawn = False
        if trace.state:
            self._note_screen()

    @property
    def index(self) -> int:
        return self._index

    @property
    def has_unfinished_frame(self) -> bool:
        return self._drawn

    def advance(self, until: int | None = None) -> Reached:
        while True:
            accesses, ends_frame = self._stretch
            count = len(accesses) if until is None else int(np.searchsorted(accesses["tag"], until))
            self._play(accesses[:count])
            self._stretch = vood.Stretch(accesses[count:], ends_frame and count < len(accesses))
            if count < len(accesses):
                self._index = int(accesses["tag"][count])
                return Reached.INDEX
            if ends_frame:
                self.frame_number += 1
                self._drawn = False
                self._note_screen()
                return Reached.FRAME
            stretch = next(self._stretches, None)
            if stretch is None:
                return Reached.END
            self._stretch = stretch

    def bookmark(self) -> Bookmark:
        return Bookmark(self.frame_number, self.index, self.chip.snapshot())

    def _jump_to(self, bookmark: Bookmark) -> None:
        frame_ends = (stretch for stretch in self._stretches if stretch.ends_frame)
        for _ in range(bookmark.frame_number):
            next(frame_ends, None)
        assert isinstance(bookmark.state, Snapshot)
        self.chip.restore(bookmark.state)
        self._index = bookmark.next_index

    def _play(self, accesses: NDArray[np.void]) -> None:
        if len(accesses):
            self.chip.play(accesses)
            self._index = int(accesses["tag"][-1]) + 1
            self._drawn = self._drawn or bool(draws(accesses).any())
