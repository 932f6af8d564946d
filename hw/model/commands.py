"""The commands that draw and show: triangles (section 5), fills (8.1) and swaps (8.2)."""

import numpy as np

from hw import registers as reg
from hw.model import memory, parameters, pipeline
from hw.model.bits import ALPHA, Ints
from hw.model.card import Card, RegisterFile
from hw.model.combine import select_other
from hw.model.coverage import cover
from hw.model.dither import to_rgb565
from hw.model.pixels import Observer, PipelinePixels, Pixels
from hw.model.texture import texture_color
from hw.registers import Buffer

# Only to bound the arrays: a triangle can cover eight million pixels.
_ROWS_AT_ONCE = 128


def is_textured(fbi: RegisterFile) -> bool:
    return bool(fbi[reg.FBZ_COLOR_PATH].texturing and not fbi[reg.FBI_INIT3].no_texturing)


class TrianglePixels(PipelinePixels):
    def load_inputs(self, card: Card) -> None:
        r, g, b, a, z, w = (parameters.iterate(card, slot, self.x, self.y) for slot in "rgbazw")
        self.iterated = parameters.color_channel(np.stack([r, g, b, a], axis=-1))
        self.z16, self.wf, self.w8 = parameters.z16(z), parameters.wf(w), parameters.w8(w)
        self.fog_alpha = self.iterated[ALPHA][:, 0]

    def texture_color(self, card: Card) -> Ints:
        return texture_color(card, self) if is_textured(card.fbi) else np.zeros_like(self.iterated)

    def other_color(self, card: Card) -> Ints:
        return select_other(card, self)

    def tested_alpha(self) -> Ints:
        return self.color[ALPHA][:, 0]


def triangle(card: Card, observer: Observer | None) -> None:
    mode = card.fbi[reg.FBZ_MODE]
    if card.fbi[reg.FBZ_COLOR_PATH].subpixel:
        parameters.correct_to_pixel_center(card, is_textured(card.fbi))
    buffer = memory.color_buffer(mode.draw_buffer)
    if buffer == Buffer.NONE:
        return
    spans = cover(card.state["vertices"].tolist())
    for first in range(0, len(spans.y), _ROWS_AT_ONCE):
        x, y = spans.pixels(slice(first, first + _ROWS_AT_ONCE))
        card.count(reg.PIXELS_IN, len(x))
        pipeline.run(card, TrianglePixels(card, buffer, x, y, mode.flip_y, observer))


def fill(card: Card, observer: Observer | None) -> None:
    mode, za_color = card.fbi[reg.FBZ_MODE], card.fbi[reg.ZA_COLOR]
    across, down = card.fbi[reg.CLIP_LEFT_RIGHT], card.fbi[reg.CLIP_LOW_HIGH]
    buffer, color = memory.color_buffer(mode.draw_buffer), card.fbi.color(reg.COLOR1)
    x = np.arange(across.left, across.right)
    for y in range(down.low, down.high):
        span = Pixels(card, buffer, x, np.full_like(x, y), mode.flip_y, observer)
        if mode.write_color:
            span.write_color(card, to_rgb565(card, span.each(color), span.x, span.y))
            card.count(reg.PIXELS_OUT, len(span))
        if mode.write_aux:
            span.write_aux(card, np.full_like(x, za_color.alpha if mode.alpha_planes else za_color.depth))


def swap(card: Card) -> None:
    buffers = 3 if card.fbi[reg.FBI_INIT2].triple_buffer else 2
    front = (int(card.state["front"]) + 1) % buffers
    card.state["front"], card.state["back"] = front, (front + 1) % buffers
