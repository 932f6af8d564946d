"""Ranges of frames or calls, as the command line spells them."""

import re
import sys

from glide.errors import UsageError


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
