"""Each of the cursor's questions as one function of a trace's path."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from glide.errors import GlideWarning
from glide.files import StrPath
from glide.inspect.cursor import TraceCursor, refuse_pipe
from glide.inspect.history import PixelHistory
from glide.inspect.moment import Moment
from glide.inspect.touches import Touch

# A trace's path, or a cursor that is already open on it. The caller closes a cursor that it passes.
TraceSource = StrPath | TraceCursor


@contextmanager
def cursor_on(source: TraceSource, *, goes_back: bool = False, warns: bool = True) -> Iterator[TraceCursor]:
    """For a path, a new cursor. Nobody else can see its `mismatches`, so they become a warning."""
    if isinstance(source, TraceCursor):
        yield source
        return
    if goes_back:
        refuse_pipe(source)
    with TraceCursor(source, bookmarks=goes_back) as cursor:
        yield cursor
    if warns and cursor.mismatches.count:
        warnings.warn(f"a logged result differs: {cursor.mismatches.messages[0]}", GlideWarning, stacklevel=4)


def moment(path: TraceSource, index: int) -> Moment:
    """The card just after the call, or a register trace's record, of that number."""
    with cursor_on(path, goes_back=True) as cursor:
        return cursor.moment(index)


def pixel_history(path: TraceSource, x: int, y: int, frame: int = 0, *, since: int | None = None) -> PixelHistory:
    """What happened to a pixel during a frame, or from the start of frame `since` on. `y` counts from the top."""
    with cursor_on(path, goes_back=True) as cursor:
        return cursor.pixel_history(x, y, frame, since=since)


def last_write(
    path: TraceSource, x: int, y: int, frame: int = 0, buffer: Literal["color", "aux"] = "color"
) -> Touch | None:
    """The draw that gave a frame's pixel its value, even if that was in an earlier frame."""
    with cursor_on(path, goes_back=True) as cursor:
        return cursor.last_write(x, y, frame, buffer)
