"""What the formats have in common."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glide.files import keep_from_children, open_binary

Picture = NDArray[np.uint8]


class Encoder(ABC):
    """Writes pictures of one size to `path`."""

    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        self.path, self.size, self.fps = path, size, fps

    @abstractmethod
    def add(self, picture: Picture) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """Complete the file."""

    @abstractmethod
    def close(self) -> None:
        """Close the file, whether or not it is complete."""


class PatchEncoder(Encoder):
    """For formats in which a frame is a rectangle laid over the last, and lasts a whole number of ticks."""

    ticks_per_second: int
    alignment = 1  # A rectangle's x and y are multiples of this.

    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        super().__init__(path, size, fps)
        self.file = keep_from_children(open_binary(path, "wb"))
        self._count = 0
        self._previous: Picture | None = None

    @abstractmethod
    def add_patch(self, patch: Picture, x: int, y: int, ticks: int) -> None: ...

    def add(self, picture: Picture) -> None:
        # Rounding the times rather than the durations keeps a long animation from drifting.
        start, end = (round(count * self.ticks_per_second / self.fps) for count in (self._count, self._count + 1))
        rows, columns = self._changed(picture)
        self.add_patch(picture[rows, columns], columns.start, rows.start, end - start)
        self._count, self._previous = self._count + 1, picture.copy()

    def close(self) -> None:
        self.file.close()

    def _changed(self, picture: Picture) -> tuple[slice, slice]:
        if self._previous is None:
            return slice(0, None), slice(0, None)
        changed = picture != self._previous
        return self._span(changed.any(axis=(1, 2))), self._span(changed.any(axis=0).any(axis=1))

    def _span(self, changed: NDArray[np.bool_]) -> slice:
        places = np.flatnonzero(changed).tolist() or [0]
        return slice(places[0] - places[0] % self.alignment, places[-1] + 1)
