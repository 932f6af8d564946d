"""A place in a trace that can move both ways, though a player only goes forwards."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.inspect.calls import describe_call
from glide.inspect.follow import open_quietly
from glide.inspect.steps import Step, steps
from glide.traces import Bookmark, CallPlayer, Player, Reached, unfinished_frame
from hw import Frame

_FRAMES_BETWEEN_MARKS = 32
_MARKS_KEPT = 4


class Playback:
    """`frame` is frame `number`: all of it if `draws` is None, or else as its first `draws` draws left it.

    The part of a bad trace before its fault can be seen. `fault` is set once that has been reached.
    """

    frame: Frame

    def __init__(self, path: StrPath, *, threads: int | None = None) -> None:
        self.number = -1
        self.draws: int | None = None
        self.caption = ""
        self.last_frame: int | None = None  # Known once the end has been seen.
        self.fault: TraceError | None = None
        self._path, self._threads = path, threads
        self._marks: deque[Bookmark] = deque(maxlen=_MARKS_KEPT)
        self._steps: Iterator[Step] | None = None
        self._player = self._open(None)
        self._front_at_start = self._player.chip.buffer("front")
        self._is_between_frames = True
        if not self.go_to_frame(0):
            self.close()
            raise self.fault or UsageError(f"{path}: it draws nothing, so there is nothing to view")

    def close(self) -> None:
        self._player.close()

    @property
    def seconds(self) -> float:
        """How long the program asked for the frame to be shown."""
        if isinstance(self._player, CallPlayer):
            return min(max(self._player.driver.swap_interval, 1), 60) / (self._player.driver.refresh_hz or 60)
        return 1 / 60

    def go_to_frame(self, number: int) -> bool:
        """Show all of a frame, or of the last if there is no such. Returns whether there is."""
        wanted = max(number, 0) if self.last_frame is None else min(max(number, 0), self.last_frame)
        if wanted == self.number and self.draws is None:
            return wanted == number
        if self._reach(wanted) and self._play_frame():
            self._show(self._player.frame(), wanted)
        elif self._player.has_unfinished_frame:
            self.last_frame = self._player.frame_number
            self._show(self._player.unfinished_frame(), self.last_frame, caption="unfinished")
        elif self._player.frame_number:
            self.last_frame = self._player.frame_number - 1
            self.go_to_frame(self.last_frame)
        return self.number == number

    def move_by_draws(self, count: int) -> None:
        """From a whole frame, forwards starts it again from its first draw, and backwards undoes its last."""
        if self.draws is None:
            self._go_to_draw(count if count > 0 else self._count_draws() + count)
        elif count < 0:
            self._go_to_draw(self.draws + count)
        else:
            self._draw_on(count)

    def _count_draws(self) -> int:
        self._start_frame()
        return sum(1 for _ in self._next_steps(None))

    def _go_to_draw(self, draws: int) -> None:
        self._start_frame()
        self._draw_on(max(draws, 1))

    def _start_frame(self) -> None:
        self._reach(self.number, mark=True)
        self._steps, self.draws, self._is_between_frames = steps(self._player), 0, False

    def _draw_on(self, count: int) -> None:
        assert self.draws is not None
        for taken, step in enumerate(self._next_steps(count), 1):
            if taken == count:
                frame = unfinished_frame(step.chip, self._front_at_start)
                shown = frame if self._player.has_aux else Frame(frame.color, None, frame.gamma)
                self._show(shown, self.number, self.draws + count, self._describe(step))
                return
        self.go_to_frame(self.number)

    def _next_steps(self, count: int | None) -> Iterator[Step]:
        assert self._steps
        try:
            yield from islice(self._steps, count)
        except TraceError as error:
            self.fault = error

    @staticmethod
    def _describe(step: Step) -> str:
        if step.call:
            return f"call {step.number}: {describe_call(step.call, step.layout, brief=True)}"
        return f"record {step.number}: {step.what}"

    def _show(self, frame: Frame, number: int, draws: int | None = None, caption: str = "") -> None:
        self.frame, self.number, self.draws, self.caption = frame, number, draws, caption

    def _reach(self, number: int, *, mark: bool = False) -> bool:
        """Bring the player to the start of a frame, if the trace gets there."""
        if not self._is_between_frames or self._player.frame_number > number:
            self._go_back_before(number)
            # Someone who has stepped back once will do so again.
            if (nearer := number - _FRAMES_BETWEEN_MARKS) > self._player.frame_number and self._reach(nearer):
                self._marks.append(self._player.bookmark())
        while self._player.frame_number < number:
            if not self._play_frame():
                return False
        if mark:
            self._front_at_start = self._player.chip.buffer("front")
            if number and all(other.frame_number != number for other in self._marks):
                self._marks.append(self._player.bookmark())
        return True

    def _go_back_before(self, number: int) -> None:
        earlier = (mark for mark in self._marks if mark.frame_number <= number)
        player = self._open(max(earlier, key=lambda mark: mark.frame_number, default=None))
        self._player.close()
        self._player, self._steps, self._is_between_frames = player, None, True

    def _play_frame(self) -> bool:
        try:
            self._is_between_frames = self._player.advance() is Reached.FRAME
        except TraceError as error:
            self.fault, self._is_between_frames = error, False
        return self._is_between_frames

    def _open(self, mark: Bookmark | None) -> Player:
        return open_quietly(self._path, threads=self._threads, start=mark)
