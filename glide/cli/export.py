from pathlib import Path

import click

from glide.cli._options import PATH, trace_argument
from glide.cli._terminal import printable, progress
from glide.text import counted


@click.command
@trace_argument
@click.option("--out", "-o", type=PATH, required=True, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--tmus",
    type=click.IntRange(1, 2),
    metavar="N",
    help="Export for a card with N TMUs. With 1, it has 2 MiB of each memory.",
)
@click.option("--hex", "with_hex", is_flag=True, help="Also write it all as text for $readmemh.")
def command(trace: Path, out: Path, tmus: int | None, with_hex: bool) -> None:
    """Write bus writes and frames for a hardware test bench."""
    from glide.testbench import export

    with progress(trace.name) as update:
        manifest = export(trace, out, tmus=tmus, with_hex=with_hex, on_progress=update)
    frames, card = manifest["frames"], f"a {manifest['card']} with {counted(manifest['tmus'], 'TMU')}"
    print(
        printable(f"Wrote {frames[-1]['writes']:,} bus writes and {counted(len(frames), 'frame')} for {card} to {out}")
    )
