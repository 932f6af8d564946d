"""Which frame of one side goes with which of the other, and how the two compare."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from glide.compare.diffs import BufferDiff, contradicts_itself, diff_frames
from glide.compare.frame_data import FrameData
from glide.compare.hashes import compare_hashes
from glide.compare.results import ONLY_A, ONLY_B, SIZES_DIFFER, Difference, FrameComparison
from glide.compare.rules import BUFFERS, Rules
from glide.compare.screenshots import scaled_down
from glide.compare.sides import LonePicture, Side
from glide.errors import UsageError


@dataclass(frozen=True, eq=False)
class Pair:
    """A frame's result, with the pixels behind it, which are too large to keep."""

    result: FrameComparison
    a: FrameData | None
    b: FrameData | None
    diffs: list[BufferDiff] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def error(self) -> float:
        """How far apart the two are, for choosing among frames."""
        return sum(diff.error for diff in self.diffs) if self.diffs or self.result.equal else math.inf


def compare_frames(a: FrameData, b: FrameData, rules: Rules) -> Pair:
    notes: list[str] = []
    a, b = _at_size_of(b, a, "A", notes), _at_size_of(a, b, "B", notes)
    problems, diffs = [], []
    buffers: dict[str, Difference] = {}
    if a.size and b.size and a.size != b.size:
        problems.append("{}: A is {}x{}, and B is {}x{}".format(SIZES_DIFFER, *a.size, *b.size))
    elif a.size and b.size:
        diffs = diff_frames(a, b, rules)
        buffers = {diff.buffer: diff.measure(rules) for diff in diffs}
    else:
        buffers = compare_hashes(a.hashes, b, rules) if a.hashes else compare_hashes(b.hashes, a, rules)
    if {a.finished, b.finished} == {True, False}:
        problems.append(f"{'B' if a.finished else 'A'} ends before the swap")
    problems += [*_side_problems("A", a, "B", b, rules), *_side_problems("B", b, "A", a, rules)]
    if not buffers and not problems:
        raise UsageError(f"frame {a.number}: the two sides have none of {', '.join(rules.buffers)} in common")
    equal = not problems and all(difference.equal for difference in buffers.values())
    finished = False not in (a.finished, b.finished)
    problem = "; ".join(problems) or None
    return Pair(
        FrameComparison(a.number, b.number, equal, buffers, problem, a.size or b.size, finished), a, b, diffs, notes
    )


def _at_size_of(other: FrameData, data: FrameData, side: str, notes: list[str]) -> FrameData:
    """Scale `data` down if it is only a picture, and is larger than `other` by a whole number."""
    picture = data.picture
    if not picture:
        return data
    if other.size and data.color is None and data.aux is None and (smaller := scaled_down(picture, other.size)):
        notes.append(
            "{}'s picture is {}x{}, which was taken for {}x{} enlarged.".format(side, *picture.size, *other.size)
        )
        picture = smaller
    if picture.lost_steps is not None:
        notes.append(
            f"{side}'s picture has detail that no frame can have: enlarged pixels that are not of one colour, "
            "or stray low bits among 16. Such pixels count as different."
        )
    return replace(data, picture=picture)


def _side_problems(side: str, data: FrameData, other_side: str, other: FrameData, rules: Rules) -> Iterator[str]:
    """What makes a frame differ besides its pixels."""
    if own := _own_problems(side, data, rules):
        yield from own
        return
    for buffer in BUFFERS:
        is_excused = buffer == "aux" and other.aux_may_be_unused and not data.from_full_baseline
        is_lacking = buffer in data.kept_buffers and not data.has(buffer) and other.has(buffer)
        if is_lacking and buffer in rules.buffers and not is_excused:
            yield f"only {other_side} has the {buffer} buffer"
    # With a gamma table or a hash of the display, the picture and the colour buffer were each checked already.
    if other.gamma is None and not {"color", "display"} <= other.hashes.keys() and contradicts_itself(data, rules):
        yield f"in {side}, the picture does not show the colour buffer that is beside it"


def _own_problems(side: str, data: FrameData, rules: Rules) -> list[str]:
    texts = (problem.text for problem in data.problems if problem.buffer in (None, *rules.buffers))
    return [f"in {side}, {text}" for text in dict.fromkeys(texts)]


def pair_by_number(a: Side, b: Side, frames: range, offset: int, rules: Rules, notes: list[str]) -> Iterator[Pair]:
    """B's frame n goes with A's frame n + offset. Neither side is played past a pair until the next is asked for."""
    ours, theirs = a.frames(frames), b.frames(range(frames.start - offset, frames.stop - offset))
    left, right = next(ours, None), next(theirs, None)
    while left or right:
        if left and right and left.number == right.number + offset:
            yield compare_frames(left, right, rules)
            left, right = next(ours, None), next(theirs, None)
        elif left and (not right or left.number < right.number + offset):
            if left.finished is False and not b.keeps_unfinished and not left.problems:
                notes.append(_not_compared("A", left, "B"))
            else:
                yield _unpaired(left, None, offset, rules)
            left = next(ours, None)
        elif right:
            if right.finished is False and not a.keeps_unfinished and not right.problems:
                notes.append(_not_compared("B", right, "A"))
            else:
                yield _unpaired(None, right, offset, rules)
            right = next(theirs, None)


def _not_compared(side: str, data: FrameData, other_side: str) -> str:
    return f"{side}'s frame {data.number} is never swapped to the screen, so {other_side} need not have it."


def _unpaired(a: FrameData | None, b: FrameData | None, offset: int, rules: Rules) -> Pair:
    data = a or b
    assert data
    frame = data.number if a else data.number + offset
    own = [] if data.size or data.hashes else _own_problems("A" if a else "B", data, rules)
    problem = "; ".join(own) or (ONLY_A if a else ONLY_B)
    return Pair(FrameComparison(frame, frame - offset, False, {}, problem, data.size, data.finished is not False), a, b)


def pair_with_lone_picture(a: Side, b: Side, frames: range, rules: Rules) -> Pair | None:
    """Choose the frame that the picture is named after, or else the first that equals it, or else the nearest."""
    lone, other = (b, a) if isinstance(b, LonePicture) else (a, b)
    assert isinstance(lone, LonePicture)

    def pairs(numbers: range) -> Iterator[Pair]:
        for data in other.frames(numbers):
            numbered = replace(lone.data, number=data.number, finished=None)
            yield compare_frames(data, numbered, rules) if lone is b else compare_frames(numbered, data, rules)

    named = lone.named_frame
    if named is None or named not in frames or isinstance(other, LonePicture):
        return _equal_or_nearest(pairs(frames))
    alone = replace(lone.data, number=named)
    unpaired = _unpaired(None, alone, 0, rules) if lone is b else _unpaired(alone, None, 0, rules)
    pair = next(pairs(range(named, named + 1)), unpaired)
    if not pair.result.equal:
        pair.notes.append(f"The picture is named after frame {named}. --frames picks another.")
    return pair


def _equal_or_nearest(pairs: Iterator[Pair]) -> Pair | None:
    best, count = None, 0
    for pair in pairs:
        if pair.result.equal:
            return pair
        count += 1
        if not best or pair.error < best.error:
            best = pair
    if best and count > 1:
        nearest = f", and frame {best.result.frame} is the nearest. --frames picks another" if best.diffs else ""
        best.notes.append(f"No frame equals the picture{nearest}.")
    return best
