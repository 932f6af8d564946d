"""The textures that a card's registers describe, and those that a trace's triangles sample."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.inspect.registers import enum_name
from glide.inspect.stepper import BusStepper, Watcher
from glide.traces import Traffic
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads, triangles, writes_to
from hw.model import texels
from hw.model.commands import is_textured
from hw.model.state import ChipState, Fields, Tmu
from hw.model.texture import level_at

_BASES = (reg.TEX_BASE, reg.TEX_BASE_1, reg.TEX_BASE_2, reg.TEX_BASE_3_8)
TEXTURE_SELECTORS = (reg.FBZ_COLOR_PATH, reg.FBI_INIT3, reg.TEXTURE_MODE, reg.T_LOD, *_BASES)


class TexturePlacement(NamedTuple):
    """Where a texture lies. `levels` has those that can be sampled, largest first, with addresses within memory."""

    tmu: int
    format: int
    texel_bytes: int
    ncc_table: int
    levels: tuple[texels.Level, ...]

    def byte_ranges(self) -> list[range]:
        size = self.texel_bytes
        return [range(level.start, level.start + size * level.width * level.height) for level in self.levels]


@dataclass(frozen=True, eq=False)
class Texture:
    """`levels` are (row, column, RGBA) arrays, largest first. `address` is that of the largest one's first texel."""

    tmu: int
    address: int
    format: str
    levels: list[NDArray[np.uint8]] = field(repr=False)

    @property
    def name(self) -> str:
        return f"tmu{self.tmu}-{self.address:06x}-{self.format}"

    def same_as(self, other: "Texture") -> bool:
        alike = self.name == other.name and len(self.levels) == len(other.levels)
        return alike and all(map(np.array_equal, self.levels, other.levels))


def _combiner_inputs(mode: Fields) -> set[str]:
    """Which of "local" and "other" can reach the output of a TMU's combiner."""
    used = set()
    for half in "rgb", "alpha":
        fields = {part.name: getattr(mode, f"{half}_{part.name}") for part in reg.COMBINER_FIELDS}
        has_other, factor = not fields["zero_other"], fields["factor"]
        if has_other or (fields["subtract_local"] and factor == reg.Factor.OTHER_ALPHA):
            used.add("other")
        scaled_by_local = has_other and factor in (reg.Factor.LOCAL, reg.Factor.LOCAL_ALPHA)
        if fields["subtract_local"] or fields["add_local"] or fields["add_local_alpha"] or scaled_by_local:
            used.add("local")
    return used


def sampled_tmus(chip: ChipState) -> list[int]:
    """The numbers of the TMUs whose own texels can reach the next triangle's pixels."""
    sampled = []
    for tmu in chip.tmus if is_textured(chip.fbi) else []:
        inputs = _combiner_inputs(tmu[reg.TEXTURE_MODE])
        if "local" in inputs:
            sampled.append(tmu.number)
        if "other" not in inputs:
            break
    return sampled


def placement_of(tmu: Tmu) -> TexturePlacement:
    limits, mode, levels = tmu[reg.T_LOD], tmu[reg.TEXTURE_MODE], texels.levels(tmu)
    smallest = min(limits.max // 4, len(levels) - 1)
    lods = 256 * np.arange(min(limits.min // 4, smallest), smallest + 1)
    numbers = sorted(set(level_at(tmu, lods).tolist()))
    reachable = tuple(levels[number]._replace(start=levels[number].start % len(tmu.memory)) for number in numbers)
    uses_ncc = mode.format in (reg.TexelFormat.YIQ422, reg.TexelFormat.AYIQ8422)
    return TexturePlacement(tmu.number, mode.format, texels.texel_bytes(tmu), mode.ncc_table * uses_ncc, reachable)


def decode_texture(tmu: Tmu) -> Texture:
    """The texture that a TMU is set to."""
    placement, levels = placement_of(tmu), []
    for level in placement.levels:
        words = texels.fetch(tmu, level.start, np.arange(level.width * level.height).reshape(level.height, -1))
        levels.append(texels.decode(tmu, words).astype(np.uint8))
    return Texture(tmu.number, placement.levels[0].start, enum_name(reg.TexelFormat, placement.format), levels)


class PlacementCollector(Watcher):
    """Collects the placements of the textures that triangles sample."""

    def __init__(self) -> None:
        self.placements: set[TexturePlacement] = set()

    def pick(self, traffic: Traffic) -> Mask:
        """Picks the first triangle, and the first after each change."""
        picked = triangles(traffic.accesses)
        picked[picked] = np.diff(np.cumsum(self._changes(traffic.accesses))[picked], prepend=-1) != 0
        return picked

    def _changes(self, accesses: Accesses) -> Mask:
        changes: Mask = writes_to(accesses, *TEXTURE_SELECTORS) | (accesses["kind"] == AccessKind.RESET)
        return changes

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        chip = stepper.registers
        self.placements.update(placement_of(chip.tmus[number]) for number in sampled_tmus(chip))


class TextureCollector(PlacementCollector):
    """Decodes each texture as it was when a triangle sampled it.

    Here `placements` has only those that have been decoded since texels last changed.
    """

    def __init__(self) -> None:
        super().__init__()
        self.textures: list[Texture] = []

    def pick(self, traffic: Traffic) -> Mask:
        """Also picks the first access of each run that changes texels."""
        alters = _alters_texels(traffic.accesses)
        picked: Mask = super().pick(traffic) | (alters & np.diff(alters, prepend=False))
        return picked

    def _changes(self, accesses: Accesses) -> Mask:
        return super()._changes(accesses) | _alters_texels(accesses)

    def visit(self, stepper: BusStepper, access: Accesses) -> None:
        if not triangles(access).item():
            self.placements.clear()
            return
        known = set(self.placements)
        super().visit(stepper, access)
        for placement in sorted(self.placements - known):
            self.add_current(stepper.scratch_snapshot(), placement.tmu)

    def visit_snapshot(self, stepper: BusStepper, snapshot: Snapshot, index: int) -> None:
        self.placements.clear()

    def add_current(self, snapshot: Snapshot, tmu: int) -> Texture:
        """Add the texture that a TMU is set to, and return it. If an equal one is there already, return that."""
        texture = decode_texture(ChipState(snapshot).tmus[tmu])
        kept = next(filter(texture.same_as, self.textures), texture)
        if kept is texture:
            self.textures.append(texture)
        return kept


def _alters_texels(accesses: Accesses) -> Mask:
    """Marks downloads, writes to the palette and the NCC tables, and resets."""
    offset = accesses["address"] & 0x3FC
    to_tables = (accesses["address"] < reg.LFB_SPACE) & (offset >= reg.NCC_TABLE0.offset)
    alters: Mask = downloads(accesses) | to_tables | (accesses["kind"] == AccessKind.RESET)
    return alters
