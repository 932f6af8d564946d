"""Exit statuses and messages. Results go to standard output, messages and progress to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from glide.progress import Progress, ignore_progress


class Status(IntEnum):
    SUCCESS = 0
    DIFFERENT = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def printable(text: str) -> str:
    """Escape the control characters of `text`, so that an untrusted file cannot control the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def warn(message: str) -> None:
    print(f"glide: {printable(message)}", file=sys.stderr)


@contextmanager
def progress(title: str) -> Iterator[Progress]:
    """A bar appears only on a terminal, and only after the job has run for a while."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from glide.cli._progress import DelayedProgressBar

    with DelayedProgressBar(printable(title)) as bar:
        yield bar.update
