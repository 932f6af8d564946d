"""A window on the desktop that shows pictures. It needs the `window` extra."""

import ctypes
import os
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glide.errors import UsageError, needs_extra

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
with needs_extra("window", "A window"):
    import pygame


class Window:
    """The process's one window. It appears with the first picture, and takes the size of each.

    With `takes_keyboard` off, the keyboard stays with whichever window has it.
    """

    def __init__(self, title: str, *, takes_keyboard: bool = True) -> None:
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")  # The host's OpenGL may itself use Glide.
        os.environ.setdefault("SDL_WINDOW_NO_ACTIVATION_WHEN_SHOWN", str(int(not takes_keyboard)))
        try:
            pygame.display.init()
        except pygame.error as error:
            raise UsageError(f"cannot open a window: {error}") from error
        if pygame.display.get_driver() == "offscreen" and "SDL_VIDEODRIVER" not in os.environ:
            pygame.display.quit()
            raise UsageError("cannot open a window: no display answers. Check DISPLAY or WAYLAND_DISPLAY.")
        self.is_open = True
        self._takes_keyboard = takes_keyboard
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
        if pygame.display.get_surface():
            pygame.display.quit()
            pygame.display.init()
            self.set_title(self._title)

    def show(self, picture: NDArray[np.uint8]) -> None:
        """Show a (row, column, RGB) array, without scaling."""
        size = picture.shape[1], picture.shape[0]
        surface = pygame.display.get_surface()
        if surface is None or surface.get_size() != size:
            try:
                surface = self._open(size)
            except pygame.error as error:
                raise UsageError(f"cannot open a window: {error}") from error
        surface.blit(pygame.image.frombuffer(np.ascontiguousarray(picture).data, size, "RGB"), (0, 0))
        pygame.display.flip()

    def events(self, wait_seconds: float = 0) -> list[pygame.Event]:
        """Returns the events since the last call. If there are none, it waits up to `wait_seconds` for one.

        Call it often: it also repaints the window, and turns `is_open` off once the user has closed it.
        """
        first = [pygame.event.wait(max(1, round(1000 * wait_seconds)))] if wait_seconds else []
        events = [event for event in first + pygame.event.get() if event.type != pygame.NOEVENT]
        if any(event.type == pygame.WINDOWEXPOSED for event in events) and pygame.display.get_surface():
            pygame.display.flip()
        if any(event.type == pygame.QUIT for event in events):
            self.is_open = False
        return events

    def _open(self, size: tuple[int, int]) -> pygame.Surface:
        if self._takes_keyboard or pygame.display.get_driver() != "x11":
            return pygame.display.set_mode(size)
        self.hide()  # If the window were resized, SDL would show it and take the focus.
        surface = pygame.display.set_mode(size, pygame.HIDDEN)
        _show_without_keyboard(pygame.display.get_wm_info()["window"])
        return surface


def _show_without_keyboard(window_id: int) -> None:
    """Map an X11 window that declines the focus (ICCCM 4.1.7). SDL always asks for it, or takes it by force."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    x11.XInternAtom.restype = ctypes.c_ulong
    display, window = ctypes.c_void_p(x11.XOpenDisplay(None)), ctypes.c_ulong(window_id)
    input_hint_is_false = (ctypes.c_long * 9)(1)
    # This is the only protocol, so that the window manager does not offer the focus with WM_TAKE_FOCUS.
    only_protocol = ctypes.c_ulong(x11.XInternAtom(display, b"WM_DELETE_WINDOW", False))
    x11.XSetWMHints(display, window, input_hint_is_false)
    x11.XSetWMProtocols(display, window, ctypes.byref(only_protocol), 1)
    x11.XMapRaised(display, window)
    x11.XCloseDisplay(display)
