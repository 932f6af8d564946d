"""grGet, grGetString and grReset (Glide 3, section 10; cards.md, section 3)."""

from .c import NULL, address, bint, cards, gr, i64, libc, native, pointer, sst, text, u32, void
from .card import has_rule
from .floats import truncate
from .fog import FOG_ENTRIES
from .gamma import gamma_entries
from .library import grResetTriStats
from .memory_map import frame_buffer_mib, shares_memory, tmu_bytes
from .queries import fbi_revision, grBufferNumPending, grSstIsBusy, grSstResetPerfStats, grSstVideoLine, read_register
from .state import Glide
from .status import ignore, output_word
from .vertex_layout import reset_layout

UNKNOWN = -1


@native
def constant_answer(name: u32) -> i64:
    if name == gr.QUERY_NON_POWER_OF_TWO_TEXTURES:
        return 0
    if name in (gr.QUERY_LFB_PIXEL_PIPE, gr.QUERY_NUM_BOARDS):
        return 1
    if name == gr.QUERY_BITS_GAMMA:
        return 8
    if name == gr.QUERY_BITS_DEPTH:
        return 16
    if name == gr.QUERY_FOG_TABLE_ENTRIES:
        return FOG_ENTRIES
    if name == gr.QUERY_GLIDE_STATE_SIZE:
        return 588
    if name == gr.QUERY_GLIDE_VERTEXLAYOUT_SIZE:
        return 100
    if name == gr.QUERY_MAX_TEXTURE_SIZE:
        return 256
    if name == gr.QUERY_MAX_TEXTURE_ASPECT_RATIO:
        return gr.ASPECT3_8x1
    return UNKNOWN


@native
def frame_buffer_bytes(glide: pointer[Glide]) -> u32:
    if not shares_memory(glide):
        return frame_buffer_mib(glide) << 20
    if glide.screen.is_open:
        return glide.card.frame_bytes - glide.screen.free_bytes
    return max(frame_buffer_mib(glide), 2) - 2 << 20


@native
def card_answer(glide: pointer[Glide], name: u32) -> i64:
    driver = address(glide.card.driver)
    if name == gr.QUERY_MEMORY_FB:
        return frame_buffer_bytes(glide)
    if name == gr.QUERY_MEMORY_TMU:
        return tmu_bytes(glide)
    if name == gr.QUERY_MEMORY_UMA:
        return glide.card.frame_bytes if shares_memory(glide) else 0
    if name == gr.QUERY_NUM_FB:
        return glide.card.boards
    if name == gr.QUERY_NUM_TMU:
        return glide.card.tmus
    if name == gr.QUERY_NUM_SWAP_HISTORY_BUFFER:
        return driver.swap_history
    if name == gr.QUERY_SUPPORTS_PASSTHRU:
        return has_rule(glide, cards.DRIVER_RULE_PASSTHROUGH)
    if name == gr.QUERY_TEXTURE_ALIGN:
        return driver.texture_alignment
    if name == gr.QUERY_GAMMA_TABLE_ENTRIES:
        return gamma_entries(glide)
    if name == gr.QUERY_REVISION_FB:
        return driver.glide3_revision or fbi_revision(glide)
    if name == gr.QUERY_REVISION_TMU:
        return driver.glide3_revision or driver.tmu_revision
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
def output_fifo_fullness(glide: pointer[Glide]) -> void:
    status = read_register(glide, sst.STATUS)
    if has_rule(glide, cards.DRIVER_RULE_RAW_FIFO_STATUS):
        output_pair(glide, status & 0x1F, status)
    else:
        used = 65535 - (status >> 12 & 0xFFFF)
        output_pair(glide, 256 * used + (used >> 8), used)


@native
def output_answer(glide: pointer[Glide], name: u32, length: u32) -> bint:
    """Returns false for a name that has no answer."""
    x, y = glide.state.viewport_x, glide.state.viewport_y
    word = max(constant_answer(name), card_answer(glide, name), counter_answer(glide, name))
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
        output_fifo_fullness(glide)
    elif name == gr.QUERY_VIDEO_POSITION:
        advances: bint = length == 8 and has_rule(glide, cards.DRIVER_RULE_SCAN_LINE)
        output_pair(glide, grSstVideoLine(glide) if advances else 0, 0)
    elif name == gr.QUERY_SWAP_HISTORY:
        for age in range(glide.card.driver.swap_history):
            output_word(glide, glide.screen.swap_history >> 4 * age & 15)
    else:
        return False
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
def string_answer(glide: pointer[Glide], name: u32) -> text:
    if name == gr.STRING_QUERY_EXTENSION:
        return glide.card.driver.extension_list
    if name == gr.STRING_QUERY_HARDWARE:
        return glide.card.driver.hardware
    if name == gr.STRING_QUERY_RENDERER:
        return "Glide"
    if name == gr.STRING_QUERY_VENDOR:
        return "3Dfx Interactive"
    if name == gr.STRING_QUERY_VERSION:
        return glide.card.driver.glide3_version
    return "ERROR"


@native
def grGetString(glide: pointer[Glide], name: u32) -> void:
    glide.reply.size = libc.strlen(string_answer(glide, name))
    libc.memcpy(glide.reply.out, string_answer(glide, name), glide.reply.size)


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
