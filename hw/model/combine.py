"""The combiner, of which the FBI and each TMU have one (section 6.5), and the FBI's choice of its inputs (3.4)."""

from dataclasses import dataclass

import numpy as np

from hw import registers as reg
from hw.model.bits import ALPHA, RGB, Ints, Mask, saturate, with_alpha
from hw.model.pixels import PipelinePixels
from hw.model.state import ChipState, Fields
from hw.registers import Factor, Local, Other


@dataclass(frozen=True)
class Combiner:
    """`mode` is fbzColorPath or textureMode. Factors 4 and 5 are colours, whose meaning is the owner's."""

    mode: Fields
    other: Ints
    local: Ints
    factor_4: Ints
    factor_5: Ints
    also_reverse: Mask | bool = False

    def result(self) -> Ints:
        return with_alpha(self._channels("rgb", RGB), self._channels("alpha", ALPHA))

    def _channels(self, word: str, channels: tuple[object, slice]) -> Ints:
        def field(name: str) -> int:
            return int(getattr(self.mode, f"{word}_{name}"))

        _, columns = channels
        other, local = self.other[:, columns], self.local[:, columns]
        zero = np.zeros_like(local)
        factors: dict[int, Ints] = {
            Factor.LOCAL: local,
            Factor.OTHER_ALPHA: self.other[ALPHA],
            Factor.LOCAL_ALPHA: self.local[ALPHA],
            Factor.TEXTURE_ALPHA_OR_DETAIL: self.factor_4[:, columns],
            Factor.TEXTURE_RGB_OR_LOD: self.factor_5[:, columns],
        }
        factor = factors.get(field("factor"), zero)
        scale = np.where(self.also_reverse != bool(field("reverse_blend")), factor + 1, 256 - factor)
        difference = (zero if field("zero_other") else other) - (local if field("subtract_local") else zero)

        match field("add_local"), field("add_local_alpha"):
            case 1, 0:
                addend = local
            case 0, 1:
                addend = self.local[ALPHA]
            case 1, 1 if word == "alpha":
                addend = local
            case _:
                addend = zero

        result = saturate(((difference * scale) >> 8) + addend)
        return 255 - result if field("invert") else result


def select_other(chip: ChipState, pixels: PipelinePixels) -> Ints:
    path = chip.fbi[reg.FBZ_COLOR_PATH]
    choices: dict[int, Ints] = {
        Other.ITERATED: pixels.iterated,
        Other.TEXTURE: pixels.texture,
        Other.COLOR1: pixels.each(chip.fbi.color(reg.COLOR1)),
        Other.ZERO: np.zeros_like(pixels.iterated),
    }
    return with_alpha(choices[path.other_rgb][RGB], choices[path.other_alpha][ALPHA])


def select_local(chip: ChipState, pixels: PipelinePixels) -> Ints:
    path, color0 = chip.fbi[reg.FBZ_COLOR_PATH], chip.fbi.color(reg.COLOR0)
    takes_color0 = pixels.texture[ALPHA] >> 7 if path.local_override else path.local_rgb
    alphas: dict[int, Ints] = {
        Local.ITERATED: pixels.iterated[ALPHA],
        Local.COLOR0: color0[ALPHA],
        Local.Z: pixels.z16[:, None] >> 8,
        Local.W: pixels.w8[:, None],
    }
    return with_alpha(np.where(takes_color0, color0[RGB], pixels.iterated[RGB]), alphas[path.local_alpha])


def combine_colors(chip: ChipState, pixels: PipelinePixels) -> None:
    local, texture = select_local(chip, pixels), pixels.texture
    texture_alpha, texture_rgb = pixels.each(texture[ALPHA]), with_alpha(texture[RGB], 0)
    combiner = Combiner(chip.fbi[reg.FBZ_COLOR_PATH], pixels.other, local, texture_alpha, texture_rgb)
    pixels.color = pixels.unfogged = combiner.result()
    pixels.report("combine", other=pixels.other, local=local, color=pixels.color)
