"""Naming what a file holds that would change the picture, but is not drawn."""

import warnings
from collections.abc import Iterable

from glide.errors import GlideWarning

_MAX_NAMED = 24
_MAX_LENGTH = 120


def report_undrawn(name: str, features: Iterable[str]) -> None:
    """Give one warning that lists each distinct feature of the file `name`. The commands print it on standard error."""
    distinct = list(dict.fromkeys(features))
    named = [_printable(feature) for feature in distinct[:_MAX_NAMED]]
    if len(distinct) > _MAX_NAMED:
        named.append(f"and {len(distinct) - _MAX_NAMED:,} more")
    if named:
        warnings.warn(f"{name}: not drawn: {'; '.join(named)}", GlideWarning, stacklevel=2)


def _printable(feature: str) -> str:
    """A feature may quote the file, whose text must not reach a terminal as control codes."""
    return "".join(letter if letter.isprintable() else "?" for letter in feature[:_MAX_LENGTH])
