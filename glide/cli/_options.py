"""Parameters that several subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

from hw.threads import MAX_THREADS

TraceArgument = Annotated[
    Path, typer.Argument(metavar="TRACE", help="A call log, a .gtrace or a register trace, known by its content.")
]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1, max=MAX_THREADS, metavar="N", help="Threads that draw; one for each CPU by default. Frames never vary."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
