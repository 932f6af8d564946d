"""Measures how fast a trace is drawn.

What comes before the first clear or draw is played once. The part from there through the last swap is then looped from
memory, and each frame is finished before the next begins.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.api.schema import Role
from glide.driver import BadRecord, Driver, Event
from glide.errors import TraceError, UsageError
from glide.files import StrPath
from glide.traces import vood
from glide.traces.formats import open_trace
from glide.traces.registers import RegisterTrace
from glide.traces.search import calls_with, count_calls
from glide.traces.trace import Batch, CallTrace
from hw import Chip, registers
from hw.accesses import writes_to
from hw.cards import CardSpec, MipRule, find_card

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
        try:
            spec = find_card(card, mip_rule, base=trace.card)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if isinstance(trace, RegisterTrace):
            with trace.new_chip(threads, spec) as chip:
                yield Loop(_register_loop(trace, chip), chip)
        else:
            with Chip(threads=threads, card=spec) as chip:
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
            "so that part cannot be looped. Cut out some frames with `glide trim`."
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
    swaps = sum(stretch.ends_frame for stretch in runs)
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
