"""Traces the first differing pixel back through the pipeline, to the call that made it differ."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from glide.compare.calls import data_difference, name_call
from glide.compare.results import Cause, Divergence
from glide.errors import GlideError
from glide.inspect import StateValue, Touch, TraceCursor, stages
from glide.inspect.state import TraceCall
from glide.inspect.stepper import registers_of
from hw.model import texels

# Each of these passes a colour to the next. One that is switched off passes on the colour that it got.
_COLOR_STAGES = ("combine", "fog", "blend")
_TESTS_OF_COLOR = ("chroma key", "chroma range", "alpha mask", "alpha test")
_TEXTURE_STAGES = [f"tmu{tmu} {stage}" for tmu in (0, 1) for stage in ("combine", "filter", "level")]
_COVERAGE_STAGES = ("coverage", "existence", "other buffer", "clip")


def blame_draw(a: TraceCursor, b: TraceCursor, divergence: Divergence, offset: int) -> Cause | None:
    """The cause is a setting or a download that bears on the pixel, or else the draw itself. Both cursors are moved."""
    draw_a, draw_b = divergence.a, divergence.b
    itself = Cause("draw", draw_a, draw_b, divergence.frame, divergence.frame - offset)
    if not draw_a or not draw_b:
        return itself
    touches = [_touch(a, draw_a, divergence, 0), _touch(b, draw_b, divergence, offset)]
    for cursor, draw in (a, draw_a), (b, draw_b):
        cursor.seek(draw.index + 1)
    states = [
        touch.state if touch and all(touches) else cursor.state() for touch, cursor in zip(touches, (a, b), strict=True)
    ]
    different = _different(*states)
    draws_differ = bool(a.api and b.api) and draw_a.text != draw_b.text
    touch_a, touch_b = touches
    if not touch_a or not touch_b:
        suspects: Sequence[str] = () if draws_differ else _COVERAGE_STAGES
    else:
        suspects = list(_suspects(touch_a, touch_b))
    for stage in suspects:
        if values := next((pair for pair in different.values() if stage in pair[0].stages + pair[1].stages), None):
            return _set_differently(*values)
        if touch_a and touch_b and (cause := _blame_texels(a, b, touch_a, touch_b, stage)):
            return cause
    if draws_differ:
        return itself
    # With one card and the same draw, only state is left.
    is_state = a.api and a.api == b.api and a.card == b.card and len(different) == 1
    return _set_differently(*next(iter(different.values()))) if is_state else None


def blame_gamma(a: TraceCursor, b: TraceCursor, frame: int, offset: int) -> Cause | None:
    with suppress(GlideError):  # An unfinished frame leaves the cursor at the end, which is as good.
        a.seek_frame(frame + 1)
    with suppress(GlideError):
        b.seek_frame(frame - offset + 1)
    values = _different(a.state(), b.state()).get("gamma table")
    return _set_differently(*values) if values else None


def _touch(cursor: TraceCursor, draw: TraceCall, divergence: Divergence, offset: int) -> Touch | None:
    if divergence.pixel is None:
        return None
    with suppress(GlideError):  # The screen may have another size by the end of the frame.
        history = cursor.pixel_history(*divergence.pixel, divergence.frame - offset)
        touches = [touch for touch in history.touches if touch.index == draw.index and touch.state]
        return next(
            (touch for touch in touches[::-1] if touch.wrote_color or touch.wrote_aux), touches[0] if touches else None
        )
    return None


def _different(a: list[StateValue], b: list[StateValue]) -> dict[str, tuple[StateValue, StateValue]]:
    theirs = {value.title: value for value in b}
    pairs = ((value, theirs[value.title]) for value in a if value.title in theirs)
    return {ours.title: (ours, other) for ours, other in pairs if ours.value != other.value}


def _suspects(a: Touch, b: Touch) -> Iterator[str]:
    """The stages whose results differ on the way to the pixel, from the last back to the first."""
    if a.rejected_by != b.rejected_by:
        tests = [test for test in (a.rejected_by, b.rejected_by) if test]
        yield from tests
        if not any(test in _TESTS_OF_COLOR for test in tests):
            return
    else:
        yield from (f"mask {buffer}" for buffer in ("color", "aux") if (buffer in a.masked) != (buffer in b.masked))
        if a.wrote_color != b.wrote_color:
            yield "other buffer"
        if a.color == b.color:
            yield from ("write aux", "mask color")
        ours, theirs = _colors(a, with_alpha=a.color == b.color), _colors(b, with_alpha=a.color == b.color)
        if ours[-1] == theirs[-1]:
            yield "write color"
            return
        for at in 2, 1:
            if ours[at - 1] == theirs[at - 1]:
                yield _COLOR_STAGES[at]
                return
    yield "combine"
    ours_by_name, theirs_by_name = dict(a.stages), dict(b.stages)
    for stage in _TEXTURE_STAGES:
        values = [
            by_name[stage].essentials() if stage in by_name else None for by_name in (ours_by_name, theirs_by_name)
        ]
        if values[0] != values[1]:
            yield stage
    yield from (stage for stage in ("blend", "fog") if stage in ours_by_name or stage in theirs_by_name)


def _colors(touch: Touch, with_alpha: bool) -> list[object]:
    """The colour after each of _COLOR_STAGES. Alpha counts only before a blend, unless it is what differs."""
    by_name, colors, color = dict(touch.stages), list[object](), None
    for stage in _COLOR_STAGES:
        color = by_name[stage]["color"] if stage in by_name else color
        counts_alpha = with_alpha or ("blend" in by_name and stage != "blend")
        colors.append(color and color[: 4 if counts_alpha else 3])
    return colors


def _set_differently(a: StateValue, b: StateValue) -> Cause:
    calls = [TraceCall(one.index, one.line, one.name, one.text) if one else None for one in (a.set_by, b.set_by)]
    frames = [one.frame if one else None for one in (a.set_by, b.set_by)]
    return Cause(a.title, calls[0], calls[1], frames[0], frames[1], (a.value, b.value))


def _blame_texels(a: TraceCursor, b: TraceCursor, touch_a: Touch, touch_b: Touch, stage: str) -> Cause | None:
    """If the same texel was sampled and it differs, the cause is its download. Each cursor is just after its draw."""
    ours, theirs = dict(touch_a.stages).get(stage), dict(touch_b.stages).get(stage)
    if not isinstance(ours, stages.TmuFilter) or not isinstance(theirs, stages.TmuFilter):
        return None
    if (ours.columns, ours.rows) != (theirs.columns, theirs.rows) or ours.words == theirs.words:
        return None
    row, column = next((y, x) for y in (0, 1) for x in (0, 1) if ours.words[y][x] != theirs.words[y][x])
    number, downloads = int(stage[3]), []
    for cursor, touch in (a, touch_a), (b, touch_b):
        tmu = registers_of(cursor.chip).tmus[number]
        level = texels.levels(tmu)[dict(touch.stages)[f"tmu{number} level"]["level"]]
        address = level.start + texels.texel_bytes(tmu) * (ours.rows[row] * level.width + ours.columns[column])
        downloads.append(cursor.last_download(number, address % len(tmu.memory)))
    in_a, in_b = downloads
    calls = [download and name_call(download.call) for download in downloads]
    if calls[0] and calls[1] and calls[0].text == calls[1].text:
        calls, in_a, in_b = [None, None], None, None
    detail = data_difference(in_a.call, in_b.call) if in_a and in_b else None
    words = f"{ours.words[row][column]:#06x}", f"{theirs.words[row][column]:#06x}"
    what = f"TMU {number} texel ({ours.columns[column]}, {ours.rows[row]})"
    return Cause(what, calls[0], calls[1], in_a and in_a.frame, in_b and in_b.frame, words, detail)
