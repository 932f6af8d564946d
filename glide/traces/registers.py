"""Register traces as traces: opening one with its state file, and writing one from Glide calls."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from glide.api.stream import Bytes
from glide.driver import Driver, Event
from glide.errors import TraceError, UsageError
from glide.traces import vood
from glide.traces.byte_reader import ByteReader
from glide.traces.byte_writer import ByteWriter
from glide.traces.trace import FormatWriter, Header, Trace
from glide.traces.vood.capture import find_state
from glide.traces.vood.state import load_state
from glide.traces.vood.writer import RegisterWriter
from hw import Chip
from hw.cards import CardSpec

_CALLS_AT_ONCE = 256  # This bounds what the tap holds.


class RegisterTrace(Trace):
    """A trace of bus writes. `state` is the state file that it starts from, if it has one."""

    format = "register trace"
    api: None = None

    def __init__(self, file: "io.BufferedReader[ByteReader]", name: str) -> None:
        super().__init__(file, name)
        with _naming_damage(file.raw):
            self._reader = vood.RegisterReader(file, name)
        self.card = self._reader.card
        self.state = find_state(Path(name), self._reader.header, file.peek())

    def runs(self) -> Iterator[vood.AccessRun]:
        """The bus accesses. At a fault this raises TraceError, after giving all that came before it."""
        with _naming_damage(self._file.raw):
            yield from self._reader
        if failure := self._file.raw.failure:
            raise TraceError(f"{self.name}: after the last whole record: {failure}")

    def new_chip(self, threads: int | None = None, card: CardSpec | None = None) -> Chip:
        """A chip in the state that the trace starts from. `card` is by default the trace's own."""
        if card and (reason := vood.why_unsupported(card)):
            raise UsageError(f"{self.name}: {reason}")
        with ExitStack() as on_failure:
            chip = on_failure.enter_context(Chip(threads=threads, card=card or self.card))
            if self.state:
                with io.BufferedReader(ByteReader(self.state)) as file:
                    with _naming_damage(file.raw):
                        load_state(file, str(self.state), chip)
                    if file.raw.failure:
                        raise TraceError(f"{self.state}: {file.raw.failure}")
            on_failure.pop_all()
        return chip


@contextmanager
def _naming_damage(reader: ByteReader) -> Iterator[None]:
    """Add to an error the reason why the file's data ended early."""
    try:
        yield
    except TraceError as error:
        if reader.failure:
            raise TraceError(f"{error} ({reader.failure})") from error
        raise


class DriverTapWriter(FormatWriter):
    """Runs the calls on a card of its own, and writes what the driver sends to the chip."""

    def __init__(self, output: ByteWriter, header: Header, live: bool) -> None:
        with ExitStack() as chips:
            self._chip = chips.enter_context(Chip(threads=1, card=header.card))
            self._chip.start_tap()
            self._driver = Driver(header.api, self._chip)
            self._writer = RegisterWriter(output, header.card, name=output.name, live=live)
            chips.callback(self._writer.close)
            self._chips = chips.pop_all()

    def write(self, records: Bytes) -> None:
        start = 0
        while start < len(records):
            stop = self._driver.run(records, start, stop_at=Event.RESTORE, limit=_CALLS_AT_ONCE)
            self._writer.write(self._chip.drain_tap())
            if Event.RESTORE in stop.events:
                self._writer.write_snapshot(self._chip.snapshot())
            start = stop.end

    def finish(self) -> None:
        self._writer.finish()

    def close(self) -> None:
        self._chips.close()
