"""What the formats have in common. A trace is read from start to end, with only a piece in memory at a time."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import msgspec

from glide.api import stream
from glide.api.constants import VERSIONS
from glide.api.schema import Call
from glide.api.stream import Bytes, Reply, StreamError
from glide.errors import TraceError, UsageError
from glide.traces.byte_reader import ByteReader
from glide.traces.search import end_of_call
from hw import Snapshot
from hw.cards import VERSION_1_CARD, CardSpec, MipRule, find_card

NEVER_CLOSED = "the trace is cut short: the file ends here, and the recording was never closed"


class TraceApi(int):
    """The Glide version of an open trace. A writer that is given it, and no card, names that trace's card."""

    card: CardSpec

    @classmethod
    def of(cls, api: int, card: CardSpec) -> Self:
        version = cls(api)
        version.card = card
        return version


class CopiedRecords(bytes):
    """A call from an open trace. A writer that was told no card refuses it, rather than name the wrong one."""

    card: CardSpec


class Batch(NamedTuple):
    """Whole calls of a command stream. Calls are numbered from 0, and in a call log each has a line."""

    records: Bytes
    first_index: int
    lines: Sequence[int] | None = None

    def line(self, index: int) -> int | None:
        return None if self.lines is None else self.lines[index - self.first_index]


class LoggedCall(NamedTuple):
    index: int  # type: ignore[assignment]
    line: int | None
    call: Call
    args: list[Any]  # These are as glide.api.stream decodes them.
    expected: Reply | None  # What the call gave back when it was logged.
    records: Bytes  # The call's record, and that of `expected`.


def decode_call(api: int, records: Bytes) -> tuple[Call, list[Any], Reply | None]:
    """One call's record, and its logged result if that follows. Raises StreamError."""
    first, *rest = stream.records(records)
    if first.opcode == stream.EXPECT or len(rest) > 1:
        raise StreamError("a logged result follows no call")
    call, args = stream.decode(api, first.opcode, first.payload)
    return call, args, stream.decode_expect(call, rest[0].payload) if rest else None


class Trace:
    """An open trace. `name` is for messages, and `card` is the card and mip rule that drew it."""

    format: str
    card: CardSpec
    api: int | None  # The version of Glide. A register trace has none.
    title: str | None = None

    def __init__(self, file: "io.BufferedReader[ByteReader]", name: str) -> None:
        self.name = name
        self._file = file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def choose_card(self, card: CardSpec | str | None, mip_rule: MipRule | str | None) -> CardSpec:
        """The card to play on: the trace's own, but for whichever of these is given. Raises UsageError."""
        try:
            return find_card(card, mip_rule, base=self.card)
        except ValueError as error:
            raise UsageError(str(error)) from None

    @property
    def progress(self) -> float | None:
        """How much has been read, from 0 to 1. It is None for a pipe."""
        return self._file.raw.progress


class CallTrace(Trace, ABC):
    """A trace of Glide calls: a call log or a .gtrace."""

    api: int

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The command stream. At a fault this raises TraceError, after giving all that came before it."""

    def calls(self) -> Iterator[LoggedCall]:
        """Each call, decoded but not run."""
        for batch in self.batches():
            start, index = 0, batch.first_index
            while start < len(batch.records):
                logged = self.call_at(batch, start, index)
                records = CopiedRecords(logged.records)
                records.card = self.card
                yield logged._replace(records=records)
                start, index = start + len(logged.records), index + 1

    def call_at(self, batch: Batch, start: int, index: int) -> LoggedCall:
        records = memoryview(batch.records)[start : end_of_call(batch.records, start)]
        try:
            return LoggedCall(index, batch.line(index), *decode_call(self.api, records), records)
        except StreamError as error:
            raise TraceError(f"{self.place(batch, index)}: {error}") from error

    def place(self, batch: Batch, index: int) -> str:
        """The start of a message about a call: the file, and the call's line or else its number."""
        line = batch.line(index)
        return f"{self.name}: call {index}" if line is None else f"{self.name}:{line}"


class Header(NamedTuple):
    """What a trace of calls says of itself, before its first call."""

    api: int
    title: str | None
    card: CardSpec

    def to_stored(self) -> dict[str, object]:
        """The keys that a call log and a .gtrace share."""
        stored = {"api": int(self.api), **self.card.to_stored()}
        if self.title:
            stored["title"] = self.title.encode(errors="replace").decode()
        return stored


class StoredHeader(msgspec.Struct, kw_only=True):
    """A header's keys as a file has them, before they are checked."""

    api: int | None = None
    title: str | None = None
    card: str = VERSION_1_CARD.name
    mip_rule: str = VERSION_1_CARD.mip_rule
    card_settings: dict[str, Any] = {}

    def to_header(self) -> Header:
        """Raises ValueError if a key has a value that it cannot have."""
        if self.api is None or self.api not in VERSIONS:
            raise ValueError(f'the header\'s "api" must be 2 or 3, but it is {self.api or "missing"}')
        card = CardSpec.from_stored(msgspec.structs.asdict(self))
        return Header(TraceApi.of(self.api, card), self.title or None, card)


class CardState(NamedTuple):
    """The chip and its driver at the start of a frame.

    A lead-in is no key frame by itself. Drawing from it to the next state gives back most of that one's frame buffer,
    which then need not be stored.
    """

    frame: int
    chip: Snapshot
    driver: bytes
    is_lead_in: bool = False


class FormatWriter(ABC):
    """Writes a command stream to a file in one format."""

    @abstractmethod
    def write(self, records: Bytes) -> None:
        """Take whole records. The caller may reuse their memory afterwards."""

    def add_key_frame(self, state: CardState) -> None:  # noqa: B027
        """Take the state that follows the swap just written. Most formats have no use for it."""

    def flush(self) -> None:  # noqa: B027
        """Give the file whatever was held back."""

    @abstractmethod
    def finish(self) -> None:
        """Flush, and mark the end of the trace."""

    def close(self) -> None:  # noqa: B027
        """Free what the writer holds, whether or not it has finished."""
