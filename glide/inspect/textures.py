"""The textures that a card's registers describe, and those that a trace's triangles sample."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.inspect.follow import Follower, Watcher
from glide.inspect.registers import enum_name
from hw import AccessKind, Snapshot
from hw import registers as reg
from hw.accesses import Accesses, Mask, downloads, triangles, writes_to
from hw.model import texels
from hw.model.commands import is_textured
from hw.model.state import Fields, RegisterFile, Tmu

_BASES = (reg.TEX_BASE, reg.TEX_BASE_1, reg.TEX_BASE_2, reg.TEX_BASE_3_8)
_CHOOSE_TEXTURES = (reg.FBZ_COLOR_PATH, reg.FBI_INIT3, reg.TEXTURE_MODE, reg.T_LOD, *_BASES)


class Layout(NamedTuple):
    """Where a texture lies. `levels` has those that can be sampled, largest first, with addresses within memory."""

    tmu: int
    format: int
    ncc_table: int
    levels: tuple[texels.Level, ...]

    def byte_ranges(self) -> list[range]:
        size = 2 if self.format >= 8 else 1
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
    used = set()
    for word in "rgb", "alpha":
        k = {part.name: getattr(mode, f"{word}_{part.name}") for part in reg.COMBINER_FIELDS}
        if not k["zero_other"] or (k["subtract_local"] and k["factor"] == reg.Factor.OTHER_ALPHA):
            used.add("other")
        scaled_by_local = not k["zero_other"] and k["factor"] in (reg.Factor.LOCAL, reg.Factor.LOCAL_ALPHA)
        if k["subtract_local"] or k["add_local"] or k["add_local_alpha"] or scaled_by_local:
            used.add("local")
    return used


def sampled_tmus(state: NDArray[np.void], tmus: int) -> list[int]:
    """The TMUs whose own texels can reach the next triangle's pixels."""
    sampled = []
    for number in range(tmus if is_textured(RegisterFile(state["fbi"])) else 0):
        inputs = _combiner_inputs(RegisterFile(state["tmu"][number])[reg.TEXTURE_MODE])
        if "local" in inputs:
            sampled.append(number)
        if "other" not in inputs:
            break
    return sampled


def layout_of(state: NDArray[np.void], tmu: int, memory_bytes: int) -> Layout:
    registers = RegisterFile(state["tmu"][tmu])
    lod, levels = registers[reg.T_LOD], texels.levels(registers)
    smallest = min(lod.max // 4, 8)
    numbers = {n if levels[n].stored else min(n + 1, 8) for n in range(min(lod.min // 4, smallest), smallest + 1)}
    reachable = (levels[n]._replace(start=levels[n].start % memory_bytes) for n in sorted(numbers))
    mode = registers[reg.TEXTURE_MODE]
    uses_ncc = mode.format in (reg.TexelFormat.YIQ422, reg.TexelFormat.AYIQ8422)
    return Layout(tmu, mode.format, mode.ncc_table if uses_ncc else 0, tuple(reachable))


def decode_texture(snapshot: Snapshot, number: int) -> Texture:
    """The texture that a TMU is set to."""
    tmu = Tmu(snapshot, number)
    layout = layout_of(snapshot.state, number, len(tmu.memory))
    levels = [
        texels.decode(tmu, texels.fetch(tmu, start, np.arange(width * height).reshape(height, width))).astype(np.uint8)
        for start, width, height, _ in layout.levels
    ]
    return Texture(number, layout.levels[0].start, enum_name(reg.TexelFormat, layout.format), levels)


class LayoutWatcher(Watcher):
    """Gathers where the textures lie that triangles sample."""

    def __init__(self) -> None:
        self.layouts: set[Layout] = set()

    def pick(self, accesses: Accesses) -> Mask:
        """The first triangle, and the first after each change."""
        picked = triangles(accesses)
        picked[picked] = np.diff(np.cumsum(self._changes(accesses))[picked], prepend=-1) != 0
        return picked

    def _changes(self, accesses: Accesses) -> Mask:
        changes: Mask = writes_to(accesses, *_CHOOSE_TEXTURES) | (accesses["kind"] == AccessKind.RESET)
        return changes

    def visit(self, follower: Follower, access: Accesses) -> None:
        state, card = follower.card.state, follower.card.card
        self.layouts.update(layout_of(state, tmu, card.texture_bytes) for tmu in sampled_tmus(state, card.tmus))


class TextureWatcher(LayoutWatcher):
    """Decodes each texture as it was when a triangle sampled it."""

    def __init__(self) -> None:
        super().__init__()
        self.textures: list[Texture] = []

    def pick(self, accesses: Accesses) -> Mask:
        alters = self._alters_texels(accesses)
        picked: Mask = super().pick(accesses) | (alters & np.diff(alters, prepend=False))
        return picked

    def _changes(self, accesses: Accesses) -> Mask:
        return super()._changes(accesses) | self._alters_texels(accesses)

    @staticmethod
    def _alters_texels(accesses: Accesses) -> Mask:
        to_tables = (accesses["address"] < reg.LFB_SPACE) & (accesses["address"] & 0x3FC >= reg.NCC_TABLE0.offset)
        alters: Mask = downloads(accesses) | to_tables | (accesses["kind"] == AccessKind.RESET)
        return alters

    def visit(self, follower: Follower, access: Accesses) -> None:
        if not triangles(access).item():
            self.layouts.clear()
            return
        known = set(self.layouts)
        super().visit(follower, access)
        for layout in sorted(self.layouts - known):
            self.add(decode_texture(follower.card.snapshot(), layout.tmu))

    def note_restore(self, follower: Follower, snapshot: Snapshot, index: int) -> None:
        self.layouts.clear()

    def add(self, texture: Texture) -> Texture:
        """Returns the one that is kept: an equal texture may be there already."""
        kept = next(filter(texture.same_as, self.textures), texture)
        if kept is texture:
            self.textures.append(texture)
        return kept
