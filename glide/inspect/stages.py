"""What each stage of the plain model reports about one pixel, as typed records.

A colour is a list of red, green, blue and alpha. Section numbers are those of docs/reference/chip.md.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import msgspec

from hw.cards import CardSpec, Feature
from hw.registers import Compare

Color = list[int]

# The name of a stage and its values, as the model reports them.
Report = tuple[str, dict[str, Any]]


@dataclass(frozen=True, eq=False)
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

    def essentials(self) -> dict[str, Any]:
        """The values by which two histories are compared. The others only explain these."""
        return {one.name: getattr(self, one.name) for one in fields(self) if one.compare}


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
    """`s` and `t` have 18 fraction bits, and each level of detail has 8 (7.4).

    The mip rule gives `lod_unbiased`. With the bias and the dither added, and within the limits, that is `lod`.
    """

    s: int
    t: int
    lod: int
    level: int
    width: int
    height: int
    format: int
    lod_unbiased: int = field(compare=False)
    lod_bias: int = field(compare=False)
    lod_dither: int = field(compare=False)
    lod_low: int = field(compare=False)
    lod_high: int = field(compare=False)


@dataclass(frozen=True, eq=False)
class TmuFilter(StageValues):
    """`words` and `texels` are indexed by row and column (7.5).

    `across` and `down` are the weights of the second column and row, with `weight_bits` fraction bits. While
    texture chroma is on, `keyed` marks the texels that it made zero (14.6).
    """

    bilinear: int
    columns: list[int]
    rows: list[int]
    across: int
    down: int
    words: list[list[int]]
    texels: list[list[Color]]
    color: Color
    weight_bits: int
    keyed: list[list[bool]] | None = field(default=None, compare=False)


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
class ChromaRange(PixelTest):
    """The pixel is rejected if its other colour matches the range (14.5)."""

    other: Color
    low: Color
    high: Color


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
    """Constant fog has no `density`. If the density was dithered, `dither` is the entry of the matrix (14.3)."""

    fog_color: Color
    color: Color
    density: int | None = None
    dither: int | None = field(default=None, compare=False)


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
    "chroma range": ChromaRange,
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


def typed_stages(reports: Iterable[Report], card: CardSpec) -> Iterator[Stage]:
    """The records for one pixel's reports, whose values are plain numbers and lists."""
    for name, values in merged_reports(reports, card):
        yield Stage(name, msgspec.convert(values, stage_type(name)))


def stage_type(name: str) -> type[StageValues]:
    return STAGE_TYPES[_TMU_PREFIX.sub("tmu", name)]


def merged_reports(reports: Iterable[Report], card: CardSpec) -> Iterator[Report]:
    """Joins the terms of each level of detail to its level, and gives weights in the card's own precision."""
    weight_bits = 8 if Feature.FINE_WEIGHTS in card.features else 4
    lod_terms: dict[str, Any] = {}
    for name, values in reports:
        if name.endswith(" lod"):
            lod_terms = {f"lod_{term}": value for term, value in values.items() if term != "lod"}
        elif stage_type(name) is TmuLevel:
            yield name, values | lod_terms
        elif stage_type(name) is TmuFilter:
            weights = {axis: values[axis] >> (8 - weight_bits) for axis in ("across", "down")}
            yield name, values | weights | {"weight_bits": weight_bits}
        else:
            yield name, values
