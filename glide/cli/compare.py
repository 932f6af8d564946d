import sys
from pathlib import Path
from typing import Any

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
from glide.cli._rules import parse_rules, rules_options
from glide.cli._terminal import Status, printable, progress, warn
from glide.text import parse_range, parse_size


@click.command
@click.argument("a", type=PATH, help="What is expected.")
@click.argument("b", type=PATH, help="What was got.")
@click.option("--frames", "--frame", metavar="N[-M]", help="Only these frames, as A numbers them.")
@click.option("--offset", type=int, default=0, metavar="N", help="B's frame 0 is A's frame N.")
@click.option("--size", metavar="WxH", help="The size of raw RGB565 files.")
@rules_options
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
    explain: bool,
    report: Path | None,
    from_start: bool,
    card: str | None,
    mip_rule: str | None,
    allow: tuple[Path, ...],
    as_json: bool,
    threads: int | None,
    **rules: Any,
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
            **parse_rules(rules),
        )
    print(comparison.to_json() if as_json else printable(str(comparison)), flush=True)
    if report:
        warn(f"the report is {report / 'index.html'}")
    if not comparison.equal:
        sys.exit(Status.DIFFERENT)
