"""A frame, one draw at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glide.api.schema import Role
from glide.traces import CallPlayer, LoggedCall, Player, Reached
from glide.traces.player import VertexLayout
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
    while upcoming := player.upcoming_draws(count):
        count -= upcoming.found
        reached = player.advance(upcoming.next_index + (not count))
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
    for traffic in player.traffic():
        if len(traffic.accesses):
            yield traffic.accesses
        if traffic.snapshot:
            yield traffic.snapshot
