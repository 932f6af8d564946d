"""Text that several commands print or parse: counts, tables and sizes."""

import re
import sys
from collections.abc import Container, Sequence

from glide.errors import UsageError


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 frame" or "2 frames"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def columns(rows: Sequence[Sequence[str]], right: Container[int] = (), gap: int = 2) -> list[str]:
    """Lay out rows as lines. The columns whose numbers are in `right` are aligned to the right.

    A short row may end in a sentence, which does not widen its column.
    """
    count = max(map(len, rows), default=0)
    measured = [row if len(row) == count else row[:-1] for row in rows]
    widths = [max(len(row[at]) for row in measured if at < len(row)) for at in range(count)]
    aligned = (
        [(str.rjust if at in right else str.ljust)(cell, widths[at]) for at, cell in enumerate(row)] for row in rows
    )
    return [(" " * gap).join(cells).rstrip() for cells in aligned]


def parse_size(option: str, text: str) -> tuple[int, int]:
    """The width and the height in text such as "640x480". `option` names it in the error message."""
    match = re.fullmatch(r"\s*0*([1-9][0-9]{0,8}) *[xX,] *0*([1-9][0-9]{0,8})\s*", text)
    if not match:
        raise UsageError(f"{option} must be a width and a height such as 800x600, not {text!r}")
    return int(match[1]), int(match[2])


def parse_range(option: str, text: str | None) -> range:
    """Reads "A", "A-B" with both ends included, or "A-". If the option was not given, the range has everything."""
    if text is None:
        return range(sys.maxsize)
    match = re.fullmatch(r"([0-9]{1,18})(-([0-9]{1,18})?)?", text.strip())
    if not match:
        raise UsageError(f"{option} takes a number or a range, such as 3, 3-5 or 3-, not {text!r}")
    first, dash, last = match.groups()
    numbers = range(int(first), sys.maxsize if dash and not last else int(last or first) + 1)
    if not numbers:
        raise UsageError(f"{option} {text} ends before it starts")
    return numbers
