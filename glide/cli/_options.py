"""Parameters that several subcommands share."""

from pathlib import Path

import click

from hw.threads import MAX_THREADS

# Whoever opens a file says what is wrong with it, in the same words as from Python.
PATH = click.Path(readable=False, path_type=Path)

trace_argument = click.argument(
    "trace", type=PATH, help="A call log, a .gtrace or a register trace, known by its content."
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    metavar="N",
    help="Threads that draw; one for each CPU by default. Frames never vary.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
allow_option = click.option(
    "--allow",
    type=PATH,
    multiple=True,
    metavar="FOLDER",
    help="Let a scene or a model read from this folder too, besides its own.",
)
