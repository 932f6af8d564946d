"""One call in full: its arguments, its result, and what it wrote to the chip."""

from glide.inspect.calls import describe_arguments, describe_reply
from glide.inspect.registers import describe_access
from glide.inspector.answers.query import Json, Query
from glide.inspector.inspection import Inspection, Position

_WRITES_SHOWN = 200
_LETTERS_SHOWN = 20_000


def call(inspection: Inspection, query: Query) -> Json:
    with inspection.turn():
        positions = inspection.positions(query.side, query.frame, query.call)
        return {letter: _call_at(position) for letter, position in positions.items()}


def _call_at(position: Position) -> Json:
    trace, frame, row = position
    table, (played, accesses) = position.table, trace.play_row(frame, row)
    indices, shown = table.indices_of(row), accesses[:_WRITES_SHOWN].tolist()
    answer: Json = {
        "name": table.rows.text(row).partition(" 0x")[0],
        "place": f"records {indices[0]} to {indices[-1]}" if len(indices) > 1 else f"record {indices[0]}",
        "arguments": [],
        "notices": [(kind, message) for at, kind, message in table.notices if at == row],
        "writes": [describe_access(kind, address, value, card=trace.cursor.card) for kind, address, value, _ in shown],
        "writeCount": len(accesses),
    }
    if played and (logged := played.call) and played.outcome:
        arguments = describe_arguments(logged, played.vertex_layout, full=True)
        answer |= {
            "name": logged.call.name,
            "summary": logged.call.summary,
            "place": f"call {logged.index}" + (f", line {logged.line}" if logged.line else ""),
            "arguments": [(name, _shortened(text)) for name, text in arguments],
            "result": describe_reply(logged.call, played.outcome.reply),
        }
    return answer


def _shortened(text: str) -> str:
    more = len(text) - _LETTERS_SHOWN
    return (
        f"{text[:_LETTERS_SHOWN]} … and {more:,} more characters, which glide dump --full shows" if more > 0 else text
    )
