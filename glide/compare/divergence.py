"""Finds the draw after which two traces' buffers differ, by playing the frame again one draw at a time.

The traces need not make the same calls. One may have more state calls, or draw in many calls what the other draws in
one, so a side that is only behind is allowed to catch up. Reading the buffers costs far more than most draws. The
search therefore narrows down by frames first, and then by strides of many draws.
"""

from dataclasses import replace
from typing import NamedTuple

from glide.compare.calls import name_call
from glide.compare.diffs import diff_words
from glide.compare.frame_data import Words
from glide.compare.results import CallDifference, Divergence, Setting
from glide.compare.rules import Rules
from glide.compare.settings import different_registers, different_specs, different_textures
from glide.inspect import Draw, Reached, TraceCursor
from glide.inspect.cursor import frames_back_from
from glide.inspect.state import TraceCall
from hw.chip import BufferName

Buffers = dict[BufferName, Words]

DRAWS_PER_STRIDE = 1024
_FIRST_DRAWS = 3


class _Position(NamedTuple):
    frame: int
    next_index: int


def find_divergence(
    a: TraceCursor, b: TraceCursor, frame: int, offset: int, calls: CallDifference | None, rules: Rules
) -> Divergence | None:
    """The divergence that leads to the difference in A's `frame`: the first since the buffers were last equal.

    B's frame n goes with A's frame n + `offset`. There is no divergence if the buffers were never equal, as when one
    trace was trimmed out of the other. Both cursors are moved.
    """
    last_unsearched = frame
    for start in frames_back_from(frame, max(offset, 0)):
        for cursor, number in (a, start), (b, start - offset):
            cursor.seek_frame(number)
            cursor.bookmark()
        if positions := _last_agreement(a, b, last_unsearched, rules):
            for cursor, position in zip((a, b), positions, strict=True):
                cursor.seek_frame(position.frame)
                cursor.advance(position.next_index)
            return _search(a, b, frame, calls.a.index if calls and calls.a else 0, rules)
        last_unsearched = start - 1
    return None


def _read_buffers(cursor: TraceCursor, rules: Rules) -> Buffers:
    names: list[BufferName] = ["back", "front"] if {"color", "display"} & set(rules.buffers) else []
    names += ["aux"] if cursor.has_aux and "aux" in rules.buffers else []
    return {name: cursor.chip.buffer(name) for name in names}


def _differ(a: Buffers, b: Buffers, rules: Rules) -> bool:
    for name in a.keys() & b.keys():
        if a[name].shape != b[name].shape:
            return True
        if not diff_words("aux" if name == "aux" else "color", a[name], b[name], rules).measure(rules).equal:
            return True
    return False


def _first_pixel(a: Buffers, b: Buffers, rules: Rules) -> tuple[int, int] | None:
    for name in (name for name in a if name in b and a[name].shape == b[name].shape):
        difference = diff_words("aux" if name == "aux" else "color", a[name], b[name], rules).measure(rules)
        if difference.first and not difference.equal:
            return difference.first.x, difference.first.y
    return None


def _is_behind(one: Buffers, other: Buffers, agreed: Buffers) -> bool:
    """Whether `one` differs from `other` only where it has not drawn since they agreed."""
    return all(
        name in agreed
        and one[name].shape == other[name].shape == agreed[name].shape
        and not ((one[name] != other[name]) & (one[name] != agreed[name])).any()
        for name in one.keys() & other.keys()
    )


def _last_agreement(a: TraceCursor, b: TraceCursor, last_frame: int, rules: Rules) -> list[_Position] | None:
    """Play through A's `last_frame`. Returns where each cursor was when the buffers were last found equal."""
    positions, frame, strides = None, a.frame, 0
    while a.frame <= last_frame:
        if not _differ(_read_buffers(a, rules), _read_buffers(b, rules), rules):
            positions = [_Position(cursor.frame, cursor.index) for cursor in (a, b)]
        # Buffers that differ at a frame's start may be equal once its first draws have cleared them.
        frame, strides = a.frame, strides + 1 if a.frame == frame else 1
        draws = 1 if strides <= _FIRST_DRAWS and not positions else DRAWS_PER_STRIDE
        reached = [_stride(a, draws), _stride(b, draws)]
        if reached[0] is not reached[1]:  # One side has finished the frame, so the other must too.
            reached = [side.advance() if at is Reached.INDEX else at for side, at in zip((a, b), reached, strict=True)]
        if Reached.END in reached:
            break
    return positions


def _stride(cursor: TraceCursor, draws: int) -> Reached:
    frame = cursor.frame
    if cursor.step_draw(draws):
        return Reached.INDEX
    return Reached.FRAME if cursor.frame > frame else Reached.END


class _DrawSequence:
    """One side's draws in a frame. `draw` is the latest, or None once all have been made."""

    def __init__(self, cursor: TraceCursor, by_call: bool, rules: Rules) -> None:
        self.cursor, self._rules = cursor, rules
        self._draws = cursor.draws() if by_call else cursor.bus_draws()
        self.draw: Draw | None = None
        self.buffers = _read_buffers(cursor, rules)

    def advance(self) -> bool:
        self.draw = next(self._draws, None)
        if self.draw:
            self.buffers = _read_buffers(self.cursor, self._rules)
        return self.draw is not None

    def call(self) -> TraceCall | None:
        if not (draw := self.draw):
            return None
        if draw.call:
            return name_call(draw.call, draw.vertex_layout)
        return TraceCall(draw.index, None, draw.name if self.cursor.api else None, draw.name)


def _search(a: TraceCursor, b: TraceCursor, last_frame: int, same_until: int, rules: Rules) -> Divergence | None:
    """The calls before index `same_until` are the same in both. On the same card they cannot be the cause."""
    by_call = bool(a.api and b.api)
    same_until = same_until if a.card == b.card else 0
    for frame in range(a.frame, last_frame + 1):
        if same_until > a.index and Reached.FRAME in (a.advance(same_until), b.advance(same_until)):
            continue
        if found := _search_frame(_DrawSequence(a, by_call, rules), _DrawSequence(b, by_call, rules), frame, rules):
            return found
    return None


def _search_frame(a: _DrawSequence, b: _DrawSequence, frame: int, rules: Rules) -> Divergence | None:
    while True:
        agreed = a.buffers
        if not a.advance() | b.advance():
            return None
        if not _differ(a.buffers, b.buffers, rules):
            continue
        divergence = Divergence(
            frame, a.call(), b.call(), _different_settings(a, b), _first_pixel(a.buffers, b.buffers, rules)
        )
        while _differ(a.buffers, b.buffers, rules):
            behind = next(
                (one for one, other in ((a, b), (b, a)) if _is_behind(one.buffers, other.buffers, agreed)), None
            )
            if not behind or not behind.advance():
                textures = different_textures(a.cursor.chip, b.cursor.chip)
                return replace(divergence, settings=[*divergence.settings, *textures])


def _different_settings(a: _DrawSequence, b: _DrawSequence) -> list[Setting]:
    chip_a, chip_b = a.cursor.chip, b.cursor.chip
    settings = list(different_specs(chip_a.card, chip_b.card))
    if a.draw and b.draw:
        settings += different_registers(chip_a.state, chip_b.state, min(chip_a.card.tmus, chip_b.card.tmus))
    return settings
