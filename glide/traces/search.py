"""Finding calls in a buffer of whole records, at native speed. A logged result counts as part of its call."""

from collections.abc import Iterator
from functools import cache

from glide.api.schema import Role
from glide.api.stream import Bytes
from glide.api.table import calls_by_opcode
from glide.traces import _scan


def count_calls(records: Bytes) -> int:
    """Raises ValueError unless the records are whole."""
    return _scan.find(records, 0, len(records), b"")[1]


def call_from(records: Bytes, start: int, offset: int) -> int:
    """The offset of the first call at or after `offset`, or else the end. `start` is an earlier record's offset."""
    return _scan.find(records, start, offset, b"")[0]


def skip_calls(records: Bytes, count: int) -> int:
    """The offset of the call that follows the first `count`, or else the end."""
    return _scan.find(records, 0, len(records), b"", count)[0]


def end_of_call(records: Bytes, start: int) -> int:
    return call_from(records, start, start + 1)


def calls_with(records: Bytes, api: int, *roles: Role) -> Iterator[tuple[int, int]]:
    """The start and end of each call that has one of these roles."""
    return _find(records, _role_flags(api, roles))


def calls_named(records: Bytes, api: int, names: frozenset[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each call that has one of these names."""
    return _find(records, _name_flags(api, names))


def _find(records: Bytes, wanted: bytes) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := _scan.find(records, end, len(records), wanted)[0]) < len(records):
        end = end_of_call(records, start)
        yield start, end


@cache
def _role_flags(api: int, roles: tuple[Role, ...]) -> bytes:
    return _name_flags(api, frozenset(call.name for call in calls_by_opcode(api).values() if call.role in roles))


@cache
def _name_flags(api: int, names: frozenset[str]) -> bytes:
    calls = calls_by_opcode(api)
    return bytes(opcode in calls and calls[opcode].name in names for opcode in range(max(calls) + 1))
