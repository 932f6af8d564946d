"""Short ways to draw with a `Program` on any card."""

import numpy as np
from driver.program import Program, floats

from glide.api import constants as gr
from glide.api.stream import TexInfo

LATER_CARDS = ["voodoo2", "voodoo2-sli", "voodoo3"]

RED, GREEN, BLUE, WHITE = 0xF800, 0x07E0, 0x001F, 0xFFFF

# The fields of the vertices that `corner` makes, in order.
_FIELDS = {"XY": 2, "RGB": 3, "A": 1, "Z": 1, "Q": 1, "ST0": 2, "FOG_EXT": 1}
FOG_OFFSET = 40


def open_screen(program, size="640x480", color_buffers=2, aux_buffers=1):
    resolution = gr.Resolution[f"RESOLUTION_{size}"]
    return program.grSstWinOpen(0, resolution, 0, 0, 0, color_buffers, aux_buffers)


def started(card, api=3):
    program = Program(api, card=card, opened=False)
    program.grGlideInit()
    return program


def opened(card, api=3, *screen):
    """A program with dither off. In Glide 3 its layout is that of `corner`, with no fog coordinate."""
    program = started(card, api)
    assert open_screen(program, *screen).reply.result
    program.grDitherMode(gr.DitherMode.DISABLE)
    if api == 3:
        offset = 0
        for name, count in _FIELDS.items():
            program.grVertexLayout(gr.VertexParameter[name], offset, name != "FOG_EXT")
            offset += 4 * count
    return program


def corner(x, y, rgb=(255, 255, 255), q=1, st=(0, 0), fog=1):
    return floats(x, y, *rgb, 255, 0, q, st[0] * q, st[1] * q, fog)


def draw_rectangle(program, width, height, st=(0, 0), **fields):
    """Glide 3 draws from (0, 0). The texture coordinates run from 0 to `st`."""
    corners = [corner(x * width, y * height, st=(x * st[0], y * st[1]), **fields) for y in (0, 1) for x in (0, 1)]
    program.grDrawVertexArray(gr.Primitive.TRIANGLE_STRIP, 4, corners)


def texture(levels, texel_format=gr.TextureFormat.RGB_565):
    """A square Glide 3 texture, from its levels with the largest first."""
    data = b"".join(np.asarray(level, "<u2" if texel_format >= 8 else "u1").tobytes() for level in levels)
    large, small = (len(levels[index]).bit_length() - 1 for index in (0, -1))
    return TexInfo(small, large, 0, texel_format, data)


def combine_textures(program, tmu, function, factor=gr.CombineFactor.ZERO):
    program.grTexCombine(tmu, function, factor, function, factor, False, False)


def use_texture(program, info, tmu=0, address=0):
    """Loads a texture, and makes its colour and alpha those of the pixels."""
    program.grTexDownloadMipMap(tmu, address, gr.LevelMask.BOTH, info)
    program.grTexSource(tmu, address, gr.LevelMask.BOTH, info)
    combine_textures(program, tmu, gr.CombineFunction.LOCAL)
    if tmu == 1:
        combine_textures(program, 0, gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.ONE)
    decal = gr.CombineFunction.SCALE_OTHER, gr.CombineFactor.ONE, gr.CombineLocal.CONSTANT, gr.CombineOther.TEXTURE
    program.grColorCombine(*decal, False)
    program.grAlphaCombine(*decal, False)


def back(program):
    return program.chip.buffer("back")
