import sys
from pathlib import Path

import click

from glide.cli._cursor import open_cursor
from glide.cli._options import PATH, card_option, from_start_option, json_option, mip_rule_option, trace_argument
from glide.cli._terminal import Status, printable
from glide.errors import UsageError


@click.command
@trace_argument
@click.argument("x", type=int, help="The column, from 0 at the left.")
@click.argument("y", type=int, help="The row, from 0 at the top.")
@click.option("--frame", type=click.IntRange(0), default=0, metavar="N", help="The frame, from 0.")
@click.option("--since", type=click.IntRange(0), metavar="N", help="Start at this earlier frame.")
@click.option("--against", type=PATH, metavar="TRACE", help="Show only where this other trace's history differs.")
@json_option
@card_option
@mip_rule_option
@from_start_option
def command(
    trace: Path,
    x: int,
    y: int,
    frame: int,
    since: int | None,
    against: Path | None,
    as_json: bool,
    card: str | None,
    mip_rule: str | None,
    from_start: bool,
) -> None:
    """Show a pixel's history in a frame.

    Each draw that reached it is listed with its iterated values, texture level, texels and weights, the colour after
    each stage, and the test that dropped it. With --against, the status is 1 if the two histories differ, or if a
    logged result differs in either trace.
    """
    from glide.inspect.cursor import refuse_pipe
    from glide.inspect.history_difference import describe_difference

    if against and as_json:
        raise UsageError("--against has no JSON form: run --json on each trace")
    histories, cards, mismatches = [], [], 0
    for path in filter(None, [trace, against]):
        refuse_pipe(path)
        with open_cursor(path, card, mip_rule, from_start=from_start) as cursor:
            histories.append(cursor.pixel_history(x, y, frame, since=since))
            cards.append(cursor.card)
            mismatches += cursor.mismatches.count
    if not against:
        print(histories[0].to_json() if as_json else histories[0])
        return

    if difference := describe_difference(*histories):
        print(printable(f"A is {trace}, and B is {against}.\n{difference}"))
    else:
        but = ", but a logged result differs" if mismatches else ""
        print(f"Pixel ({x}, {y}) of frame {frame} has the same history in both{but}.")
    if cards[0] != cards[1]:
        print(f"\nA was drawn on a {cards[0]}, and B on a {cards[1]}.")
    if difference or mismatches:
        sys.exit(Status.DIFFERENT)
