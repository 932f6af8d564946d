import json
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from glide.cli._library import library_option, timeout_option
from glide.cli._options import (
    PATH,
    card_option,
    filter_option,
    from_start_option,
    mip_rule_option,
    threads_option,
    trace_argument,
)
from glide.cli._terminal import Status, printable, progress, warn
from glide.errors import LibraryError, TraceError, UsageError
from glide.files import refuse_overwriting, write_bytes
from glide.progress import Progress
from glide.text import counted, parse_range

if TYPE_CHECKING:
    from glide.external.player import LibraryPlayer
    from glide.traces import Player, ReplayedFrame, Trace

Frames = Iterator["ReplayedFrame"]

_MESSAGES_SHOWN = 20


@dataclass
class _Tally:
    finished: int = 0


class _Messages:
    """Shows the first few messages of a kind, since one cause can bring thousands."""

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
@click.option("--frames", "frame_range", metavar="A[-B]", help="Only these frames, from 0. A- runs to the end.")
@click.option("--every", type=click.IntRange(1, 1 << 40), default=1, metavar="N", help="Only every Nth frame.")
@click.option("--sheet", is_flag=True, help="Make the .png a contact sheet, with a small picture of each frame.")
@from_start_option
@click.option("--raw", is_flag=True, help="Also write the colour and aux buffers to the folder.")
@filter_option
@click.option("--fps", type=float, metavar="N", help="An animation's frames a second.")
@click.option("--warnings", is_flag=True, help="Say which calls the driver ignores, and why.")
@library_option
@timeout_option
@card_option
@mip_rule_option
@threads_option
def command(
    trace: Path,
    hashes: bool,
    out: Path | None,
    frame_range: str | None,
    every: int,
    sheet: bool,
    from_start: bool,
    raw: bool,
    filtered: bool,
    fps: float | None,
    warnings: bool,
    library: Path | None,
    timeout: int | None,
    card: str | None,
    mip_rule: str | None,
    threads: int | None,
) -> None:
    """Play a trace, and write its frames or print their hashes.

    It is drawn with its own card and mip rule, unless options choose others. A folder also gets what was drawn after
    the last swap, marked as unfinished. The status is 1 if a call's result is not the one that the trace logged.
    """
    from glide.traces import Player, open_player
    from glide.traces.pictures import FrameFolder

    wanted = parse_range("--frames", frame_range)
    wanted = range(wanted.start, wanted.stop, every)
    seeks = frame_range is not None and not (from_start or card or mip_rule)
    kind = _prepare_output(out, raw, filtered, fps, sheet)
    mismatches, ignored = _Messages("logged results differ"), _Messages("warnings")
    on_warning, unfinished = ignored.add if warnings else None, kind in ("folder", "picture")
    drawing: dict[str, Any] = {"card": card, "mip_rule": mip_rule, "threads": threads}
    player: Player | LibraryPlayer
    if library:
        from glide.external import player as external

        player = external.LibraryPlayer(
            trace,
            library,
            on_difference=lambda call, message: mismatches.add(message),
            on_note=ignored.add,
            timeout=timeout,
            wanted=wanted,
            reads_aux=hashes or raw,
            **drawing,
        )
        played = player.frames(unfinished=unfinished)
    elif timeout:
        raise UsageError("--timeout needs --library")
    else:
        player = open_player(trace, on_mismatch=mismatches.add, on_warning=on_warning, **drawing)
        played = player.frames(wanted, unfinished=unfinished, key_frames=seeks)
    with player, ExitStack() as endings, progress(trace.name) as update:
        if isinstance(player, Player):
            endings.callback(_explain_if_empty, player)
        tally = _Tally()
        frames = _reporting(played, player.trace, hashes, update, tally)
        summary = None
        if out and kind == "animation":
            _write_animation(frames, out, fps, filtered, trace)
        elif out and sheet:
            summary = _write_sheet(frames, out, filtered, trace)
        elif out and kind == "picture":
            summary = _write_last_picture(frames, out, filtered, trace)
        elif out:
            with FrameFolder(out, player.card, on_notice=warn, raw=raw, filtered=filtered, inputs=[trace]) as folder:
                if isinstance(player, Player):
                    player.watch_front_buffer(wanted, folder.add_front)
                for frame in frames:
                    folder.add(frame.number, frame, finished=frame.finished)
        else:
            deque(frames, maxlen=0)
        has_unfinished = player.has_unfinished_frame and player.frame_number in wanted and kind != "animation"
        summary = summary or counted(tally.finished, "frame") + " and an unfinished one" * has_unfinished
    if not hashes:
        print(printable(f"Wrote {summary} to {out}" if out else f"Replayed {summary}"))
    ignored.sum_up()
    mismatches.sum_up()
    if mismatches.count:
        sys.exit(Status.DIFFERENT)


def _explain_if_empty(player: "Player") -> None:
    for message in player.why_nothing_is_drawn():
        warn(message)


def _prepare_output(
    out: Path | None, raw: bool, filtered: bool, fps: float | None, sheet: bool
) -> Literal["folder", "picture", "animation"] | None:
    """Check the options that go with `out`, and say what kind of output it is."""
    from glide.output_folder import mark_stale
    from glide.traces.pictures import FRAMES, refuse_file_name

    kind = _kind_of(out) if out else None
    if raw and kind != "folder":
        raise UsageError("--raw needs --out to name a folder")
    if sheet and kind != "picture":
        raise UsageError("--sheet needs --out to name a .png")
    if fps is not None and kind != "animation":
        raise UsageError("--fps needs --out to name an animation, such as film.webp")
    if filtered and not out:
        raise UsageError("--filter needs --out. It changes only pictures, and never a hash")
    if out and kind == "folder":
        refuse_file_name(out, "Name a folder, a .png, or an animation such as film.webp")
        mark_stale(out, FRAMES)  # Even a trace that cannot be opened must not leave earlier frames to pass for its own.
    return kind


def _kind_of(out: Path) -> Literal["folder", "picture", "animation"]:
    from glide.animation import is_animation

    if out.is_dir():
        return "folder"
    return "animation" if is_animation(out) else "picture" if out.suffix.lower() == ".png" else "folder"


def _reporting(frames: Frames, trace: "Trace", hashes: bool, update: Progress, tally: _Tally) -> Frames:
    for frame in frames:
        yield frame
        tally.finished += frame.finished
        if hashes and frame.finished:
            print(json.dumps({"frame": frame.number, **frame.hashes}), flush=True)
        update(trace.progress, f"frame {frame.number}")


def _write_last_picture(frames: Frames, path: Path, filtered: bool, trace: Path) -> str:
    """Write the last finished frame or else the unfinished one, even of a bad trace. Returns which it was."""
    from glide.traces.pictures import encode_frame

    refuse_overwriting(path, trace)
    last = fault = None
    try:
        for frame in frames:
            if frame.finished or last is None:
                last = frame
    except (TraceError, LibraryError) as error:
        fault = error
    if last is None:
        raise fault or TraceError(f"{trace}: nothing is drawn, so there is no picture for {path}")
    write_bytes(path, encode_frame(last, filtered=filtered))
    if fault:
        raise fault
    return f"frame {last.number}, the last," if last.finished else "an unfinished frame"


def _write_sheet(frames: Frames, path: Path, filtered: bool, trace: Path) -> str:
    """A bad trace still gives a sheet of the frames before its fault. Returns what was written."""
    from glide.images import write_png
    from glide.traces.contact_sheet import ContactSheet

    refuse_overwriting(path, trace)
    sheet = ContactSheet(filtered=filtered)
    try:
        for frame in frames:
            sheet.add(frame)
    except (TraceError, LibraryError):
        if len(sheet):
            write_png(path, sheet.pixels())
        raise
    if not len(sheet):
        raise TraceError(f"{trace}: nothing is drawn, so there is no picture for {path}")
    write_png(path, sheet.pixels())
    return f"a sheet of {counted(len(sheet), 'frame')}"


def _write_animation(frames: Frames, path: Path, fps: float | None, filtered: bool, trace: Path) -> None:
    """A trace that a crash cut short still gives an animation of its finished frames."""
    from glide.animation import DEFAULT_FPS, AnimationWriter

    refuse_overwriting(path, trace)
    fault = None
    with AnimationWriter(path, DEFAULT_FPS if fps is None else fps) as animation:
        try:
            for frame in frames:
                animation.add(frame.picture(filter=filtered))
        except (TraceError, LibraryError) as error:
            if not animation.count:
                raise
            fault = error
    if fault:
        raise fault
