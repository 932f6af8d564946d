"""Probes of sampling (the chip's reference, sections 7.2 to 7.5)."""

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.kit.probes.canvas import CELL, SIDE, UNITS_PER_TEXEL, Canvas, color_of
from glide.kit.probes.probe import Buffers, Probe, Readings, cells
from hw.model.reciprocal import reciprocal_and_log


class BilinearWeights(Probe):
    """How many bits do the weights of bilinear filtering have?"""

    name, tolerance = "bilinear-weights", 1

    def draw(self, canvas: Canvas) -> None:
        canvas.use_texture([color_of([[0, 2], [0, 2]])])
        canvas.call("grTexFilterMode", 0, gr.TextureFilter.BILINEAR, gr.TextureFilter.BILINEAR)
        canvas.rectangle(0, 0, SIDE, sow0=lambda x, y: 64 + 128 * x / SIDE, tow0=64)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return np.asarray(buffers.green[CELL // 2])

    def readings(self) -> Readings:
        share = (np.arange(SIDE) + 0.5) / SIDE
        return {f"{bits} bits": 255 * np.floor(share * 2**bits) // 2**bits // 4 for bits in (4, 8)}


class Perspective(Probe):
    """How exactly are s/w and t/w divided by 1/w?"""

    name = "perspective"
    W = np.linspace(0.55, 0.98, 16).astype(np.float32)
    S = 6000.03  # This lies just inside a texel, and is so large that a small error moves it into the one before.

    def draw(self, canvas: Canvas) -> None:
        canvas.use_texture([np.tile(color_of([1, 2]), (64, 32))])
        for column, w in enumerate(self.W):
            canvas.rectangle(CELL * column, 0, oow=w, sow0=self.S * float(w))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.numbers, len(self.W))

    def readings(self) -> Readings:
        w = self.W.astype(float)
        s_over_w = (self.S * w).astype(np.float32).astype(float)
        quotients = {
            "by a reciprocal from a table, with 15 fraction bits": s_over_w
            * reciprocal_and_log((w * 2**32).astype(np.int64))[0]
            / 2**15,
            "exactly, or nearly so": s_over_w / w,
        }
        return {name: 1 + s // UNITS_PER_TEXEL % 2 for name, s in quotients.items()}


class OddLevels(Probe):
    """Does tLOD[18], which asks for the odd levels, act on a texture that is not split?"""

    name = "odd-levels"

    def draw(self, canvas: Canvas) -> None:
        # Glide sets the bit for the second pass of trilinear filtering. The largest level here is an even one.
        canvas.load_levels()
        canvas.call("grTexMipMapMode", 0, gr.MipMapMode.NEAREST, True)
        canvas.combine_texels(gr.CombineFunction.SCALE_MINUS_LOCAL_ADD_LOCAL, gr.CombineFactor.ONE_MINUS_LOD_FRACTION)
        canvas.textured_cell(0, 0, (2**0.5, 0, 0, 1))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.levels, 1)

    def readings(self) -> Readings:
        return {"it does nothing": 0, "the next odd level is taken": 1}
