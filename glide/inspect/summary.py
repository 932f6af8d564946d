"""What a trace holds, and how much work it is for the card."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from glide.errors import TraceError
from glide.inspect.cursor import TraceCursor
from glide.inspect.queries import TraceSource, cursor_on
from glide.inspect.registers import enum_name
from glide.inspect.survey import Counts, Survey
from glide.inspect.textures import TexturePlacement
from glide.progress import Progress, ignore_progress
from glide.traces import Reached
from glide.traces.player import ALL_FRAMES
from hw import registers as reg
from hw.cards import CardSpec


@dataclass
class Summary:
    """`frames` has the counts of the finished frames from `first_frame` on. `rest` has those after the last swap.

    `textures` counts the distinct places and shapes that triangles sampled, by size and format. `mismatches` counts
    the logged results that differ. `fault` is the message of the error that ended a bad trace early.
    """

    name: str
    format: str
    api: int | None
    title: str | None
    card: CardSpec
    screens: list[tuple[int, int]] = field(default_factory=list)
    frames: list[Counts] = field(default_factory=list)
    rest: Counts = field(default_factory=Counts)
    has_unfinished_frame: bool = False
    calls: dict[str, int] = field(default_factory=dict)
    textures: dict[str, int] = field(default_factory=dict)
    mismatches: int = 0
    fault: str | None = None
    first_frame: int = 0

    @property
    def total(self) -> Counts:
        return sum(self.frames, self.rest)

    def to_json(self) -> str:
        return json.dumps(asdict(self) | self.card.to_stored() | {"total": asdict(self.total)})


def _shape(placement: TexturePlacement) -> str:
    largest, mipmapped = placement.levels[0], ", mip-mapped" * (len(placement.levels) > 1)
    return f"{largest.width}x{largest.height} {enum_name(reg.TexelFormat, placement.format)}{mipmapped}"


def count_frames(cursor: TraceCursor) -> Iterator[Counts]:
    """Play the rest of a trace, and pause after each frame. An unfinished one comes last, even before a TraceError."""
    survey = Survey(cursor)
    try:
        while survey.play_frame() is Reached.FRAME:
            yield survey.take_counts()
    except TraceError:
        if cursor.has_unfinished_frame:
            yield survey.take_counts()
        raise
    if cursor.has_unfinished_frame:
        yield survey.take_counts()


def summarize(path: TraceSource, *, frames: range = ALL_FRAMES, on_progress: Progress = ignore_progress) -> Summary:
    """Play those frames of a trace and count. A trace that turns bad part of the way through is counted up to there."""
    with cursor_on(path, warns=False) as cursor:
        cursor.seek_frame(frames.start)
        trace, survey = cursor.trace, Survey(cursor)
        summary = Summary(trace.name, trace.format, cursor.api, trace.title, cursor.card, first_frame=frames.start)
        sizes: dict[tuple[int, int], None] = {}
        try:
            while cursor.frame < frames.stop and survey.play_frame() is Reached.FRAME:
                summary.frames.append(survey.take_counts())
                sizes[cursor.chip.size] = None
                on_progress(trace.progress, f"frame {cursor.frame - 1}")
        except TraceError as error:
            summary.fault = str(error)
        else:
            if frames != ALL_FRAMES:
                cursor.require_frames(frames)
        summary.rest, summary.has_unfinished_frame = survey.take_counts(), cursor.has_unfinished_frame
        if summary.has_unfinished_frame:
            sizes[cursor.chip.size] = None
        summary.screens, summary.mismatches = list(sizes), cursor.mismatches.count
        summary.textures = dict(Counter(map(_shape, sorted(survey.placements()))).most_common())
        summary.calls = survey.calls_by_name()
    return summary
