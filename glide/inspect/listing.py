"""A trace as lines of text: a call or a record on each."""

import sys
from collections.abc import Iterator

from glide.driver import Event
from glide.errors import UsageError
from glide.files import StrPath
from glide.inspect.calls import describe_call, describe_reply
from glide.inspect.follow import no_such_frame, open_quietly, seek_frame
from glide.inspect.registers import describe_access
from glide.traces import CallPlayer, Player, Reached
from hw import registers as reg
from hw.accesses import Accesses, writes_to

_EVERYTHING = range(sys.maxsize)
_RECORDS_AT_ONCE = 256


def _allows_alternate_map(player: Player) -> bool:
    return bool(reg.FBI_INIT3.decode(player.chip.read(reg.FBI_INIT3.offset))["alternate_map"])


def _access_lines(accesses: Accesses, alternate_map: bool) -> Iterator[tuple[int, str]]:
    for (kind, address, value, tag), is_init3 in zip(
        accesses.tolist(), writes_to(accesses, reg.FBI_INIT3), strict=True
    ):
        yield tag, describe_access(kind, address, value, alternate_map=alternate_map)
        if is_init3:
            alternate_map = bool(reg.FBI_INIT3.decode(value)["alternate_map"])


def _next_call(player: CallPlayer, registers: bool, full: bool) -> list[str]:
    alternate_map = registers and _allows_alternate_map(player)
    mismatches: list[str] = []
    player.on_mismatch = mismatches.append
    if (step := player.step()) is None:
        return []
    logged, stop = step
    line = f"{logged.index:7}  {describe_call(logged, player.driver.vertex_layout, full=full)}"
    if reply := describe_reply(logged.call, stop.reply):
        line += f" -> {reply}"
    if logged.expected and mismatches:
        line += f"  # the trace logged {describe_reply(logged.call, logged.expected)}"
    if stop.events & (Event.IGNORED | Event.ERROR):
        line += f"  # {'ignored' if Event.IGNORED in stop.events else 'error'}: {stop.message}"
    return [line, *(f"{'':11}{text}" for _, text in _access_lines(player.chip.drain_tap(), alternate_map))]


def listing(
    path: StrPath,
    *,
    frames: range = _EVERYTHING,
    calls: range = _EVERYTHING,
    registers: bool = False,
    full: bool = False,
) -> Iterator[str]:
    """The calls, or a register trace's records, that lie in both ranges, with a heading where a frame starts.

    `registers` adds the bus writes that each call makes, and `full` shows long arrays whole.
    """
    with open_quietly(path) as player:
        if not seek_frame(player, frames.start):
            raise no_such_frame(player, frames.start)
        while player.frame_number in frames and player.advance(calls.start) is Reached.FRAME:
            pass
        if registers or not isinstance(player, CallPlayer):
            player.chip.start_tap()

        headed = None
        for frame, lines in _pieces(player, frames.stop, calls.stop, registers, full):
            if lines and frame != headed:
                yield f"# frame {frame}"
                headed = frame
            yield from lines
        if headed is None and (frames, calls) != (_EVERYTHING, _EVERYTHING):
            raise UsageError(f"{player.trace.name}: nothing in the trace lies in that range")


def _pieces(player: Player, frames: int, calls: int, registers: bool, full: bool) -> Iterator[tuple[int, list[str]]]:
    """Lines by frame, until the player has finished that many frames or calls."""
    while (frame := player.frame_number) < frames and player.index < calls:
        if isinstance(player, CallPlayer):
            if not (lines := _next_call(player, registers, full)):
                return
            yield frame, lines
            continue
        alternate_map, reached = _allows_alternate_map(player), Reached.END
        try:
            reached = player.advance(min(player.index + _RECORDS_AT_ONCE, calls))
        finally:  # The records before a bad one are listed too.
            yield (
                frame,
                [f"{tag:7}  {text}" for tag, text in _access_lines(player.chip.drain_tap(), alternate_map) if tag],
            )
        if reached is Reached.END:
            return
