"""Finds the draw after which two traces' buffers part, by playing the frame again one draw at a time.

The two need not make the same calls. One may have more state calls, or draw in many calls what the other draws in one,
so a side that merely lags is let catch up.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from glide.compare.calls import name_call
from glide.compare.findings import word_finding
from glide.compare.results import CallDifference, Parting, TraceCall
from glide.compare.rules import Rules
from glide.compare.settings import different_registers, different_textures
from glide.compare.shot import Words
from glide.compare.sides import TraceSide
from glide.inspect.follow import seek_frame
from glide.inspect.steps import Step, bus_steps, steps
from glide.traces import Bookmark, CallPlayer, Player, Reached, open_player
from hw import Chip
from hw.chip import BufferName

Buffers = dict[BufferName, Words]

_SECONDS_BETWEEN_MARKS = 0.5
_PLAY_TO_MARK_RATIO = 12  # So that bookmarks add under a tenth to the time.


class Trail:
    """Keeps a recent bookmark in both traces, so that a late frame can be played again without those before it."""

    def __init__(self, a: TraceSide, b: TraceSide, offset: int) -> None:
        self.sides, self.offset = (a, b), offset
        self.marks: list[Bookmark] = []
        self._next_mark = time.process_time() + _SECONDS_BETWEEN_MARKS

    def mark(self) -> None:
        """Both players have just finished a frame."""
        if (start := time.process_time()) >= self._next_mark:
            self.marks = [side.player.bookmark() for side in self.sides]
            end = time.process_time()
            self._next_mark = end + max(_SECONDS_BETWEEN_MARKS, _PLAY_TO_MARK_RATIO * (end - start))

    @contextmanager
    def players(self, from_mark: bool) -> Iterator[tuple[Player, Player]]:
        """New players, at the start of frames that go together."""
        with ExitStack() as stack:
            a, b = (
                stack.enter_context(
                    open_player(side.name, threads=side.threads, on_mismatch=lambda message: None, start=mark)
                )
                for side, mark in zip(self.sides, self.marks if from_mark else (None, None), strict=True)
            )
            seek_frame(a, max(self.offset, 0))
            seek_frame(b, max(-self.offset, 0))
            yield a, b


def find_parting(trail: Trail, frame: int, calls: CallDifference | None, rules: Rules) -> Parting | None:
    """The parting that leads to a frame's difference: the first since the buffers were last alike between frames.

    There is none if they never were, as when one trace was trimmed out of the other.
    """
    same_until = calls.a.index if calls and calls.a else 0
    for from_mark in (True, False) if trail.marks else (False,):
        with trail.players(from_mark) as (a, b):
            since = _last_agreement(a, b, frame, rules)
            if since == frame:
                return _search(a, b, frame, same_until, rules)
        if since is not None:
            with trail.players(from_mark) as (a, b):
                seek_frame(a, since)
                seek_frame(b, since - trail.offset)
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
        if not word_finding("aux" if name == "aux" else "color", a[name], b[name], rules).measure(rules).equal:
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


def _last_agreement(a: Player, b: Player, frame: int, rules: Rules) -> int | None:
    """Play to the start of `frame`. Gives the last frame at whose start the buffers were alike."""
    since = None
    while True:
        if not _are_apart(_read(a.chip, a.has_aux, rules), _read(b.chip, b.has_aux, rules), rules):
            since = a.frame_number
        if a.frame_number >= frame or Reached.END in (a.advance(), b.advance()):
            return since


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


def _search(a: Player, b: Player, last_frame: int, same_until: int, rules: Rules) -> Parting | None:
    by_call = isinstance(a, CallPlayer) and isinstance(b, CallPlayer)
    for frame in range(a.frame_number, last_frame + 1):
        if same_until > a.index and Reached.FRAME in (a.advance(same_until), b.advance(same_until)):
            continue
        if parting := _search_frame(_Walker(a, by_call, rules), _Walker(b, by_call, rules), frame, rules):
            return parting
    return None


def _search_frame(a: _Walker, b: _Walker, frame: int, rules: Rules) -> Parting | None:
    while True:
        agreed = a.buffers
        if not a.advance() | b.advance():
            return None
        if not _are_apart(a.buffers, b.buffers, rules):
            continue
        settings = list(different_registers(a.state, b.state)) if a.step and b.step else []
        parting = Parting(frame, a.call(), b.call(), settings)
        while _are_apart(a.buffers, b.buffers, rules):
            behind = a if _lags(a.buffers, b.buffers, agreed) else b if _lags(b.buffers, a.buffers, agreed) else None
            if not behind or not behind.advance():
                return replace(parting, settings=[*settings, *different_textures(a.chip, b.chip)])
