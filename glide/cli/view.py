import sys
from contextlib import closing
from pathlib import Path

import click

from glide.cli._options import PATH, allow_option, threads_option
from glide.cli._terminal import printable
from glide.errors import UsageError


@click.command
@click.argument("source", type=PATH, metavar="TRACE|SCENE", help="A trace, or anything that `render` takes.")
@click.option("--frame", type=click.IntRange(0), metavar="N", help="Start a trace paused at this frame.")
@allow_option
@threads_option
def command(source: Path, frame: int | None, allow: tuple[Path, ...], threads: int | None) -> None:
    """Step through a trace in a window, or fly through a scene."""
    from glide.scene.renderer import SUFFIXES

    if source.suffix.lower() not in SUFFIXES:
        _view_trace(source, frame, threads)
    elif frame is None:
        _fly(source, allow, threads)
    else:
        raise UsageError(f"{source}: --frame is for a trace, and this is a scene")


def _view_trace(trace: Path, frame: int | None, threads: int | None) -> None:
    from glide.viewer import KEYS, Playback, Viewer
    from glide.window import Window

    with closing(Playback(trace, threads=threads)) as playback:
        if frame and not playback.go_to_frame(frame):
            raise playback.fault or UsageError(f"{trace}: there is no frame {frame}: the last is {playback.number}")
        with Window(printable(trace.name)) as window:
            print(KEYS, file=sys.stderr)
            Viewer(playback, window, playing=frame is None).run()
        if playback.fault:
            raise playback.fault


def _fly(scene: Path, allow: tuple[Path, ...], threads: int | None) -> None:
    from glide.scene import Renderer, flight, load_scene
    from glide.window import Window

    renderer = Renderer(load_scene(scene, allow), scene)
    with Window(printable(scene.name)) as window:
        print(flight.HELP, file=sys.stderr)
        flight.fly(renderer, window, threads)
