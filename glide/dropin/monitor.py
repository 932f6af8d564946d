"""The card's monitor: it shows the front buffer in a live window, and makes swaps wait for retrace."""

import time
from collections.abc import Callable

import numpy as np

from glide.api import stream
from glide.driver import Driver, Event, Stop
from glide.dropin.outputs import Output
from glide.dropin.settings import Settings
from glide.errors import OutputError
from glide.traces.pictures import encode_frame
from glide.window.controls import Shortcut, save_screenshot
from glide.window.live import LiveWindow
from hw import Frame

_LONGEST_WAIT_SECONDS = 1.0
_USUAL_REFRESH_HZ = 60


class Monitor(Output):
    def __init__(
        self,
        driver: Driver,
        window: LiveWindow,
        settings: Settings,
        *,
        on_record_key: Callable[[], None],
        on_notice: Callable[[str], None],
    ) -> None:
        self._driver, self._window, self._settings = driver, window, settings
        self._on_record_key, self._on_notice = on_record_key, on_notice
        self._shown: Frame | None = None
        self._shown_call_index = -1
        self._next_refresh = self._last_swap = 0.0

    def played(self, records: memoryview, stop: Stop) -> None:
        if Event.SWAP in stop.events:
            if self._driver.swap_interval > 0 and self._window.is_open:
                self._await_retrace()
                self._next_refresh = 0.0
            self.idle()
        elif Event.SCREEN in stop.events and stop.call and stop.call.name == "grSstWinOpen":
            assert stop.call.opcode is not None
            payload = records[len(records) - (stop.end - stop.start) + stream.HEADER.size :]
            self._window.use_handle(stream.decode(self._driver.api, stop.call.opcode, payload)[1][0])

    def idle(self) -> None:
        """Read the front buffer about once in each refresh period."""
        now = time.monotonic()
        if now < self._next_refresh:
            return
        # Counting from `now` would show only every second frame of a program that is a little faster than this.
        self._next_refresh = max(self._next_refresh, now - self._period / 2) + self._period
        for shortcut in self._window.take_shortcuts():
            if shortcut is Shortcut.RECORD:
                self._on_record_key()
            elif shortcut is Shortcut.SCREENSHOT:
                self._save_screenshot()
        if self._window.is_open and self._driver.index != self._shown_call_index:
            self._shown_call_index = self._driver.index
            self._show()

    def close(self, *, complete: bool) -> None:
        self._window.close()

    @property
    def _period(self) -> float:
        return 1 / (self._driver.refresh_hz or _USUAL_REFRESH_HZ)

    def _await_retrace(self) -> None:
        period = min(self._driver.swap_interval * self._period, _LONGEST_WAIT_SECONDS)
        now = time.monotonic()
        self._last_swap = max(self._last_swap + period, now)
        time.sleep(self._last_swap - now)

    def _show(self) -> None:
        chip, shown = self._driver.chip, self._shown
        if not self._driver.is_shown:
            self._window.hide()
            self._shown = None
            return
        frame = Frame(chip.buffer("front"), None, chip.gamma, card=chip.card)
        if not (shown and np.array_equal(shown.color, frame.color) and np.array_equal(shown.gamma, frame.gamma)):
            self._window.show(frame)
            self._shown = frame

    def _save_screenshot(self) -> None:
        if self._shown:
            try:
                png = encode_frame(self._shown, filtered=self._settings.filter)
                self._on_notice(f"saved {save_screenshot(self._settings.screenshots, png)}")
            except OutputError as error:
                self._on_notice(str(error))
