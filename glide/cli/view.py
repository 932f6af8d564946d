import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import Threads
from glide.cli._scenes import Allow
from glide.cli._terminal import printable
from glide.errors import UsageError


def command(
    source: Annotated[Path, typer.Argument(metavar="TRACE|SCENE", help="A trace, or anything that `render` takes.")],
    frame: Annotated[int | None, typer.Option(min=0, metavar="N", help="Start a trace paused at this frame.")] = None,
    allow: Allow = None,
    threads: Threads = None,
) -> None:
    """Play a trace in a window, with steps by frame and by draw; or fly through a scene."""
    from glide.scene.renderer import SUFFIXES

    if source.suffix.lower() not in SUFFIXES:
        _view_trace(source, frame, threads)
    elif frame is None:
        _fly(source, allow or [], threads)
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


def _fly(scene: Path, allow: list[Path], threads: int | None) -> None:
    from glide.scene import Renderer, flight, load_scene
    from glide.window import Window

    renderer = Renderer(load_scene(scene, allow), scene)
    with Window(printable(scene.name)) as window:
        print(flight.HELP, file=sys.stderr)
        flight.fly(renderer, window, threads)
