"""The commands that draw and show: triangles (section 5), fills (8.1) and swaps (8.2)."""

import numpy as np

from hw import registers as reg
from hw.model import memory, parameters, pipeline
from hw.model.bits import ALPHA, Ints
from hw.model.combine import select_other
from hw.model.coverage import cover
from hw.model.dither import to_rgb565
from hw.model.pixels import Observer, PipelinePixels, Pixels
from hw.model.state import ChipState, RegisterFile
from hw.model.texture import texture_color
from hw.registers import Buffer

# This only bounds the arrays, since a triangle can cover eight million pixels.
_ROWS_AT_ONCE = 128


def is_textured(fbi: RegisterFile) -> bool:
    return bool(fbi[reg.FBZ_COLOR_PATH].texturing and not fbi[reg.FBI_INIT3].no_texturing)


class TrianglePixels(PipelinePixels):
    def load_inputs(self, chip: ChipState) -> None:
        r, g, b, a, z, w = (parameters.iterate(chip, slot, self.x, self.y) for slot in "rgbazw")
        self.iterated = parameters.color_channel(np.stack([r, g, b, a], axis=-1))
        self.z16, self.wf, self.w8 = parameters.z16(z), parameters.wf(w), parameters.w8(w)
        self.float_z = parameters.wf(16 * (z % 2**32))
        self.fog_alpha = self.iterated[ALPHA][:, 0]

    def texture_color(self, chip: ChipState) -> Ints:
        return texture_color(chip, self) if is_textured(chip.fbi) else np.zeros_like(self.iterated)

    def other_color(self, chip: ChipState) -> Ints:
        return select_other(chip, self)

    def tested_alpha(self) -> Ints:
        return self.color[ALPHA][:, 0]


def triangle(chip: ChipState, observer: Observer | None) -> None:
    mode = chip.fbi[reg.FBZ_MODE]
    if chip.fbi[reg.FBZ_COLOR_PATH].subpixel:
        parameters.correct_to_pixel_center(chip, is_textured(chip.fbi))
    buffer = memory.color_buffer(mode.draw_buffer)
    if buffer == Buffer.NONE:
        return
    spans = cover(chip.state["vertices"].tolist())
    for first in range(0, len(spans.y), _ROWS_AT_ONCE):
        x, y = spans.pixels(slice(first, first + _ROWS_AT_ONCE))
        chip.count(reg.PIXELS_IN, len(x))
        pipeline.run(chip, TrianglePixels(chip, buffer, x, y, mode.flip_y, observer))


def fill(chip: ChipState, observer: Observer | None) -> None:
    mode, za_color = chip.fbi[reg.FBZ_MODE], chip.fbi[reg.ZA_COLOR]
    left, right, low, high = memory.clip_bounds(chip.fbi)
    buffer, color = memory.color_buffer(mode.draw_buffer), chip.fbi.color(reg.COLOR1)
    x = np.arange(left, right)
    for y in range(low, high):
        span = Pixels(chip, buffer, x, np.full_like(x, y), mode.flip_y, observer)
        if mode.write_color:
            span.write_color(chip, to_rgb565(chip, span.each(color), span.x, span.y))
            chip.count(reg.PIXELS_OUT, len(span))
        if mode.write_aux:
            span.write_aux(chip, np.full_like(x, za_color.alpha if mode.alpha_planes else za_color.depth))


def swap(chip: ChipState) -> None:
    buffers = memory.buffer_layout(chip.fbi).color_buffers
    front = (int(chip.state["front"]) + 1) % buffers
    chip.state["front"], chip.state["back"] = front, (front + 1) % buffers
