"""grGet, grGetString and grReset (Glide 3, section 10)."""

from .c import NULL, bint, gr, i64, libc, native, pointer, sst, text, u32, void
from .floats import truncate
from .fog import FOG_ENTRIES
from .gamma import GAMMA_ENTRIES
from .library import grResetTriStats
from .queries import (
    FBI_REVISION,
    TMU_REVISION,
    grBufferNumPending,
    grSstIsBusy,
    grSstResetPerfStats,
    grSstVideoLine,
    read_register,
)
from .state import MEMORY_BYTES, TMU_COUNT, Glide
from .status import ignore, output_word
from .vertex_layout import reset_layout

UNKNOWN = -1


@native
def constant_answer(name: u32) -> i64:
    if name in (gr.QUERY_MEMORY_UMA, gr.QUERY_NON_POWER_OF_TWO_TEXTURES, gr.QUERY_NUM_SWAP_HISTORY_BUFFER):
        return 0
    if name in (gr.QUERY_LFB_PIXEL_PIPE, gr.QUERY_NUM_BOARDS, gr.QUERY_NUM_FB, gr.QUERY_SUPPORTS_PASSTHRU):
        return 1
    if name in (gr.QUERY_MEMORY_FB, gr.QUERY_MEMORY_TMU):
        return MEMORY_BYTES
    if name in (gr.QUERY_BITS_GAMMA, gr.QUERY_TEXTURE_ALIGN):
        return 8
    if name == gr.QUERY_BITS_DEPTH:
        return 16
    if name == gr.QUERY_FOG_TABLE_ENTRIES:
        return FOG_ENTRIES
    if name == gr.QUERY_GAMMA_TABLE_ENTRIES:
        return GAMMA_ENTRIES
    if name == gr.QUERY_GLIDE_STATE_SIZE:
        return 588
    if name == gr.QUERY_GLIDE_VERTEXLAYOUT_SIZE:
        return 100
    if name == gr.QUERY_MAX_TEXTURE_SIZE:
        return 256
    if name == gr.QUERY_MAX_TEXTURE_ASPECT_RATIO:
        return gr.ASPECT3_8x1
    if name == gr.QUERY_NUM_TMU:
        return TMU_COUNT
    if name == gr.QUERY_REVISION_FB:
        return FBI_REVISION
    if name == gr.QUERY_REVISION_TMU:
        return TMU_REVISION
    return UNKNOWN


@native
def counter_answer(glide: pointer[Glide], name: u32) -> i64:
    if name == gr.QUERY_STATS_PIXELS_IN:
        return read_register(glide, sst.PIXELS_IN)
    if name == gr.QUERY_STATS_PIXELS_CHROMA_FAIL:
        return read_register(glide, sst.CHROMA_FAIL)
    if name == gr.QUERY_STATS_PIXELS_DEPTHFUNC_FAIL:
        return read_register(glide, sst.ZFUNC_FAIL)
    if name == gr.QUERY_STATS_PIXELS_AFUNC_FAIL:
        return read_register(glide, sst.AFUNC_FAIL)
    if name == gr.QUERY_STATS_PIXELS_OUT:
        return read_register(glide, sst.PIXELS_OUT)
    if name == gr.QUERY_STATS_POINTS:
        return glide.counts.points
    if name == gr.QUERY_STATS_LINES:
        return glide.counts.lines
    if name == gr.QUERY_STATS_TRIANGLES_IN:
        return glide.counts.triangles_in
    if name == gr.QUERY_STATS_TRIANGLES_OUT:
        return glide.counts.triangles_out
    if name == gr.QUERY_IS_BUSY:
        return grSstIsBusy(glide)
    if name == gr.QUERY_PENDING_BUFFERSWAPS:
        return grBufferNumPending(glide)
    return UNKNOWN


@native
def output_pair(glide: pointer[Glide], first: u32, second: u32) -> void:
    output_word(glide, first)
    output_word(glide, second)


@native
def output_answer(glide: pointer[Glide], name: u32, length: u32) -> bint:
    """Returns false for a name that has no answer."""
    x, y = glide.state.viewport_x, glide.state.viewport_y
    word = max(constant_answer(name), counter_answer(glide, name))
    if word != UNKNOWN:
        output_word(glide, word)
    elif name == gr.QUERY_BITS_RGBA:
        output_pair(glide, 5, 6)
        output_pair(glide, 5, 0)
    elif name == gr.QUERY_WDEPTH_MIN_MAX:
        output_pair(glide, 0, 65535)
    elif name == gr.QUERY_ZDEPTH_MIN_MAX:
        output_pair(glide, 65535, 0)
    elif name == gr.QUERY_VIEWPORT:
        output_pair(glide, truncate(x.center - x.half), truncate(y.center - y.half))
        output_pair(glide, truncate(x.half + x.half), truncate(y.half + y.half))
    elif name == gr.QUERY_FIFO_FULLNESS:
        used = 65535 - (read_register(glide, sst.STATUS) >> 12 & 0xFFFF)
        output_pair(glide, 256 * used + (used >> 8), used)
    elif name == gr.QUERY_VIDEO_POSITION:
        output_pair(glide, grSstVideoLine(glide) if length == 8 else 0, 0)
    else:
        return name == gr.QUERY_SWAP_HISTORY
    return True


@native
def grGet(glide: pointer[Glide], name: u32, length: u32) -> u32:
    if not glide.ever_started and name != gr.QUERY_NUM_BOARDS:
        return ignore(glide, NULL, "grGlideInit has not been called")
    if not output_answer(glide, name, length):
        return ignore(glide, "name", "is nothing that can be read")
    if glide.reply.size != length:
        glide.reply.size = 0
        ignore(glide, "length", "is not the size of the answer")
        return 1
    return length


@native
def string_answer(name: u32) -> text:
    if name == gr.STRING_QUERY_EXTENSION:
        return "FOGALPHA "
    if name == gr.STRING_QUERY_HARDWARE:
        return "Voodoo Graphics"
    if name == gr.STRING_QUERY_RENDERER:
        return "Glide"
    if name == gr.STRING_QUERY_VENDOR:
        return "3Dfx Interactive"
    if name == gr.STRING_QUERY_VERSION:
        return "3.01.0001"
    return "ERROR"


@native
def grGetString(glide: pointer[Glide], name: u32) -> void:
    glide.reply.size = libc.strlen(string_answer(name))
    libc.memcpy(glide.reply.out, string_answer(name), glide.reply.size)


@native
def grReset(glide: pointer[Glide], name: u32) -> bint:
    if name == gr.QUERY_STATS_POINTS:
        glide.counts.points = 0
    elif name == gr.QUERY_STATS_LINES:
        glide.counts.lines = 0
    elif name == gr.QUERY_STATS_TRIANGLES:
        grResetTriStats(glide)
    elif name == gr.QUERY_STATS_PIXELS:
        grSstResetPerfStats(glide)
    elif name == gr.QUERY_VERTEX_PARAMETER:
        reset_layout(glide)
    else:
        return ignore(glide, "name", "is nothing that can be reset")
    return True
