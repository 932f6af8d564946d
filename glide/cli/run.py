import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from glide.cli._options import PATH, threads_option
from glide.cli._terminal import Status, warn


# Whatever follows the program's name is the program's, with or without "--".
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, required=True, metavar="-- PROGRAM...", help="The program and its arguments.")
@click.option("--record", type=PATH, metavar="FILE", help="Record a trace: .gtrace, .jsonl or .jsonl.xz.")
@click.option("--out", "-o", type=PATH, metavar="DIR", help="Write each frame here, as a PNG.")
@click.option(
    "--window/--no-window",
    default=None,
    help="Show a live window. By default there is one if there is a display and no other output.",
)
@threads_option
def command(
    program: tuple[str, ...], record: Path | None, out: Path | None, window: bool | None, threads: int | None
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
    sys.exit(outcome.status or (Status.SUCCESS if outcome.is_all_written else Status.BAD_INPUT))
