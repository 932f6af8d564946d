"""The driver as Python sees it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntFlag
from typing import NamedTuple

from glide.api.schema import Call
from glide.api.stream import Bytes, Reply, StreamError
from hw import Chip

MAX_SLOTS = 65536


class Event(IntFlag):
    """What a record can bring about. One record may bring several."""

    NONE = 0
    SWAP = 1  # A frame is finished.
    REPLY = 2  # The call has a result or outputs, even if it was ignored.
    IGNORED = 4  # A bad argument, or no screen: nothing changed.
    ERROR = 8  # Glide reports this to the program's error callback.
    MISMATCH = 16  # An EXPECT record differs from the reply of the call before it.
    SCREEN = 32  # A screen was opened, closed, shown or hidden.
    RESTORE = 64  # A snapshot was taken on.


class BadRecord(StreamError):
    """A record that is malformed, or has less data than its call reads. It changed nothing."""

    def __init__(self, message: str, index: int, start: int) -> None:
        super().__init__(message)
        self.index = index
        self.start = start


@dataclass(slots=True)
class Stop:
    """Why `Driver.run` returned. Without events, it reached its limit or the end of the whole records."""

    end: int  # Where the next record starts.
    events: Event = Event.NONE
    start: int = 0  # Where the record with these events starts.
    index: int = 0  # Its call's number.
    call: Call | None = None
    reply: Reply = Reply()  # noqa: RUF009  With REPLY or MISMATCH.
    expected: Reply = Reply()  # noqa: RUF009  With MISMATCH.
    message: str = ""  # With IGNORED, ERROR or MISMATCH: a sentence that names the call, and any argument at fault.
    argument: str | None = None
    fatal: bool = False  # With ERROR.


class Lock(NamedTuple):
    buffer: int
    write_mode: int
    origin: int
    pixel_pipeline: bool


class Driver:
    """One Glide library, as it is when loaded, over one two-TMU chip. Use it from one thread at a time.

    A `strict` driver also ignores a call with a value outside its enum where the specification gives that value a
    meaning, such as "off".
    """

    api: int
    chip: Chip
    index: int  # The number of the next call, from 0, which is the port's tag while it runs. EXPECT is no call.
    is_open: bool
    is_shown: bool  # Open, and not hidden by grSstControl or grDisable.
    has_aux: bool  # Whether the latest screen was opened with an aux buffer.
    unfinished: bool  # Whether anything was drawn, cleared or stored since the last swap or opening.
    refresh_hz: int  # Of the latest screen.
    swap_interval: int  # Of the latest swap.
    triangles: int  # How many the chip was ever given.
    read_lock: Lock | None
    write_lock: Lock | None

    def __init__(self, api: int, chip: Chip, *, strict: bool = False) -> None:
        raise NotImplementedError

    def run(
        self, records: Bytes, start: int = 0, *, stop_at: Event = Event.SWAP | Event.MISMATCH, limit: int | None = None
    ) -> Stop:
        """Run records from byte `start`, without the GIL, until one brings an event of `stop_at`.

        It also returns after `limit` calls, and before a record that the buffer holds only part of.
        Raises BadRecord.
        """
        raise NotImplementedError

    def play(self, records: Bytes, *, stop_at: Event = Event.SWAP | Event.MISMATCH) -> Iterator[Stop]:
        """Run a buffer of whole records, and pause at each event of `stop_at`."""
        raise NotImplementedError

    def snapshot(self) -> bytes:
        """The record that brings any driver of this version, and its chip, to the present state."""
        raise NotImplementedError

    def restore(self, snapshot: Bytes) -> None:
        """Run such a record without counting it as a call."""
        raise NotImplementedError

    def saved(self, slot: int, *, layout: bool = False) -> bytes | None:
        """What a slot of saved state, or of vertex layout, holds. Equal states give equal bytes."""
        raise NotImplementedError

    def mipmap_info(self, handle: int) -> dict[str, int | bytes] | None:
        """A record of the texture manager, by the names of GrMipMapInfo's members."""
        raise NotImplementedError
