"""Zooms by powers of two, with no smoothing."""

import numpy as np
from numpy.typing import NDArray

MAX_ZOOM = 32


class Viewport:
    """Shows part of a picture at the picture's own size. Points are (x, y)."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.zoom = size, 1
        self._corner = np.zeros(2)

    def pixel_at(self, point: tuple[int, int]) -> tuple[int, int]:
        x, y = (self._corner.astype(int) + np.array(point) // self.zoom).tolist()
        return x, y

    def zoom_by(self, steps: int, point: tuple[int, int]) -> None:
        """The pixel under `point` stays under it."""
        zoom = int(min(max(self.zoom * 2.0**steps, 1), MAX_ZOOM))
        self._corner += np.array(point) // self.zoom - np.array(point) // zoom
        self.zoom = zoom
        self.drag((0, 0))

    def drag(self, by: tuple[int, int]) -> None:
        size = np.array(self.size)
        self._corner = np.clip(self._corner - np.array(by) / self.zoom, 0, size - -(-size // self.zoom))

    def crop(self, picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The visible part of the picture, enlarged."""
        if self.zoom == 1:
            return picture
        (left, top), (width, height) = self.pixel_at((0, 0)), self.size
        return picture[top + np.arange(height) // self.zoom].take(left + np.arange(width) // self.zoom, axis=1)
