import json
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from glide.cli._options import PATH, threads_option, trace_argument
from glide.cli._terminal import Status, printable, progress, warn
from glide.errors import TraceError, UsageError, counted
from glide.files import atomic_write, refuse_overwriting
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
    help="A folder for a PNG of each frame; a .png for the last; or a .webp, .gif, .mp4 or .webm.",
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

    kind = _kind_of(out)
    if raw and kind != "folder":
        raise UsageError("--raw needs --out to name a folder")
    if fps is not None and kind != "animation":
        raise UsageError("--fps needs --out to name an animation, such as film.webp")
    mismatches, ignored = _Messages("logged results differ"), _Messages("warnings")
    on_warning = ignored.add if warnings else None
    with (
        open_player(trace, threads=threads, on_mismatch=mismatches.add, on_warning=on_warning) as player,
        progress(trace.name) as update,
    ):
        frames = _reporting(player.frames(unfinished=kind in ("folder", "picture")), player.trace, hashes, update)
        if out and kind == "animation":
            _write_animation(frames, out, fps, trace)
        elif out and kind == "picture":
            summary = _write_last_picture(frames, out, trace)
        elif out:
            _write_pictures(frames, out, raw, trace)
        else:
            deque(frames, maxlen=0)
        if kind != "picture":
            summary = counted(player.frame_number, "frame")
            if player.has_unfinished_frame and kind != "animation":
                summary += " and an unfinished one"
    if not hashes:
        print(printable(f"Wrote {summary} to {out}" if out else f"Replayed {summary}"))
    ignored.sum_up()
    mismatches.sum_up()
    if mismatches.count:
        sys.exit(Status.DIFFERENT)


def _kind_of(out: Path | None) -> Literal["folder", "picture", "animation"] | None:
    if out is None:
        return None
    from glide.animation import is_animation

    if is_animation(out) and not out.is_dir():
        return "animation"
    return "picture" if out.suffix.lower() == ".png" and not out.is_dir() else "folder"


def _reporting(frames: Frames, trace: "Trace", hashes: bool, update: Progress) -> Frames:
    for frame in frames:
        yield frame
        if hashes and frame.finished:
            print(json.dumps({"frame": frame.number, **frame.hashes}), flush=True)
        update(trace.progress, f"frame {frame.number}")


def _write_pictures(frames: Frames, folder: Path, raw: bool, trace: Path) -> None:
    from glide.traces import save_frame

    for frame in frames:
        save_frame(folder, frame.number, frame, finished=frame.finished, raw=raw, inputs=[trace])


def _write_last_picture(frames: Frames, path: Path, trace: Path) -> str:
    """The last finished frame or, with none, what was drawn; even of a trace that turns bad. Says which it was."""
    refuse_overwriting(path, trace)
    last = fault = None
    try:
        for frame in frames:
            if frame.finished or last is None:
                last = frame
    except TraceError as error:
        fault = error
    if last is None:
        raise fault or TraceError(f"{trace}: nothing is drawn, so there is no picture for {path}")
    with atomic_write(path) as file:
        last.image().save(file, "PNG")
    if fault:
        raise fault
    return f"frame {last.number}, the last," if last.finished else "an unfinished frame"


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
