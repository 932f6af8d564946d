"""What the picture viewer shows: a buffer of each side just after a call, and their difference."""

from contextlib import suppress
from dataclasses import asdict

import numpy as np

from glide.compare.diffs import BufferDiff, Plane, diff_words
from glide.compare.expansions import displayed
from glide.compare.frame_data import FrameData
from glide.compare.pairs import compare_frames
from glide.compare.report.page import plane_as_json
from glide.compare.rules import Rules
from glide.errors import UsageError
from glide.inspect.moment import OVERDRAW_COLORS
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection, Letter, Position, lacking_frame_allowed


def scene(inspection: Inspection, query: Query) -> Json:
    with inspection.turn():
        positions: dict[Letter, Position] = {}
        if not (frames := _finished_frames(inspection, query)):
            positions = inspection.positions(query.side, query.frame, query.call)
            frames = {letter: _frame_at(position) for letter, position in positions.items()}
        if inspection.side_b and "b" not in inspection.traces:
            frames["b"] = _stored_frame(inspection, query.frame)
        outlines = {letter: _outline(one) for letter, one in positions.items() if letter != query.side}
        planes = {letter: _plane(data, positions.get(letter), query.buffer) for letter, data in frames.items() if data}
        dimmed = {
            letter: one.table.unreached(one.row, *data.size)
            for letter, one in positions.items()
            if query.dim and query.buffer in ("display", "color") and (data := frames[letter]) and data.size
        }
    a, b = planes.get("a"), planes.get("b")
    answer: Json = {"outlines": outlines, "buffer": query.buffer, "steps": None}
    if a and b and (diff := _difference(frames, a, b, query.buffer)):
        a, b = diff.a, diff.b
        difference = diff.measure(Rules())
        answer |= {"steps": None if diff.steps is None else diff.steps.astype("<u2"), "difference": asdict(difference)}
    shown: dict[Letter, Plane | None] = {"a": a, "b": b}
    for letter, plane in shown.items():
        answer[letter] = plane and plane_as_json(plane, np.asarray) | {"dimmed": dimmed.get(letter)}
        if plane and query.buffer == "overdraw":
            answer[letter]["palette"] = OVERDRAW_COLORS.tolist()
    return answer


def _finished_frames(inspection: Inspection, query: Query) -> dict[Letter, FrameData | None]:
    """The plain end of a frame needs no table of its calls, which takes several times longer to make."""
    if query.call is None and query.buffer != "overdraw" and not query.dim:
        with lacking_frame_allowed():
            return {
                letter: FrameData.of(trace.finished_picture(inspection.own_frame(letter, query.frame)))
                for letter, trace in inspection.traces.items()
            }
    return {}


def _frame_at(position: Position) -> FrameData | None:
    picture = position.trace.picture_after(position.frame, position.row)
    return FrameData.of(picture) if picture else None


def _stored_frame(inspection: Inspection, frame: int) -> FrameData | None:
    """A side that is no trace has only whole frames."""
    assert inspection.side_b
    with suppress(UsageError):
        own = inspection.own_frame("b", frame)
        return next(inspection.side_b.frames(range(own, own + 1)), None)
    return None


def _outline(position: Position) -> Json:
    table = position.table
    shapes = slice(*table.shape_starts[position.row : position.row + 2])
    return {"shapeKinds": table.shapes["kind"][shapes], "outlines": table.outlines[shapes].astype("<f4")}


def _plane(data: FrameData, position: Position | None, buffer: str) -> Plane | None:
    if buffer == "overdraw":
        return Plane(position.table.overdraw(position.row, *data.size)) if position and data.size else None
    if buffer == "aux":
        return None if data.aux is None else Plane(data.aux)
    if data.color is not None:
        return Plane(data.color, displayed(data.gamma) if buffer == "display" and data.gamma is not None else None)
    return Plane(picture=data.picture.rgb) if data.picture else None


def _difference(frames: dict[Letter, FrameData | None], a: Plane, b: Plane, buffer: str) -> BufferDiff | None:
    if buffer in ("overdraw", "aux"):
        assert a.words is not None and b.words is not None  # noqa: PT018
        return diff_words("aux", a.words, b.words, Rules()) if a.words.shape == b.words.shape else None
    # A screenshot shows either the display or the colour buffer, and the comparison finds out which.
    assert frames["a"] and frames["b"]  # noqa: PT018
    diffs = [diff for diff in compare_frames(frames["a"], frames["b"], Rules()).diffs if diff.buffer != "aux"]
    return min(diffs, key=lambda diff: diff.buffer != buffer, default=None)
