"""Probes of how a pixel's mip level is chosen (the chip's reference, section 7.4)."""

from itertools import permutations, product

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.kit.probes.canvas import CELL, LEVELS, MARK, SIDE, UNITS_PER_TEXEL, Canvas
from glide.kit.probes.probe import Buffers, Probe, Readings, cells
from hw.model.bits import Ints
from hw.model.dither import MATRIX_4X4


def _level(lod: ArrayLike) -> Ints:
    return np.clip(np.floor(lod), 0, LEVELS - 1).astype(np.int64)


class MipRule(Probe):
    """Which level does a floor in perspective get, when its coordinates lie many repeats from 0?"""

    name, outliers = "mip-rule", 0.15
    ACROSS, DEPTH, REPEATS = 6, 200, 2048
    W_AT_TOP, W_STEP = 0.25, 0.75 / SIDE

    def draw(self, canvas: Canvas) -> None:
        def w(x: float, y: float) -> float:
            return self.W_AT_TOP + self.W_STEP * y

        def s(x: float, y: float) -> float:
            return self.ACROSS * (x - SIDE / 2) + self.REPEATS * w(x, y)

        canvas.load_levels()
        canvas.rectangle(0, 0, SIDE, MARK, oow=w, sow0=s, tow0=self.DEPTH)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return buffers.levels[:MARK]

    def readings(self) -> Readings:
        y, x = np.mgrid[:MARK, :SIDE] + 0.5
        w = self.W_AT_TOP + self.W_STEP * y
        along_y = np.hypot(self.ACROSS * (x - SIDE / 2), self.DEPTH) * self.W_STEP / w**2
        spans = {
            "the texels that a pixel spans (the rule footprint)": np.maximum(self.ACROSS / w, along_y),
            "the steps of s/w and t/w, times w (the rule dosbox)": max(self.ACROSS, self.REPEATS * self.W_STEP) / w,
        }
        return {name: _level(np.log2(span / UNITS_PER_TEXEL)) for name, span in spans.items()}


class MipRounding(Probe):
    """How is the length of a pixel's step through the texture measured, and how is its logarithm rounded?"""

    name = "mip-rounding"
    STEPS = (1.6, 1.6, -0.1, 0.1), (1.2, 1.2, -1.2, 1.2), (3.2, 0, 0, 1), (1.36, 1.36, -0.1, 0.1), (4.4, 0, 0, 4.4)

    def draw(self, canvas: Canvas) -> None:
        canvas.load_levels()
        for column, steps in enumerate(self.STEPS):
            canvas.textured_cell(column, 0, steps)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.levels, len(self.STEPS))

    def readings(self) -> Readings:
        matrices = np.reshape(self.STEPS, (-1, 2, 2))
        shorter, longer = np.sort(np.abs(matrices)).transpose(2, 0, 1)
        true_length = np.hypot(shorter, longer).max(axis=1)
        lengths = {
            "the true length, rounded down": true_length,
            "the true length, rounded to the nearest level": true_length * 2**0.5,
            "the longer of the steps of s and t": longer.max(axis=1),
            "the sum of the steps of s and t": (shorter + longer).max(axis=1),
            "the longer step and half of the shorter": (longer + shorter / 2).max(axis=1),
            "the root of the pixel's area": np.abs(np.linalg.det(matrices)) ** 0.5,
        }
        return {name: _level(np.log2(length)) for name, length in lengths.items()}


class MipLogarithm(Probe):
    """How exact is the logarithm between two levels?"""

    name = "mip-logarithm"
    LENGTHS, BIAS = (1.65, 1.706, 1.741, 1.78), 0.25

    def draw(self, canvas: Canvas) -> None:
        canvas.load_levels()
        canvas.call("grTexLodBiasValue", 0, self.BIAS)
        for column, length in enumerate(self.LENGTHS):
            canvas.textured_cell(column, 0, (length, 0, 0, 1))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.levels, len(self.LENGTHS))

    def readings(self) -> Readings:
        lengths = np.array(self.LENGTHS)
        logarithms = {
            "exact, or from a fine table": np.log2(lengths),
            "linear in the squared length": np.interp(lengths**2, [1, 2, 4], [0, 0.5, 1]),
            "linear in the length": lengths - 1,
        }
        return {name: _level(lod + self.BIAS) for name, lod in logarithms.items()}


def _dither_levels(canvas: Canvas) -> None:
    canvas.load_levels()
    if canvas.api == 2:
        canvas.call("grHints", gr.Hint.ALLOW_MIPMAP_DITHER, 1)
    else:
        canvas.call("grEnable", gr.Feature.ALLOW_MIPMAP_DITHER)
    canvas.call("grTexMipMapMode", 0, gr.MipMapMode.NEAREST_DITHER, False)


class LevelDither(Probe):
    """What does level dither add at each pixel?"""

    name = "level-dither"
    # Each of the logarithms that mip-logarithm knows puts these in the same sixteenth of a level.
    FRACTIONS, BIASES = (0.03, 0.175), (0, 0.25, 0.5, 0.75)

    def draw(self, canvas: Canvas) -> None:
        _dither_levels(canvas)
        canvas.call("grDitherMode", gr.DitherMode.DITHER_4x4)
        for column, (fraction, bias) in enumerate(product(self.FRACTIONS, self.BIASES)):
            canvas.call("grTexLodBiasValue", 0, bias)
            canvas.textured_cell(column, 0, (2 ** (1 + fraction), 0, 0, 1))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return buffers.levels[:CELL, : CELL * len(self.FRACTIONS) * len(self.BIASES)]

    def readings(self) -> Readings:
        patterns = {"nothing": np.zeros((1, 1)), "the 4x4 matrix, in sixteenths": MATRIX_4X4 / 16}
        for quarters in permutations(range(4)):
            patterns["a 2x2 pattern of quarters: {} {} above {} {}".format(*quarters)] = (
                np.reshape(quarters, (2, 2)) / 4
            )
        lods = [1 + fraction + bias for fraction, bias in product(self.FRACTIONS, self.BIASES)]
        return {
            name: np.hstack([_level(lod + np.tile(pattern, (CELL // len(pattern),) * 2)) for lod in lods])
            for name, pattern in patterns.items()
        }


class LevelDitherAlone(Probe):
    """Does level dither work while colour dither is off?"""

    name = "level-dither-alone"

    def draw(self, canvas: Canvas) -> None:
        _dither_levels(canvas)
        canvas.textured_cell(0, 0, (2**1.53, 0, 0, 1))

    def measure(self, buffers: Buffers) -> ArrayLike:
        levels = buffers.levels[:CELL, :CELL]
        return levels.min(), levels.max()

    def readings(self) -> Readings:
        return {"it works": _level([1.53, 1.53 + 0.75]), "it does nothing": _level([1.53, 1.53])}


class PointLevel(Probe):
    """Which level does a textured point take?"""

    name = "point-level"
    TRIANGLE_LEVEL = 2

    def draw(self, canvas: Canvas) -> None:
        canvas.load_levels()
        canvas.textured_cell(0, 1, (1.4 * 2**self.TRIANGLE_LEVEL, 0, 0, 1))
        canvas.call("grDrawPoint", canvas.vertex(4.25, 4.25, {"sow0": 100, "tow0": 100}))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return [buffers.levels[:CELL, :CELL].max()]

    def readings(self) -> Readings:
        return {"the largest": 0, "that of the triangle before it": self.TRIANGLE_LEVEL, "the smallest": LEVELS - 1}
