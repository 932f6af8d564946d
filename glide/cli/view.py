import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glide.cli._cursor import open_cursor
from glide.cli._options import PATH, allow_option, card_option, filter_option, mip_rule_option, threads_option
from glide.cli._scene_options import scene_options
from glide.cli._terminal import printable, warn
from glide.errors import UsageError

if TYPE_CHECKING:
    from glide.inspect import TraceCursor


@click.command
@click.argument("source", type=PATH, metavar="TRACE|SCENE", help="A trace, or anything that `render` takes.")
@click.option("--frame", type=click.IntRange(0), metavar="N", help="Start a trace paused at this frame.")
@click.option("--over", type=PATH, metavar="PICTURE", help="Lay a screenshot over a scene. Tab changes how much shows.")
@scene_options
@allow_option
@filter_option
@threads_option
@card_option
@mip_rule_option
def command(
    source: Path,
    frame: int | None,
    over: Path | None,
    changes: dict[str, Any],
    allow: tuple[Path, ...],
    filtered: bool,
    threads: int | None,
    card: str | None,
    mip_rule: str | None,
) -> None:
    """Step through a trace in a window, or fly through a scene."""
    from glide.scene.description.loading import SUFFIXES

    if source.suffix.lower() not in SUFFIXES:
        if changes or over:
            raise UsageError(f"{source}: --over and the options that change keys are for a scene, and this is a trace")
        with open_cursor(source, card, mip_rule, threads=threads, goes_back=True) as cursor:
            _view_trace(cursor, source, frame, filtered)
    elif frame is None:
        _fly(source, allow, changes, over, threads, card, mip_rule, filtered)
    else:
        raise UsageError(f"{source}: --frame is for a trace, and this is a scene")


def _view_trace(cursor: "TraceCursor", trace: Path, frame: int | None, filtered: bool) -> None:
    from glide.viewer import KEYS, Playback, Viewer
    from glide.window import Window

    playback = Playback(cursor)
    if frame and not playback.go_to_frame(frame):
        raise playback.fault or UsageError(f"{trace}: there is no frame {frame}: the last is {playback.number}")
    with Window(printable(trace.name)) as window:
        print(KEYS, file=sys.stderr)
        Viewer(playback, window, playing=frame is None, filtered=filtered).run()
    if playback.fault:
        raise playback.fault


def _fly(
    scene: Path,
    allow: tuple[Path, ...],
    changes: dict[str, Any],
    over: Path | None,
    threads: int | None,
    card: str | None,
    mip_rule: str | None,
    filtered: bool,
) -> None:
    from glide.images import read_image
    from glide.scene import Renderer, load_scene
    from glide.viewer.flight import HELP, Flight
    from glide.viewer.window import Window

    renderer = Renderer(load_scene(scene, allow, changes), scene)
    flight = Flight(
        renderer, Path(scene.stem), warn, filtered=filtered, over=None if over is None else read_image(over)
    )
    with (
        renderer.open_card(card=card, mip_rule=mip_rule, threads=threads) as opened,
        Window(printable(scene.name)) as window,
    ):
        print(HELP, file=sys.stderr)
        flight.run(window, opened)
