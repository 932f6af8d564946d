from pathlib import Path

import click


@click.command
def command() -> None:
    """Print the path of the sample trace that comes with the package.

    Try: glide replay "$(glide sample)" --out frames
    """
    print((Path(__file__).parents[1] / "traces/sample.gtrace").resolve())
