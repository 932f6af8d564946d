"""How a long job tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[float | None, str], None]
"""It is called with the fraction done, or None if that is not known, and with a short note."""


def ignore_progress(fraction: float | None, note: str) -> None:
    pass
