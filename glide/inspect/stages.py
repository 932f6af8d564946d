"""What each stage of the plain model reports about one pixel, as typed records.

A colour is a list of red, green, blue and alpha. Section numbers are those of docs/reference/chip.md.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from hw.registers import Compare

Color = list[int]


class StageValues(Mapping[str, Any]):
    """Each value is an attribute, and also an item. A value that is None is not among the items."""

    def __getitem__(self, name: str) -> Any:
        if (value := vars(self).get(name)) is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return (name for name, value in vars(self).items() if value is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True, eq=False)
class PixelTest(StageValues):
    """A stage that can reject the pixel."""

    passed: bool


@dataclass(frozen=True, eq=False)
class Clip(PixelTest):
    left: int
    right: int
    low: int
    high: int


@dataclass(frozen=True, eq=False)
class Existence(PixelTest):
    """Whether the pixel has a place in frame-buffer memory."""


@dataclass(frozen=True, eq=False)
class Stipple(PixelTest):
    pattern: int
    bit: int


@dataclass(frozen=True, eq=False)
class Inputs(StageValues):
    """The iterated colour, the depth by Z and by W, and the top byte of W (5.4)."""

    color: Color
    z16: int
    wf: int
    w8: int


@dataclass(frozen=True, eq=False)
class DepthTest(PixelTest):
    """`old` is negative if there is no aux buffer."""

    function: Compare
    new: int
    old: int


@dataclass(frozen=True, eq=False)
class TmuInputs(StageValues):
    """The iterated S, T and W, with 32 fraction bits."""

    s: int
    t: int
    w: int


@dataclass(frozen=True, eq=False)
class TmuLevel(StageValues):
    """`s` and `t` have 18 fraction bits, and `lod` has 8 (7.4)."""

    s: int
    t: int
    lod: int
    level: int
    width: int
    height: int
    format: int


@dataclass(frozen=True, eq=False)
class TmuFilter(StageValues):
    """`words` and `texels` are indexed by row and column (7.5).

    `across` and `down` are the weights of the second column and row, with `weight_bits` fraction bits.
    """

    bilinear: int
    columns: list[int]
    rows: list[int]
    across: int
    down: int
    words: list[list[int]]
    texels: list[list[Color]]
    color: Color
    weight_bits: int = 4


@dataclass(frozen=True, eq=False)
class Combine(StageValues):
    """The combiner of a TMU or of the FBI (6.5)."""

    other: Color
    local: Color
    color: Color


@dataclass(frozen=True, eq=False)
class ChromaKey(PixelTest):
    other: Color
    key: Color


@dataclass(frozen=True, eq=False)
class AlphaMask(PixelTest):
    alpha: int


@dataclass(frozen=True, eq=False)
class AlphaTest(PixelTest):
    """`new` is the pixel's alpha, and `old` is the reference."""

    function: Compare
    new: int
    old: int


@dataclass(frozen=True, eq=False)
class Fog(StageValues):
    """Constant fog has no `density`."""

    fog_color: Color
    color: Color
    density: int | None = None


@dataclass(frozen=True, eq=False)
class Blend(StageValues):
    source_factor: int
    destination_factor: int
    destination: Color
    color: Color


@dataclass(frozen=True, eq=False)
class WriteColor(StageValues):
    word: int


@dataclass(frozen=True, eq=False)
class WriteAux(StageValues):
    word: int


# By the name under which the model reports. "tmu" stands for each TMU's own name.
STAGE_TYPES: dict[str, type[StageValues]] = {
    "clip": Clip,
    "existence": Existence,
    "stipple": Stipple,
    "inputs": Inputs,
    "depth test": DepthTest,
    "tmu inputs": TmuInputs,
    "tmu level": TmuLevel,
    "tmu filter": TmuFilter,
    "tmu combine": Combine,
    "chroma key": ChromaKey,
    "alpha mask": AlphaMask,
    "combine": Combine,
    "alpha test": AlphaTest,
    "fog": Fog,
    "blend": Blend,
    "write color": WriteColor,
    "write aux": WriteAux,
}

_TMU_PREFIX = re.compile(r"tmu(\d)")


class Stage(NamedTuple):
    """One stage's work on one pixel. `name` is the stage's name in the text of `glide pixel`."""

    name: str
    values: StageValues

    @property
    def tmu(self) -> int | None:
        """The number of the TMU that the stage is in, or None for the FBI."""
        match = _TMU_PREFIX.match(self.name)
        return int(match[1]) if match else None

    @property
    def rejects(self) -> bool:
        return isinstance(self.values, PixelTest) and not self.values.passed


def typed_stage(name: str, values: dict[str, Any]) -> Stage:
    """The record for what the model reported, given as plain numbers and lists."""
    return Stage(name, msgspec.convert(values, STAGE_TYPES[_TMU_PREFIX.sub("tmu", name)]))
