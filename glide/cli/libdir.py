import click


@click.command
def command() -> None:
    """Print the folder that holds the drop-in libraries.

    Their headers are in its include/glide2x and include/glide3x, and their pkg-config files in its pkgconfig.
    """
    from glide.dropin import LIBDIR

    print(LIBDIR)
