"""What the window shows: a whole frame of a trace, or a frame after some of its draws."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from glide.errors import TraceError, UsageError
from glide.inspect import Draw, PastTheEndError, Reached, TraceCursor
from glide.inspect.calls import describe_call
from hw import Frame


class Playback:
    """`frame` is frame `number`. It is whole if `draws` is None, and otherwise as its first `draws` draws left it.

    The part of a bad trace before its fault can be seen. `fault` is set once that has been reached.
    """

    frame: Frame

    def __init__(self, cursor: TraceCursor) -> None:
        self.cursor = cursor
        self.number = -1
        self.draws: int | None = None
        self.caption = ""
        self.last_frame: int | None = None  # It is known once the end has been reached.
        self.fault: TraceError | None = None
        if not self.go_to_frame(0):
            raise self.fault or UsageError(f"{cursor.trace.name}: it draws nothing, so there is nothing to view")

    def go_to_frame(self, number: int) -> bool:
        """Show a whole frame, or the nearest if the trace has no such frame. Returns whether it has."""
        wanted = max(number, 0) if self.last_frame is None else min(max(number, 0), self.last_frame)
        if wanted == self.number and self.draws is None:
            return wanted == number
        if self._play_frame(wanted):
            self._show(wanted)
        elif self.cursor.has_unfinished_frame:
            self.last_frame = self.cursor.frame
            self._show(self.last_frame, caption="unfinished")
        elif self.cursor.frame:
            self.last_frame = self.cursor.frame - 1
            self.go_to_frame(self.last_frame)
        return self.number == number

    def move_by_draws(self, count: int) -> None:
        """From a whole frame, a move forwards starts again at its first draw, and one backwards undoes its last."""
        if self.draws is not None and count > 0:
            self._draw_more(self.draws, count)
            return
        start = self.draws if self.draws is not None else 0 if count > 0 else self._count_draws()
        self._rewind_frame()
        self._draw_more(0, max(start + count, 1))

    def _play_frame(self, number: int) -> bool:
        """Returns whether the trace finishes that frame."""
        with self._noting_fault(), suppress(PastTheEndError):
            self.cursor.seek_frame(number)
            return self.cursor.advance() is Reached.FRAME
        return False

    def _rewind_frame(self) -> None:
        self.cursor.seek_frame(self.number)
        self.cursor.bookmark()

    def _count_draws(self) -> int:
        count = 0
        self._rewind_frame()
        with self._noting_fault():
            for _ in self.cursor.draws():
                count += 1
        return count

    def _draw_more(self, done: int, count: int) -> None:
        """If the frame has too few draws left, it is shown whole."""
        draw, self.draws = None, done
        with self._noting_fault():
            draw = self.cursor.step_draw(count)
        if draw:
            self._show(self.number, done + count, _caption(draw))
        else:
            self.go_to_frame(self.number)

    def _show(self, number: int, draws: int | None = None, caption: str = "") -> None:
        self.frame, self.number, self.draws, self.caption = self.cursor.picture(), number, draws, caption

    @contextmanager
    def _noting_fault(self) -> Iterator[None]:
        try:
            yield
        except TraceError as error:
            self.fault = error


def _caption(draw: Draw) -> str:
    if draw.call:
        return f"call {draw.index}: {describe_call(draw.call, draw.vertex_layout, brief=True)}"
    return f"record {draw.index}: {draw.name}"
