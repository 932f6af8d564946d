"""A frame, as far as one side of a comparison knows it."""

import hashlib
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glide.traces import ReplayedFrame
from hw import Frame

Words = NDArray[np.uint16]
Rgb = NDArray[np.uint8]


def digest(pixels: Words | Rgb) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class FrameData:
    """`picture` is RGB that may be the colour buffer widened, or what the monitor showed.

    `finished` is None where nothing says whether a swap ended the frame. `hashes` are a baseline's.
    """

    number: int = 0
    finished: bool | None = None
    color: Words | None = None
    aux: Words | None = None
    gamma: NDArray[np.uint8] | None = None
    picture: Rgb | None = None
    hashes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: Frame) -> Self:
        number, finished = (frame.number, frame.finished) if isinstance(frame, ReplayedFrame) else (0, None)
        return cls(number, finished, frame.color, frame.aux, frame.gamma)

    @property
    def size(self) -> tuple[int, int] | None:
        """The width and the height, which hashes do not tell."""
        shapes = (pixels.shape for pixels in (self.color, self.picture, self.aux) if pixels is not None)
        return next(((shape[1], shape[0]) for shape in shapes), None)

    @property
    def display(self) -> Rgb | None:
        return None if self.color is None or self.gamma is None else Frame(self.color, None, self.gamma).display
