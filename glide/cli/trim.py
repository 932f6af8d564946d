from pathlib import Path

import click

from glide.cli._cursor import open_cursor
from glide.cli._options import PATH, from_start_option, trace_argument
from glide.cli._terminal import printable
from glide.text import counted, parse_range


@click.command
@trace_argument
@click.option("--frames", required=True, metavar="A[-B]", help="The frames to keep, from 0. A- runs to the end.")
@click.option("--out", "-o", type=PATH, required=True, metavar="OUT", help="A .gtrace, .jsonl[.xz] or .vood[.xz].")
@from_start_option
def command(trace: Path, frames: str, out: Path, from_start: bool) -> None:
    """Cut frames out as a small trace that stands alone.

    It gives the same hashes and results, even where textures, tables, saved state and buffer contents came from
    earlier frames.
    """
    from glide.inspect import trim

    wanted = parse_range("--frames", frames)
    with open_cursor(trace, from_start=from_start) as cursor:
        written = counted(trim(cursor, out, wanted), "frame") + " and an unfinished one" * cursor.has_unfinished_frame
        print(printable(f"Wrote {written} to {out} ({out.stat().st_size:,} bytes)"))
