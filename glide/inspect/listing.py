"""A trace as lines of text, with one call or record on each."""

import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from fnmatch import fnmatchcase

from glide.api.table import calls_by_opcode
from glide.driver import Event
from glide.errors import UsageError
from glide.inspect.calls import describe_call, describe_reply
from glide.inspect.cursor import TraceCursor
from glide.inspect.queries import TraceSource, cursor_on
from glide.inspect.registers import describe_access
from glide.traces import PlayedCall, Reached
from glide.traces.player import PastTheEndError
from hw import registers as reg
from hw.accesses import Accesses, writes_to
from hw.cards import CardSpec

_EVERYTHING = range(sys.maxsize)

# A line of text, with the number of its frame.
_Line = tuple[int, str]


def listing(
    path: TraceSource,
    *,
    frames: range = _EVERYTHING,
    calls: range = _EVERYTHING,
    names: Collection[str] = (),
    registers: bool = False,
    full: bool = False,
) -> Iterator[str]:
    """Yield the calls, or a register trace's records, that lie in both ranges, with a heading where a frame starts.

    `names` keeps only the calls, or a register trace's writes, of those names. They may have the wildcards * and ?.
    `registers` adds the bus writes that each call makes, and `full` shows long arrays whole. A comment marks each
    listed call whose logged result differs.
    """
    with cursor_on(path, warns=False) as cursor:
        wanted = _matching_calls(cursor.api, names) if cursor.api and names else None
        cursor.seek_frame(frames.start)
        if cursor.index < calls.start:
            with suppress(PastTheEndError):
                _seek_within(cursor, calls.start, frames)
        if cursor.api:
            lines = _call_lines(cursor, frames.stop, calls.stop, wanted, registers, full)
        else:
            lines = (line for line in _record_lines(cursor, frames.stop, calls.stop) if _has_name(line[1], names))
        last_heading = None
        for frame, line in lines:
            if frame != last_heading:
                yield f"# frame {frame}"
                last_heading = frame
            yield line
        if last_heading is None and names:
            raise UsageError(f"{cursor.trace.name}: nothing in that part of the trace is named {' or '.join(names)}")
        if last_heading is None and (frames, calls) != (_EVERYTHING, _EVERYTHING):
            raise UsageError(f"{cursor.trace.name}: nothing in the trace lies in that range")


def _seek_within(cursor: TraceCursor, index: int, frames: range) -> None:
    if frames.stop >= sys.maxsize:
        cursor.seek(index)
    while cursor.frame in frames and cursor.advance(index) is Reached.FRAME:
        pass


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name.lower(), pattern.lower())


def _matching_calls(api: int, patterns: Collection[str]) -> frozenset[str]:
    known = [call.name for call in calls_by_opcode(api).values()]
    for pattern in patterns:
        if not any(_matches(name, pattern) for name in known):
            hint = "".join(f". Did you mean {name}?" for name in get_close_matches(pattern, known, 1))
            raise UsageError(f"no call of Glide {api} is named {pattern}{hint}")
    return frozenset(name for name in known if any(_matches(name, pattern) for pattern in patterns))


def _has_name(line: str, patterns: Collection[str]) -> bool:
    """In a register trace's line, the name lies between the number and the word. It may start with the chips."""
    words = line.partition(" 0x")[0].split()[1:]
    return not patterns or any(_matches(word.partition("[")[0], pattern) for word in words for pattern in patterns)


def _call_lines(
    cursor: TraceCursor, end_frame: int, end_index: int, names: frozenset[str] | None, registers: bool, full: bool
) -> Iterator[_Line]:
    while cursor.frame < end_frame and cursor.index < end_index:
        if names and (reached := cursor.advance_to_call(names, end_index)) is not Reached.INDEX:
            if reached is Reached.END:
                return
            continue
        alternate_map = registers and _allows_alternate_map(cursor)
        if cursor.index >= end_index or not (played := cursor.step_call()):
            return
        yield played.frame, f"{played.index:7}  {_describe_played(played, full)}"
        if registers:
            lines = _accesses(played.accesses, cursor.card, alternate_map)
            yield from ((played.frame, f"{'':11}{text}") for _, text in lines)


def _describe_played(played: PlayedCall, full: bool) -> str:
    logged, outcome = played.call, played.outcome
    assert logged
    assert outcome
    line = describe_call(logged, played.vertex_layout, full=full)
    if reply := describe_reply(logged.call, outcome.reply, full=full):
        line += f" -> {reply}"
    if Event.MISMATCH in outcome.events:
        line += f"  # the trace logged {describe_reply(logged.call, outcome.expected, full=full)}"
    if outcome.events & (Event.IGNORED | Event.ERROR):
        line += f"  # {'ignored' if Event.IGNORED in outcome.events else 'error'}: {outcome.message}"
    return line


def _record_lines(cursor: TraceCursor, end_frame: int, end_index: int) -> Iterator[_Line]:
    """Records are taken many at a time, because a step for each would cost more than its text."""
    alternate_map = _allows_alternate_map(cursor)
    while cursor.frame < end_frame and cursor.index < end_index:
        for traffic in cursor.traffic(end_index):
            if traffic.reached is Reached.END:
                return
            lines = _accesses(traffic.accesses, cursor.card, alternate_map)
            yield from ((traffic.frame, f"{index:7}  {text}") for index, text in lines if index)
            alternate_map = _allows_alternate_map(cursor)


def _allows_alternate_map(cursor: TraceCursor) -> bool:
    return bool(reg.FBI_INIT3.decode(cursor.chip.read(reg.FBI_INIT3.offset))["alternate_map"])


def _accesses(accesses: Accesses, card: CardSpec, alternate_map: bool) -> Iterator[tuple[int, str]]:
    """The tag and the text of each access. `alternate_map` is what fbiInit3 says before the first."""
    sets_map = writes_to(accesses, reg.FBI_INIT3).tolist()
    for (kind, address, value, tag), is_init3 in zip(accesses.tolist(), sets_map, strict=True):
        yield tag, describe_access(kind, address, value, card=card, alternate_map=alternate_map)
        if is_init3:
            alternate_map = bool(reg.FBI_INIT3.decode(value)["alternate_map"])
