"""Measures how fast a trace is drawn.

What comes before the first clear or draw is played once. The stretch from there through the last swap is then looped
from memory, and each frame is finished before the next begins.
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
from glide.traces.trace import Batch, CallTrace
from hw import Chip, registers
from hw.accesses import writes_to

MAX_LOOP_BYTES = 256 << 20


class Loop(NamedTuple):
    """`play` draws the looped stretch once on `chip`, and returns the number of swaps."""

    play: Callable[[], int]
    chip: Chip


class Rate(NamedTuple):
    """Swaps a second in the fastest of `loops` loops of `frames` frames."""

    fps: float
    threads: int
    frames: int
    loops: int


def bench(path: StrPath, *, threads: int | None = None, seconds: float = 2) -> Rate:
    """Loop a trace for so many seconds, and at least once."""
    with open_loop(path, threads=threads) as loop:
        best, loops, deadline = 0.0, 0, time.perf_counter() + seconds
        while True:
            start = time.perf_counter()
            frames = loop.play()
            end = time.perf_counter()
            best, loops = max(best, frames / (end - start)), loops + 1
            if end >= deadline:
                return Rate(best, loop.chip.threads, frames, loops)


@contextmanager
def open_loop(path: StrPath, *, threads: int | None = None) -> Iterator[Loop]:
    """Load a trace and play it up to the looped stretch."""
    with open_trace(path) as trace:
        if isinstance(trace, RegisterTrace):
            with trace.new_chip(threads) as chip:
                yield Loop(_register_loop(trace, chip), chip)
        else:
            with Chip(threads=threads) as chip:
                yield Loop(_call_loop(trace, chip), chip)


def _call_loop(trace: CallTrace, chip: Chip) -> Callable[[], int]:
    whole = _load_calls(trace)
    records = memoryview(whole.records)
    start, _ = next(calls_with(records, trace.api, Role.CLEAR, Role.DRAW), (len(records), 0))
    end = max((end for _, end in calls_with(records, trace.api, Role.SWAP)), default=0)
    if end <= start:
        raise _nothing_to_loop(trace.name)
    driver = Driver(trace.api, chip)

    def place(offset: int) -> str:
        return trace.place(whole, count_calls(records[:offset]))

    def play(start: int, end: int) -> int:
        swaps, part = 0, records[:end]
        while start < end:
            try:
                stop = driver.run(part, start, stop_at=Event.SWAP)
            except BadRecord as error:
                raise TraceError(f"{place(error.start)}: {error}") from error
            chip.finish()
            swaps += Event.SWAP in stop.events
            start = stop.end
        return swaps

    for offset, _ in calls_with(records[start:end], trace.api, Role.OPEN, Role.CLOSE):
        raise TraceError(
            f"{place(start + offset)}: the screen is closed or reopened between the first draw and the last swap, "
            "so that stretch cannot be looped. Cut out some frames with `glide trim`."
        )
    play(0, start)
    if not driver.is_open and not any(calls_with(records[start:end], trace.api, Role.RESTORE)):
        raise TraceError(f"{place(start)}: no screen is open for the first draw, so there is nothing to time")
    return lambda: play(start, end)


def _load_calls(trace: CallTrace) -> Batch:
    records, lines = bytearray(), list[int]()
    for batch in trace.batches():
        records += batch.records
        lines += batch.lines or ()
        _check_size(trace.name, len(records) + 40 * len(lines))
    return Batch(records, 0, lines or None)


def _register_loop(trace: RegisterTrace, chip: Chip) -> Callable[[], int]:
    stretches: list[vood.Stretch] = []
    size = 0
    for accesses, ends_frame in trace.stretches():
        if not stretches:
            start = _first_draw(accesses)
            chip.play(accesses[:start])
            accesses = accesses[start:]
        if len(accesses):
            stretches.append(vood.Stretch(accesses, ends_frame))
            size += max(accesses.nbytes, 256)
            _check_size(trace.name, size)
    while stretches and not stretches[-1].ends_frame:
        stretches.pop()
    if not stretches:
        raise _nothing_to_loop(trace.name)
    swaps = sum(stretch.ends_frame for stretch in stretches)
    chip.finish()

    def play() -> int:
        for accesses, ends_frame in stretches:
            chip.play(accesses)
            if ends_frame:
                chip.finish()
        return swaps

    return play


def _first_draw(accesses: NDArray[np.void]) -> int:
    """Where the first fill or triangle starts, with the writes that set that triangle up; or else the end."""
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
