"""A frame, one draw at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from glide.api.schema import Role
from glide.inspect.calls import VertexLayout
from glide.traces import CallPlayer, LoggedCall, Player, Reached
from glide.traces.search import calls_with, count_calls
from hw import Chip, Snapshot
from hw.accesses import Accesses, draws, lfb_writes, triangles

_CHANGE_PIXELS = frozenset({Role.DRAW, Role.CLEAR, Role.STORE, Role.OPEN, Role.RESTORE})

# These bound what the tap holds.
_CALLS_AT_ONCE = 512
_RECORDS_AT_ONCE = 65536

_LFB_ROW_SHIFT = 11
_RECORDS_A_TRIANGLE = 16


class Step(NamedTuple):
    """A draw that `chip` has just made. `what` names it. On the bus there is no `call`, only its number."""

    chip: Chip
    number: int
    what: str
    call: LoggedCall | None = None
    layout: VertexLayout | None = None


def steps(player: Player) -> Iterator[Step]:
    """Play the rest of a frame, pausing after each call that can change pixels, or as `bus_steps` if it has none."""
    if not isinstance(player, CallPlayer):
        yield from bus_steps(player)
        return
    frame = player.frame_number
    while player.frame_number == frame and (played := player.step()):
        logged, _ = played
        if logged.call.role in _CHANGE_PIXELS:
            yield Step(player.chip, logged.index, logged.call.name, logged, player.driver.vertex_layout)


def skip_draws(player: Player, count: int) -> Reached:
    """Play so many of the draws at which `steps` would pause, at full speed. For a register trace, roughly so many."""
    if not isinstance(player, CallPlayer):
        return player.advance(player.index + count * _RECORDS_A_TRIANGLE)
    while records := player.unplayed():
        ends = [end for _, end in islice(calls_with(records, player.trace.api, *_CHANGE_PIXELS), count)]
        count -= len(ends)
        reached = player.advance(player.index + count_calls(records if count else records[: ends[-1]]))
        if reached is not Reached.INDEX or not count:
            return reached
    return Reached.END


def bus_steps(player: Player) -> Iterator[Step]:
    """Play the rest of a frame, pausing after each triangle, fill or row of LFB writes. A second card lags for that."""
    chip = Chip(card=player.chip.card, threads=1)
    chip.restore(player.chip.snapshot())
    for accesses in bus_traffic(player):
        if isinstance(accesses, Snapshot):
            chip.restore(accesses)
            yield Step(chip, player.index - 1, "snapshot")
            continue
        is_store, is_triangle = lfb_writes(accesses), triangles(accesses)
        rows = np.where(is_store, accesses["address"] >> _LFB_ROW_SHIFT, 0)
        row_goes_on = is_store & np.append(rows[1:] == rows[:-1], False)
        done = 0
        for last in np.flatnonzero(draws(accesses) & ~row_goes_on).tolist():
            chip.play(accesses[done : last + 1])
            done = last + 1
            what = "triangle" if is_triangle[last] else "the last of a row of LFB writes" if is_store[last] else "fill"
            yield Step(chip, int(accesses["tag"][last]), what)
        chip.play(accesses[done:])


def bus_traffic(player: Player) -> Iterator[Accesses | Snapshot]:
    """Play the rest of a frame, and give all that reaches the chip: accesses, and the snapshots that it takes on."""
    chip, at_once = player.chip, _RECORDS_AT_ONCE
    pending: list[Accesses | Snapshot] = []
    if isinstance(player, CallPlayer):
        at_once = _CALLS_AT_ONCE
        player.on_restore = lambda index: pending.extend([chip.drain_tap(), chip.snapshot()])
    chip.start_tap()
    try:
        reached = Reached.INDEX
        while reached is Reached.INDEX:
            reached = player.advance(player.index + at_once)
            pending.append(chip.drain_tap())
            yield from (part for part in pending if isinstance(part, Snapshot) or len(part))
            pending.clear()
    finally:
        chip.stop_tap()
        if isinstance(player, CallPlayer):
            player.on_restore = None
