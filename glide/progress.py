"""How a long job tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[float | None, str], None]
"""Takes the fraction done, if that is known, and a short note."""


def ignore_progress(fraction: float | None, note: str) -> None:
    pass
