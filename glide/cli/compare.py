import re
import sys
from pathlib import Path

import click

from glide.cli._options import (
    PATH,
    allow_option,
    card_option,
    from_start_option,
    json_option,
    mip_rule_option,
    threads_option,
)
from glide.cli._terminal import Status, printable, progress, warn
from glide.errors import UsageError
from glide.text import parse_range, parse_size


def _parse_region(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"( *[0-9]{1,9} *[,xX]){3} *[0-9]{1,9} *", text):
        raise UsageError(f"--ignore takes X,Y,W,H, such as 0,0,100,16, not {text!r}")
    return tuple(map(int, re.split("[,xX]", text)))


@click.command
@click.argument("a", type=PATH, help="What is expected.")
@click.argument("b", type=PATH, help="What was got.")
@click.option("--frames", "--frame", metavar="N[-M]", help="Only these frames, as A numbers them.")
@click.option("--offset", type=int, default=0, metavar="N", help="B's frame 0 is A's frame N.")
@click.option("--size", metavar="WxH", help="The size of raw RGB565 files.")
@click.option(
    "--tolerance", type=click.IntRange(0), default=0, metavar="N", help="Let colours be off by N steps of 565."
)
@click.option("--aux-tolerance", type=click.IntRange(0), default=0, metavar="N", help="Let depth or alpha be off by N.")
@click.option(
    "--max-pixels", type=click.IntRange(0), default=0, metavar="N", help="Let N pixels of a buffer be anything."
)
@click.option("--ignore", multiple=True, metavar="X,Y,W,H", help="Leave out a rectangle. May be repeated.")
@click.option("--buffers", default="color,aux,display", metavar="NAMES", help="The buffers that count.")
@click.option("--explain/--no-explain", default=True, help="Look for the call behind the first difference.")
@click.option("--report", type=PATH, metavar="DIR", help="Write a web page of the frames that differ.")
@from_start_option
@card_option
@mip_rule_option
@allow_option
@json_option
@threads_option
def command(
    a: Path,
    b: Path,
    frames: str | None,
    offset: int,
    size: str | None,
    tolerance: int,
    aux_tolerance: int,
    max_pixels: int,
    ignore: tuple[str, ...],
    buffers: str,
    explain: bool,
    report: Path | None,
    from_start: bool,
    card: str | None,
    mip_rule: str | None,
    allow: tuple[Path, ...],
    as_json: bool,
    threads: int | None,
) -> None:
    """Compare frames bit for bit, and explain how they differ.

    A and B are each a trace, an image, raw RGB565, a folder of frames, a baseline, a scene or a model. A screenshot may
    be the colour buffer, widened in any way, or the displayed picture. The status is 0 if they are equal. It is 1 if
    anything differs or is missing, a logged result included. --card and --mip-rule override those of each trace.
    """
    from glide.compare import compare

    with progress("Comparing") as update:
        comparison = compare(
            a,
            b,
            frames=None if frames is None else parse_range("--frames", frames),
            offset=offset,
            size=None if size is None else parse_size("--size", size),
            card=card,
            mip_rule=mip_rule,
            report=report,
            explain=explain,
            from_start=from_start,
            allow=allow,
            threads=threads,
            on_progress=update,
            tolerance=tolerance,
            aux_tolerance=aux_tolerance,
            max_pixels=max_pixels,
            ignore=[_parse_region(region) for region in ignore],
            buffers=[name.strip() for name in buffers.lower().replace("colour", "color").split(",")],
        )
    print(comparison.to_json() if as_json else printable(str(comparison)), flush=True)
    if report:
        warn(f"the report is {report / 'index.html'}")
    if not comparison.equal:
        sys.exit(Status.DIFFERENT)
