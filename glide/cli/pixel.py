import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glide.cli._options import PATH, json_option, trace_argument
from glide.cli._terminal import Status, printable
from glide.errors import UsageError

if TYPE_CHECKING:
    from glide.inspect import PixelHistory, Touch


def _touch_as_json(touch: "Touch") -> dict[str, Any]:
    stages = [{"stage": stage.name, **stage.values} for stage in touch.stages]
    call = touch.call.call.name if touch.call else None
    return vars(touch) | {"call": call, "line": touch.line, "rejected_by": touch.rejected_by, "stages": stages}


def _as_json(history: "PixelHistory") -> str:
    return json.dumps(vars(history) | {"touches": [_touch_as_json(touch) for touch in history.touches]})


@click.command
@trace_argument
@click.argument("x", type=int, help="The column, from 0 at the left.")
@click.argument("y", type=int, help="The row, from 0 at the top.")
@click.option("--frame", type=click.IntRange(0), default=0, metavar="N", help="The frame, from 0.")
@click.option("--since", type=click.IntRange(0), metavar="N", help="Start at this earlier frame.")
@click.option("--against", type=PATH, metavar="TRACE", help="Show only where this other trace's history parts from it.")
@json_option
def command(trace: Path, x: int, y: int, frame: int, since: int | None, against: Path | None, as_json: bool) -> None:
    """Show a pixel's history in a frame.

    Each draw that reached it is listed with its iterated values, texture level, texels and weights, the colour after
    each stage, and the test that dropped it. With --against, the status is 1 if the two histories differ.
    """
    from glide.inspect import pixel_history
    from glide.inspect.history_text import describe_parting

    if against and as_json:
        raise UsageError("--against has no JSON form: run --json on each trace")
    history = pixel_history(trace, x, y, frame, since=since)
    if not against:
        print(_as_json(history) if as_json else history)
    elif parting := describe_parting(history, pixel_history(against, x, y, frame, since=since)):
        print(printable(f"A is {trace}, and B is {against}.\n{parting}"))
        sys.exit(Status.DIFFERENT)
    else:
        print(f"Pixel ({x}, {y}) of frame {frame} has the same history in both.")
