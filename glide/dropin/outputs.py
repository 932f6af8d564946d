"""A device's outputs. The device waits for each, so a slow one slows the host."""

from collections.abc import Callable
from pathlib import Path

from glide.driver import Driver, Event, Stop
from glide.traces.front_pictures import FrontPictures
from glide.traces.pictures import FrameFolder
from glide.traces.unfinished import begins_frame, unfinished_frame


class Output:
    def next_pause(self, records: memoryview, start: int) -> int:
        """The offset, after `start`, at which this output must next look at the card."""
        return len(records)

    def played(self, records: memoryview, stop: Stop) -> None:
        """The driver has run these records. The events of `stop` are those of the last."""

    def before_answer(self) -> None:
        """The program is waiting for the device, and is about to learn that all its calls have been played."""

    def idle(self) -> None:
        """This is called often, whether or not calls arrive."""

    def close(self, *, complete: bool) -> None:
        """`complete` is false if the host was killed."""

    def abandon(self) -> None:
        """This comes in place of `close` after another method has raised an error, which the user has been told."""
        self.close(complete=False)


class Pictures(Output):
    """Writes each frame, and each picture that was drawn on the front buffer between two swaps."""

    def __init__(self, driver: Driver, folder: Path, on_notice: Callable[[str], None], *, filter: bool) -> None:
        self._driver = driver
        self._folder = FrameFolder(folder, driver.chip.card, on_notice=on_notice, filtered=filter)
        self._count = 0
        self._shown = driver.chip.buffer("front")
        self._front = FrontPictures(driver, lambda count, frame: self._folder.add_front(self._count, count, frame))

    def next_pause(self, records: memoryview, start: int) -> int:
        return self._front.next_pause(records, start)

    def played(self, records: memoryview, stop: Stop) -> None:
        self._front.played(stop)
        if Event.SWAP in stop.events:
            self._folder.add(self._count, self._driver.chip.frame())
            self._count += 1
        if begins_frame(self._driver, stop):
            self._shown = self._driver.chip.buffer("front")

    def close(self, *, complete: bool) -> None:
        if self._driver.unfinished:
            self._folder.add(self._count, unfinished_frame(self._driver.chip, self._shown), finished=False)
        self._folder.close(complete=complete)
