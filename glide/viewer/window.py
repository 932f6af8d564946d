"""A window with its keys, for a program that draws its own frames."""

import time
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from glide import window as desktop
from glide.errors import UsageError
from hw import Frame

if TYPE_CHECKING:
    from glide.scene import Camera

_DEGREES_PER_SECOND = 80
_DEGREES_PER_PIXEL = 0.2
_SHIFT_FACTOR = 4
_LONGEST_STEP = 0.25  # After a stall, things move as if only this many seconds had passed.


class Window:
    """Shows frames, at most `rate` a second, and keeps the state of the keys and the mouse.

    It needs the `window` extra. Keys have lower-case names such as "w", "space", "left" and "left shift".
    Esc closes the window.
    """

    def __init__(self, title: str = "softglide", *, rate: float = 60) -> None:
        if not rate > 0:
            raise UsageError(f"Window: rate must be above 0, not {rate}")
        self._window = desktop.Window(title)
        self._period, self._shown_at = 1 / rate, time.monotonic()
        self.keys: set[str] = set()
        """The keys that are held."""
        self.pressed: list[str] = []
        """The keys that went down during the last frame, in order."""
        self.mouse = (0, 0)
        """The pixel under the pointer."""
        self.drag = (0, 0)
        """How far the pointer moved during the last frame, with a button held."""
        self.seconds = 0.0
        """How long the last frame took."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._window.is_open

    def close(self) -> None:
        self._window.close()

    def set_title(self, title: str) -> None:
        self._window.set_title(title)

    def show(self, frame: Frame | NDArray[np.uint8]) -> None:
        """Show a frame or a (row, column, RGB) array, wait for the next frame's turn, and read the keys."""
        picture = frame.display if isinstance(frame, Frame) else np.asarray(frame)
        if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
            raise UsageError(f"show: a picture is a frame or a (height, width, 3) array of uint8, not {picture.shape}")
        self._window.show(picture)
        time.sleep(max(self._shown_at + self._period - time.monotonic(), 0))
        now = time.monotonic()
        self.seconds, self._shown_at = min(now - self._shown_at, _LONGEST_STEP), now
        self._read_events()

    def axis(self, negative: str, positive: str) -> int:
        """-1, 0 or 1, by which of two keys are held."""
        return (positive in self.keys) - (negative in self.keys)

    def steer(self, camera: "Camera", speed: float = 200) -> None:
        """Fly a camera for one frame, at `speed` units a second.

        W, A, S and D move, Q and E sink and rise, the arrows or a drag turn, and Z and X roll. Shift is faster.
        """
        degrees = _DEGREES_PER_SECOND * self.seconds
        right = degrees * self.axis("left", "right") + _DEGREES_PER_PIXEL * self.drag[0]
        up = degrees * self.axis("down", "up") - _DEGREES_PER_PIXEL * self.drag[1]
        if right or up:
            camera.turn(right, up)
        camera.roll += degrees / 4 * self.axis("z", "x")
        step = speed * self.seconds * (_SHIFT_FACTOR if {"left shift", "right shift"} & self.keys else 1)
        if any(moves := (self.axis("a", "d"), self.axis("q", "e"), self.axis("s", "w"))):
            camera.move(*(step * move for move in moves))

    def _read_events(self) -> None:
        import pygame  # It is there, or the window could not have been opened.

        self.pressed, self.drag = [], (0, 0)
        for event in self._window.events():
            if event.type == pygame.KEYDOWN:
                self.pressed.append(pygame.key.name(event.key))
                self.keys.add(self.pressed[-1])
            elif event.type == pygame.KEYUP:
                self.keys.discard(pygame.key.name(event.key))
            elif event.type == pygame.MOUSEMOTION:
                self.mouse = event.pos
                if any(event.buttons):
                    self.drag = self.drag[0] + event.rel[0], self.drag[1] + event.rel[1]
        if "escape" in self.pressed:
            self._window.is_open = False
