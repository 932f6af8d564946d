"""A pixel's history in a frame, stage by stage."""

from contextlib import nullcontext
from itertools import zip_longest

import numpy as np

from glide.errors import UsageError
from glide.inspect import PixelHistory, Stage, Touch, stages
from glide.inspect.cursor import frames_back_from
from glide.inspect.stage_text import describe_values
from glide.inspector.answers.query import Json, Query
from glide.inspector.answers.state import value_as_json
from glide.inspector.inspection import Inspection, Letter, lacking_frame_allowed
from hw.frame import widen


def pixel(inspection: Inspection, query: Query) -> Json:
    """With two traces, `parting` has the numbers of the first touch and stage at which their histories differ."""
    histories: dict[Letter, PixelHistory] = {}
    with inspection.turn():
        for letter, trace in inspection.traces.items():
            with nullcontext() if letter == query.side else lacking_frame_allowed():
                histories[letter] = trace.pixel_history(query.x, query.y, inspection.own_frame(letter, query.frame))
    answer: Json = {letter: _history(inspection, letter, history) for letter, history in histories.items()}
    return answer | {"parting": _parting(*histories.values()) if len(histories) == 2 else None}


def last_write(inspection: Inspection, query: Query) -> Json:
    """The draw that gave the pixel the colour that it has just after the query's call, even in an earlier frame."""
    trace, frame = inspection.trace(query.side), inspection.own_frame(query.side, query.frame)
    with inspection.turn():
        histories = (
            trace.pixel_history(query.x, query.y, frame)
            if since == frame
            else trace.cursor.pixel_history(query.x, query.y, frame, since=since)
            for since in frames_back_from(frame)
        )
        writes = (touch for history in histories for touch in history.touches[::-1] if touch.wrote_color)
        touch = next((touch for touch in writes if query.call is None or touch.index <= query.call), None)
    if not touch:
        raise UsageError(f"Up to here, nothing has written the color of pixel ({query.x}, {query.y}).")
    return {"frame": inspection.page_frame(query.side, touch.frame), "call": touch.index}


def _history(inspection: Inspection, side: Letter, history: PixelHistory) -> Json:
    writer = history.last_write()
    touches = [_touch(inspection, side, touch) | {"isLastWrite": touch is writer} for touch in history.touches]
    before, after = _words(history.color_before, history.aux_before), _words(history.color, history.aux)
    return {"before": before, "after": after, "touches": touches}


def _words(color: int, aux: int | None) -> Json:
    return {"color": color, "aux": aux, "rgb": widen(np.array(color, np.uint16)).tolist()}


def _touch(inspection: Inspection, side: Letter, touch: Touch) -> Json:
    return {
        "call": touch.index,
        "name": touch.call.call.name if touch.call else touch.kind,
        "after": _words(touch.color, touch.aux),
        "wrote": ["color"] * touch.wrote_color + ["aux"] * touch.wrote_aux,
        "masked": touch.masked,
        "rejectedBy": touch.rejected_by,
        "decidedBy": [value_as_json(inspection, side, value) for value in touch.decided_by],
        "vertices": touch.picture_vertices,
        "stages": [_stage(stage) for stage in touch.stages],
    }


def _stage(stage: Stage) -> Json:
    color = stage.values.get("color")
    if isinstance(stage.values, stages.WriteColor):
        color = _words(stage.values.word, None)["rgb"]
    return {"name": stage.name, "text": describe_values(stage.values), "color": color, "rejects": stage.rejects}


def _parting(a: PixelHistory, b: PixelHistory) -> Json | None:
    for number, touches in enumerate(zip_longest(a.touches, b.touches)):
        if None in touches:
            return {"touch": number, "stage": 0}
        essentials = ([(stage.name, stage.values.essentials()) for stage in touch.stages] for touch in touches)
        for stage, (ours, theirs) in enumerate(zip_longest(*essentials)):
            if ours != theirs:
                return {"touch": number, "stage": stage}
    return None
