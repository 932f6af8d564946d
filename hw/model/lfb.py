"""The linear frame buffer (section 9)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hw import registers as reg
from hw.model import memory, pipeline
from hw.model.bits import ALPHA, RGB, Ints, Number, bits, swizzle, unpack_fields, with_alpha
from hw.model.dither import to_rgb565
from hw.model.pixels import Observer, PipelinePixels, Pixels
from hw.model.state import ChipState, Fields
from hw.registers import Buffer, ChannelOrder, LfbFormat

# Which halves of a write are present.
LOW, HIGH, BOTH = 0x0000FFFF, 0xFFFF0000, 0xFFFFFFFF

_565 = {"R": 5, "G": 6, "B": 5}
_1555 = {"A": 1, "R": 5, "G": 5, "B": 5}
_8888 = {"A": 8, "R": 8, "G": 8, "B": 8}
_COLOR_WIDTHS: dict[int, dict[str, int]] = {
    LfbFormat.RGB565: _565,
    LfbFormat.RGB555: _1555,
    LfbFormat.ARGB1555: _1555,
    LfbFormat.RGB888: _8888,
    LfbFormat.ARGB8888: _8888,
    LfbFormat.DEPTH_RGB565: _565,
    LfbFormat.DEPTH_RGB555: _1555,
    LfbFormat.DEPTH_ARGB1555: _1555,
}
_HAS_ALPHA = (LfbFormat.ARGB1555, LfbFormat.ARGB8888, LfbFormat.DEPTH_ARGB1555)


@dataclass(frozen=True)
class Written:
    """One pixel of a write. What its format lacks is None; what lies in a missing half is not carried."""

    x: int
    y: int
    rgb: Ints | None = None
    alpha: int | None = None
    depth: int | None = None
    carries_color: bool = False
    carries_depth: bool = False


def position(address: Number, pixel_bytes: int) -> tuple[Number, Number]:
    """The x and y of the first pixel in the word at an address of either LFB, for pixels of 2 or 4 bytes."""
    side = 1024 * (1 + address // reg.WIDE_LFB_SPACE)
    pixel = (address & ~3) // pixel_bytes
    return pixel % side, pixel // side % side


def _color(mode: Fields, word: int) -> tuple[Ints, int | None]:
    color = unpack_fields(word, ChannelOrder(mode.channel_order).name, _COLOR_WIDTHS[mode.format])
    return color[RGB], color[ALPHA].item() if mode.format in _HAS_ALPHA else None


def _decode(mode: Fields, address: int, word: int, present: int) -> Iterator[Written]:
    word, present = (
        swizzle(value, reverse_bytes=mode.write_reverse_bytes, swap_halves=mode.write_swap_halves)
        for value in (word, present)
    )
    low, high, has_low, has_high = bits(word, 15, 0), bits(word, 31, 16), bool(present & LOW), bool(present & HIGH)
    one_pixel, (x, y) = position(address, 4), position(address, 2)
    match mode.format:
        case LfbFormat.RGB565 | LfbFormat.RGB555 | LfbFormat.ARGB1555:
            yield Written(x, y, *_color(mode, low), carries_color=has_low)
            yield Written(x + 1, y, *_color(mode, high), carries_color=has_high)
        case LfbFormat.RGB888 | LfbFormat.ARGB8888:
            yield Written(*one_pixel, *_color(mode, word), carries_color=has_low)
        case LfbFormat.DEPTH_RGB565 | LfbFormat.DEPTH_RGB555 | LfbFormat.DEPTH_ARGB1555:
            yield Written(*one_pixel, *_color(mode, low), depth=high, carries_color=has_low, carries_depth=has_high)
        case LfbFormat.DEPTH:
            yield Written(x, y, depth=low, carries_depth=has_low)
            yield Written(x + 1, y, depth=high, carries_depth=has_high)


def _write_directly(chip: ChipState, buffer: Buffer, written: Written, observer: Observer | None) -> None:
    flip = chip.fbi[reg.LFB_MODE].flip_y
    pixel = Pixels(chip, buffer, np.array([written.x]), np.array([written.y]), flip, observer)
    if written.carries_color and written.rgb is not None:
        pixel.write_color(chip, to_rgb565(chip, pixel.each(with_alpha(written.rgb, 0)), pixel.x, pixel.y))
    if chip.fbi[reg.FBZ_MODE].alpha_planes:
        aux = written.alpha if written.carries_color else None
    else:
        aux = written.depth if written.carries_depth else None
    if aux is not None:
        pixel.write_aux(chip, np.array([aux]))
    chip.count(reg.PIXELS_OUT, 1)


class LfbPixel(PipelinePixels):
    def __init__(self, chip: ChipState, buffer: Buffer, written: Written, observer: Observer | None) -> None:
        flip = chip.fbi[reg.FBZ_MODE].flip_y
        super().__init__(chip, buffer, np.array([written.x]), np.array([written.y]), flip, observer)
        self._written = written

    def load_inputs(self, chip: ChipState) -> None:
        written, za_color = self._written, chip.fbi[reg.ZA_COLOR]
        rgb = chip.fbi.color(reg.COLOR1)[RGB] if written.rgb is None else written.rgb
        self.iterated = self.each(with_alpha(rgb, za_color.alpha if written.alpha is None else written.alpha))
        self.z16 = self.wf = self.float_z = np.array([za_color.depth if written.depth is None else written.depth])
        self.w8 = np.array([0])
        self.fog_alpha = np.array([za_color.alpha])

    def texture_color(self, chip: ChipState) -> Ints:
        return np.zeros_like(self.iterated)

    def other_color(self, chip: ChipState) -> Ints:
        return self.iterated

    def tested_alpha(self) -> Ints:
        return self.iterated[ALPHA][:, 0]


def write(chip: ChipState, address: int, word: int, present: int, observer: Observer | None) -> None:
    mode = chip.fbi[reg.LFB_MODE]
    buffer = memory.color_buffer(mode.write_buffer)
    if buffer == Buffer.NONE:
        return
    for written in _decode(mode, address, word, present):
        if not (written.carries_color or written.carries_depth):
            continue
        if mode.pipeline:
            pipeline.run(chip, LfbPixel(chip, buffer, written, observer))
        else:
            _write_directly(chip, buffer, written, observer)


def read(chip: ChipState, address: int) -> int:
    mode = chip.fbi[reg.LFB_MODE]
    first, y = position(address, 2)
    x, row = first + np.array([0, 1]), memory.row_of(chip, np.array([y]), mode.flip_y)
    low, high = memory.load(chip, memory.locate(chip, Buffer(mode.read_buffer), x, row)).tolist()
    if low == memory.ABSENT:
        return 0xFFFFFFFF
    return swizzle(high << 16 | low, reverse_bytes=mode.read_reverse_bytes, swap_halves=mode.read_swap_halves)
