import json
import math
from typing import Annotated

import typer

from glide.cli._options import Json, Threads, TraceArgument
from glide.errors import UsageError, counted


def command(
    trace: TraceArgument,
    threads: Threads = None,
    seconds: Annotated[float, typer.Option(min=0, metavar="S", help="How long to keep looping.")] = 2,
    as_json: Json = False,
) -> None:
    """Measure how many frames a second a trace is drawn at.

    What comes before the first clear or draw is played once. From there through the last swap is looped from memory,
    with each frame finished before the next, and the fastest loop counts.
    """
    from glide.traces.bench import bench

    if not math.isfinite(seconds):
        raise UsageError(f"--seconds must be a finite number, not {seconds}")
    rate = bench(trace, threads=threads, seconds=seconds)
    if as_json:
        print(json.dumps({"fps": round(rate.fps, 3), "threads": rate.threads}))
    else:
        loops = f"the best of {counted(rate.loops, 'loop')} of {counted(rate.frames, 'frame')}"
        print(f"{rate.fps:.1f} frames a second with {counted(rate.threads, 'thread')} ({loops})")
