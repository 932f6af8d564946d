"""A window through pygame, for any desktop."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glide.errors import OutputError, UsageError, needs_extra
from glide.images import encode_png
from glide.window.controls import Box, Shortcut, Size, fit, save_screenshot
from glide.window.live import NOTE_SECONDS, LiveOptions, LiveWindow
from hw import Frame

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
with needs_extra("window", "A window"):
    import pygame as pygame

_SHORTCUTS = {ord(shortcut): shortcut for shortcut in Shortcut}  # SDL's code for a letter's key is the letter's.


class Window:
    """The process's one window. It appears with the first picture, at that picture's size.

    The user can resize it, and the picture then keeps its shape. With Ctrl and Alt, F switches to full screen and back,
    M switches between sharp and smooth scaling, and S saves the picture in the working folder.
    """

    def __init__(self, title: str, *, fullscreen: bool = False, smooth: bool = False) -> None:
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")  # The machine's OpenGL may itself use Glide.
        with _reporting_sdl_errors():
            pygame.display.init()
        if pygame.display.get_driver() == "offscreen" and "SDL_VIDEODRIVER" not in os.environ:
            pygame.display.quit()
            raise UsageError("cannot open a window: no display answers. Check DISPLAY or WAYLAND_DISPLAY.")
        self.is_open = True
        self.on_shortcut: Callable[[Shortcut], None] = self._save_if_asked  # It gets those that do not alter the view.
        self._fullscreen, self._smooth = fullscreen, smooth
        self._picture: NDArray[np.uint8] | None = None
        self._box = Box(0, 0, 1, 1)
        self._drag_remainder = (0.0, 0.0)
        self.set_title(title)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.is_open = False
        pygame.display.quit()

    def set_title(self, title: str) -> None:
        self._title = title
        pygame.display.set_caption(title)

    def hide(self) -> None:
        """Hide the window until the next picture."""
        if self._picture is not None:
            self._picture, repeat = None, pygame.key.get_repeat()
            pygame.display.quit()
            with _reporting_sdl_errors():
                pygame.display.init()
            pygame.key.set_repeat(*repeat)
            self.set_title(self._title)

    def show(self, picture: NDArray[np.uint8]) -> None:
        """Show a (row, column, RGB) array. The window takes its size, unless the user has chosen another."""
        earlier, self._picture = self._picture, np.ascontiguousarray(picture)
        if earlier is None or (
            earlier.shape != picture.shape and not self._fullscreen and _size(earlier) == _surface().get_size()
        ):
            self._set_mode(_size(picture))
        self._paint()

    def events(self, wait_seconds: float = 0) -> list[pygame.event.Event]:
        """Returns the events since the last call. If there are none, it waits up to `wait_seconds` for one.

        Call it often: it also repaints the window, and turns `is_open` off once the user has closed it.
        The mouse's positions and moves are in the picture's pixels. The window's own keys are left out.
        """
        first = [pygame.event.wait(max(1, round(1000 * wait_seconds)))] if wait_seconds else []
        events = []
        for event in first + pygame.event.get():
            if event.type == pygame.QUIT:
                self.is_open = False
            elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
                self._paint()
            elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
                self._move_into_picture(event)
            if shortcut := _shortcut_of(event):
                self._press(shortcut)
            elif event.type != pygame.NOEVENT:
                events.append(event)
        return events

    def _press(self, shortcut: Shortcut) -> None:
        if shortcut is Shortcut.FULL_SCREEN and self._picture is not None:
            picture, self._fullscreen = self._picture, not self._fullscreen
            self.hide()  # A window that leaves full screen would keep the screen's size.
            self.show(picture)
        elif shortcut is Shortcut.SMOOTH:
            self._smooth = not self._smooth
        else:
            self.on_shortcut(shortcut)
        self._paint()

    def _save_if_asked(self, shortcut: Shortcut) -> None:
        if shortcut is Shortcut.SCREENSHOT and self._picture is not None:
            try:
                message = f"saved {save_screenshot(Path(), encode_png(self._picture))}"
            except OutputError as error:
                message = str(error)
            print(f"glide: {message}", file=sys.stderr)

    def _set_mode(self, size: Size) -> None:
        # A tiling window manager chooses another size, and pygame would warn of that.
        with _reporting_sdl_errors(), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            if self._fullscreen:
                pygame.display.set_mode(pygame.display.get_desktop_sizes()[0], pygame.FULLSCREEN)
            else:
                pygame.display.set_mode(size, pygame.RESIZABLE)

    def _paint(self) -> None:
        if self._picture is None:
            return
        surface, size = _surface(), _size(self._picture)
        self._box = box = fit(size, surface.get_size())
        image = pygame.image.frombuffer(self._picture.data, size, "RGB")
        if size != (box.width, box.height):
            scale = pygame.transform.smoothscale if self._smooth else pygame.transform.scale
            image = scale(image, (box.width, box.height))
        if image.get_size() != surface.get_size():
            surface.fill("black")
        surface.blit(image, (box.x, box.y))
        with _reporting_sdl_errors():
            pygame.display.flip()

    def _move_into_picture(self, event: pygame.event.Event) -> None:
        if self._picture is None:
            return
        size, box = _size(self._picture), self._box
        event.pos = box.to_source(event.pos, size)
        if event.type == pygame.MOUSEMOTION:
            # Without the remainders, a slow drag in a large window would not move at all.
            x, y = (
                rest + move * size[0] / box.width for rest, move in zip(self._drag_remainder, event.rel, strict=True)
            )
            event.rel, self._drag_remainder = (int(x), int(y)), (x - int(x), y - int(y))


class SdlLiveWindow(LiveWindow):
    """For a desktop without X11. It is always a window of its own, and its keys work while it has the focus."""

    def __init__(self, options: LiveOptions) -> None:
        os.environ.setdefault("SDL_WINDOW_NO_ACTIVATION_WHEN_SHOWN", "1")
        self._options = options
        self._window = Window(options.title, fullscreen=options.fullscreen, smooth=options.smooth)
        self._shortcuts: list[Shortcut] = []
        self._window.on_shortcut = self._shortcuts.append
        self._note_ends: float | None = None

    def show(self, frame: Frame) -> None:
        self._window.show(frame.picture(filter=self._options.filter))

    def hide(self) -> None:
        self._window.hide()

    def close(self) -> None:
        self._window.close()

    def say(self, text: str) -> None:
        self._window.set_title(text)
        self._note_ends = time.monotonic() + NOTE_SECONDS

    def take_shortcuts(self) -> list[Shortcut]:
        if self._note_ends and time.monotonic() > self._note_ends:
            self._window.set_title(self._options.title)
            self._note_ends = None
        self._shortcuts.clear()
        self._window.events()
        self.is_open = self._window.is_open
        return self._shortcuts.copy()


def _shortcut_of(event: pygame.event.Event) -> Shortcut | None:
    if event.type == pygame.KEYDOWN and event.key in _SHORTCUTS:
        modifiers = getattr(event, "mod", 0)
        if modifiers & pygame.KMOD_CTRL and modifiers & pygame.KMOD_LALT:  # The right one is AltGr, which types.
            return _SHORTCUTS[event.key]
    return None


def _size(picture: NDArray[np.uint8]) -> Size:
    return picture.shape[1], picture.shape[0]


def _surface() -> pygame.Surface:
    if (surface := pygame.display.get_surface()) is None:
        raise UsageError("the window is closed")
    return surface


@contextmanager
def _reporting_sdl_errors() -> Iterator[None]:
    try:
        yield
    except pygame.error as error:
        raise UsageError(f"cannot open a window: {error}") from error
