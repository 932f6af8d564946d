"""The sides as a whole, and how far the jobs in the background have come."""

from pathlib import Path

from glide.compare.sides import LonePicture
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection


def sides(inspection: Inspection, query: Query) -> Json:
    found: Json = {"b": None, "offset": inspection.offset}
    if other := inspection.side_b:
        found["b"] = {"name": Path(other.name).name or other.name, "path": other.name, "facts": [other.kind]}
        found["b"]["isLonePicture"] = isinstance(other, LonePicture)
    for letter, trace in inspection.traces.items():
        cursor = trace.cursor
        api = f"Glide {cursor.api}" if cursor.api else "register trace"
        found[letter] = {
            "name": trace.path.name or str(trace.path),
            "path": str(trace.path),
            "title": cursor.trace.title,
            "facts": [api, cursor.card.title, f"mip rule {cursor.card.mip_rule}"],
            "unit": "call" if cursor.api else "record",
        }
    return found


def timeline(inspection: Inspection, query: Query) -> Json:
    """What the jobs have found beyond what the page has seen. The page has `count` frames from `first` in view."""
    scan, differences = inspection.timeline, inspection.differences
    scan.wanted = range(query.first, query.first + query.count)
    is_done = all(job.is_done for job in inspection.jobs)  # This is read first, so that nothing found later is lost.
    answer: Json = {
        "isDone": is_done,
        "isCounted": scan.is_done or inspection.traces["a"].cursor.frame_count is not None,
        "costs": scan.costs[query.costs_seen :],
        "frameCount": max(scan.frame_count, differences.compared if differences else 0),
        "problems": list(dict.fromkeys(problem for job in inspection.jobs for problem in job.problems)),
    }
    if differences:
        answer |= {"isCompared": differences.is_done, "compared": differences.compared, "notes": differences.notes}
        answer["different"] = differences.frames[query.differences_seen :]
    return answer


def locate(inspection: Inspection, query: Query) -> Json:
    """The frame that holds a call."""
    with inspection.turn():
        return {"frame": inspection.frame_of(query.side, query.call or 0)}


def in_step(inspection: Inspection, query: Query) -> Json:
    """The call of each trace that goes with the query's call."""
    with inspection.turn():
        return {letter: one.call for letter, one in inspection.positions(query.side, query.frame, query.call).items()}
