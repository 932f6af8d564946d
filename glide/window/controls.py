"""What all kinds of window have in common: their keys, the picture's place, and screenshots."""

from contextlib import suppress
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple

from glide.files import atomic_write, reporting_write_errors

Size = tuple[int, int]


class Shortcut(StrEnum):
    """Each value is a letter that is pressed with Ctrl and Alt."""

    FULL_SCREEN = "f"
    SMOOTH = "m"
    OWN_WINDOW = "w"
    SCREENSHOT = "s"
    RECORD = "r"


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def to_source(self, point: tuple[int, int], source: Size) -> tuple[int, int]:
        """Where a point of the window lies in something of that size that has been scaled to fill this box."""
        return (point[0] - self.x) * source[0] // self.width, (point[1] - self.y) * source[1] // self.height


def fit(picture: Size, window: Size) -> Box:
    """The largest box of the picture's shape, in the middle of the window."""
    scale = min(window[0] / picture[0], window[1] / picture[1])
    width, height = (max(1, round(side * scale)) for side in picture)
    return Box((window[0] - width) // 2, (window[1] - height) // 2, width, height)


def save_screenshot(folder: Path, png: bytes) -> Path:
    """Write the first free one of screenshot-0001.png, screenshot-0002.png and so on."""
    with reporting_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            path = folder / f"screenshot-{number:04}.png"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
    try:
        with atomic_write(path) as file:
            file.write(png)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path
