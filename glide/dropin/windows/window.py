"""The device's side of the picture that a DLL paints into its game's window."""

from collections.abc import Callable

import numpy as np

from glide.dropin.settings import Settings
from glide.dropin.windows._picture import SharedPicture
from glide.window.controls import Shortcut
from glide.window.live import LiveWindow
from hw import Frame


class HostWindow(LiveWindow):
    def __init__(self, picture: SharedPicture, settings: Settings, announce: Callable[[], None]) -> None:
        self._picture, self._filter, self._announce = picture, settings.filter, announce
        picture.offer(may_open_window=settings.wants_window, fullscreen=settings.fullscreen, smooth=settings.smooth)

    @property
    def is_open(self) -> bool:  # type: ignore[override]
        return self._picture.has_window

    def show(self, frame: Frame) -> None:
        self._picture.show(np.ascontiguousarray(frame.picture(filter=self._filter)))
        self._announce()

    def hide(self) -> None:
        self._picture.hide()
        self._announce()

    def say(self, text: str) -> None:
        self._picture.say(text.encode(errors="replace"))
        self._announce()

    def take_shortcuts(self) -> list[Shortcut]:
        pressed = zip([Shortcut.RECORD, Shortcut.SCREENSHOT], self._picture.take_shortcuts(), strict=True)
        return [shortcut for shortcut, is_pressed in pressed if is_pressed]

    def close(self) -> None:
        self.hide()
