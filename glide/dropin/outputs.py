"""Where a device's work goes. Each output runs in the device's own thread, so a slow one slows the host."""

from pathlib import Path

from glide.api import stream
from glide.driver import Driver, Event, Stop
from glide.traces import TraceWriter, save_frame
from glide.traces.unfinished import begins_frame, unfinished_frame


class Output:
    def played(self, records: memoryview, stop: Stop) -> None:
        """The driver has run these records. The events of `stop` are those of the last."""

    def idle(self) -> None:
        """Called often, whether or not calls arrive, if there is a window."""

    def close(self, *, complete: bool) -> None:
        """`complete` is false if the host was cut off in the middle of its work."""


class Recording(Output):
    def __init__(self, driver: Driver, path: Path) -> None:
        self._writer = TraceWriter(path, driver.api)

    def played(self, records: memoryview, stop: Stop) -> None:
        self._writer.write(records)
        if Event.REPLY in stop.events:
            self._writer.write(stream.encode_expect(stop.reply))

    def close(self, *, complete: bool) -> None:
        self._writer.close(complete=complete)


class Pictures(Output):
    """The same files as `glide replay --out` would write."""

    def __init__(self, driver: Driver, folder: Path) -> None:
        self._driver, self._folder = driver, folder
        self._count = 0
        self._shown = driver.chip.buffer("front")

    def played(self, records: memoryview, stop: Stop) -> None:
        if Event.SWAP in stop.events:
            save_frame(self._folder, self._count, self._driver.chip.frame())
            self._count += 1
        if begins_frame(self._driver, stop):
            self._shown = self._driver.chip.buffer("front")

    def close(self, *, complete: bool) -> None:
        if self._driver.unfinished:
            save_frame(self._folder, self._count, unfinished_frame(self._driver.chip, self._shown), finished=False)
