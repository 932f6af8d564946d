"""What every probe has: calls to draw, a measurement of the frame, and what each reading of its rule would give."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glide.driver import Driver, Event
from glide.errors import AssetError
from glide.kit.probes.canvas import CELL, MARK, SIDE, Canvas
from glide.traces import TraceWriter
from hw import Chip
from hw.cards import CardSpec, Extension
from hw.model.bits import Ints

Readings = Mapping[str, ArrayLike]


class Buffers(NamedTuple):
    """The square that a probe reads back, as (row, column) arrays. `color` has the three fields on a last axis."""

    color: Ints
    aux: Ints

    @classmethod
    def of(cls, color: NDArray[np.uint16] | None = None, aux: NDArray[np.uint16] | None = None) -> Self:
        if color is None or min(color.shape) < SIDE or (aux is not None and aux.shape != color.shape):
            raise AssetError(f"a probe's frame must have a colour buffer of at least {SIDE}x{SIDE}")
        words = color[:SIDE, :SIDE].astype(np.int64)
        depths = np.full_like(words, -1) if aux is None else aux[:SIDE, :SIDE].astype(np.int64)
        return cls(np.stack([words >> 11, words >> 5 & 63, words & 31], axis=-1), depths)

    @property
    def green(self) -> Ints:
        return self.color[..., 1]

    @property
    def numbers(self) -> Ints:
        """The inverse of `color_of`, for colours that may also be dimmed."""
        return np.asarray((self.color > 3) @ np.array([1, 2, 4]))

    @property
    def levels(self) -> Ints:
        """The level of `Canvas.load_levels` that each pixel shows."""
        return self.numbers - 1


def cells(values: Ints, count: int, row: int = 0) -> Ints:
    """The middle of the first cells of a row."""
    return values[CELL * row + CELL // 2, CELL // 2 : CELL * count : CELL]


class Probe(ABC):
    """A subclass's docstring is its question.

    A measurement shows a reading if its values are within `tolerance` of the reading's, but for a share of `outliers`.
    """

    name: ClassVar[str]
    apis: ClassVar[tuple[int, ...]] = 2, 3  # These versions of Glide can draw it. A kit uses the first.
    needs: ClassVar[Extension] = Extension.NONE
    reads_aux: ClassVar[bool] = False
    tolerance: ClassVar[int] = 0
    outliers: ClassVar[float] = 0

    def __init__(self, api: int | None = None) -> None:
        self.api = api or self.apis[0]

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    @abstractmethod
    def measure(self, buffers: Buffers) -> ArrayLike: ...

    @abstractmethod
    def readings(self) -> Readings:
        """The measurement that each known reading of the rule predicts."""

    @cached_property
    def records(self) -> bytes:
        canvas = Canvas(self.api)
        self.draw(canvas)
        return canvas.finish()

    @property
    def identity(self) -> int:
        return zlib.crc32(self.records)

    def write_trace(self, folder: Path, card: CardSpec) -> Path:
        path = folder / f"{self.name}.gtrace"
        with TraceWriter(path, self.api, f"Probe {self.name}: {self.__doc__}", card=card, live=False) as writer:
            writer.write(self.records)
        return path

    def draw_on(self, card: CardSpec) -> Buffers:
        with Chip(card=card, threads=1) as chip:
            Driver(self.api, chip).run(self.records, stop_at=Event.NONE)
            return Buffers.of(chip.buffer("front"), chip.buffer("aux"))

    def is_drawn(self, buffers: Buffers) -> bool:
        """The pixel beside the mark is checked too, so that a frame that is all green does not pass."""
        inside, outside = buffers.numbers[MARK + CELL // 2, [MARK + CELL // 2, MARK - CELL // 2]]
        return bool(inside == 2 and outside != 2)

    def reading_of(self, buffers: Buffers) -> str | None:
        name, misses, count = self._nearest(buffers)
        return name if misses <= self.outliers * count else None

    def nearest(self, buffers: Buffers) -> str:
        """A sentence about a frame that shows no reading."""
        name, misses, count = self._nearest(buffers)
        if count <= 8:
            return f"It measured {np.ravel(self.measure(buffers)).tolist()}"
        return f"{misses:,} of {count:,} values differ from the nearest, which is: {name}"

    def _nearest(self, buffers: Buffers) -> tuple[str, int, int]:
        measured = np.asarray(self.measure(buffers), np.int64)
        misses = {
            name: int(np.count_nonzero(np.abs(measured - np.asarray(expected, np.int64)) > self.tolerance))
            for name, expected in self.readings().items()
        }
        name = min(misses, key=misses.__getitem__)
        return name, misses[name], measured.size
