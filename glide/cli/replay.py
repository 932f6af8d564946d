import json
from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import Threads, TraceArgument
from glide.cli._terminal import Status, printable, progress, warn
from glide.errors import UsageError, counted
from glide.files import refuse_overwriting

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


def command(
    trace: TraceArgument,
    hashes: Annotated[bool, typer.Option("--hashes", help="Print each frame's hashes, as a line of JSON.")] = False,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="Write each frame here, as a PNG.")
    ] = None,
    raw: Annotated[bool, typer.Option("--raw", help="With --out, also write the colour and aux buffers.")] = False,
    warnings: Annotated[bool, typer.Option("--warnings", help="Say which calls the driver ignores, and why.")] = False,
    threads: Threads = None,
) -> None:
    """Play a trace, and write its frames or print their hashes.

    What was drawn after the last swap is written too, marked as unfinished. The status is 1 if a call gives back
    something other than what the trace logged.
    """
    from glide.traces import frame_path, open_player, save_frame

    if raw and not out:
        raise UsageError("--raw needs --out, to say where the buffers go")
    mismatches, ignored = _Messages("logged results differ"), _Messages("warnings")
    on_warning = ignored.add if warnings else None
    with (
        open_player(trace, threads=threads, on_mismatch=mismatches.add, on_warning=on_warning) as player,
        progress(trace.name) as update,
    ):
        for frame in player.frames(unfinished=out is not None):
            if out:
                refuse_overwriting(frame_path(out, frame.number, finished=frame.finished), trace)
                save_frame(out, frame.number, frame, finished=frame.finished, raw=raw)
            if hashes and frame.finished:
                print(json.dumps({"frame": frame.number, **frame.hashes}), flush=True)
            update(player.trace.progress, f"frame {frame.number}")
        summary = counted(player.frame_number, "frame") + " and an unfinished one" * player.has_unfinished_frame
    if not hashes:
        print(printable(f"Wrote {summary} to {out}" if out else f"Replayed {summary}"))
    ignored.sum_up()
    mismatches.sum_up()
    if mismatches.count:
        raise typer.Exit(Status.DIFFERENT)
