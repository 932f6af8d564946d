"""The states under which a frame draws, each with a few words and the textures that it samples."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glide.inspect import BusStepper
from glide.inspect.registers import enum_name
from glide.inspect.textures import TexturePlacement, placement_of, sampled_tmus
from glide.inspector.shapes import Raster
from hw import Chip
from hw import registers as reg
from hw.model import texels
from hw.model.state import RegisterFile, Tmu

THUMBNAIL_SIDE = 32

# Programs may change these for every triangle. They are no part of a state's description, which is slow to make.
_CONSTANTS = [register.offset // 4 for register in (reg.COLOR0, reg.COLOR1, reg.ZA_COLOR, reg.FOG_COLOR, reg.STIPPLE)]


class SampledTexture(NamedTuple):
    """`thumbnail` is a square of RGBA bytes, and `first_index` is the first draw that samples the texture."""

    placement: TexturePlacement
    thumbnail: bytes
    first_index: int


class DrawState(NamedTuple):
    """`textures` are numbers in the frame's list of textures."""

    raster: Raster
    textures: tuple[int, ...]
    traits: tuple[str, ...]


class DrawStates:
    """Numbers the distinct states of one frame. Two draws get one number if all registers and textures are the same."""

    def __init__(self) -> None:
        self.states: list[DrawState] = []
        self.textures: list[SampledTexture] = []
        self._state_numbers: dict[tuple[bytes, bytes, tuple[int, ...]], int] = {}
        self._texture_numbers: dict[tuple[TexturePlacement, bytes], int] = {}
        self._described: dict[bytes, DrawState] = {}

    def forget_texels(self) -> None:
        """Call this when texture memory changes."""
        self._described.clear()

    def number_of(self, stepper: BusStepper, index: int) -> int:
        """The number of the stepper's present state, under which the call of that index draws."""
        registers = stepper.chip.state
        others = registers["fbi"].copy()
        others[_CONSTANTS] = 0
        digest = hashlib.sha256(others.tobytes() + registers["tmu"].tobytes() + registers["palette"].tobytes()).digest()
        if digest not in self._described:
            self._described[digest] = self._describe(stepper, index)
        state = self._described[digest]
        key = digest, registers["fbi"][_CONSTANTS].tobytes(), state.textures
        if (number := self._state_numbers.setdefault(key, len(self.states))) == len(self.states):
            self.states.append(state)
        return number

    def _describe(self, stepper: BusStepper, index: int) -> DrawState:
        registers = stepper.registers
        tmus = (registers.tmus[number] for number in sampled_tmus(registers))
        textures = tuple(self._texture_number(stepper.chip, tmu, index) for tmu in tmus)
        return DrawState(Raster.of(registers.fbi), textures, tuple(_traits(registers.fbi)))

    def _texture_number(self, chip: Chip, tmu: Tmu, index: int) -> int:
        placement = placement_of(tmu)
        key = placement, _thumbnail(chip, tmu, placement).tobytes()
        if (number := self._texture_numbers.setdefault(key, len(self.textures))) == len(self.textures):
            self.textures.append(SampledTexture(*key, index))
        return number


def _thumbnail(chip: Chip, tmu: Tmu, placement: TexturePlacement) -> NDArray[np.uint8]:
    large_enough = [level for level in placement.levels if min(level.width, level.height) >= THUMBNAIL_SIDE]
    level = large_enough[-1] if large_enough else placement.levels[0]
    columns, rows = (np.arange(THUMBNAIL_SIDE) * side // THUMBNAIL_SIDE for side in (level.width, level.height))
    size, memory = placement.texel_bytes * level.width * level.height, tmu.number % chip.card.texture_memories
    before_end = min(size, chip.card.texture_bytes - level.start)  # A level can wrap around the end of memory.
    parts = chip.texture_bytes(memory, level.start, before_end), chip.texture_bytes(memory, 0, size - before_end)
    words = np.concatenate(parts).view(f"<u{placement.texel_bytes}").reshape(level.height, -1)
    return texels.decode(tmu, words[rows[:, None], columns].astype(np.int64)).astype(np.uint8)


def _traits(fbi: RegisterFile) -> Iterator[str]:
    """What sets a state apart from plain opaque drawing."""
    mode, alpha = fbi[reg.FBZ_MODE], fbi[reg.ALPHA_MODE]
    if not mode.write_color:
        yield "color masked"
    if alpha.blend and (alpha.source_rgb, alpha.destination_rgb) != (reg.Blend.ONE, reg.Blend.ZERO):
        yield "additive" if alpha.destination_rgb == reg.Blend.ONE else "blended"
    if alpha.test and alpha.function != reg.Compare.ALWAYS:
        yield "alpha test"
    if mode.chroma_key:
        yield "chroma key"
    if mode.depth_test and mode.depth_function != reg.Compare.ALWAYS:
        yield f"depth {enum_name(reg.Compare, mode.depth_function)}{'' if mode.write_aux else ', no write'}"
    if fbi[reg.FOG_MODE].enable:
        yield "fog"
    if mode.draw_buffer == reg.Buffer.FRONT:
        yield "front buffer"
