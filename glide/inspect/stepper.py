"""Stops between any two bus accesses of a trace, even inside one call.

The player runs ahead at full speed with its tap on. The stepper plays what the tap recorded on a second chip, and
pauses only where a watcher asks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from glide.traces import LoggedCall, Player, Traffic
from glide.traces.search import skip_calls
from glide.traces.setters import LastCall, LastCalls
from hw import AccessKind, Chip, Snapshot
from hw.accesses import Accesses, Mask, downloads, draws
from hw.cards import CardSpec
from hw.model.state import ChipState, reset_snapshot


def registers_of(chip: Chip) -> ChipState:
    """A chip's state for the model's functions. Its memories are blank, because copying them is slow."""
    return ChipState(replace(_blank(chip.card), state=chip.state))


@lru_cache(maxsize=2)
def _blank(card: CardSpec) -> Snapshot:
    return reset_snapshot(card)


class Watcher:
    """Looks at the chip just before the accesses that it picks."""

    def pick(self, traffic: Traffic) -> Mask:
        """Is shown all traffic in turn, and marks the accesses to pause before."""
        return np.zeros(len(traffic.accesses), bool)

    def visit(self, stepper: "BusStepper", access: Accesses) -> None:
        """The stepper's chip is about to make `access`, which is an array of one."""

    def visit_snapshot(self, stepper: "BusStepper", snapshot: Snapshot, index: int) -> None:
        """The stepper's chip is about to restore `snapshot`, which is the call of that index."""


class BusStepper:
    """Starts from the player's present state. It must then be given all of the player's traffic, in order."""

    def __init__(self, player: Player) -> None:
        self.chip = Chip(card=player.card, threads=1)
        self._scratch: Snapshot | None = None
        self.follow(player)

    def follow(self, player: Player) -> None:
        """Start again from the present state of a player of the same card."""
        self._scratch = player.chip.snapshot(reuse=self._scratch)
        self.chip.restore(self._scratch)
        self._is_scratch_current = True  # Its memories are still those of the second chip.
        self.api, self._player = player.api, player
        self._traffic: Traffic | None = None
        self._last_calls = player.last_calls()  # These are as they were before the present traffic.

    def scratch_snapshot(self) -> Snapshot:
        """A quick snapshot of the second chip. The caller may change it, and the next one overwrites it."""
        if self._scratch and self._is_scratch_current:
            self._scratch = replace(self._scratch, state=self.chip.state)
        else:
            self._scratch = self.chip.snapshot(reuse=self._scratch)
        self._is_scratch_current = False
        return self._scratch

    def close(self) -> None:
        self.chip.close()
        self._scratch = self._traffic = None

    @property
    def frame(self) -> int:
        """The number of the frame that the second chip is drawing."""
        return self._traffic.frame if self._traffic else self._player.frame_number

    @property
    def registers(self) -> ChipState:
        """The second chip's state, without its memories."""
        return registers_of(self.chip)

    def call(self, index: int) -> LoggedCall | None:
        """The call behind an access of the present traffic, by its tag. A register trace has none."""
        return self._player.call_in(self._traffic.calls, index) if self._traffic else None

    def last_calls(self, index: int) -> list[LastCall]:
        """What the player's method of this name gave at the call of that index, which is in the present traffic."""
        last_calls, api = LastCalls(self._last_calls, self.frame), self.api
        if self._traffic and api:
            records, first, lines = self._traffic.calls
            last_calls.add_calls(api, memoryview(records)[: skip_calls(records, index - first)], first, lines)
        elif self._traffic:
            last_calls.add_accesses(self._traffic.accesses[self._traffic.accesses["tag"] <= index], self.frame)
        return last_calls.at()

    def pauses(self, traffic: Traffic, positions: Sequence[int]) -> Iterator[int]:
        """Make the traffic's accesses. It yields each position when just so many have been made."""
        self._traffic, done = traffic, 0
        for position in positions:
            self._play(traffic.accesses[done:position])
            done = position
            yield position
        self._play(traffic.accesses[done:])
        self._is_scratch_current &= not traffic.snapshot
        self._last_calls = self._player.last_calls()

    def show(self, traffic: Traffic, watchers: Sequence[Watcher]) -> None:
        """Play all of the traffic, and let each watcher visit the accesses that it picks."""
        picks = np.array([watcher.pick(traffic) for watcher in watchers])
        for position in self.pauses(traffic, np.flatnonzero(picks.any(axis=0)).tolist()):
            for watcher, picked in zip(watchers, picks[:, position], strict=True):
                if picked:
                    watcher.visit(self, traffic.accesses[position : position + 1])
        if traffic.snapshot:
            for watcher in watchers:
                watcher.visit_snapshot(self, traffic.snapshot, self._player.index - 1)
            self.chip.restore(traffic.snapshot)

    def _play(self, accesses: Accesses) -> None:
        self.chip.play(accesses)
        if self._is_scratch_current:
            changes_memory = draws(accesses) | downloads(accesses) | (accesses["kind"] == AccessKind.RESET)
            self._is_scratch_current = not changes_memory.any()
