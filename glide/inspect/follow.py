"""Stopping between any two bus accesses of a trace, even within one call.

A player runs ahead at full speed with its tap on. A second card plays what the tap records, and pauses only where a
watcher asks.
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glide.api.stream import HEADER, Bytes
from glide.errors import UsageError
from glide.files import StrPath
from glide.traces import Batch, Bookmark, CallPlayer, LoggedCall, Player, Reached, RegisterPlayer, open_player
from glide.traces.search import end_of_call
from hw import Chip, Snapshot
from hw.accesses import Accesses, Mask

# These bound what the tap holds.
_CALL_BYTES_AT_ONCE = 256 << 10
_RECORDS_AT_ONCE = 4096


def open_quietly(
    path: StrPath, *, threads: int | None = None, start: Bookmark | None = None
) -> CallPlayer | RegisterPlayer:
    """A player that lets logged results differ: that is for `replay` to report."""
    return open_player(path, threads=threads, on_mismatch=lambda message: None, start=start)


def refuse_pipe(path: StrPath) -> None:
    """For a tool that reads its trace twice."""
    if Path(path).is_fifo():
        raise UsageError(f"{path}: this trace has to be read twice, which a pipe does not allow. Save it to a file.")


def no_such_frame(player: Player, frame: int) -> UsageError:
    """For a player that has reached the end."""
    last = player.frame_number - 1
    has = f"its last is frame {last}" if last >= 0 else "it never swaps"
    return UsageError(f"{player.trace.name}: the trace does not finish a frame {frame}: {has}")


def seek_frame(player: Player, frame: int) -> bool:
    """Play to the start of a frame, if the trace gets there."""
    if frame < 0:
        raise UsageError(f"frames count from 0, so there is no frame {frame}")
    while player.frame_number < frame:
        if player.advance() is Reached.END:
            return False
    return True


class PlayedCall(NamedTuple):
    number: int
    batch: Batch
    start: int
    end: int

    @property
    def records(self) -> Bytes:
        return memoryview(self.batch.records)[self.start : self.end]

    @property
    def opcode(self) -> int:
        return int(HEADER.unpack_from(self.batch.records, self.start)[0])


def _split(batch: Batch) -> Iterator[PlayedCall]:
    number, start = batch.first_index, 0
    while start < len(batch.records):
        end = end_of_call(batch.records, start)
        yield PlayedCall(number, batch, start, end)
        number, start = number + 1, end


class Watcher:
    def note_calls(self, calls: list[PlayedCall]) -> None:
        """Told of the calls behind the accesses that come next."""

    def pick(self, accesses: Accesses) -> Mask:
        """Shown every access in turn. Says which of them to pause before."""
        return np.zeros(len(accesses), bool)

    def visit(self, follower: "Follower", access: Accesses) -> None:
        """The follower's card is about to make `access`, an array of one."""

    def note_restore(self, follower: "Follower", snapshot: Snapshot, index: int) -> None:
        """The follower's card is about to take on a snapshot."""


class Follower:
    """Follows `player` from where it stands. `frame` is the number of the frame that `card` is drawing."""

    def __init__(self, player: Player, *watchers: Watcher) -> None:
        self.player = player
        self.frame = player.frame_number
        self.card = Chip(card=player.chip.card, threads=1)
        self.card.restore(player.chip.snapshot())
        self._watchers = watchers
        self._ahead: deque[PlayedCall] = deque()
        self._calls: list[PlayedCall] = []
        player.chip.start_tap()
        if isinstance(player, CallPlayer):
            self._ahead.extend(call for call in _split(player.batch) if call.number >= player.index)

    def advance(self, until: int | None = None) -> Reached:
        """As `Player.advance`. Before a TraceError, the watchers see all that was sound."""
        while True:
            self.frame = self.player.frame_number
            stop = self._next_stop()
            try:
                reached = self._play(stop if until is None else min(stop, until))
            finally:
                self._catch_up()
            if reached is not Reached.INDEX or (until is not None and self.player.index >= until):
                return reached

    def call(self, index: int) -> LoggedCall | None:
        """The call behind an access that is being visited, by its tag. A register trace has none."""
        if not isinstance(self.player, CallPlayer):
            return None
        played = self._calls[index - self._calls[0].number]
        return self.player.trace.call_at(played.batch, played.start, index)

    def _play(self, until: int) -> Reached:
        player = self.player
        if not isinstance(player, CallPlayer):
            return player.advance(until)
        player.on_batch, player.on_restore = lambda batch: self._ahead.extend(_split(batch)), self._restore
        try:
            return player.advance(until)
        finally:  # A reference cycle would keep both cards' memory long after their use.
            player.on_batch = player.on_restore = None

    def _next_stop(self) -> int:
        if not isinstance(self.player, CallPlayer):
            return self.player.index + _RECORDS_AT_ONCE
        stop, size = self.player.index + 1, 0
        for call in self._ahead:
            stop, size = call.number + 1, size + call.end - call.start
            if size > _CALL_BYTES_AT_ONCE:
                break
        return stop

    def _catch_up(self) -> None:
        self._calls = []
        while self._ahead and self._ahead[0].number < self.player.index:
            self._calls.append(self._ahead.popleft())
        for watcher in self._watchers:
            watcher.note_calls(self._calls)

        accesses, done = self.player.chip.drain_tap(), 0
        picks = np.array([watcher.pick(accesses) for watcher in self._watchers])
        for position in np.flatnonzero(picks.any(axis=0)).tolist():
            self.card.play(accesses[done:position])
            done = position
            for watcher, picked in zip(self._watchers, picks[:, position], strict=True):
                if picked:
                    watcher.visit(self, accesses[position : position + 1])
        self.card.play(accesses[done:])

    def _restore(self, index: int) -> None:
        self._catch_up()
        snapshot = self.player.chip.snapshot()
        for watcher in self._watchers:
            watcher.note_restore(self, snapshot, index)
        self.card.restore(snapshot)
