"""What `glide render` and `glide view` share about scenes."""

from pathlib import Path
from typing import Annotated

import typer

Allow = Annotated[
    list[Path] | None,
    typer.Option(metavar="FOLDER", help="Let a scene or a model read from this folder too, besides its own."),
]
