"""What one side of a comparison has of a frame."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glide.compare.rules import BUFFERS
from glide.traces import ReplayedFrame
from hw import Frame

Words = NDArray[np.uint16]
Rgb = NDArray[np.uint8]
Size = tuple[int, int]


def digest(pixels: Words | Rgb) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()


class Problem(NamedTuple):
    """Something wrong with a side's own files. It does not count if `buffer` is left out of the comparison."""

    text: str
    buffer: str | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    """RGB bytes, which may be the colour buffer widened, or what the monitor showed."""

    rgb: Rgb
    # This is set if the picture is known to be what the monitor showed. It is the size of that screen.
    screen: Size | None = None
    # A scaled or 16-bit picture has more detail than `rgb` can hold. These are the steps by which it strays from `rgb`.
    lost_steps: NDArray[np.uint8] | None = None

    @property
    def size(self) -> Size:
        return self.rgb.shape[1], self.rgb.shape[0]


@dataclass(frozen=True, eq=False)
class FrameData:
    number: int = 0
    finished: bool | None = None  # None if nothing says whether a swap ended the frame.
    color: Words | None = None
    aux: Words | None = None
    gamma: NDArray[np.uint8] | None = None
    picture: Picture | None = None
    hashes: dict[str, str] = field(default_factory=dict)
    # The side keeps these buffers whenever a frame has them, so it is a difference if only the other side has one.
    kept_buffers: frozenset[str] = frozenset()
    # A register trace always has an aux buffer, because it does not say whether the program asked for one.
    aux_may_be_unused: bool = False
    # The hashes come from a baseline with a header, which names exactly the buffers that its trace had.
    from_full_baseline: bool = False
    problems: tuple[Problem, ...] = ()

    @classmethod
    def of(cls, frame: Frame) -> Self:
        number, finished = (frame.number, frame.finished) if isinstance(frame, ReplayedFrame) else (0, None)
        return cls(number, finished, frame.color, frame.aux, frame.gamma, kept_buffers=frozenset(BUFFERS))

    @property
    def size(self) -> Size | None:
        """The width and the height, or None if there are no pixels."""
        words = self.aux if self.color is None else self.color
        if words is not None:
            return words.shape[1], words.shape[0]
        return self.picture.size if self.picture else None

    @property
    def display(self) -> Rgb | None:
        return None if self.color is None or self.gamma is None else Frame(self.color, None, self.gamma).display

    def has(self, buffer: str) -> bool:
        """A picture may stand for the colour buffer or for the display."""
        if buffer in self.hashes or (self.picture and buffer != "aux"):
            return True
        return {"color": self.color, "aux": self.aux, "display": self.gamma}[buffer] is not None
