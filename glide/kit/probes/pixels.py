"""Probes of the pixel pipeline and of fills (the chip's reference, sections 5.4, 6 and 8.1)."""

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.kit.probes.canvas import BLACK, CELL, HEIGHT, SIDE, WHITE, WIDTH, Canvas, grey
from glide.kit.probes.probe import Buffers, Probe, Readings, cells
from hw.model.bits import Ints
from hw.model.dither import MATRIX_2X2, MATRIX_4X4

_BITS = np.array([5, 6, 5])
_COLUMNS = SIDE // CELL
_GREYS = np.arange(96, 96 + _COLUMNS)


def _by_column(levels: ArrayLike) -> Ints:
    """A grey for each cell of a row, as each channel of each of its pixels."""
    return np.broadcast_to(np.repeat(levels, CELL)[:, None], (CELL, SIDE, 3))


def _thresholds(matrix: ArrayLike) -> Ints:
    side = len(np.asarray(matrix))
    return np.tile(matrix, (CELL // side, SIDE // side))[..., None]


def _dithered(color: Ints, matrix: ArrayLike) -> Ints:
    """The fields of section 6.9, for the top row of cells."""
    sixteenths = (color << _BITS - 4) - (color >> 4) + (color >> 12 - _BITS)
    return np.asarray((sixteenths + _thresholds(matrix)) >> 4)


def _cut(color: Ints) -> Ints:
    return np.asarray(color >> 8 - _BITS)


def _shifted(fields: Ints) -> Ints:
    return np.asarray(fields << 8 - _BITS)


def _widened(fields: Ints) -> Ints:
    return np.asarray(_shifted(fields) | fields >> 2 * _BITS - 8)


def _fill_columns(canvas: Canvas, levels: Ints, y: int = 0, height: int = CELL) -> None:
    for column, level in enumerate(levels.tolist()):
        canvas.fill(grey(level), CELL * column, y, CELL, height)


def _top_cells(probe: Probe, buffers: Buffers) -> ArrayLike:
    return buffers.color[:CELL]


class Dither2x2(Probe):
    """Which thresholds does the 2x2 dither have?"""

    name, measure = "dither-2x2", _top_cells

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grDitherMode", gr.DitherMode.DITHER_2x2)
        _fill_columns(canvas, _GREYS)

    def readings(self) -> Readings:
        matrices = {
            "2 10 above 14 6 (DOSBox-X, 86Box)": MATRIX_2X2,
            "8 10 above 11 9 (MAME)": np.array([[8, 10], [11, 9]]),
            "0 8 above 12 4, a corner of the 4x4 matrix": MATRIX_4X4[:2, :2],
            "those of the 4x4 matrix": MATRIX_4X4,
        }
        colors = _by_column(_GREYS)
        return {name: _dithered(colors, each) for name, each in matrices.items()} | {"no dither": _cut(colors)}


class FlippedDither(Probe):
    """With the origin at the bottom, does the dither matrix follow y or the screen's rows?"""

    name, measure = "flipped-dither", _top_cells

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grDitherMode", gr.DitherMode.DITHER_4x4)
        canvas.call("grSstOrigin", gr.Origin.LOWER_LEFT)
        canvas.call("grClipWindow", 0, 0, SIDE, HEIGHT)
        _fill_columns(canvas, _GREYS, HEIGHT - CELL)

    def readings(self) -> Readings:
        colors = _by_column(_GREYS)
        return {
            "it follows y (DOSBox-X)": _dithered(colors, MATRIX_4X4[::-1]),
            "it follows the rows (MAME, 86Box)": _dithered(colors, MATRIX_4X4),
            "no dither": _cut(colors),
        }


class ClearDither(Probe):
    """Is a clear of the screen's whole width dithered?"""

    name, measure = "clear-dither", _top_cells
    LEVEL = 100

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grDitherMode", gr.DitherMode.DITHER_4x4)
        canvas.call("grClipWindow", 0, 0, WIDTH, 64)
        canvas.call("grBufferClear", grey(self.LEVEL), 0, 0)

    def readings(self) -> Readings:
        colors = _by_column([self.LEVEL] * _COLUMNS)
        return {"it is dithered": _dithered(colors, MATRIX_4X4), "it is not dithered": _cut(colors)}


class DitherSubtraction(Probe):
    """What does blending read back from a dithered buffer?"""

    name = "dither-subtraction"
    LEVELS = np.arange(8, 256, 16)

    def draw(self, canvas: Canvas) -> None:
        _fill_columns(canvas, self.LEVELS)
        canvas.call("grDitherMode", gr.DitherMode.DITHER_4x4)
        # The first reading leaves the buffer as it was, and so does a card with no dither. This row tells them apart.
        _fill_columns(canvas, _GREYS, CELL)
        canvas.blend(gr.Blend.ZERO, gr.Blend.ONE)
        canvas.fill(BLACK, 0, 0, SIDE)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return buffers.color[: 2 * CELL]

    def readings(self) -> Readings:
        fields, correction = _cut(_by_column(self.LEVELS)), 15 - _thresholds(MATRIX_4X4) >> _BITS - 4
        destinations = {
            "each field shifted, plus the dither's opposite": _shifted(fields) + correction,
            "each field widened, plus the dither's opposite": np.minimum(_widened(fields) + correction, 255),
            "each field shifted": _shifted(fields),
            "each field widened": _widened(fields),
        }
        greys = _by_column(_GREYS)
        return {
            name: np.vstack([_dithered(destination, MATRIX_4X4), _dithered(greys, MATRIX_4X4)])
            for name, destination in destinations.items()
        } | {"no dither": np.vstack([fields, _cut(greys)])}


class BlendArithmetic(Probe):
    """How is the destination scaled by a blend factor?"""

    name = "blend-arithmetic"
    LEVELS, ALPHAS = np.arange(135, 256, 8), np.arange(37, 255, 15)

    def draw(self, canvas: Canvas) -> None:
        _fill_columns(canvas, self.LEVELS, 0, CELL * len(self.ALPHAS))
        canvas.blend(gr.Blend.ZERO, gr.Blend.SRC_ALPHA)
        for row, alpha in enumerate(self.ALPHAS.tolist()):
            canvas.fill(grey(0, alpha), 0, CELL * row, SIDE)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return [cells(buffers.color, _COLUMNS, row) for row in range(len(self.ALPHAS))]

    def readings(self) -> Readings:
        fields, alpha = _cut(self.LEVELS[:, None]), self.ALPHAS[:, None, None]
        return {
            "shifted, times (alpha + 1) / 256 (DOSBox-X)": _cut(_shifted(fields) * (alpha + 1) >> 8),
            "widened, times (alpha + 1) / 256 (MAME)": _cut(_widened(fields) * (alpha + 1) >> 8),
            "widened, times alpha / 255 (86Box)": _cut(_widened(fields) * alpha // 255),
        }


class AlphaFill(Probe):
    """What does a clear put in an alpha buffer?"""

    name, tolerance = "alpha-fill", 2
    ALPHA, DEPTH = 0xC0, 0x40

    def draw(self, canvas: Canvas) -> None:
        canvas.call("grColorMask", True, True)
        canvas.call("grDepthBiasLevel", self.DEPTH)  # The bias lies where a fill takes its depth from.
        canvas.call("grBufferClear", BLACK, self.ALPHA, 0)
        canvas.blend(gr.Blend.DST_ALPHA, gr.Blend.ZERO)
        canvas.fill(WHITE, 0, 0)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.green, 1)

    def readings(self) -> Readings:
        alphas = {
            "the clear's alpha": self.ALPHA,
            "the depth in zaColor (DOSBox-X, MAME, 86Box)": self.DEPTH,
            "nothing: there is no alpha buffer": 255,
        }
        return {name: alpha >> 2 for name, alpha in alphas.items()}


def pass_only_combined_alpha(canvas: Canvas) -> None:
    """Make the combiner give alpha 255 from an incoming pixel of any alpha, and test for more than 128."""
    canvas.use_vertex_colors()
    canvas.call("grConstantColorValue", WHITE)
    local = gr.CombineFunction.LOCAL, gr.CombineFactor.ZERO, gr.CombineLocal.CONSTANT
    canvas.call("grAlphaCombine", *local, gr.CombineOther.ITERATED, False)
    canvas.call("grAlphaTestFunction", gr.Compare.GREATER)
    canvas.call("grAlphaTestReferenceValue", 128)


def alpha_test_readings(incoming: list[int]) -> Readings:
    alphas = {"the combiner's": np.full(len(incoming), 255), "the pixel's own, before the combiner": np.array(incoming)}
    return {name: 63 * (alpha > 128) for name, alpha in alphas.items()}


class AlphaTest(Probe):
    """Which alpha of a triangle does the alpha test see?"""

    name = "alpha-test"

    def draw(self, canvas: Canvas) -> None:
        pass_only_combined_alpha(canvas)
        for column, alpha in enumerate([255, 0]):
            canvas.rectangle(CELL * column, 0, g=255, a=alpha)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.green, 2)

    def readings(self) -> Readings:
        return alpha_test_readings([255, 0])


class FogBias(Probe):
    """Does the depth bias move a pixel in the fog table?"""

    name, tolerance = "fog-bias", 1
    W_DEPTH, BIAS = 0x2000, 0x2000  # 1/w = 1/4 has that depth.

    def draw(self, canvas: Canvas) -> None:
        canvas.use_depth(gr.DepthBufferMode.WBUFFER)
        canvas.call("grDepthBiasLevel", self.BIAS)
        canvas.call("grFogTable", bytes(range(0, 256, 4)))
        canvas.call("grFogColorValue", WHITE)
        canvas.call("grFogMode", gr.FogMode.WITH_TABLE)
        canvas.call("grConstantColorValue", BLACK)
        canvas.rectangle(0, 0, oow=0.25)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.green, 1)

    def readings(self) -> Readings:
        # Entry i holds 4 i, so the green field shows i.
        return {"it does not": self.W_DEPTH >> 10, "it does (MAME)": self.W_DEPTH + self.BIAS >> 10}


class ColorOverflow(Probe):
    """What becomes of an iterated colour that is well above 255?"""

    name, tolerance = "color-overflow", 1
    LEVEL = 300

    def draw(self, canvas: Canvas) -> None:
        canvas.use_vertex_colors()
        canvas.rectangle(0, 0, g=self.LEVEL)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.green, 1)

    def readings(self) -> Readings:
        return {"it wraps": self.LEVEL % 256 >> 2, "it stops at 255": min(self.LEVEL, 255) >> 2}
