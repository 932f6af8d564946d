import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._options import PATH, card_option, filter_option, mip_rule_option, threads_option
from glide.cli._terminal import Status, progress, warn
from glide.dropin import MAX_LAST_FRAMES
from glide.errors import OutputError, UsageError
from glide.text import parse_range

if TYPE_CHECKING:
    from glide.dropin.run import RunResult


# Whatever follows the program's name belongs to the program, with or without "--".
@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, required=True, metavar="-- PROGRAM...", help="The program and its arguments.")
@click.option("--record", type=PATH, metavar="FILE", help="Record a trace: .gtrace, .jsonl or .jsonl.xz.")
@click.option("--frames", metavar="A[-B]", help="Record only these frames. The first is 0.")
@click.option(
    "--last",
    type=click.IntRange(1, MAX_LAST_FRAMES),
    metavar="N",
    help="Record only the last N frames before the program ends or crashes.",
)
@click.option("--paused", is_flag=True, default=None, help="Record only once Ctrl+Alt+R is pressed.")
@click.option("--out", "-o", type=PATH, metavar="DIR", help="Write each frame here, as a PNG.")
@click.option(
    "--window/--no-window",
    default=None,
    help="Show a live window. With a display, that is the default for --last, --paused, or no other output.",
)
@click.option("--fullscreen", is_flag=True, default=None, help="Show the picture on the whole screen.")
@click.option("--smooth", is_flag=True, default=None, help="Scale the picture smoothly, and not as sharp pixels.")
@click.option("--screenshots", type=PATH, metavar="DIR", help="Save screenshots here, and not in the working folder.")
@click.option("--library", type=PATH, metavar="FILE", help="Draw on this other Glide library, and only record.")
@card_option
@mip_rule_option
@filter_option
@threads_option
def command(
    program: tuple[str, ...],
    filtered: bool,
    frames: str | None,
    library: Path | None,
    **options: Path | str | int | None,
) -> None:
    """Run an unchanged Glide program on the software card.

    While you play, hold Ctrl and Alt and press F for full screen, W for a window that you can resize, M for smooth
    scaling, S for a screenshot, or R to start and stop recording.

    The status is the program's own, or 2 if it succeeded but what was asked for could not be written.
    """
    from glide.dropin.run import run_program

    # Each option stands for the variable of the same name.
    options |= {"filter": filtered or None, "frames": frames}
    parse_range("--frames", frames)
    variables = {f"GLIDE_{name.upper()}": str(value) for name, value in options.items() if value is not None}
    environment = os.environ | variables
    result = _run_in_front_of(library, program, environment) if library else run_program(program, environment)
    for notice in result.notices:
        warn(notice)
    for recording in result.recordings:
        _compress(recording)
    sys.exit(result.status or (Status.SUCCESS if result.is_all_written else Status.BAD_INPUT))


def _run_in_front_of(library: Path, program: tuple[str, ...], environment: dict[str, str]) -> "RunResult":
    from glide.dropin.run import run_program
    from glide.dropin.settings import Settings
    from glide.external.forwarding import forwarding_to

    settings = Settings.from_environment(environment)
    if not settings.record or settings.out or settings.window or settings.paused:
        raise UsageError("--library needs --record. That library shows the picture, so no --out, --window or --paused")
    with forwarding_to(library, environment) as forwarding:
        result = run_program(program, environment, forwarding.variables)
    if not result.recordings:
        result.notices.append(f"if it loads a Glide library from its own folder, put one of {forwarding.folder} there")
    return result


def _compress(recording: Path) -> None:
    from glide.traces.recompress import recompress

    try:
        with progress(f"Compressing {recording.name}") as on_progress:
            recompress(recording, on_progress=on_progress)
    except OutputError as error:
        warn(f"{error}. The recording is kept as it was, and `glide convert` can make it smaller")
