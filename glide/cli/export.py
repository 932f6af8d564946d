from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import TraceArgument
from glide.cli._terminal import printable, progress
from glide.errors import counted


def command(
    trace: TraceArgument,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="A new or empty folder.")],
    tmus: Annotated[
        int | None,
        typer.Option(min=1, max=2, metavar="N", help="The card's TMUs. With 1, it has 2 MiB of each memory."),
    ] = None,
    with_hex: Annotated[bool, typer.Option("--hex", help="Also write it all as text for $readmemh.")] = False,
) -> None:
    """Write a register trace and each frame's buffers, for a hardware test bench."""
    from glide.testbench import export

    with progress(trace.name) as update:
        manifest = export(trace, out, tmus=tmus, with_hex=with_hex, on_progress=update)
    frames, card = manifest["frames"], f"a card with {counted(manifest['tmus'], 'TMU')}"
    print(
        printable(f"Wrote {frames[-1]['writes']:,} bus writes and {counted(len(frames), 'frame')} for {card} to {out}")
    )
