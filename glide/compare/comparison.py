"""A whole comparison: every frame, then the explanation of the first that differs."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from glide.compare.calls import first_different_call
from glide.compare.hints import hints
from glide.compare.pairs import Pair, pair_by_number, pair_with_still
from glide.compare.parting import find_parting
from glide.compare.pictures import Size
from glide.compare.results import ONLY_A, ONLY_B, SIZES_DIFFER, Comparison, FrameComparison, LastWrite, TraceCall
from glide.compare.rules import Rules
from glide.compare.sides import Baseline, Comparable, Side, Still, TraceSide, open_side
from glide.compare.trail import Trail
from glide.errors import TraceError, UsageError, counted
from glide.files import StrPath
from glide.inspect import last_write
from glide.inspect.calls import describe_call
from glide.progress import Progress, ignore_progress

_EVERY_FRAME = range(sys.maxsize // 2)


def compare(
    a: Comparable,
    b: Comparable,
    *,
    frames: int | range | None = None,
    offset: int = 0,
    size: Size | None = None,
    report: StrPath | None = None,
    explain: bool = True,
    threads: int | None = None,
    on_progress: Progress = ignore_progress,
    **rules: Any,
) -> Comparison:
    """Compare the expected `a` with the actual `b`, holding one frame of each at a time.

    Each is the path of a trace, an image, raw RGB565, a folder of frames or a baseline; or a frame, a Pillow image
    or an array. `frames` picks among A's frames, and B's frame n goes with A's frame n + `offset`. `size` is the width
    and height of raw files. `report` is a folder to write a web page in. Without `explain`, no call is looked for.
    The other arguments are those of `Rules`.
    """
    with ExitStack() as stack:
        expected, actual = (stack.enter_context(closing(open_side(source, size, threads))) for source in (a, b))
        return compare_sides(expected, actual, Rules(**rules), frames, offset, report, explain, on_progress)


def compare_sides(
    a: Side,
    b: Side,
    rules: Rules,
    frames: int | range | None = None,
    offset: int = 0,
    report: StrPath | None = None,
    explain: bool = True,
    on_progress: Progress = ignore_progress,
) -> Comparison:
    if not rules.is_exact and (isinstance(a, Baseline) or isinstance(b, Baseline)):
        raise UsageError("a baseline has only hashes, so it allows no tolerance and no ignored region")
    comparison = Comparison(True, a.input, b.input, rules, [])
    traces = [side for side in (a, b) if isinstance(side, TraceSide)]
    trail = Trail(traces[0], traces[1], offset) if explain and len(traces) == 2 else None
    with ExitStack() as stack:
        page = None
        if report is not None:
            from glide.compare.report import Report

            page = stack.enter_context(closing(Report(report, comparison)))
        stack.enter_context(_saying_how_far(comparison))
        for pair in _pairs(a, b, _as_range(frames, offset), offset, comparison):
            _add_frame(comparison, pair, trail)
            if page and not pair.result.equal:
                page.add(pair)
            on_progress(traces[0].player.trace.progress if traces else None, f"frame {pair.result.frame}")
        if not comparison.frames:
            among = "" if frames is None else " among those asked for"
            raise UsageError(f"{a.name} and {b.name} have no frame to compare{among}")
        comparison.notes += _notes(comparison, traces)
        if explain and not comparison.equal:
            on_progress(None, "looking for the cause")
            _explain(comparison, traces, trail)
        if page:
            page.write()
    return comparison


def _add_frame(comparison: Comparison, pair: Pair, trail: Trail | None) -> None:
    comparison.frames.append(pair.result)
    if comparison.equal and not pair.result.equal:
        comparison.equal = False
        comparison.notes += hints(pair, comparison.rules)
    if trail and comparison.equal and pair.result.finished:
        trail.mark()


@contextmanager
def _saying_how_far(comparison: Comparison) -> Iterator[None]:
    """The recording of a program that crashed is cut short, but its earlier frames are sound."""
    try:
        yield
    except TraceError as error:
        if not comparison.frames:
            raise
        first, last = comparison.frames[0].frame, comparison.frames[-1].frame
        so_far = f"{len(comparison.different)} of {counted(len(comparison.frames), 'frame')} differed"
        raise TraceError(
            f"{error}\nUp to there, {so_far}. To compare just those, give --frames {first}-{last}"
        ) from error


def _as_range(frames: int | range | None, offset: int) -> range:
    if frames is None:
        return _EVERY_FRAME[max(offset, 0) :]
    frames = frames if isinstance(frames, range) else range(frames, frames + 1)
    if frames.start < 0 or frames.step != 1:
        raise UsageError(f"frames must be a number or a range of consecutive ones, from 0 up, not {frames}")
    return frames


def _pairs(a: Side, b: Side, frames: range, offset: int, comparison: Comparison) -> Iterable[Pair]:
    if not isinstance(a, Still) and not isinstance(b, Still):
        return pair_by_number(a, b, frames, offset, comparison.rules)
    if offset:
        raise UsageError("a lone picture has no frame numbers to offset. Use --frames to say which frame it shows")
    pair, was_chosen = pair_with_still(a, b, frames, comparison.rules)
    if pair and was_chosen and not pair.result.equal:
        nearest = f"No frame equals the picture, and frame {pair.result.frame} is the nearest. --frames picks another."
        comparison.notes.append(nearest if pair.findings else "No frame equals the picture.")
    return [pair] if pair else []


def _notes(comparison: Comparison, traces: list[TraceSide]) -> Iterable[str]:
    for side in traces:
        if side.first_mismatch:
            yield f"A logged result differs too: {side.first_mismatch}"
    if comparison.frames[0].problem == ONLY_A and comparison.frames[-1].problem == ONLY_B:
        lead = next(index for index, frame in enumerate(comparison.frames) if frame.problem != ONLY_A)
        yield f"B's frames start at {comparison.frames[lead].frame_b}. If that is A's first, give --offset -{lead}."


def _explain(comparison: Comparison, traces: list[TraceSide], trail: Trail | None) -> None:
    first = comparison.different[0]
    if trail:
        if not trail.offset:
            comparison.first_different_call = first_different_call(traces[0].name, traces[1].name, first.frame)
        if first.buffers or (first.problem or "").startswith(SIZES_DIFFER):
            comparison.parting = find_parting(trail, first.frame, comparison.first_different_call, comparison.rules)
    only_gamma = trail and [name for name, one in first.buffers.items() if not one.equal] == ["display"]
    if traces and not comparison.parting and not only_gamma:
        comparison.last_write = _last_write(traces[0], "a" if comparison.a.is_trace else "b", first)


def _last_write(trace: TraceSide, side: str, frame: FrameComparison) -> LastWrite | None:
    if not (found := frame.first_pixel()):
        return None
    buffer, pixel = found
    number = frame.frame if side == "a" else frame.frame_b
    touch = last_write(trace.name, pixel.x, pixel.y, number, "aux" if buffer == "aux" else "color")
    if not touch:
        return LastWrite(side, None, None, [])
    if touch.call:
        call = TraceCall(touch.index, touch.line, touch.call.call.name, describe_call(touch.call, brief=True))
    else:
        call = TraceCall(touch.index, None, None, touch.kind)
    return LastWrite(side, touch.frame, call, touch.vertices)
