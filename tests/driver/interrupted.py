"""Programs in two halves. The second half depends on as much as possible of the state that the first one leaves.

samples/snapshot-V-glideN.zlib is a snapshot of version V, taken between the halves of the Glide N program.
"""

import numpy as np
from driver.program import floats, record, vertex

from glide.api import constants as gr
from glide.api.stream import TexInfo

TEXELS = bytes(range(3, 256, 4))
NCC_TABLE = bytes(range(100, 212))
CORNERS = (
    vertex(4, 4, r=250, oow=1),
    vertex(90, 9, g=200, oow=1, sow0=256),
    vertex(9, 80, b=150, oow=1, tow0=256),
)


def records(api, *calls):
    return b"".join(record(api, *call) for call in calls)


def opening(api):
    return records(api, ("grGlideInit",), ("grSstWinOpen", 0, gr.Resolution.RESOLUTION_512x384, 3, 1, 0, 2, 1))


def first_half(api):
    return opening(api) + (_first_half2() if api == 2 else _first_half3())


def second_half(api):
    return (_second_half2() if api == 2 else _second_half3()) + record(api, "grBufferSwap", 1)


def _first_half2():
    return records(
        2,
        ("grBufferClear", 0x204060, 0, 0),
        ("guTexAllocateMemory", 0, 3, 8, 8, gr.TextureFormat.RGB_332, 0, 5, 5, 3, 0, 0, 1, 1, 0.5, 0),
        ("guTexAllocateMemory", 0, 3, 8, 8, gr.TextureFormat.YIQ_422, 0, 5, 5, 3, 1, 1, 0, 0, 0.0, 0),
        ("guTexDownloadMipMap", 0, TEXELS, None),
        ("guTexDownloadMipMap", 1, TEXELS[::-1], NCC_TABLE),
        ("grTexCombineFunction", 0, gr.TextureCombine.DECAL),
        ("guColorCombineFunction", gr.ColorCombine.TEXTURE_TIMES_ITRGB_DELTA0),
        ("grConstantColorValue4", 255, 240, 160, 80),
        ("guTexSource", 0),
        ("grClipWindow", 2, 3, 60, 70),
        ("grGlideGetState", 7),
        ("guColorCombineFunction", gr.ColorCombine.DECAL_TEXTURE),
        ("grClipWindow", 0, 0, 512, 384),
        ("grCullMode", gr.CullMode.NEGATIVE),
        ("grGlideGetState", 1 << 31),
        ("grDrawTriangle", *CORNERS),
        ("guMPTexSource", 1, 1),
        ("grSstVideoLine",),
        ("grLfbLock", gr.Lock.READ_ONLY, gr.Buffer.BACKBUFFER, 255, 0, False, None),
        ("grLfbLock", gr.Lock.WRITE_ONLY, gr.Buffer.BACKBUFFER, gr.LfbWriteMode.LFBWRITEMODE_8888, 1, False, None),
    )


def _second_half2():
    return records(
        2,
        ("lfbWrite", 200, 20, TEXELS),
        ("lfbRead", 0, 10, 100),
        ("grLfbUnlock", gr.Lock.WRITE_ONLY, gr.Buffer.BACKBUFFER),
        ("grLfbUnlock", gr.Lock.READ_ONLY, gr.Buffer.BACKBUFFER),
        ("guTexSource", 1),
        ("grDrawTriangle", *CORNERS),
        ("grDrawTriangle", *CORNERS[::-1]),
        ("grGlideSetState", 7),
        ("guDrawTriangleWithClip", *CORNERS),
        ("guTexGetCurrentMipMap", 0),
        ("guTexMemQueryAvail", 0),
        ("grSstVideoLine",),
        ("grTriStats", None, None),
        ("grGlideSetState", 1 << 31),
    )


def _packed(x, y, color):
    return floats(x, y) + np.uint32(color).tobytes() + floats(1, 2 * x, 2 * y)


def _first_half3():
    parameter, strip = gr.VertexParameter, [_packed(0, 0, 255), _packed(90, 0, 9), _packed(0, 90, 99)]
    return records(
        3,
        ("grBufferClear", 0x204060, 0, 0),
        ("grVertexLayout", parameter.XY, 4, 1),
        ("grVertexLayout", parameter.RGB, 12, 1),
        ("grGlideGetVertexLayout", 3),
        ("grViewport", 10, 20, 100, 50),
        ("grGlideGetState", 3),
        ("grVertexLayout", parameter.XY, 0, 1),
        ("grVertexLayout", parameter.PARGB, 8, 1),
        ("grVertexLayout", parameter.Q, 12, 1),
        ("grVertexLayout", parameter.ST0, 16, 1),
        ("grTexDownloadMipMap", 0, 0, 3, TexInfo(3, 3, 0, gr.TextureFormat.RGB_332, TEXELS)),
        ("grTexSource", 0, 0, 3, TexInfo(3, 3, 0, gr.TextureFormat.RGB_332)),
        ("grTexCombine", 0, 1, 0, 1, 0, False, False),
        ("grDrawVertexArray", gr.Primitive.TRIANGLE_STRIP, 3, strip),
        ("grCullMode", gr.CullMode.NEGATIVE),
        # These three are left pending.
        ("grColorCombine", 4, gr.CombineFactor.ONE, 0, gr.CombineOther.TEXTURE, False),
        ("grDitherMode", gr.DitherMode.DITHER_2x2),
        ("grConstantColorValue", 0x123456),
    )


def _second_half3():
    corners = floats(0, 200, 0, 9, 99, 199), floats(0, 300, 0, 255, 0, 0), floats(0, 200, 99, 0, 255, 0)
    return records(
        3,
        ("grDrawVertexArray", gr.Primitive.TRIANGLE_STRIP_CONTINUE, 1, [_packed(90, 90, 0xFF00)]),
        ("grLfbReadRegion", gr.Buffer.BACKBUFFER, 0, 60, 90, 1, 180, None),
        ("grGlideSetVertexLayout", 3),
        ("grDrawTriangle", *corners),
        ("grViewport", 0, 0, 1, 1),
        ("grGlideSetState", 3),
        ("grGet", gr.Query.VIEWPORT, 16, None),
        ("grGet", gr.Query.STATS_TRIANGLES_OUT, 4, None),
    )
