import json
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._options import PATH, threads_option, trace_argument
from glide.cli._terminal import Status, printable, progress, warn
from glide.errors import TraceError, UsageError, counted
from glide.files import refuse_overwriting
from glide.progress import Progress

if TYPE_CHECKING:
    from glide.traces import ReplayedFrame, Trace

Frames = Iterator["ReplayedFrame"]

_MESSAGES_SHOWN = 20


class _Messages:
    """Shows the first few of a kind, since one cause can bring thousands."""

    def __init__(self, kind: str) -> None:
        self.kind, self.count = kind, 0

    def add(self, message: str) -> None:
        self.count += 1
        if self.count <= _MESSAGES_SHOWN:
            warn(message)

    def sum_up(self) -> None:
        if self.count > _MESSAGES_SHOWN:
            warn(f"{self.count} {self.kind} in all; the first {_MESSAGES_SHOWN} are shown")


@click.command
@trace_argument
@click.option("--hashes", is_flag=True, help="Print each frame's hashes, as a line of JSON.")
@click.option(
    "--out",
    "-o",
    type=PATH,
    metavar="DIR|FILE",
    help="A folder for a PNG of each frame; or a .webp, .gif, .mp4 or .webm.",
)
@click.option("--raw", is_flag=True, help="Also write the colour and aux buffers to the folder.")
@click.option("--fps", type=float, metavar="N", help="An animation's frames a second.")
@click.option("--warnings", is_flag=True, help="Say which calls the driver ignores, and why.")
@threads_option
def command(
    trace: Path, hashes: bool, out: Path | None, raw: bool, fps: float | None, warnings: bool, threads: int | None
) -> None:
    """Play a trace, and write its frames or print their hashes.

    A folder also gets what was drawn after the last swap, marked as unfinished. The status is 1 if a call gives back
    something other than what the trace logged.
    """
    from glide.traces import open_player

    animated = out is not None and _is_animation(out)
    if raw and (animated or not out):
        raise UsageError("--raw needs --out to name a folder")
    if fps is not None and not animated:
        raise UsageError("--fps needs --out to name an animation, such as film.webp")
    mismatches, ignored = _Messages("logged results differ"), _Messages("warnings")
    on_warning = ignored.add if warnings else None
    with (
        open_player(trace, threads=threads, on_mismatch=mismatches.add, on_warning=on_warning) as player,
        progress(trace.name) as update,
    ):
        frames = _reporting(player.frames(unfinished=bool(out) and not animated), player.trace, hashes, update)
        if out and animated:
            _write_animation(frames, out, fps, trace)
        elif out:
            _write_pictures(frames, out, raw, trace)
        else:
            deque(frames, maxlen=0)
        summary = counted(player.frame_number, "frame")
        if player.has_unfinished_frame and not animated:
            summary += " and an unfinished one"
    if not hashes:
        print(printable(f"Wrote {summary} to {out}" if out else f"Replayed {summary}"))
    ignored.sum_up()
    mismatches.sum_up()
    if mismatches.count:
        sys.exit(Status.DIFFERENT)


def _reporting(frames: Frames, trace: "Trace", hashes: bool, update: Progress) -> Frames:
    for frame in frames:
        yield frame
        if hashes and frame.finished:
            print(json.dumps({"frame": frame.number, **frame.hashes}), flush=True)
        update(trace.progress, f"frame {frame.number}")


def _write_pictures(frames: Frames, folder: Path, raw: bool, trace: Path) -> None:
    from glide.traces import frame_path, save_frame

    for frame in frames:
        refuse_overwriting(frame_path(folder, frame.number, finished=frame.finished), trace)
        save_frame(folder, frame.number, frame, finished=frame.finished, raw=raw)


def _is_animation(out: Path) -> bool:
    from glide.animation import is_animation

    return is_animation(out) and not out.is_dir()


def _write_animation(frames: Frames, path: Path, fps: float | None, trace: Path) -> None:
    """A trace that a crash cut short still gives the film of its finished frames."""
    from glide.animation import DEFAULT_FPS, AnimationWriter

    refuse_overwriting(path, trace)
    fault = None
    with AnimationWriter(path, DEFAULT_FPS if fps is None else fps) as film:
        try:
            for frame in frames:
                film.add(frame)
        except TraceError as error:
            if not film.count:
                raise
            fault = error
    if fault:
        raise fault
