import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import Threads
from glide.cli._terminal import Status, warn

# Whatever follows the program's name is the program's, with or without "--".
CONTEXT_SETTINGS = {"allow_interspersed_args": False}


def command(
    program: Annotated[list[str], typer.Argument(metavar="-- PROGRAM...", help="The program and its arguments.")],
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record a trace: .gtrace, .jsonl or .jsonl.xz.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="Write each frame here, as a PNG.")
    ] = None,
    window: Annotated[
        bool | None,
        typer.Option(help="Show a live window. By default there is one if there is a display and no other output."),
    ] = None,
    threads: Threads = None,
) -> None:
    """Run an unchanged Glide program on the software card.

    The status is the program's own, or 2 if it succeeded but what was asked for could not be written.
    """
    from glide.dropin.program import run_program
    from glide.dropin.settings import Settings

    inherited = Settings.from_environment(os.environ)
    settings = replace(
        inherited,
        record=record or inherited.record,
        out=out or inherited.out,
        window=inherited.window if window is None else window,
        threads=threads or inherited.threads,
    )
    outcome = run_program(program, settings)
    if not outcome.devices and (settings.record or settings.out):
        warn(f"{program[0]} made no Glide call through these libraries, so nothing was written")
    elif outcome.devices > 1 and (settings.record or settings.out):
        warn(f"{outcome.devices} processes or libraries used Glide; the output of each later one has a number")
    raise typer.Exit(outcome.status or (Status.SUCCESS if outcome.is_all_written else Status.BAD_INPUT))
