"""The interface of a window that shows a running program's card, and leaves the input to that program."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from glide.window.controls import Shortcut
from hw import Frame

NOTE_SECONDS = 2.5


class LiveOptions(NamedTuple):
    title: str = "softglide"
    fullscreen: bool = False
    smooth: bool = False
    filter: bool = False
    host_process: int | None = None  # The picture belongs in a window of this process.


class LiveWindow(ABC):
    is_open = True  # While this is false nobody can see a picture, as after the user has closed the window.

    @abstractmethod
    def show(self, frame: Frame) -> None: ...

    @abstractmethod
    def hide(self) -> None:
        """Show nothing until the next frame."""

    @abstractmethod
    def close(self) -> None: ...

    def use_handle(self, handle: int) -> None:  # noqa: B027
        """The program has named this window in grSstWinOpen. The number may be 0, or mean nothing."""

    def say(self, text: str) -> None:  # noqa: B027
        """Show a short note for a moment."""

    def take_shortcuts(self) -> list[Shortcut]:
        """Returns the keys pressed since the last call that the window does not serve itself. Call it often."""
        return []
