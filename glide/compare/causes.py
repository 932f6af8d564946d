"""Looks in the traces for the cause of a comparison's first difference."""

from collections.abc import Sequence

from glide.compare.blame import blame_draw, blame_gamma
from glide.compare.calls import first_different_call
from glide.compare.divergence import find_divergence
from glide.compare.results import SIZES_DIFFER, ComparisonResult, FrameComparison, LastWrite
from glide.inspect import TraceCursor
from glide.inspect.calls import describe_call
from glide.inspect.state import TraceCall


def find_causes(comparison: ComparisonResult, cursors: Sequence[TraceCursor], offset: int) -> None:
    """Fill in the comparison's explanations. There is a cursor for each side that is a trace, and they are moved."""
    first = comparison.different[0]
    if len(cursors) == 2:
        a, b = cursors
        # After a key frame, reading both traces from their start would take far longer than the comparison did.
        if not offset and a.key_frame is None and b.key_frame is None:
            comparison.first_different_call = first_different_call(str(a.path), str(b.path), first.frame)
        if first.buffers or (first.problem or "").startswith(SIZES_DIFFER):
            calls = comparison.first_different_call
            comparison.parting = find_divergence(a, b, first.frame, offset, calls, comparison.rules)
        only_gamma = [name for name, one in first.buffers.items() if not one.equal] == ["display"]
        if comparison.parting:
            comparison.cause = blame_draw(a, b, comparison.parting, offset)
        elif only_gamma:
            comparison.cause = blame_gamma(a, b, first.frame, offset)
        if comparison.parting or only_gamma:
            return
    comparison.last_write = _last_write(cursors[0], "a" if comparison.a.is_trace else "b", first)


def _last_write(cursor: TraceCursor, side: str, frame: FrameComparison) -> LastWrite | None:
    if not (found := frame.first_pixel()):
        return None
    buffer, pixel = found
    number = frame.frame if side == "a" else frame.frame_b
    touch = cursor.last_write(pixel.x, pixel.y, number, "aux" if buffer == "aux" else "color")
    if not touch:
        return LastWrite(side, None, None, [])
    if touch.call:
        call = TraceCall(touch.index, touch.line, touch.call.call.name, describe_call(touch.call, brief=True))
    else:
        call = TraceCall(touch.index, None, None, touch.kind)
    return LastWrite(side, touch.frame, call, touch.picture_vertices)
