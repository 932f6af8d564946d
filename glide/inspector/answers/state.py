"""The state just after a call, and how it differs from that at the draw before."""

from glide.inspect import StateValue
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection, Letter, Position


def state(inspection: Inspection, query: Query) -> Json:
    with inspection.turn():
        positions = inspection.positions(query.side, query.frame, query.call)
        return {letter: _state_at(inspection, letter, position) for letter, position in positions.items()}


def value_as_json(inspection: Inspection, side: Letter, value: StateValue) -> Json:
    setter = value.set_by and {
        "side": side,
        "frame": inspection.page_frame(side, value.set_by.frame),
        "call": value.set_by.index,
        "text": value.set_by.text,
    }
    return {"group": value.group, "name": value.name, "title": value.title, "value": value.value, "setBy": setter}


def _state_at(inspection: Inspection, side: Letter, position: Position) -> Json:
    """Before a frame's first draw, the changes are counted from the start of the frame."""
    trace, frame, row = position
    previous = position.table.previous_draw(row)
    before = {(one.group, one.name): one.value for one in trace.state_after(frame, previous)}
    values = []
    for value in trace.state_after(frame, row):
        was = before.get((value.group, value.name), "not in use")
        values.append(value_as_json(inspection, side, value) | {"was": None if was == value.value else was})
    return {"values": values, "since": None if previous is None else int(position.table.rows.indices[previous])}
