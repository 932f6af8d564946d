"""Parameters that several subcommands share."""

from pathlib import Path

import click

from hw.cards import CARDS, MipRule
from hw.threads import MAX_THREADS

# Click does not check the file. The code that opens it reports any fault, in the same words as it does in Python.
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
card_option = click.option("--card", type=click.Choice(list(CARDS)), help="The card to draw on.")
mip_rule_option = click.option(
    "--mip-rule", type=click.Choice([rule.value for rule in MipRule]), help="How a pixel's mip level is chosen."
)
filter_option = click.option(
    "--filter",
    "filtered",
    is_flag=True,
    help="Smooth the dither with an approximation of the card's video filter. Hashes do not change.",
)
from_start_option = click.option(
    "--from-start", is_flag=True, help="Play every call before the chosen frames, and use no key frame."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
allow_option = click.option(
    "--allow",
    type=PATH,
    multiple=True,
    metavar="FOLDER",
    help="Let a scene or a model read from this folder too, besides its own.",
)
