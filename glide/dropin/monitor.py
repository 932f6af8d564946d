"""A live window that behaves as the card's monitor: it shows the front buffer, and makes swaps wait for retrace."""

import time

import numpy as np

from glide.driver import Driver, Event, Stop
from glide.dropin.outputs import Output
from glide.window import Window
from hw import Frame

_LONGEST_WAIT_SECONDS = 1.0


class Monitor(Output):
    def __init__(self, driver: Driver, *, filter: bool) -> None:
        self._driver, self._filter = driver, filter
        self._window = Window(f"softglide (Glide {driver.api})", takes_keyboard=False)
        self._shown: Frame | None = None
        self._shown_call_index = -1
        self._next_refresh = self._last_swap = 0.0

    def played(self, records: memoryview, stop: Stop) -> None:
        if Event.SWAP in stop.events and self._driver.swap_interval > 0:
            self._await_retrace()
            self._next_refresh = 0.0
        if Event.SWAP in stop.events:
            self.idle()

    def idle(self) -> None:
        """Read the front buffer at most once in each refresh period."""
        now = time.monotonic()
        if now < self._next_refresh or not self._window.is_open:
            return
        self._next_refresh = now + 1 / (self._driver.refresh_hz or 60)
        if self._driver.index != self._shown_call_index:
            self._shown_call_index = self._driver.index
            self._show()
        self._window.events()
        if not self._window.is_open:
            self._window.close()

    def close(self, *, complete: bool) -> None:
        self._window.close()

    def _await_retrace(self) -> None:
        period = min(self._driver.swap_interval / self._driver.refresh_hz, _LONGEST_WAIT_SECONDS)
        now = time.monotonic()
        self._last_swap = max(self._last_swap + period, now)
        time.sleep(self._last_swap - now)

    def _show(self) -> None:
        if not self._driver.is_shown:
            self._window.hide()
            self._shown = None
            return
        chip, shown = self._driver.chip, self._shown
        frame = Frame(chip.buffer("front"), None, chip.gamma, card=chip.card)
        if not (shown and np.array_equal(shown.color, frame.color) and np.array_equal(shown.gamma, frame.gamma)):
            self._window.show(frame.picture(filter=self._filter))
            self._shown = frame
