from pathlib import Path

import click

from glide.cli._options import PATH
from glide.cli._terminal import progress


@click.command
@click.argument("source", type=PATH, metavar="IN", help="A trace of any format, known by its content.")
@click.argument("target", type=PATH, metavar="OUT", help="A .gtrace, .jsonl, .jsonl.xz, .vood or .vood.xz.")
def command(source: Path, target: Path) -> None:
    """Rewrite a trace in the format that OUT's extension names.

    Call logs and .gtrace files turn into each other without loss. A register trace (.vood) keeps only what the driver
    sends to the chip, so it cannot be turned back into calls. The card, the mip rule and the frames never change.
    """
    from glide.traces.convert import convert

    with progress(source.name) as update:
        convert(source, target, on_progress=update)
