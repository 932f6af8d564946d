"""Measures how fast a trace is drawn.

What comes before the first clear or draw is played once. The part from there through the last swap is then looped from
memory, and each frame is finished before the next begins. Frames that fit in memory only because they share their
downloads are put together as they are played, and that copy counts in the time.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.api.schema import Role
from glide.driver import BadRecord, Driver, Event
from glide.errors import TraceError
from glide.files import StrPath
from glide.traces import vood
from glide.traces.formats import open_trace
from glide.traces.registers import RegisterTrace
from glide.traces.search import calls_with, count_calls
from glide.traces.stored_frames import StoredFrames
from glide.traces.trace import Batch, CallTrace
from hw import Chip, registers
from hw.accesses import writes_to
from hw.cards import CardSpec, MipRule

MAX_LOOP_BYTES = 256 << 20


class Loop(NamedTuple):
    """`play` draws the looped part once on `chip`, and returns the number of swaps."""

    play: Callable[[], int]
    chip: Chip


class Rate(NamedTuple):
    """`fps` is the swaps a second in the fastest of `loops` loops of `frames` frames."""

    fps: float
    threads: int
    frames: int
    loops: int
    card: CardSpec


def bench(
    path: StrPath,
    *,
    threads: int | None = None,
    seconds: float = 2,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
) -> Rate:
    """Loop a trace for so many seconds, and at least once. `card` and `mip_rule` override the trace's own."""
    with open_loop(path, threads=threads, card=card, mip_rule=mip_rule) as loop:
        best, loops, deadline = 0.0, 0, time.perf_counter() + seconds
        while True:
            start = time.perf_counter()
            frames = loop.play()
            end = time.perf_counter()
            best, loops = max(best, frames / (end - start)), loops + 1
            if end >= deadline:
                return Rate(best, loop.chip.threads, frames, loops, loop.chip.card)


@contextmanager
def open_loop(
    path: StrPath,
    *,
    threads: int | None = None,
    card: CardSpec | str | None = None,
    mip_rule: MipRule | str | None = None,
) -> Iterator[Loop]:
    """Load a trace and play it up to the looped part."""
    with open_trace(path) as trace:
        spec = trace.choose_card(card, mip_rule)
        if trace.api is None:
            with trace.new_chip(threads, spec) as chip:
                yield Loop(_register_loop(trace, chip), chip)
        else:
            with Chip(threads=threads, card=spec) as chip:
                yield Loop(_call_loop(trace, chip), chip)


def _call_loop(trace: CallTrace, chip: Chip) -> Callable[[], int]:
    driver = Driver(trace.api, chip)
    frames = _play_to_first_draw(trace, driver)
    if not frames:
        raise _nothing_to_loop(trace.name)
    if frames.whole_bytes <= MAX_LOOP_BYTES:
        frames.join()
    for number, records in enumerate(frames):
        for offset, _ in calls_with(records, trace.api, Role.OPEN, Role.CLOSE):
            raise TraceError(
                f"{_place(trace, frames.batch(number), offset)}: the screen is closed or reopened between the first "
                "draw and the last swap, so that part cannot be looped. Cut out some frames with `glide trim`."
            )
    if not driver.is_open and not any(any(calls_with(records, trace.api, Role.RESTORE)) for records in frames):
        place = _place(trace, frames.batch(0), 0)
        raise TraceError(f"{place}: no screen is open for the first draw, so there is nothing to time")
    chip.finish()

    def play() -> int:
        for number, records in enumerate(frames):
            try:
                driver.run(records, stop_at=Event.NONE)
            except BadRecord as error:
                raise TraceError(f"{_place(trace, frames.batch(number), error.start)}: {error}") from error
            chip.finish()
        return len(frames)

    return play


def _play_to_first_draw(trace: CallTrace, driver: Driver) -> StoredFrames:
    """Returns the frames from there on."""
    frames, has_drawn = StoredFrames(trace.api), False
    for batch in trace.batches():
        if not has_drawn:
            records = memoryview(batch.records)
            start, _ = next(calls_with(records, trace.api, Role.CLEAR, Role.DRAW), (len(records), 0))
            try:
                driver.run(records[:start], stop_at=Event.NONE)
            except BadRecord as error:
                raise TraceError(f"{_place(trace, batch, error.start)}: {error}") from error
            played, has_drawn = count_calls(records[:start]), start < len(records)
            batch = Batch(records[start:], batch.first_index + played, batch.lines and batch.lines[played:])
        if has_drawn:
            frames.add(batch)
            _check_size(trace.name, frames.stored_bytes)
    return frames


def _place(trace: CallTrace, batch: Batch, offset: int) -> str:
    return trace.place(batch, batch.first_index + count_calls(memoryview(batch.records)[:offset]))


def _register_loop(trace: RegisterTrace, chip: Chip) -> Callable[[], int]:
    runs: list[vood.AccessRun] = []
    size = 0
    for accesses, ends_frame in trace.runs():
        if not runs:
            start = _first_draw(accesses)
            chip.play(accesses[:start])
            accesses = accesses[start:]
        if len(accesses):
            runs.append(vood.AccessRun(accesses, ends_frame))
            size += max(accesses.nbytes, 256)
            _check_size(trace.name, size)
    while runs and not runs[-1].ends_frame:
        runs.pop()
    if not runs:
        raise _nothing_to_loop(trace.name)
    swaps = sum(run.ends_frame for run in runs)
    chip.finish()

    def play() -> int:
        for accesses, ends_frame in runs:
            chip.play(accesses)
            if ends_frame:
                chip.finish()
        return swaps

    return play


def _first_draw(accesses: NDArray[np.void]) -> int:
    """Where the first fill or triangle starts, counting the writes that set it up. It is the end if there is none."""
    commands = writes_to(accesses, registers.FASTFILL_CMD, registers.TRIANGLE_CMD, registers.FTRIANGLE_CMD)
    if not commands.any():
        return len(accesses)
    addresses = accesses["address"][: commands.argmax()]
    is_other = (addresses >= registers.LFB_SPACE) | (addresses & 0x3FC >= registers.FTRIANGLE_CMD.offset)
    return int(np.flatnonzero(is_other).max(initial=-1)) + 1


def _check_size(name: str, size: int) -> None:
    if size > MAX_LOOP_BYTES:
        raise TraceError(
            f"{name}: the trace takes more than the {MAX_LOOP_BYTES >> 20} MiB that are looped from memory. "
            "Cut out some frames with `glide trim`."
        )


def _nothing_to_loop(name: str) -> TraceError:
    return TraceError(f"{name}: no swap follows a clear or a draw, so there is no frame to time")
