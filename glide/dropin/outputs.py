"""A device's outputs. Each runs in the device's own thread, so a slow one slows the host."""

from collections.abc import Callable
from pathlib import Path

from glide.api import stream
from glide.driver import Driver, Event, Scrubber, Stop
from glide.traces.pictures import FrameFolder
from glide.traces.unfinished import begins_frame, unfinished_frame
from glide.traces.writer import TraceWriter


class Output:
    def played(self, records: memoryview, stop: Stop) -> None:
        """The driver has run these records. The events of `stop` are those of the last."""

    def idle(self) -> None:
        """If there is a window, this is called often, whether or not calls arrive."""

    def close(self, *, complete: bool) -> None:
        """`complete` is false if the host was killed, or if an output failed."""


class Recording(Output):
    def __init__(self, driver: Driver, writer: TraceWriter) -> None:
        self._writer = writer
        self._scrubber = Scrubber(driver.api, driver.chip.card)

    def played(self, records: memoryview, stop: Stop) -> None:
        self._writer.write(self._scrubber.scrub(records))
        if Event.REPLY in stop.events:
            self._writer.write(self._scrubber.scrub(stream.encode_expect(stop.reply)))

    def close(self, *, complete: bool) -> None:
        self._writer.close(complete=complete)


class Pictures(Output):
    """Writes the same files as `glide replay --out` would."""

    def __init__(self, driver: Driver, folder: Path, on_notice: Callable[[str], None], *, filter: bool) -> None:
        self._driver = driver
        self._folder = FrameFolder(folder, driver.chip.card, on_notice=on_notice, filtered=filter)
        self._count = 0
        self._shown = driver.chip.buffer("front")

    def played(self, records: memoryview, stop: Stop) -> None:
        if Event.SWAP in stop.events:
            self._folder.add(self._count, self._driver.chip.frame())
            self._count += 1
        if begins_frame(self._driver, stop):
            self._shown = self._driver.chip.buffer("front")

    def close(self, *, complete: bool) -> None:
        if self._driver.unfinished:
            self._folder.add(self._count, unfinished_frame(self._driver.chip, self._shown), finished=False)
        self._folder.close(complete=complete)
