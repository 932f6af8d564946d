"""Writes the calls of a probe. It draws in the top left corner of a 640x480 screen, and needs one TMU and 2 MiB."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glide.api import constants as gr
from glide.api import stream
from glide.external.rebuild_textures import tex_info
from glide.external.records import call_record
from hw import registers as reg

WIDTH, HEIGHT = 640, 480
SIDE = 128  # Only a square of this size is read back, so that a kit's results fit on a floppy disk.
CELL = 8
MARK = SIDE - CELL  # The mark's square starts at this column and row.

BLACK, WHITE, RED, GREEN, BLUE = 0xFF000000, 0xFFFFFFFF, 0xFFFF0000, 0xFF00FF00, 0xFF0000FF
UNITS_PER_TEXEL = 4  # Coordinates count 256 to a texture's long side, and `load_levels` has 64 texels there.
LEVELS = 7

# The members of a GrVertex besides x and y. Each is a number, or a function of x and y.
Values = Mapping[str, float | Callable[[float, float], float]]

_FBI = 3
_Parameter = gr.VertexParameter

# Glide 3 is given the same vertices as Glide 2. Its fog coordinate takes the member that Glide 2 does not use.
_LAYOUT = {
    _Parameter.XY: "x",
    _Parameter.Z: "ooz",
    _Parameter.Q: "oow",
    _Parameter.RGB: "r",
    _Parameter.A: "a",
    _Parameter.ST0: "sow0",
}


def grey(level: int, alpha: int = 255) -> int:
    return alpha << 24 | 0x010101 * level


def color_of(number: ArrayLike) -> Any:
    """An RGB565 colour whose red, green and blue are the bits of a number from 0 to 7. Dither cannot change it."""
    bits = np.asarray(number)
    return (bits & 1) * 0xF800 | (bits >> 1 & 1) * 0x07E0 | (bits >> 2 & 1) * 0x001F


class Canvas:
    """It starts black, with dither off and drawing limited to the square that is read back."""

    def __init__(self, api: int) -> None:
        self.api = api
        self.records = bytearray()
        self.call("grGlideInit")
        if api == 2:
            self.call("grSstQueryHardware", None)
        self.call("grSstSelect", 0)
        screen = gr.Resolution.RESOLUTION_640x480, gr.Refresh.REFRESH_60Hz, gr.ColorFormat.ARGB, gr.Origin.UPPER_LEFT
        self.call("grSstWinOpen", 0, *screen, 2, 1)
        for parameter, member in _LAYOUT.items() if api == 3 else ():
            self.lay_out(parameter, member)
        self._reset()
        self.call("grBufferClear", BLACK, 0, 0)

    def call(self, name: str, *args: Any) -> None:
        self.records += call_record(self.api, name, *args)

    def finish(self) -> bytes:
        """Draw the mark, which shows that the library draws and reads back at all, and end the frame."""
        self._reset()
        self.call("grColorMask", True, False)
        self.fill(GREEN, MARK, MARK)
        self.call("grBufferSwap", 1)
        self.call("grGlideShutdown")
        return bytes(self.records)

    def lay_out(self, parameter: gr.VertexParameter, member: str) -> None:
        self.call("grVertexLayout", parameter, 4 * stream.VERTEX_FIELDS.index(member), gr.ParameterMode.ENABLE)

    def write_register(self, register: reg.Register, word: int) -> None:
        chip = gr.Tmu.TMU0 if register.owner is reg.Owner.TMU else _FBI
        self.call("grSstConfigPipeline", chip, register.offset // 4, word)

    def use_constant_color(self) -> None:
        self._combine(gr.CombineOther.CONSTANT)

    def use_vertex_colors(self) -> None:
        self._combine(gr.CombineOther.ITERATED)

    def use_depth(self, mode: gr.DepthBufferMode) -> None:
        self.call("grDepthBufferMode", mode)
        self.call("grDepthBufferFunction", gr.Compare.ALWAYS)
        self.call("grDepthMask", True)

    def blend(self, source: gr.Blend, destination: gr.Blend) -> None:
        self.call("grAlphaBlendFunction", source, destination, gr.Blend.ONE, gr.Blend.ZERO)

    def use_texture(self, levels: Sequence[ArrayLike]) -> None:
        """Sample RGB565 levels, without filtering and with repeats. The first is at least as wide as it is high."""
        height, width = np.shape(levels[0])
        large, flatness = 8 - (width.bit_length() - 1), (width // height).bit_length() - 1
        info = tex_info(
            self.api, large + len(levels) - 1, large, gr.Aspect.ASPECT_1x1 - flatness, gr.TextureFormat.RGB_565
        )
        texels = b"".join(np.asarray(level, "<u2").tobytes() for level in levels)
        self.call("grTexDownloadMipMap", 0, 0, gr.LevelMask.BOTH, info._replace(data=texels))
        self.call("grTexMipMapMode", 0, gr.MipMapMode.NEAREST, False)
        self.call("grTexSource", 0, 0, gr.LevelMask.BOTH, info)
        self.call("grTexFilterMode", 0, gr.TextureFilter.POINT_SAMPLED, gr.TextureFilter.POINT_SAMPLED)
        self.call("grTexClampMode", 0, gr.TextureClamp.WRAP, gr.TextureClamp.WRAP)
        self.combine_texels(gr.CombineFunction.LOCAL, gr.CombineFactor.ZERO)
        self._combine(gr.CombineOther.TEXTURE)

    def load_levels(self) -> None:
        """Sample a texture of 64x64 whose level n, counted from the largest, is all `color_of(n + 1)`."""
        self.use_texture([np.full((64 >> level, 64 >> level), color_of(level + 1)) for level in range(LEVELS)])

    def combine_texels(self, function: gr.CombineFunction, factor: gr.CombineFactor) -> None:
        self.call("grTexCombine", 0, function, factor, gr.CombineFunction.LOCAL, gr.CombineFactor.ZERO, False, False)

    def vertex(self, x: float, y: float, values: Values) -> bytes:
        vertex = np.zeros((), stream.VERTEX)
        for name, value in {"x": x, "y": y, "oow": 1, "a": 255, **values}.items():
            vertex[name] = value(x, y) if callable(value) else value
        return vertex.tobytes()

    def triangle(self, *corners: tuple[float, float], **values: Any) -> None:
        self.call("grDrawTriangle", *(self.vertex(x, y, values) for x, y in corners))

    def rectangle(self, x: float, y: float, width: float = CELL, height: float = CELL, **values: Any) -> None:
        right, bottom = x + width, y + height
        self.triangle((x, y), (right, y), (right, bottom), **values)
        self.triangle((x, y), (right, bottom), (x, bottom), **values)

    def fill(self, color: int, x: float, y: float, width: float = CELL, height: float = CELL) -> None:
        self.call("grConstantColorValue", color)
        self.rectangle(x, y, width, height)

    def textured_cell(self, column: int, row: int, steps: Sequence[float]) -> None:
        """`steps` are the texels by which s and t change for a pixel along x, and then for one along y."""
        x, y = CELL * column, CELL * row
        sx, tx, sy, ty = (UNITS_PER_TEXEL * step for step in steps)
        self.rectangle(
            x, y, sow0=lambda u, v: (u - x) * sx + (v - y) * sy, tow0=lambda u, v: (u - x) * tx + (v - y) * ty
        )

    def lock(self, mode: gr.LfbWriteMode, *, pipeline: bool) -> None:
        self.call("grLfbLock", gr.Lock.WRITE_ONLY, gr.Buffer.BACKBUFFER, mode, gr.Origin.UPPER_LEFT, pipeline, None)

    def store_cell(self, column: int, word: int) -> None:
        """Fill a cell of the top row with a pixel of 32 bits."""
        for y in range(CELL):
            self.call("lfbWrite", CELL * column, y, np.full(CELL, word, "<u4"))

    def unlock(self) -> None:
        self.call("grLfbUnlock", gr.Lock.WRITE_ONLY, gr.Buffer.BACKBUFFER)

    def _combine(self, source: gr.CombineOther) -> None:
        for name in "grColorCombine", "grAlphaCombine":
            self.call(
                name, gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.ONE, gr.CombineLocal.CONSTANT, source, False
            )

    def _reset(self) -> None:
        self.call("grDisableAllEffects")
        self.call("grSstOrigin", gr.Origin.UPPER_LEFT)
        self.call("grClipWindow", 0, 0, SIDE, SIDE)
        self.call("grDitherMode", gr.DitherMode.DISABLE)
        self.use_constant_color()
