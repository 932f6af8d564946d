"""Divides a frame's rows into groups: the draws that share a state, after the calls that set it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.inspector.rows import RowKind

NO_STATE = -1


class Group(NamedTuple):
    """`kind` is that of its draws, or of its last row if it has none."""

    first_row: int
    kind: RowKind
    state: int


def find_groups(kinds: NDArray[np.uint8], states: NDArray[np.int32]) -> list[Group]:
    """`states` has the number of the state under which each row drew, or NO_STATE if nothing of it reached the chip."""
    runs = _runs(kinds.tolist(), states.tolist())

    # Culled draws have no known state. They stay in a group whose state is the same before and after them.
    known = [at for at, run in enumerate(runs) if run.state != NO_STATE or run.kind != RowKind.DRAW]
    for before, after in pairwise(known):
        if runs[before][1:] == runs[after][1:] and runs[before].kind == RowKind.DRAW:
            runs[before + 1 : after] = [runs[before]] * (after - before - 1)
    return [run for at, run in enumerate(runs) if not at or run[1:] != runs[at - 1][1:]]


def _runs(kinds: list[int], states: list[int]) -> list[Group]:
    """Each run is some rows that do not draw, and then draws of one kind and state."""
    runs: list[Group] = []
    start, has_draws = 0, False
    for row, (kind, state) in enumerate(zip(kinds, states, strict=True)):
        if kind < RowKind.DRAW:
            if has_draws:
                start, has_draws = row, False
        elif not has_draws:
            runs.append(Group(start, RowKind(kind), state))
            has_draws = True
        elif kind == runs[-1].kind and runs[-1].state == NO_STATE:
            runs[-1] = runs[-1]._replace(state=state)
        elif kind != runs[-1].kind or state not in (NO_STATE, runs[-1].state):
            runs.append(Group(row, RowKind(kind), state))
    if kinds and not has_draws:
        runs.append(Group(start, RowKind(kinds[-1]), NO_STATE))
    return runs
