"""A register trace as a file, or as a capture's folder."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from glide.api.stream import Bytes
from glide.driver import Driver, Event
from glide.errors import TraceError
from glide.traces import vood
from glide.traces.sink import Sink
from glide.traces.source import Source
from glide.traces.trace import Encoder, Header, Trace
from hw import Chip
from hw.cards import CardSpec, chip_card

if TYPE_CHECKING:
    from glide.traces.vood_writer import RegisterWriter

_CALLS_AT_ONCE = 256  # Bounds what the tap holds.


class RegisterTrace(Trace):
    format = "register trace"

    def __init__(self, file: "io.BufferedReader[Source]", name: str, state: Path | None = None) -> None:
        super().__init__(file, name)
        self.state = state
        with _naming_damage(file.raw):
            self._reader = vood.RegisterReader(file, name)
        self.card = self._reader.card

    def stretches(self) -> Iterator[vood.Stretch]:
        """The bus accesses. At a fault it raises TraceError, once everything before has been given."""
        with _naming_damage(self._file.raw):
            yield from self._reader
        if failure := self._file.raw.failure:
            raise TraceError(f"{self.name}: after the last whole record: {failure}")

    def new_chip(self, threads: int | None = None, card: CardSpec | None = None) -> Chip:
        """A chip in the state that the trace starts from. `card` is by default the trace's own."""
        chip = Chip(threads=threads, card=card or self.card)
        if self.state:
            with io.BufferedReader(Source(self.state)) as file, _naming_damage(file.raw):
                vood.load_state(file, str(self.state), chip)
        return chip


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except TraceError as error:
        if source.failure:
            raise TraceError(f"{error} ({source.failure})") from error
        raise


def register_writer(sink: Sink, card: CardSpec | int) -> "RegisterWriter":
    from glide.traces.vood_writer import RegisterWriter  # It brings in the plain model, which replay can do without.

    return RegisterWriter(cast(BinaryIO, sink), card if isinstance(card, CardSpec) else chip_card(card, None, "dosbox"))


class RegisterEncoder(Encoder):
    """Runs the calls on a card of its own, and writes what the driver sends it."""

    def __init__(self, sink: Sink, header: Header, live: bool) -> None:
        self._chip = Chip(threads=1, card=header.card)
        self._chip.start_tap()
        self._driver = Driver(header.api, self._chip)
        self._writer = register_writer(sink, header.card)

    def write(self, records: Bytes) -> None:
        start = 0
        while start < len(records):
            stop = self._driver.run(records, start, stop_at=Event.RESTORE, limit=_CALLS_AT_ONCE)
            self._writer.write(self._chip.drain_tap())
            if Event.RESTORE in stop.events:
                self._writer.write_snapshot(self._chip.snapshot())
            start = stop.end

    def flush(self) -> None:
        """Nothing is held back."""
