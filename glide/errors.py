"""Every error that bad input or a missing part can cause. A message names the file, the place and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class GlideError(Exception):
    """The base of all softglide's errors. The command line prints one of these as a single message, with status 2."""


class UsageError(GlideError, ValueError):
    """An argument or option that cannot be honoured."""


class TraceError(GlideError):
    """A trace is malformed, cut short, or past a limit."""


class MismatchError(GlideError):
    """A replayed call returned something other than what its trace logged."""


class LibraryError(GlideError):
    """An external library crashed, hung or refused something, so the trace could not be played to its end."""


class AssetError(GlideError):
    """A scene, model, texture or image is malformed or past a limit."""


class OutputError(GlideError):
    """A file cannot be written, or must not be."""


class MissingExtraError(GlideError, ImportError):
    """An optional dependency is not installed."""


class GlideWarning(UserWarning):
    """A fault after which the work goes on: a Glide error with no callback, or a file that a model lacks."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Surrounds the import of an optional dependency, so that its absence says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}, which is not installed. Run: pip install 'softglide[{extra}]'"
        ) from error
