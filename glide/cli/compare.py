import re
from pathlib import Path
from typing import Annotated

import typer

from glide.cli._options import Json, Threads
from glide.cli._ranges import parse_range
from glide.cli._terminal import Status, printable, progress, warn
from glide.errors import UsageError


def _numbers(option: str, text: str, form: str, example: str) -> tuple[int, ...]:
    parts = re.split("[xX,]", text)
    if len(parts) != len(re.split("[x,]", form)) or not all(re.fullmatch(r" *[0-9]{1,9} *", part) for part in parts):
        raise UsageError(f"{option} takes {form}, such as {example}, not {text!r}")
    return tuple(map(int, parts))


def command(
    a: Annotated[Path, typer.Argument(metavar="A", help="What is expected.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="What was got.")],
    frames: Annotated[
        str | None, typer.Option("--frames", "--frame", metavar="N[-M]", help="Only these frames, as A numbers them.")
    ] = None,
    offset: Annotated[int, typer.Option(metavar="N", help="B's frame 0 is A's frame N.")] = 0,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The size of raw RGB565 files.")] = None,
    tolerance: Annotated[int, typer.Option(min=0, metavar="N", help="Let colours be off by N steps of 565.")] = 0,
    aux_tolerance: Annotated[int, typer.Option(min=0, metavar="N", help="Let depth or alpha be off by N.")] = 0,
    max_pixels: Annotated[int, typer.Option(min=0, metavar="N", help="Let N pixels of a buffer be anything.")] = 0,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="X,Y,W,H", help="Leave out a rectangle. May be repeated.")
    ] = None,
    buffers: Annotated[str, typer.Option(metavar="NAMES", help="The buffers that count.")] = "color,aux,display",
    explain: Annotated[bool, typer.Option(help="Look for the call behind the first difference.")] = True,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a web page of the frames that differ.")
    ] = None,
    as_json: Json = False,
    threads: Threads = None,
) -> None:
    """Compare frames bit for bit, and explain how they differ.

    A and B are each a trace, an image, raw RGB565, a folder of frames or a baseline. A screenshot may be the colour
    buffer, widened in any way, or the displayed picture. The status is 0 if they are equal, and 1 if not.
    """
    from glide.compare import compare

    width_and_height = None if size is None else _numbers("--size", size, "WxH", "640x480")
    with progress("Comparing") as update:
        comparison = compare(
            a,
            b,
            frames=None if frames is None else parse_range("--frames", frames),
            offset=offset,
            size=(width_and_height[0], width_and_height[1]) if width_and_height else None,
            report=report,
            explain=explain,
            threads=threads,
            on_progress=update,
            tolerance=tolerance,
            aux_tolerance=aux_tolerance,
            max_pixels=max_pixels,
            ignore=[_numbers("--ignore", region, "X,Y,W,H", "0,0,100,16") for region in ignore or ()],
            buffers=[name.strip() for name in buffers.lower().replace("colour", "color").split(",")],
        )
    print(comparison.to_json() if as_json else printable(str(comparison)), flush=True)
    if report:
        warn(f"the report is {report / 'index.html'}")
    if not comparison.equal:
        raise typer.Exit(Status.DIFFERENT)
