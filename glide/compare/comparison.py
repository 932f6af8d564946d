"""A whole comparison: every frame, then the explanation of the first that differs."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from glide.compare.causes import find_causes
from glide.compare.frame_data import Size
from glide.compare.hints import hints
from glide.compare.pairs import Pair, pair_by_number, pair_with_lone_picture
from glide.compare.results import ONLY_A, ONLY_B, ComparisonResult
from glide.compare.rules import Rules
from glide.compare.scene_side import SceneSide, is_scene
from glide.compare.sides import Baseline, Comparable, LonePicture, Side, TraceSide, open_side
from glide.compare.table import spans
from glide.compare.text import describe
from glide.errors import GlideError, GlideWarning, TraceError, UsageError
from glide.files import StrPath
from glide.inspect import TraceCursor
from glide.progress import Progress, ignore_progress
from glide.text import counted
from glide.traces.player import KeyFrameError
from glide.traces.tracebacks import release_locals
from hw.cards import CardSpec, MipRule

if TYPE_CHECKING:
    from glide.scene import Scene

_NO_END = 10**256  # This is past any number in a file's name.


class Comparison(ComparisonResult):
    """What `compare` returns. `str()` of it is what `glide compare` prints."""

    def __str__(self) -> str:
        return describe(self)


def compare(
    a: "Comparable | Scene",
    b: "Comparable | Scene",
    *,
    frames: int | range | None = None,
    offset: int = 0,
    size: Size | None = None,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
    report: StrPath | None = None,
    explain: bool = True,
    from_start: bool = False,
    allow: Iterable[StrPath] = (),
    threads: int | None = None,
    on_progress: Progress = ignore_progress,
    **rules: Any,
) -> Comparison:
    """Compare the expected `a` with the actual `b`, holding one frame of each at a time.

    Each is the path of a trace, an image, raw RGB565, a folder of frames, a baseline, a scene or a model; or a
    frame, a Pillow image, an array or a `Scene`. A scene may also read from the folders of `allow`.
    `frames` picks among A's frames, and B's frame n goes with A's frame n + `offset`. `size` is the width
    and height of raw files. `card` and `mip_rule` override those of each trace. `report` is a folder to write a web
    page in. Without `explain`, no call is looked for. A trace goes to the first of `frames` by a key frame, unless
    it is to be played `from_start`. The other arguments are those of `Rules`.
    """

    def opened(source: Any, key_frames: bool) -> Side:
        if is_scene(source):
            return SceneSide(source, allow, card, mip_rule, threads)
        options: dict[str, Any] = {"card": card, "mip_rule": mip_rule, "threads": threads, "bookmarks": explain}
        return open_side(source, size, partial(TraceCursor, **options, key_frames=key_frames))

    def run(key_frames: bool) -> Comparison:
        with ExitStack() as stack:
            sides = [stack.enter_context(closing(opened(source, key_frames))) for source in (a, b)]
            if (card or mip_rule) and not any(isinstance(side, TraceSide | SceneSide) for side in sides):
                raise UsageError(
                    "a card or a mip rule can be chosen only for a trace or a scene, and neither side is one"
                )
            return compare_sides(sides[0], sides[1], Rules(**rules), frames, offset, report, explain, on_progress)

    try:
        if frames is not None and not from_start:
            try:
                return run(key_frames=True)
            except KeyFrameError as error:
                warnings.warn(f"{error}. This comparison is made from the start.", GlideWarning, stacklevel=2)
        return run(key_frames=False)
    except GlideError as error:
        release_locals(error)
        raise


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
    asked = None if frames is None else _as_range(frames)
    wanted = range(max(offset, 0), _NO_END) if asked is None else asked
    with ExitStack() as stack:
        page = None
        if report is not None:
            from glide.compare.report import Report

            page = stack.enter_context(closing(Report(report, comparison)))
        with _saying_how_far(comparison):
            for pair in _pairs(a, b, asked, wanted, offset, comparison):
                _add_frame(comparison, pair)
                if page and not pair.result.equal:
                    page.add(pair)
                on_progress(traces[0].cursor.trace.progress if traces else None, f"frame {pair.result.frame}")
            # A lone picture may match early, but the rest of a trace has logged results too.
            for trace in traces if comparison.equal and asked is None else ():
                trace.play_to_the_end()
        for trace in traces:
            trace.cursor.confirm_key_frame()
        comparison.problems += [*a.problems(wanted), *b.problems(range(wanted.start - offset, wanted.stop - offset))]
        if not comparison.frames and not comparison.problems:
            among = "" if asked is None else " among those asked for"
            raise UsageError(f"{a.name} and {b.name} have no frame to compare{among}")
        comparison.problems = list(dict.fromkeys(comparison.problems))
        comparison.equal = comparison.equal and not comparison.problems
        comparison.notes = list(dict.fromkeys([*comparison.notes, *_notes(comparison, a, b)]))
        if explain and comparison.different and traces:
            on_progress(None, "looking for the cause")
            find_causes(comparison, [trace.cursor for trace in traces], offset)
        if page:
            page.write()
    return comparison


def _add_frame(comparison: Comparison, pair: Pair) -> None:
    comparison.frames.append(pair.result)
    comparison.notes += [note for note in pair.notes if note not in comparison.notes]
    if comparison.equal and not pair.result.equal:
        comparison.equal = False
        comparison.notes += hints(pair, comparison.rules)


@contextmanager
def _saying_how_far(comparison: Comparison) -> Iterator[None]:
    """The recording of a program that crashed is cut short, but its earlier frames are sound."""
    try:
        yield
    except TraceError as error:
        if not comparison.frames or isinstance(error, KeyFrameError):
            raise
        first, last = comparison.frames[0].frame, comparison.frames[-1].frame
        so_far = f"{len(comparison.different)} of {counted(len(comparison.frames), 'frame')} differed"
        raise TraceError(
            f"{error}\nUp to there, {so_far}. To compare just those, give --frames {first}-{last}"
        ) from error


def _as_range(frames: int | range) -> range:
    frames = frames if isinstance(frames, range) else range(frames, frames + 1)
    if frames.start < 0 or frames.step != 1:
        raise UsageError(f"frames must be a number or a range of consecutive ones, from 0 up, not {frames}")
    return frames if frames.stop < sys.maxsize else range(frames.start, _NO_END)


def _pairs(a: Side, b: Side, asked: range | None, wanted: range, offset: int, result: Comparison) -> Iterator[Pair]:
    """Yield the pairs of frames, and add to `result` whatever was left without a pair."""
    if not isinstance(a, LonePicture) and not isinstance(b, LonePicture):
        if asked is None and offset:
            _account_for_leading_frames(b, offset, result)
        yield from pair_by_number(a, b, wanted, offset, result.rules, result.notes)
        if asked and result.frames:
            result.problems += _frames_that_neither_has(asked, [frame.frame for frame in result.frames])
        return
    if offset:
        raise UsageError("a lone picture has no frame numbers to offset. Use --frames to say which frame it shows")
    if pair := pair_with_lone_picture(a, b, wanted, result.rules):
        yield pair


def _account_for_leading_frames(b: Side, offset: int, result: Comparison) -> None:
    """An offset puts some frames of one side before the other side's first."""
    if offset > 0 or isinstance(b, TraceSide | SceneSide):
        result.notes.append(f"The offset leaves out {'A' if offset > 0 else 'B'}'s frames before {abs(offset)}.")
    elif early := [data.number for data in b.frames(range(-offset))]:
        result.problems.append(
            f"The offset puts B's frame{'s' * (len(early) > 1)} {spans(early)} before A's first. "
            "To leave out such frames, give --frames 0-"
        )


def _frames_that_neither_has(asked: range, found: list[int]) -> Iterator[str]:
    stop = asked.stop if asked.stop < _NO_END else found[-1] + 1
    for before, after in zip([asked.start - 1, *found], [*found, stop], strict=True):
        if after > before + 1:
            gap = f"Frame {after - 1} was" if after == before + 2 else f"Frames {before + 1}-{after - 1} were"
            yield f"{gap} asked for, but could not be compared."
            return


def _notes(comparison: Comparison, a: Side, b: Side) -> Iterator[str]:
    if a.card and b.card and a.card != b.card:
        yield f"The sides differ in card or mip rule: A is {a.card}, and B is {b.card}."
    yield from (*a.notes(), *b.notes())
    frames = comparison.frames
    if frames and frames[0].problem == ONLY_A and frames[-1].problem == ONLY_B:
        lead = next(index for index, frame in enumerate(frames) if frame.problem != ONLY_A)
        yield f"B's frames start at {frames[lead].frame_b}. If that is A's first, give --offset -{lead}."
    if any("has the aux buffer" in (frame.problem or "") for frame in frames):
        yield "To leave the aux buffer out, give --buffers color,display."
