"""How the commands that look inside a trace open it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from glide.cli._terminal import warn

if TYPE_CHECKING:
    from glide.inspect import TraceCursor


@contextmanager
def open_cursor(
    trace: Path,
    card: str | None = None,
    mip_rule: str | None = None,
    *,
    threads: int | None = None,
    goes_back: bool = False,
    from_start: bool = False,
) -> Iterator["TraceCursor"]:
    """At the end, it names on standard error the logged results that differed in the part that was played."""
    from glide.inspect import TraceCursor

    with TraceCursor(
        trace, card=card, mip_rule=mip_rule, threads=threads, bookmarks=goes_back, key_frames=not from_start
    ) as cursor:
        try:
            yield cursor
        finally:
            mismatches = cursor.mismatches
            for message in mismatches.messages:
                warn(message)
            if mismatches.count > len(mismatches.messages):
                warn(f"{mismatches.count} logged results differ in all; the first {len(mismatches.messages)} are shown")
