"""Probes of bits that no Glide call sets. They write registers through grSstConfigPipeline, which wrappers may lack."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.kit.probes.canvas import BLACK, WHITE, Canvas
from glide.kit.probes.probe import Buffers, Probe, Readings, cells
from hw import registers as reg

_NOT_WRITTEN = "the library did not write the register"


class ZeroFraction(Probe):
    """Does tLOD[23] make the fraction of the level of detail 0?"""

    name, apis, tolerance = "zero-fraction", (2,), 4
    FIRST_LEVEL = 2  # This is the chip's number for a level of 64x64.

    def draw(self, canvas: Canvas) -> None:
        # The texel is scaled by the fraction. A bias of one level shows that the register was written: green is next.
        canvas.load_levels()
        canvas.combine_texels(gr.CombineFunction.SCALE_MINUS_LOCAL_ADD_LOCAL, gr.CombineFactor.ONE_MINUS_LOD_FRACTION)
        canvas.write_register(reg.T_LOD, reg.T_LOD.encode(min=4 * self.FIRST_LEVEL, max=32, bias=4) | 1 << 23)
        canvas.textured_cell(0, 0, (2**0.5, 0, 0, 1))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.color, 1)

    def readings(self) -> Readings:
        half = 255 // 2
        return {"it does nothing": [0, half >> 2, 0], "it does": [0, 0, 0], _NOT_WRITTEN: [half >> 3, 0, 0]}


class FogSource3(Probe):
    """What is the fog's density when fogMode[4:3] is 3?"""

    name, apis, tolerance = "fog-source-3", (2,), 2
    W, Z = 64, 0xC000

    def draw(self, canvas: Canvas) -> None:
        # Glide sends both Z and W for a Z-buffer with table fog.
        canvas.use_depth(gr.DepthBufferMode.ZBUFFER)
        canvas.call("grFogTable", bytes(64))
        canvas.call("grFogColorValue", WHITE)
        canvas.call("grFogMode", gr.FogMode.WITH_TABLE)
        canvas.call("grConstantColorValue", BLACK)
        canvas.write_register(reg.FOG_MODE, reg.FOG_MODE.encode(enable=1, source=3))
        canvas.rectangle(0, 0, oow=self.W, ooz=self.Z)

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.green, 1)

    def readings(self) -> Readings:
        densities = {"the whole part of W": self.W, "the top byte of Z": self.Z >> 8, _NOT_WRITTEN: 0}
        return {name: density >> 2 for name, density in densities.items()}


class RotatingStipple(Probe):
    """Does the rotating stipple turn before or after its test, and does it turn while it is off?"""

    name, apis = "rotating-stipple", (2,)
    PATTERN = 0xC5A3196E
    IS_ON = np.repeat([True, False, True], [12, 3, 12])

    def draw(self, canvas: Canvas) -> None:
        # Each triangle covers one pixel, so the order in which a card walks a triangle does not matter.
        canvas.call("grConstantColorValue", WHITE)
        canvas.write_register(reg.STIPPLE, self.PATTERN)
        for x, is_on in enumerate(self.IS_ON.tolist()):
            mode = reg.FBZ_MODE.encode(clip=1, write_color=1, draw_buffer=reg.Buffer.BACK, stipple=is_on)
            canvas.write_register(reg.FBZ_MODE, mode)
            canvas.triangle((x, 0), (x + 1.25, 0), (x, 1.25))

    def measure(self, buffers: Buffers) -> ArrayLike:
        return buffers.green[0, : len(self.IS_ON)] > 0

    def readings(self) -> Readings:
        earlier_turns = {"only while on": np.cumsum(self.IS_ON) - 1, "also while off": np.arange(len(self.IS_ON))}
        found = {
            f"{moment} its test, {when}": (self.PATTERN >> (31 - turns - own_turn) % 32 & 1) | ~self.IS_ON
            for (moment, own_turn), (when, turns) in product([("before", 1), ("after", 0)], earlier_turns.items())
        }
        return found | {_NOT_WRITTEN: np.ones(len(self.IS_ON))}


class LfbDepthSource(Probe):
    """Does lfbMode[14] make a store through the pipeline take its W from zaColor?"""

    name, apis, reads_aux = "lfb-depth-source", (2,), True
    OWN_DEPTH, CONSTANT_DEPTH = 0x5678, 0x1234

    def draw(self, canvas: Canvas) -> None:
        canvas.use_depth(gr.DepthBufferMode.WBUFFER)
        canvas.call("grLfbConstantDepth", self.CONSTANT_DEPTH)
        canvas.lock(gr.LfbWriteMode.LFBWRITEMODE_565_DEPTH, pipeline=True)
        mode = reg.LFB_MODE.encode(format=reg.LfbFormat.DEPTH_RGB565, write_buffer=reg.Buffer.BACK, pipeline=1)
        canvas.write_register(reg.LFB_MODE, mode | 1 << 14)
        canvas.store_cell(0, self.OWN_DEPTH << 16 | 0xFFFF)
        canvas.unlock()

    def measure(self, buffers: Buffers) -> ArrayLike:
        return cells(buffers.aux, 1)

    def readings(self) -> Readings:
        return {f"it does nothing, or {_NOT_WRITTEN}": self.OWN_DEPTH, "it does": self.CONSTANT_DEPTH}
