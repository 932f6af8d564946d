import click

from glide.dropin.build import TARGETS
from glide.dropin.libraries import own_libdir, target_libdir


@click.command
@click.option(
    "--target",
    type=click.Choice(list(TARGETS)),
    help="Give the libraries for another kind of program. The first use builds them in your cache folder.",
)
@click.option("--cc", metavar="COMMAND", help="Build for the target with this C compiler, and any flags.")
def command(target: str | None, cc: str | None) -> None:
    """Print the folder that holds the drop-in libraries.

    On Windows, these are the 32-bit DLLs. Copy one beside a game.

    Their headers are in its include/glide2x and include/glide3x, and their pkg-config files in its pkgconfig.
    """
    if cc and not target:
        raise click.UsageError("--cc needs --target")
    print(target_libdir(target, cc) if target else own_libdir())
