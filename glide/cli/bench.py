import json
import math
from pathlib import Path

import click

from glide.cli._options import card_option, json_option, mip_rule_option, threads_option, trace_argument
from glide.errors import UsageError
from glide.text import counted


@click.command
@trace_argument
@threads_option
@card_option
@mip_rule_option
@click.option("--seconds", type=click.FloatRange(0), default=2, metavar="S", help="How long to keep looping.")
@json_option
def command(
    trace: Path, threads: int | None, card: str | None, mip_rule: str | None, seconds: float, as_json: bool
) -> None:
    """Measure how many frames a second a trace is drawn at.

    What comes before the first clear or draw is played once. From there through the last swap is looped from memory,
    with each frame finished before the next, and the fastest loop counts. The card and the mip rule are those
    that the trace names, unless the options say otherwise.
    """
    from glide.traces.bench import bench

    if not math.isfinite(seconds):
        raise UsageError(f"--seconds must be a finite number, not {seconds}")
    rate = bench(trace, threads=threads, seconds=seconds, card=card, mip_rule=mip_rule)
    if as_json:
        print(json.dumps({"fps": round(rate.fps, 3), "threads": rate.threads}))
    else:
        loops = f"the best of {counted(rate.loops, 'loop')} of {counted(rate.frames, 'frame')}"
        print(f"{rate.fps:.1f} frames a second with {counted(rate.threads, 'thread')} ({loops}), on {rate.card}")
