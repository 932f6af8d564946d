"""Starting and stopping the library, and its switches (section 2; Glide 3, sections 1, 2 and 9)."""

from .c import address, bint, cards, gr, libc, native, pointer, sizeof, sst, u32, void
from .drawing_state import AA_LINES, AA_POINTS, AA_TRIANGLES
from .gu_textures import guTexMemReset
from .memory_map import unify_textures
from .screen import grSstControl, grSstWinClose
from .shadow_registers import send, to_tmu
from .state import Counts, Glide
from .status import ignore, report_fatal
from .vertex_layout import grDepthRange, reset_layout
from .vertex_types import Strip


@native
def reset_lasting_values(glide: pointer[Glide]) -> void:
    """Resets the Glide 3 state that opening a screen leaves alone."""
    libc.memset(glide.state.settings, 0, sizeof(glide.state.settings))
    libc.memset(address(glide.strip), 0, sizeof(Strip))
    glide.pending = glide.state.antialiasing = 0
    glide.counts = Counts(0, 0, 0, 0)
    reset_layout(glide)
    grDepthRange(glide, 0, 1)


@native
def load_library(glide: pointer[Glide]) -> void:
    """Sets up a library whose state is all zeros."""
    reset_lasting_values(glide)
    guTexMemReset(glide)
    glide.reply.index = -2


@native
def grResetTriStats(glide: pointer[Glide]) -> void:
    glide.counts.triangles_in = glide.counts.triangles_out = glide.counts.lines = 0


@native
def grGlideInit(glide: pointer[Glide]) -> void:
    if not glide.started:
        glide.started = glide.ever_started = True
        reset_lasting_values(glide)
        for tmu in range(cards.MAX_TMUS):
            glide.manager.pools[tmu].next_ncc = 0
    grResetTriStats(glide)


@native
def grGlideShutdown(glide: pointer[Glide]) -> void:
    grSstWinClose(glide)
    glide.started = glide.unified_textures = False


@native
def grSstSelect(glide: pointer[Glide], board: u32) -> void:
    if board != 0:
        report_fatal(glide, "board", "does not exist: there is only board 0")


@native
def grSelectContext(glide: pointer[Glide], context: u32) -> bint:
    return True


@native
def grSstIdle(glide: pointer[Glide]) -> void:
    glide.port.finish(glide.port)


@native
def grFinish(glide: pointer[Glide]) -> void:
    grSstIdle(glide)


@native
def grFlush(glide: pointer[Glide]) -> void:
    send(glide, sst.NOP_CMD, 0)


@native
def grSstConfigPipeline(glide: pointer[Glide], chip: u32, register_index: u32, value: u32) -> void:
    fbi: u32 = gr.TMU_TMU2 + 1
    if chip > fbi:
        ignore(glide, "chip", "is neither a TMU nor the FBI")
    elif register_index > 255:
        ignore(glide, "register_index", "is not from 0 to 255")
    else:
        send(glide, (0 if chip == fbi else to_tmu(chip)) | 4 * register_index, value)


@native
def switch_feature(glide: pointer[Glide], feature: u32, on: bint) -> void:
    switches: u32 = 0
    if feature == gr.FEATURE_AA_ORDERED:
        switches = AA_POINTS | AA_LINES | AA_TRIANGLES
    elif feature == gr.FEATURE_AA_ORDERED_POINTS_OGL:
        switches = AA_POINTS
    elif feature == gr.FEATURE_AA_ORDERED_LINES_OGL:
        switches = AA_LINES
    elif feature == gr.FEATURE_AA_ORDERED_TRIANGLES_OGL:
        switches = AA_TRIANGLES
    elif feature == gr.FEATURE_ALLOW_MIPMAP_DITHER:
        glide.state.lod_dither_allowed = on
    elif feature == gr.FEATURE_TEXTURE_UMA_EXT:
        unify_textures(glide, on)
    elif feature == gr.FEATURE_PASSTHRU:
        grSstControl(glide, gr.CONTROL_ACTIVATE if on else gr.CONTROL_DEACTIVATE)
    glide.state.antialiasing = glide.state.antialiasing | switches if on else glide.state.antialiasing & ~switches


@native
def grEnable(glide: pointer[Glide], feature: u32) -> void:
    switch_feature(glide, feature, True)


@native
def grDisable(glide: pointer[Glide], feature: u32) -> void:
    switch_feature(glide, feature, False)
