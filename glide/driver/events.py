"""What the driver reports about the records that it runs."""

from dataclasses import dataclass

from glide.api.events import Event
from glide.api.schema import Call
from glide.api.stream import Reply, StreamError

_NO_REPLY = Reply()


class BadRecord(StreamError):
    """A record that is malformed, or has less data than its call reads. It changed nothing."""

    def __init__(self, message: str, index: int, start: int) -> None:
        super().__init__(message)
        self.index = index
        self.start = start


@dataclass(slots=True)
class Stop:
    """Why `Driver.run` returned. Without events, it reached its limit or the end of the whole records."""

    end: int  # The next record starts here.
    events: Event = Event.NONE
    start: int = 0  # The record with these events starts here.
    index: int = 0  # This is the number of that record's call.
    call: Call | None = None
    reply: Reply = _NO_REPLY  # It is set for REPLY and MISMATCH.
    expected: Reply = _NO_REPLY  # It is set for MISMATCH.
    message: str = ""  # For IGNORED, ERROR and MISMATCH, it names the call and any argument at fault.
    argument: str | None = None
    fatal: bool = False  # It is set for ERROR.


def describe_mismatch(call: Call, reply: Reply, expected: Reply) -> str:
    if expected.result is not None and expected.result != reply.result:
        return f"{call.name} returned {reply.result!r}, but {expected.result!r} was logged"
    size = max(len(reply.out or b""), len(expected.out or b""))
    given, logged = ((out or b"").ljust(size, b"\0") for out in (reply.out, expected.out))
    at = next((at for at in range(size) if given[at] != logged[at]), 0) & ~3
    word, logged_word = (int.from_bytes(out[at : at + 4], "little") for out in (given, logged))
    return f"{call.name} gave {word:#x} at byte {at} of its output, but {logged_word:#x} was logged"
