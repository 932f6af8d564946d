"""What one run of the inspector has open: a trace, perhaps a second side, and the jobs that play them."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple, Self

from glide.compare.comparison import Comparison, compare_sides
from glide.compare.frame_data import Size
from glide.compare.rules import Rules
from glide.compare.sides import LonePicture, Side, TraceSide, open_side
from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.inspect import PastTheEndError, TraceCursor
from glide.inspect.cursor import refuse_pipe
from glide.inspector.alignment import Alignment
from glide.inspector.background import Foreground, Job
from glide.inspector.differences import Differences
from glide.inspector.frame_table import FrameTable
from glide.inspector.inspected_trace import InspectedTrace
from glide.inspector.timeline import Timeline
from glide.traces.player import KeyFrameError

Letter = Literal["a", "b"]


class Position(NamedTuple):
    """Just after a row of one side's frame. `frame` is that side's own number."""

    trace: InspectedTrace
    frame: int
    row: int

    @property
    def table(self) -> FrameTable:
        return self.trace.table(self.frame)

    @property
    def call(self) -> int:
        return int(self.table.rows.indices[self.row])


class Inspection:
    """`other` is the second side: anything that `compare` takes. Its frame n goes with the trace's frame n + `offset`.

    `card` and `mip_rule` override those of both traces, and `other_card` and `other_mip_rule` those of the second.
    """

    def __init__(
        self,
        trace: StrPath,
        other: StrPath | None = None,
        *,
        offset: int = 0,
        size: Size | None = None,
        card: str | None = None,
        mip_rule: str | None = None,
        other_card: str | None = None,
        other_mip_rule: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.offset, self.foreground = offset, Foreground()
        self.side_b: Side | None = None
        self.differences: Differences | None = None
        self._alignment = lru_cache(2)(Alignment)
        self.comparison = lru_cache(16)(self._compare)
        with ExitStack() as stack:
            refuse_pipe(trace)
            cursor = stack.enter_context(TraceCursor(trace, card=card, mip_rule=mip_rule, threads=threads))
            self.traces: dict[Letter, InspectedTrace] = {"a": InspectedTrace(cursor, card, mip_rule)}
            if other is not None:
                overrides = other_card or card, other_mip_rule or mip_rule
                open_cursor = partial(TraceCursor, card=overrides[0], mip_rule=overrides[1], threads=threads)
                self.side_b = side = stack.enter_context(closing(open_side(other, size, open_cursor)))
                if isinstance(side, TraceSide):
                    self.traces["b"] = InspectedTrace(side.cursor, *overrides)
                elif other_card or other_mip_rule:
                    raise UsageError(f"{side.name}: a card or a mip rule can be chosen only for a trace")
                elif isinstance(side, LonePicture) and offset:
                    raise UsageError(f"{side.name}: a lone picture has no frame numbers to offset")
                self.differences = self._find_differences(other, size)
            self._stamps = {one.path: _stamp(one.path) for one in self.traces.values()}
            self.timeline = Timeline(self.traces["a"], self.foreground)
            for job in self.jobs:
                stack.callback(job.stop)
                job.start()
            self._stack = stack.pop_all()

    def _find_differences(self, other: StrPath, size: Size | None) -> Differences:
        """Its verdict rests on the calls alone, as that of a whole comparison does."""
        return Differences(
            lambda: TraceSide(self.traces["a"].new_cursor(key_frames=False)),
            lambda: open_side(other, size, lambda _: self.traces["b"].new_cursor(key_frames=False)),
            self.offset,
            self.foreground,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    @property
    def jobs(self) -> list[Job]:
        return [self.timeline, *([self.differences] if self.differences else [])]

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Whatever moves a cursor must be inside this, and so must each method below but `table`."""
        with self.foreground.turn():
            for trace in self.traces.values():
                # A cursor opens its file again to go back. By then the name may stand for another file.
                if _stamp(trace.path) != self._stamps[trace.path]:
                    raise TraceError(
                        f"{trace.path}: the file has changed since it was opened. Run glide inspect again."
                    )
            try:
                yield
            except KeyFrameError:
                # The cursor now does without key frames, so asking again gives the right answer.
                self.comparison.cache_clear()
                for trace in self.traces.values():
                    trace.forget()
                raise

    def trace(self, side: Letter) -> InspectedTrace:
        if side not in self.traces:
            raise UsageError("there is no second trace")
        return self.traces[side]

    def own_frame(self, side: Letter, frame: int) -> int:
        """A side's number for the frame that the page, like A, calls `frame`."""
        own = frame - self.offset if side == "b" else frame
        if own < 0:
            raise PastTheEndError(f"B starts at frame {self.offset}")
        return own

    def page_frame(self, side: Letter, own: int) -> int:
        return own + self.offset if side == "b" else own

    def frame_of(self, side: Letter, index: int) -> int:
        """The page's number for the frame that holds a call. Raises PastTheEndError if there is no such call."""
        return self.page_frame(side, self.trace(side).frame_of(index))

    def table(self, side: Letter, frame: int) -> FrameTable:
        """This takes its own turn, and only if the frame has to be played. So scrolling never waits for a cursor."""
        trace, own = self.trace(side), self.own_frame(side, frame)
        if table := trace.known_table(own):
            return table
        with self.turn():
            return trace.table(own)

    def position(self, side: Letter, frame: int, index: int | None) -> Position:
        """Without an `index`, it is the end of the frame."""
        trace, own = self.trace(side), self.own_frame(side, frame)
        return Position(trace, own, trace.table(own).row_of(index))

    def positions(self, side: Letter, frame: int, index: int | None) -> dict[Letter, Position]:
        """The position on `side`, and the other trace's in step with it. A side that lacks the frame has none."""
        found: dict[Letter, Position] = {}
        for letter in sorted(self.traces, key=lambda letter: letter != side):
            with lacking_frame_allowed() if len(self.traces) > 1 else nullcontext():
                position = self.position(letter, frame, index if letter == side else None)
                if (lead := found.get(side)) and lead.row < lead.table.rows.count - 1:
                    position = position._replace(row=self._alignment(lead.table, position.table).their_row(lead.row))
                found[letter] = position
        return dict(sorted(found.items()))

    def _compare(self, frame: int) -> Comparison:
        """One frame of both sides, with the cause of any difference."""
        if not self.side_b:
            raise UsageError("there is no second side")
        for letter, trace in self.traces.items():
            with suppress(PastTheEndError):  # A side that lacks the frame stays at its end, and the comparison says so.
                trace.seek_frame(self.own_frame(letter, frame))
        return compare_sides(TraceSide(self.traces["a"].cursor), self.side_b, Rules(), frame, self.offset)


@contextmanager
def lacking_frame_allowed() -> Iterator[None]:
    """Passes over the error of a trace that ends, or breaks, before what is asked of it."""
    try:
        yield
    except KeyFrameError:
        raise
    except (UsageError, TraceError):
        pass


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
