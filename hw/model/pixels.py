"""Pixels on their way through the pipeline, and the way to watch them."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hw.model.bits import Ints, Mask
from hw.model.memory import locate, row_of, store
from hw.model.state import ChipState
from hw.registers import Buffer

# Called by each stage that is switched on, with its name, the pixels that reached it, and its values by name. A value
# is one number for all the pixels, or an array with an entry for each. A test's verdict is named `passed`.
Observer = Callable[[str, "Pixels", dict[str, ArrayLike]], None]


class Pixels:
    """A command's pixels in drawing order. Every array has one entry for each pixel that has not been rejected."""

    def __init__(self, chip: ChipState, buffer: Buffer, x: Ints, y: Ints, flip: int, observer: Observer | None) -> None:
        self.x, self.y = x, y
        self.row = row_of(chip, y, flip)
        self.color_address = locate(chip, buffer, x, self.row)
        self.aux_address = locate(chip, Buffer.AUX, x, self.row)
        self._observer = observer

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: Mask | slice) -> Self:
        chosen = copy.copy(self)
        vars(chosen).update({name: v[which] for name, v in vars(self).items() if isinstance(v, np.ndarray)})
        return chosen

    def each(self, color: Ints) -> Ints:
        """One colour, for every pixel."""
        return np.broadcast_to(color, (len(self), 4))

    def report(self, stage: str, **values: ArrayLike) -> None:
        if self._observer:
            self._observer(stage, self, values)

    def test(self, stage: str, passed: Mask, **values: ArrayLike) -> int:
        """Report a test, drop the pixels that failed it, and say how many they were."""
        self.report(stage, **values, passed=passed)
        failed = len(self) - int(np.count_nonzero(passed))
        if failed:
            vars(self).update(vars(self[passed]))
        return failed

    def write_color(self, chip: ChipState, words: Ints) -> None:
        self.report("write color", address=self.color_address, word=words)
        store(chip, self.color_address, words)

    def write_aux(self, chip: ChipState, words: Ints) -> None:
        self.report("write aux", address=self.aux_address, word=words)
        store(chip, self.aux_address, words)


class PipelinePixels(Pixels, ABC):
    """What the stages hand to one another. The methods are all that a triangle and an LFB write do differently."""

    iterated: Ints
    z16: Ints
    wf: Ints
    float_z: Ints
    w8: Ints
    fog_alpha: Ints

    depth: Ints
    texture: Ints
    other: Ints
    unfogged: Ints
    color: Ints

    @abstractmethod
    def load_inputs(self, chip: ChipState) -> None:
        """Set `iterated`, `z16`, `wf`, `float_z`, `w8` and `fog_alpha`."""

    @abstractmethod
    def texture_color(self, chip: ChipState) -> Ints: ...

    @abstractmethod
    def other_color(self, chip: ChipState) -> Ints: ...

    @abstractmethod
    def tested_alpha(self) -> Ints: ...
