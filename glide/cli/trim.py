from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import TraceArgument
from glide.cli._ranges import parse_range
from glide.cli._terminal import printable
from glide.errors import counted


def command(
    trace: TraceArgument,
    frames: Annotated[str, typer.Option(metavar="A[-B]", help="The frames to keep, from 0. A- runs to the end.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="A .gtrace, .jsonl[.xz] or .vood[.xz].")],
) -> None:
    """Cut frames out as a small trace that stands alone.

    It gives the same hashes and results, even where textures, tables, saved state and buffer contents came from
    earlier frames.
    """
    from glide.inspect import trim

    count = trim(trace, out, parse_range("--frames", frames))
    print(printable(f"Wrote {counted(count, 'frame')} to {out} ({out.stat().st_size:,} bytes)"))
