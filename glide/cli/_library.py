"""The options that choose an external Glide library."""

import click

from glide.cli._options import PATH
from glide.external.protocol import DEFAULT_TIMEOUT, MAX_TIMEOUT

library_option = click.option(
    "--library",
    type=PATH,
    metavar="FILE",
    help="Draw with another Glide library: a .so, a DLL, or a folder that has one for each version of Glide.",
)
timeout_option = click.option(
    "--timeout",
    type=click.IntRange(1, MAX_TIMEOUT),
    metavar="SECONDS",
    help=f"With --library, a call that takes longer has hung. The default is {DEFAULT_TIMEOUT}.",
)
