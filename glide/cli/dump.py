from pathlib import Path
from typing import TYPE_CHECKING

import click

from glide.cli._cursor import open_cursor
from glide.cli._options import PATH, card_option, from_start_option, mip_rule_option, trace_argument
from glide.cli._terminal import printable, warn
from glide.errors import UsageError
from glide.text import counted, parse_range

if TYPE_CHECKING:
    from glide.inspect import TraceCursor


def _show_moment(cursor: "TraceCursor", index: int, out: Path | None) -> None:
    from glide.inspect.calls import describe_call

    now = cursor.moment(index)
    what = f"call {index}, {describe_call(now.call, brief=True)}," if now.call else f"record {index},"
    print(f"After {what} in frame {now.frame}\n\nGlide state")
    for value in cursor.state():
        print(f"  {value.title:28}{value.value}, {value.describe_setter(now.frame)}")
    print(f"\n{now.state}\n\nTextures")
    for texture in now.textures:
        height, width, _ = texture.levels[0].shape
        size = f"{width}x{height}, {counted(len(texture.levels), 'level')}"
        print(f"  {texture.name:24}{size}{' (current)' * (texture in now.current)}")
    covered = now.overdraw[now.overdraw > 0]
    if covered.size:
        print(
            f"\nTriangles cover {covered.size:,} pixels, {covered.mean():.2f} deep on average, {covered.max()} at most"
        )
    if out:
        paths = now.save(out, on_notice=warn, inputs=[cursor.path])
        print(printable(f"\nWrote {counted(len(paths), 'picture')} to {out}"))


@click.command
@trace_argument
@click.option("--frames", metavar="A[-B]", help="Only these frames, from 0.")
@click.option("--calls", metavar="A[-B]", help="Only these calls, or records.")
@click.option("--name", "names", multiple=True, metavar="NAME", help="Only calls of this name, such as 'grTex*'.")
@click.option("--registers", is_flag=True, help="Add the bus writes that each call makes.")
@click.option("--full", is_flag=True, help="Show every vertex of a long array.")
@click.option(
    "--at", type=click.IntRange(0), metavar="N", help="Instead of a list, show the card just after this call."
)
@click.option(
    "--out", "-o", type=PATH, metavar="DIR", help="With --at, write the picture, depth, overdraw and textures."
)
@card_option
@mip_rule_option
@from_start_option
def command(
    trace: Path,
    frames: str | None,
    calls: str | None,
    names: tuple[str, ...],
    registers: bool,
    full: bool,
    at: int | None,
    out: Path | None,
    card: str | None,
    mip_rule: str | None,
    from_start: bool,
) -> None:
    """List a trace's calls, or show the card at one of them.

    Constants and register fields appear by name. A register trace is listed by record.
    """
    from glide.inspect import listing
    from glide.inspect.cursor import refuse_pipe

    if at is None and out:
        raise UsageError("--out needs --at, to say at which call the pictures are taken")
    if at is not None and (frames or calls or names or registers or full):
        raise UsageError("--at shows one moment, so it cannot go with --frames, --calls, --name, --registers or --full")
    if at is not None:
        refuse_pipe(trace)
        with open_cursor(trace, card, mip_rule, goes_back=True, from_start=from_start) as cursor:
            _show_moment(cursor, at, out)
        return
    wanted = [name.strip() for text in names for name in text.split(",")]
    ranges = {"frames": parse_range("--frames", frames), "calls": parse_range("--calls", calls)}
    with open_cursor(trace, card, mip_rule, from_start=from_start) as cursor:
        for line in listing(cursor, **ranges, names=wanted, registers=registers, full=full):
            print(line)
