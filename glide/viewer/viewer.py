"""Handles the keys and the mouse of `glide view`, and draws its window."""

import sys
import time
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from glide.inspect.moment import depth_greys
from glide.viewer.playback import Playback
from glide.viewer.viewport import Viewport
from glide.window import Window
from hw.frame import widen

import pygame  # isort: skip  # After glide.window, which says what to install if it is missing.

KEYS = (
    "Space plays, Left and Right step by frame, Down and Up by draw (Shift: 10 frames, 100 draws), Home and End jump,\n"
    "+ - or the wheel zoom, a drag pans, Tab changes the buffer, Esc quits"
)

_BUFFERS = ("display", "color", "aux")
_BAR_HEIGHT = 40
_IDLE_SECONDS = 0.25
_SLOW_SECONDS = 0.1


class Viewer:
    """Shows a playback in a window. With `filtered`, the displayed picture goes through the card's video filter."""

    def __init__(self, playback: Playback, window: Window, *, playing: bool = True, filtered: bool = False) -> None:
        self.playback, self.playing, self.filtered = playback, playing, filtered
        self.buffer = _BUFFERS[0]
        self.viewport = Viewport(self._size)
        self._window = window
        self._mouse: tuple[int, int] | None = None
        pygame.key.set_repeat(300, 30)

    def run(self) -> None:
        """Handle events and play until the window is closed."""
        self.draw()
        due = time.monotonic() + self.playback.cursor.frame_seconds
        while self._window.is_open:
            events = self._window.events(max(due - time.monotonic(), 0) if self.playing else _IDLE_SECONDS)
            start = time.monotonic()
            for event in events:
                self.handle(event)
            if time.monotonic() - start > _SLOW_SECONDS:
                # Repeats of a held key have piled up, and would go on stepping long after its release.
                pygame.event.clear(pygame.KEYDOWN)
            is_due = self.playing and time.monotonic() >= due
            if is_due:
                self.playing = self.playback.go_to_frame(self.playback.number + 1)
                due = max(due + self.playback.cursor.frame_seconds, time.monotonic())
            if (events or is_due) and self._window.is_open:
                self.draw()

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN:
            self._press(event.key, shift=bool(event.mod & pygame.KMOD_SHIFT))
        elif event.type == pygame.MOUSEWHEEL:
            self._zoom(event.y)
        elif event.type == pygame.MOUSEMOTION:
            x, y = event.pos
            self._mouse = (x, y) if 0 <= x < self.viewport.size[0] and 0 <= y < self.viewport.size[1] else None
            if event.buttons[0]:
                self.viewport.drag(event.rel)
        elif event.type == pygame.WINDOWLEAVE:
            self._mouse = None

    def draw(self) -> None:
        if self.viewport.size != self._size:
            self.viewport, self._mouse = Viewport(self._size), None
        bar = _status_bar(self.viewport.size[0], *self.status())
        self._window.show(np.concatenate([self.viewport.crop(self._picture()), bar]))

    def status(self) -> tuple[str, str, str]:
        """The three texts of the status bar: the position, the last draw, and the pixel under the mouse."""
        playback = self.playback
        is_last = playback.number == playback.last_frame
        place = [
            f"Frame {playback.number}" + (", the last" if is_last else ""),
            "" if playback.draws is None else f"draw {playback.draws:,}",
            "playing" if self.playing else "paused",
            self.buffer
            + ", filtered" * (self.filtered and self.buffer == "display")
            + (f" x{self.viewport.zoom}" if self.viewport.zoom > 1 else ""),
        ]
        caption = playback.caption or (str(playback.fault) if playback.fault and is_last else "")
        return "  ·  ".join(filter(None, place)), caption, self._under_mouse()

    @property
    def _size(self) -> tuple[int, int]:
        height, width = self.playback.frame.color.shape
        return width, height

    def _press(self, key: int, shift: bool) -> None:
        playback = self.playback
        frames, draws = (10, 100) if shift else (1, 1)
        moves: dict[int, Callable[[], object]] = {
            pygame.K_RIGHT: lambda: playback.go_to_frame(playback.number + frames),
            pygame.K_LEFT: lambda: playback.go_to_frame(playback.number - frames),
            pygame.K_DOWN: lambda: playback.move_by_draws(draws),
            pygame.K_UP: lambda: playback.move_by_draws(-draws),
            pygame.K_HOME: lambda: playback.go_to_frame(0),
            pygame.K_END: lambda: playback.go_to_frame(sys.maxsize),
        }
        if key in moves:
            self.playing = False
            moves[key]()
        elif key == pygame.K_SPACE:
            self.playing = not self.playing
            if self.playing and playback.number == playback.last_frame:
                playback.go_to_frame(0)
        elif key in (pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS):
            self._zoom(1)
        elif key in (pygame.K_MINUS, pygame.K_KP_MINUS):
            self._zoom(-1)
        elif key == pygame.K_TAB:
            choices = _BUFFERS if playback.frame.aux is not None else _BUFFERS[:2]
            self.buffer = choices[(_BUFFERS.index(self.buffer) + 1) % len(choices)]
        elif key in (pygame.K_ESCAPE, pygame.K_q):
            self._window.is_open = False

    def _zoom(self, steps: int) -> None:
        self.viewport.zoom_by(steps, self._mouse or (self.viewport.size[0] // 2, self.viewport.size[1] // 2))

    def _picture(self) -> NDArray[np.uint8]:
        frame = self.playback.frame
        if self.buffer == "aux" and frame.aux is not None:
            return depth_greys(frame.aux)[..., None].repeat(3, axis=2)
        return widen(frame.color) if self.buffer == "color" else frame.picture(filter=self.filtered)

    def _under_mouse(self) -> str:
        if not self._mouse or self.viewport.size != self._size:
            return ""
        frame, (x, y) = self.playback.frame, self.viewport.pixel_at(self._mouse)
        aux = "" if frame.aux is None else f"   aux {frame.aux[y, x]:#06x}"
        return f"({x}, {y})   color {frame.color[y, x]:#06x}{aux}"


@lru_cache(maxsize=1)
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(13)


def _status_bar(width: int, place: str, caption: str, pixel: str) -> NDArray[np.uint8]:
    bar = Image.new("RGB", (width, _BAR_HEIGHT), "#15171c")
    pen = ImageDraw.Draw(bar)
    pen.text((8, 3), place, "#e4e7ee", _font())
    pen.text((8, 21), caption[:300].partition("\n")[0], "#99a1b3", _font())
    pen.text((width - 8 - pen.textlength(pixel, _font()), 3), pixel, "#f5b759", _font())
    return np.asarray(bar)
