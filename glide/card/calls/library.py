"""One loaded Glide library: the way from a Python call, through the command stream, to a driver and its chip."""

import os
import warnings
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from types import TracebackType
from typing import Any, ClassVar, Self

from glide.api import stream
from glide.api.stream import Bytes, Reply
from glide.card.arrays import describe
from glide.card.calls.arguments import as_integer, encoder
from glide.card.calls.locks import Locks
from glide.driver import BadRecord, Driver, Event, Stop
from glide.errors import GlideWarning, UsageError
from glide.files import StrPath
from glide.traces import TraceWriter
from hw.cards import CardSpec, MipRule, find_card
from hw.chip import Chip
from hw.frame import Frame
from hw.threads import MAX_THREADS

__all__ = ["Frame", "Library"]

_NO_REPLY = Reply()
_STOP_AT = Event.REPLY | Event.IGNORED | Event.ERROR


def choose_card(where: str, card: CardSpec | str | None, mip_rule: MipRule | str | None) -> CardSpec:
    """The card that the arguments name, or else the environment. A CardSpec is taken as it is."""
    if not isinstance(card, CardSpec):
        card = (os.environ.get("GLIDE_CARD") or None) if card is None else card
        mip_rule = (os.environ.get("GLIDE_MIP_RULE") or None) if mip_rule is None else mip_rule
    try:
        return find_card(card, mip_rule)
    except ValueError as error:
        raise UsageError(f"{where}: {error}") from None


class Library:
    """A card of its own, with Glide loaded but not started. Use it from one thread at a time.

    `threads` is how many draw, the caller's among them; it never changes a picture. `record` names a trace to write.
    """

    api: ClassVar[int]
    chip: Chip
    """The card as the bus sees it. What is done to it directly is not recorded."""

    def __init__(
        self,
        *,
        card: CardSpec | str | None = None,
        mip_rule: MipRule | str | None = None,
        threads: int | None = None,
        record: StrPath | None = None,
        title: str | None = None,
    ) -> None:
        if threads is not None:
            threads = as_integer(f"{type(self).__name__}: threads", range(1, MAX_THREADS + 1), None, threads)
        self.chip = Chip(threads=threads, card=choose_card(type(self).__name__, card, mip_rule))
        self._driver = Driver(self.api, self.chip, strict=True)
        self._locks = Locks(self._driver)
        self._locked = False
        self._closed = False
        self._on_error: Callable[[str, bool], object] | None = None
        self._recordings = ExitStack()
        weakref.finalize(self, self._recordings.close)

        # A recording that begins straight after the opening calls has those, and needs no snapshot.
        self._opening = bytearray()
        self._listeners: list[Callable[[Bytes], object]] = [self._opening.extend]
        self._open()
        self._listeners.clear()
        self._opening_calls = self._driver.index
        if record is not None:
            self.record(record, title=title)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            self._flush_stores()
        finally:
            self._closed = True
            self.chip.close()
            self._recordings.__exit__(kind, error, traceback)

    def close(self) -> None:
        """End any recording, and the drawing threads. The last picture can still be read."""
        self.__exit__(None, None, None)

    @property
    def frame(self) -> Frame:
        """A copy of what the monitor shows now. In a notebook, it shows itself."""
        self._flush_stores()
        return Frame(
            self.chip.buffer("front"), self.chip.buffer("aux") if self._driver.has_aux else None, self.chip.gamma
        )

    def _repr_png_(self) -> bytes | None:
        return self.frame._repr_png_() if self._driver.is_open else None

    def record(self, path: StrPath, *, title: str | None = None, live: bool = True) -> AbstractContextManager[object]:
        """Write every call from now on as a trace, until the `with` block ends or the card is closed.

        The extension picks the format. The trace stands alone, however much was drawn before it. A `live` recording
        keeps its finished frames if the program dies; otherwise the file is smaller, and appears only when whole.
        """
        if self._closed:
            raise UsageError("record: the card is closed")
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"record: path must be a file's name, not {describe(path)}")
        if not isinstance(title, str | None):
            raise UsageError(f"record: title must be text, not {describe(title)}")
        self._flush_stores()
        with ExitStack() as recording:
            writer = recording.enter_context(TraceWriter(path, self.api, title=title, card=self.chip.card, live=live))
            writer.write(self._opening if self._driver.index == self._opening_calls else self._driver.snapshot())
            self._listeners.append(writer.write)
            recording.callback(self._listeners.remove, writer.write)
            return self._recordings.enter_context(recording.pop_all())

    def _open(self) -> None:
        """Make whatever calls come before the user's first."""

    def _call(self, name: str, *args: Any) -> Reply:
        return self._send(encoder(self.api, name)(args))

    def _send(self, records: Bytes) -> Reply:
        """Run one call, or a batch of like calls that have no reply."""
        if self._closed:
            raise UsageError("the card is closed")
        if not self._locked:
            return self._run(records)
        self._flush_stores()
        reply = self._run(records)
        self._locked = self._locks.refresh()
        return reply

    def _flush_stores(self) -> None:
        if self._locked and not self._closed and (stores := self._locks.stores()):
            self._run(stores)
            self._locks.refresh()

    def _run(self, records: Bytes) -> Reply:
        try:
            stop = self._driver.run(records, stop_at=_STOP_AT)
        except BadRecord as error:
            raise UsageError(str(error)) from None
        if stop.events:
            return self._handle(stop, records)
        for listener in self._listeners:
            listener(records)
        return _NO_REPLY

    def _handle(self, stop: Stop, records: Bytes) -> Reply:
        if Event.IGNORED in stop.events:
            raise UsageError(stop.message)
        for listener in self._listeners:
            listener(bytes(records) + stream.encode_expect(stop.reply) if Event.REPLY in stop.events else records)
        if Event.ERROR in stop.events:
            self._report(stop.message, stop.fatal)
        return stop.reply

    def _report(self, message: str, fatal: bool = False) -> None:
        if self._on_error:
            self._on_error(message, fatal)
        else:
            warnings.warn(message, GlideWarning, stacklevel=2)
