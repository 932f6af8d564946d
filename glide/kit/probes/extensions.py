"""Probes of the later cards' Glide 3 extensions (cards.md, sections 7 and 9)."""

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.kit.probes.canvas import BLUE, CELL, RED, SIDE, UNITS_PER_TEXEL, Canvas, color_of
from glide.kit.probes.probe import Buffers, Probe, Readings, cells
from hw.cards import Extension
from hw.model.parameters import wf


class TextureChroma(Probe):
    """What becomes of a texel in the texture's chroma range?"""

    name, apis, needs = "texture-chroma", (3,), Extension.TEXCHROMA
    BLACK_NUMBER, TEXEL, BACKGROUND = 0, 1, 4  # These are numbers of `color_of`.

    def draw(self, canvas: Canvas) -> None:
        canvas.fill(BLUE, 0, 0, 2 * CELL)
        canvas.use_texture([np.full((2, 2), color_of(self.TEXEL))])
        canvas.call("grTexChromaRangeExt", 0, 0xFFF00000, RED | 0x0F0F, 0)
        canvas.call("grTexChromaModeExt", 0, gr.TextureChromakeyMode.TEXCHROMA_ENABLE_EXT)
        canvas.rectangle(0, 0)
        canvas.blend(gr.Blend.SRC_ALPHA, gr.Blend.ONE_MINUS_SRC_ALPHA)
        canvas.rectangle(CELL, 0)

    def measure(self, buffers: Buffers) -> ArrayLike:
        """The colour without blending, and then blended by its alpha."""
        return cells(buffers.numbers, 2)

    def readings(self) -> Readings:
        return {
            "it turns black, with alpha 0": [self.BLACK_NUMBER, self.BACKGROUND],
            "it keeps its colour, with alpha 0": [self.TEXEL, self.BACKGROUND],
            "it turns black, and keeps its alpha": [self.BLACK_NUMBER, self.BLACK_NUMBER],
            "its pixel is dropped": [self.BACKGROUND, self.BACKGROUND],
            "nothing": [self.TEXEL, self.TEXEL],
        }


class MirrorShortSide(Probe):
    """How often does a mirrored texture turn round along its short side?"""

    name, apis, needs = "mirror-short-side", (3,), Extension.TEXMIRROR
    ROWS, LONG_SIDE = 8, 64

    def draw(self, canvas: Canvas) -> None:
        canvas.use_texture([np.repeat(color_of(np.arange(self.ROWS))[:, None], self.LONG_SIDE, axis=1)])
        canvas.call("grTexClampMode", 0, gr.TextureClamp3.WRAP, gr.TextureClamp3.MIRROR_EXT)
        canvas.rectangle(0, 0, SIDE, tow0=lambda x, y: UNITS_PER_TEXEL * x)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return np.asarray(buffers.numbers[CELL // 2])

    def readings(self) -> Readings:
        texel = np.arange(SIDE)
        periods = {
            "at each repeat": self.ROWS,
            "at each repeat of the long side (86Box)": self.LONG_SIDE,
            "never": SIDE,
        }
        return {name: np.where(texel // period % 2, ~texel, texel) % self.ROWS for name, period in periods.items()}


class FogCoordinateDepth(Probe):
    """Which depth does a W-buffer get while vertices have a fog coordinate?"""

    name, apis, needs, reads_aux, tolerance = "fog-coordinate-depth", (3,), Extension.FOGCOORD, True, 16
    Q, FOG = 0.3, 0.7

    def draw(self, canvas: Canvas) -> None:
        canvas.lay_out(gr.VertexParameter.FOG_EXT, "z")
        canvas.use_depth(gr.DepthBufferMode.WBUFFER)
        canvas.call("grFogTable", bytes(64))
        canvas.call("grFogMode", gr.FogMode3.WITH_TABLE_ON_FOGCOORD_EXT)
        canvas.rectangle(0, 0, oow=self.Q, z=self.FOG)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.aux, 1)

    def readings(self) -> Readings:
        sources = {
            "that of Q, as without the extension": self.Q,
            "that of Q / 65536, since the setup unit does not scale Z (MAME, 86Box)": self.Q / 65536,
            "that of the fog coordinate": self.FOG,
        }
        return {name: wf(np.array([int(value * 2**32)])) for name, value in sources.items()}
