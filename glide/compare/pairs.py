"""Which frame of one side goes with which of the other, and how the two compare."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from glide.compare.diffs import BufferDiff, against_hashes, find
from glide.compare.frame_data import FrameData
from glide.compare.results import ONLY_A, ONLY_B, SIZES_DIFFER, Difference, FrameComparison
from glide.compare.rules import Rules
from glide.compare.sides import Side, Still
from glide.errors import UsageError


@dataclass(frozen=True, eq=False)
class Pair:
    """A frame's result, with the pixels behind it, which are too large to keep."""

    result: FrameComparison
    a: FrameData | None
    b: FrameData | None
    findings: list[BufferDiff]

    @property
    def error(self) -> float:
        """How far apart the two are, for choosing among frames."""
        return sum(finding.error for finding in self.findings) if self.findings or self.result.equal else math.inf


def compare_shots(a: FrameData, b: FrameData, rules: Rules) -> Pair:
    problem, findings = None, []
    buffers: dict[str, Difference] = {}
    if a.size and b.size and a.size != b.size:
        problem = "{}: A is {}x{}, and B is {}x{}".format(SIZES_DIFFER, *a.size, *b.size)
    elif a.size and b.size:
        findings = find(a, b, rules)
        buffers = {finding.buffer: finding.measure(rules) for finding in findings}
    else:
        buffers = against_hashes(a.hashes, b, rules) if a.hashes else against_hashes(b.hashes, a, rules)
    if not buffers and not problem:
        raise UsageError(f"frame {a.number}: the two sides have none of {', '.join(rules.buffers)} in common")
    if {a.finished, b.finished} == {True, False}:
        problem = problem or f"{'B' if a.finished else 'A'} ends before the swap"
    equal = not problem and all(difference.equal for difference in buffers.values())
    finished = False not in (a.finished, b.finished)
    return Pair(
        FrameComparison(a.number, b.number, equal, buffers, problem, a.size or b.size, finished), a, b, findings
    )


def pair_by_number(a: Side, b: Side, frames: range, offset: int, rules: Rules) -> Iterator[Pair]:
    """B's frame n goes with A's frame n + offset. Neither side is played past a pair until the next is asked for."""
    ours, theirs = a.shots(frames), b.shots(range(frames.start - offset, frames.stop - offset))
    left, right = next(ours, None), next(theirs, None)
    while left or right:
        if left and right and left.number == right.number + offset:
            yield compare_shots(left, right, rules)
            left, right = next(ours, None), next(theirs, None)
        elif left and (not right or left.number < right.number + offset):
            if left.finished is not False or b.keeps_unfinished:
                yield Pair(_alone(left, left.number, left.number - offset, ONLY_A), left, None, [])
            left = next(ours, None)
        elif right:
            if right.finished is not False or a.keeps_unfinished:
                yield Pair(_alone(right, right.number + offset, right.number, ONLY_B), None, right, [])
            right = next(theirs, None)


def _alone(shot: FrameData, frame: int, frame_b: int, problem: str) -> FrameComparison:
    return FrameComparison(frame, frame_b, False, {}, problem, shot.size, shot.finished is not False)


def pair_with_still(a: Side, b: Side, frames: range, rules: Rules) -> tuple[Pair | None, bool]:
    """The frame that a lone picture is named after, or else the first that equals it, or else the nearest.

    The flag is whether it was chosen from several for its likeness.
    """
    still, other = (b, a) if isinstance(b, Still) else (a, b)
    assert isinstance(still, Still)
    best, seen = None, 0
    for shot in other.shots(frames):
        twin = replace(still.shot, number=shot.number, finished=None)
        pair = compare_shots(shot, twin, rules) if still is b else compare_shots(twin, shot, rules)
        if shot.number == still.named_frame:
            return pair, False
        seen += 1
        if not best or (not pair.result.equal, pair.error) < (not best.result.equal, best.error):
            best = pair
        if best.result.equal and (still.named_frame or 0) <= shot.number:
            break
    return best, seen > 1
