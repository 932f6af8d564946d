"""Finds the draw after which two traces' buffers part, by playing the frame again one draw at a time.

The two need not make the same calls. One may have more state calls, or draw in many calls what the other draws in one,
so a side that merely lags is let catch up. Looking at the buffers costs far more than most draws, so the search first
closes in by frames, and within a large frame by strides.
"""

from dataclasses import replace
from typing import NamedTuple

from glide.compare.calls import name_call
from glide.compare.diffs import diff_words
from glide.compare.frame_data import Words
from glide.compare.results import CallDifference, Divergence, TraceCall
from glide.compare.rules import Rules
from glide.compare.settings import different_registers, different_textures
from glide.compare.trail import Trail
from glide.inspect.follow import seek_frame
from glide.inspect.steps import Step, bus_steps, skip_draws, steps
from glide.traces import CallPlayer, Player, Reached
from hw import Chip
from hw.chip import BufferName

Buffers = dict[BufferName, Words]

_DRAWS_A_STRIDE = 1024


class _Place(NamedTuple):
    frame: int
    call: int


def find_parting(trail: Trail, frame: int, calls: CallDifference | None, rules: Rules) -> Divergence | None:
    """The parting that leads to a frame's difference: the first since the buffers were last found alike.

    There is none if they never were, as when one trace was trimmed out of the other.
    """
    same_until = calls.a.index if calls and calls.a else 0
    for from_mark in (True, False) if trail.marks else (False,):
        with trail.players(from_mark) as (a, b):
            places = _last_agreement(a, b, frame, rules)
        if places:
            with trail.players(from_mark) as (a, b):
                for player, place in zip((a, b), places, strict=True):
                    seek_frame(player, place.frame)
                    if player.index < place.call:
                        player.advance(place.call)
                return _search(a, b, frame, same_until, rules)
    return None


def _read(chip: Chip, has_aux: bool, rules: Rules) -> Buffers:
    names: list[BufferName] = ["back", "front"] if {"color", "display"} & set(rules.buffers) else []
    names += ["aux"] if has_aux and "aux" in rules.buffers else []
    return {name: chip.buffer(name) for name in names}


def _are_apart(a: Buffers, b: Buffers, rules: Rules) -> bool:
    for name in a.keys() & b.keys():
        if a[name].shape != b[name].shape:
            return True
        if not diff_words("aux" if name == "aux" else "color", a[name], b[name], rules).measure(rules).equal:
            return True
    return False


def _lags(one: Buffers, other: Buffers, agreed: Buffers) -> bool:
    """Whether `one` differs from `other` only where it has not drawn since they agreed."""
    return all(
        name in agreed
        and one[name].shape == other[name].shape == agreed[name].shape
        and not ((one[name] != other[name]) & (one[name] != agreed[name])).any()
        for name in one.keys() & other.keys()
    )


def _last_agreement(a: Player, b: Player, frame: int, rules: Rules) -> list[_Place] | None:
    """Play through A's `frame`. Gives where each player was when the buffers were last found alike."""
    places = None
    while a.frame_number <= frame:
        if not _are_apart(_read(a.chip, a.has_aux, rules), _read(b.chip, b.has_aux, rules), rules):
            places = [_Place(player.frame_number, player.index) for player in (a, b)]
        reached = [skip_draws(player, _DRAWS_A_STRIDE) for player in (a, b)]
        if reached[0] is not reached[1]:
            reached = [p.advance() if at is Reached.INDEX else at for p, at in zip((a, b), reached, strict=True)]
        if Reached.END in reached:
            break
    return places


class _Walker:
    """One side in a frame. `step` is its latest draw, or None once it has made them all."""

    def __init__(self, player: Player, by_call: bool, rules: Rules) -> None:
        self._player, self._rules = player, rules
        self._steps = steps(player) if by_call else bus_steps(player)
        self.step: Step | None = None
        self.chip = player.chip
        self.state = self.chip.state
        self.buffers = _read(self.chip, player.has_aux, rules)

    def advance(self) -> bool:
        self.step = next(self._steps, None)
        if self.step:
            self.chip, self.state = self.step.chip, self.step.chip.state
            self.buffers = _read(self.chip, self._player.has_aux, self._rules)
        return self.step is not None

    def call(self) -> TraceCall | None:
        step, player = self.step, self._player
        if not step:
            return None
        if step.call:
            return name_call(step.call, step.layout)
        return TraceCall(step.number, None, step.what if isinstance(player, CallPlayer) else None, step.what)


def _search(a: Player, b: Player, last_frame: int, same_until: int, rules: Rules) -> Divergence | None:
    by_call = isinstance(a, CallPlayer) and isinstance(b, CallPlayer)
    for frame in range(a.frame_number, last_frame + 1):
        if same_until > a.index and Reached.FRAME in (a.advance(same_until), b.advance(same_until)):
            continue
        if parting := _search_frame(_Walker(a, by_call, rules), _Walker(b, by_call, rules), frame, rules):
            return parting
    return None


def _search_frame(a: _Walker, b: _Walker, frame: int, rules: Rules) -> Divergence | None:
    while True:
        agreed = a.buffers
        if not a.advance() | b.advance():
            return None
        if not _are_apart(a.buffers, b.buffers, rules):
            continue
        settings = list(different_registers(a.state, b.state)) if a.step and b.step else []
        parting = Divergence(frame, a.call(), b.call(), settings)
        while _are_apart(a.buffers, b.buffers, rules):
            behind = a if _lags(a.buffers, b.buffers, agreed) else b if _lags(b.buffers, a.buffers, agreed) else None
            if not behind or not behind.advance():
                return replace(parting, settings=[*settings, *different_textures(a.chip, b.chip)])
