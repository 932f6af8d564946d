from pathlib import Path


def command() -> None:
    """Print the path of a sample trace that is installed with the package.

    Try: glide replay "$(glide sample)" --out frames
    """
    print((Path(__file__).parents[1] / "traces/sample.gtrace").resolve())
