"""Keeps an error that the caller stores from holding megabytes of a trace or of a card's memory."""

from contextlib import suppress
from traceback import walk_tb

from glide.errors import GlideError

_OUR_PACKAGES = ("glide.", "hw.")


def release_locals(error: BaseException | None) -> None:
    """Clear the variables of our own finished functions in the tracebacks of `error` and its causes.

    Only errors of bad input are treated so. Any other is a bug, and a debugger needs its variables.
    """
    if not isinstance(error, GlideError):
        return
    while error:
        for frame, _ in walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__", "").startswith(_OUR_PACKAGES):
                with suppress(RuntimeError):  # The function is still running.
                    frame.clear()
        error = error.__context__
