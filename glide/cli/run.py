import os
import sys
from pathlib import Path

import click

from glide.cli._options import PATH, card_option, filter_option, mip_rule_option, threads_option
from glide.cli._terminal import Status, warn


# Whatever follows the program's name belongs to the program, with or without "--".
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, required=True, metavar="-- PROGRAM...", help="The program and its arguments.")
@click.option("--record", type=PATH, metavar="FILE", help="Record a trace: .gtrace, .jsonl or .jsonl.xz.")
@click.option("--out", "-o", type=PATH, metavar="DIR", help="Write each frame here, as a PNG.")
@click.option(
    "--window/--no-window",
    default=None,
    help="Show a live window. By default there is one if there is a display and no other output.",
)
@card_option
@mip_rule_option
@filter_option
@threads_option
def command(program: tuple[str, ...], filtered: bool, **options: Path | str | int | None) -> None:
    """Run an unchanged Glide program on the software card.

    The status is the program's own, or 2 if it succeeded but what was asked for could not be written.
    """
    from glide.dropin.run import run_program

    # Each option stands for the variable of the same name.
    options["filter"] = filtered or None
    variables = {f"GLIDE_{name.upper()}": str(value) for name, value in options.items() if value is not None}
    result = run_program(program, os.environ | variables)
    for notice in result.notices:
        warn(notice)
    sys.exit(result.status or (Status.SUCCESS if result.is_all_written else Status.BAD_INPUT))
