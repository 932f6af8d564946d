import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import click

from glide.cli._options import PATH, card_option, mip_rule_option, threads_option, trace_argument
from glide.errors import UsageError
from glide.text import parse_size
from hw.cards import CARDS, MipRule


@click.command
@trace_argument
@click.argument("other", type=PATH, required=False, help="A second side: anything that `compare` takes.")
@click.option("--frame", type=click.IntRange(0), metavar="N", help="Start at this frame.")
@click.option("--at", type=click.IntRange(0), metavar="CALL", help="Start just after this call.")
@click.option("--view", metavar="TEXT", help="Start at a view: the part of a page's address after the #.")
@click.option("--offset", type=int, default=0, metavar="N", help="OTHER's frame 0 is TRACE's frame N.")
@click.option("--size", metavar="WxH", help="The size of OTHER's raw RGB565 files.")
@card_option
@mip_rule_option
@click.option("--other-card", type=click.Choice(list(CARDS)), help="The second side's card. OTHER may be left out.")
@click.option(
    "--other-mip-rule", type=click.Choice([rule.value for rule in MipRule]), help="The same for its mip rule."
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port; any free one by default.")
@click.option("--browser/--no-browser", default=True, help="Open the page, as well as printing its address.")
@threads_option
def command(
    trace: Path,
    other: Path | None,
    frame: int | None,
    at: int | None,
    view: str | None,
    offset: int,
    size: str | None,
    card: str | None,
    mip_rule: str | None,
    other_card: str | None,
    other_mip_rule: str | None,
    port: int | None,
    browser: bool,
    threads: int | None,
) -> None:
    """Explore a trace in a browser.

    The page shows its frames, calls, state, textures and pixels, and is served to this machine alone, until Ctrl-C.
    With OTHER, it shows both in step and finds where they part.
    """
    from glide.inspector import Inspection, Server

    if other is None and (other_card or other_mip_rule):
        other = trace
    if other is None and (offset or size):
        raise UsageError("--offset and --size are for a second side, and none is given")
    fragment = _fragment(frame, at, view)
    with (
        Inspection(
            trace,
            other,
            offset=offset,
            size=parse_size("--size", size) if size else None,
            card=card,
            mip_rule=mip_rule,
            other_card=other_card,
            other_mip_rule=other_mip_rule,
            threads=threads,
        ) as inspection,
        Server(inspection, port or 0) as server,
        suppress(KeyboardInterrupt),
    ):
        print(server.url + fragment, flush=True)
        print("The inspector is at that address. Press Ctrl-C to stop it.", file=sys.stderr)
        if browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.launch_url + fragment], daemon=True).start()
        while True:
            time.sleep(3600)


def _fragment(frame: int | None, at: int | None, view: str | None) -> str:
    if sum(one is not None for one in (frame, at, view)) > 1:
        raise UsageError("give only one of --frame, --at and --view")
    if view is not None:
        return "#" + quote(view.rpartition("#")[2], safe="=&,%+", errors="replace")
    return f"#frame={frame}" if frame is not None else f"#call={at}" if at is not None else ""
