"""Why a frame differs between the sides, as places that the page can go to."""

import textwrap

from glide.errors import UsageError
from glide.inspect.state import TraceCall
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection, Letter

_CALL_LETTERS = 300


def divergence(inspection: Inspection, query: Query) -> Json:
    with inspection.turn():
        result = inspection.comparison(query.frame)
    if not result.different:
        raise UsageError(f"Frame {query.frame} is the same on both sides.")

    frame, parting, cause = result.different[0], result.parting, result.cause
    buffer, first = frame.first_pixel() or (None, None)
    answer: Json = {
        "frame": frame.frame,
        "problem": frame.problem,
        "buffers": [(name, one.pixels) for name, one in frame.buffers.items() if not one.equal],
        "buffer": buffer,
        "pixel": first and (first.x, first.y),
        "isLastWrite": not parting,
        "draws": [],
        "settings": [(one.name, one.a, one.b) for one in parting.settings] if parting else [],
    }
    if parting:
        answer["draws"] = [*_place("a", parting.frame, parting.a), *_place("b", parting.frame, parting.b)]
        answer["partingPixel"] = parting.pixel
    elif written := result.last_write:
        answer["draws"] = _place("a", written.frame, written.call)
    if cause:
        frame_b = None if cause.frame_b is None else inspection.page_frame("b", cause.frame_b)
        places = [*_place("a", cause.frame_a, cause.a), *_place("b", frame_b, cause.b)]
        answer["cause"] = {"what": cause.what, "values": cause.values, "detail": cause.detail, "places": places}
    return answer


def _place(side: Letter, frame: int | None, call: TraceCall | None) -> list[Json]:
    """A list of one place to go to, or of none if the side has no such call."""
    if not call:
        return []
    text = textwrap.shorten(call.text, _CALL_LETTERS, placeholder=" …")
    return [{"side": side, "frame": frame, "call": call.index, "text": text}]
