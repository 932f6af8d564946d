"""Opening and closing a screen (section 2; Glide 3, sections 1 and 2; cards.md, section 2.1)."""

from .c import (
    NULL,
    ScreenMode,
    address,
    bint,
    cards,
    cast,
    fields,
    gr,
    i32,
    lengths,
    libc,
    native,
    pointer,
    sizeof,
    sst,
    u32,
    void,
)
from .card import has_feature, has_rule
from .combine import grTexCombine
from .deferred import apply_or_defer, apply_state, grDisableAllEffects
from .drawing_state import Tmu
from .gamma import load_gamma_settings
from .gu_textures import guTexMemReset
from .memory_map import lowest_buffer_address, shares_memory
from .shadow_registers import field_bits, send, set_register, set_tmu_register, tmu_state
from .state import Glide, Screen
from .status import ignore, ignore_for
from .texture_state import grTexClampMode, grTexDetailControl, grTexMipMapMode
from .vertex_layout import grCoordinateSpace, grViewport


@native
def find_screen_mode(glide: pointer[Glide], resolution: u32) -> pointer[ScreenMode]:
    """Returns null if the card lacks the resolution."""
    for i in range(glide.card.screens_count):
        if glide.card.screens[i].resolution == resolution:
            return address(glide.card.screens[i])
    return cast(pointer[ScreenMode], NULL)


@native
def has_flexible_buffers(glide: pointer[Glide]) -> bint:
    """Returns whether the program chooses the buffers. If not, there are two colour buffers and an aux buffer."""
    return has_feature(glide, cards.FEATURE_WIDE_SCREENS)


@native
def buffers_fit(glide: pointer[Glide], mode: pointer[ScreenMode], buffers: u32) -> bint:
    return buffers * mode.buffer_pages <= glide.card.screen_pages


@native
def check_color_buffers(glide: pointer[Glide], count: i32) -> bint:
    if count > 2 and glide.api == 2 and not has_flexible_buffers(glide):
        return ignore_for(glide, gr.CAUSE_CARD, "color_buffers", "is more than 2")
    if count > 3:
        return ignore(glide, "color_buffers", "is more than 3")
    if count < 1 and has_flexible_buffers(glide):
        return ignore_for(glide, gr.CAUSE_CARD, "color_buffers", "is less than 1")
    return True


@native
def send_init_field(glide: pointer[Glide], register: u32, mask: u32, value: u32) -> void:
    send(glide, register, fields.with_field(glide.port.read(glide.port, register), mask, value))


@native
def send_buffer_layout(glide: pointer[Glide], mode: pointer[ScreenMode], color_buffers: u32) -> void:
    stride: u32 = mode.width + 63 >> 6
    if not has_flexible_buffers(glide):
        send_init_field(glide, sst.FBI_INIT1, sst.FBI_INIT1_STRIDE, stride)
        send_init_field(glide, sst.FBI_INIT2, sst.FBI_INIT2_BUFFER_PAGES, mode.buffer_pages)
        send_init_field(glide, sst.FBI_INIT3, sst.FBI_INIT3_Y_ORIGIN, mode.height - 1)
        return
    spare_aux: bint = has_rule(glide, cards.DRIVER_RULE_SPARE_AUX_BUFFER) and color_buffers < 3
    layout = (
        field_bits(sst.BUFFER_LAYOUT_STRIDE, stride)
        | field_bits(sst.BUFFER_LAYOUT_BUFFER_PAGES, mode.buffer_pages)
        | field_bits(sst.BUFFER_LAYOUT_Y_ORIGIN, mode.height - 1)
        | field_bits(sst.BUFFER_LAYOUT_SINGLE_BUFFER, color_buffers == 1)
        | field_bits(sst.BUFFER_LAYOUT_TRIPLE_BUFFER, color_buffers == 3)
        | field_bits(
            sst.BUFFER_LAYOUT_AUX, glide.screen.has_aux or (spare_aux and buffers_fit(glide, mode, color_buffers + 1))
        )
    )
    send(glide, sst.BUFFER_LAYOUT, layout)


@native
def start_chip(glide: pointer[Glide], mode: pointer[ScreenMode], color_buffers: u32) -> void:
    glide.port.reset(glide.port)
    glide.port.set_init_enable(glide.port, 1)
    send_init_field(glide, sst.FBI_INIT1, sst.FBI_INIT1_VIDEO_RESET, False)
    send_buffer_layout(glide, mode, color_buffers)
    send(glide, sst.VIDEO_DIMENSIONS, mode.height << 16 | mode.width - 1)
    # The picture starts once both timings are non-zero. Their values do not matter.
    send(glide, sst.H_SYNC, 704 << 16 | 96)
    send(glide, sst.V_SYNC, 523 << 16 | 2)


@native
def set_tmu_defaults(glide: pointer[Glide], tmu: u32) -> void:
    state = tmu_state(glide, tmu)
    libc.memset(state, 0, sizeof(Tmu))
    state.small = state.large = lengths.SMALLEST_LEVEL
    state.mask = gr.LEVEL_MASK_BOTH
    state.scale_s = state.scale_t = 256
    set_tmu_register(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_PACKED_DOWNLOADS)
    grTexClampMode(glide, tmu, gr.TEXTURE_CLAMP_CLAMP, gr.TEXTURE_CLAMP_CLAMP)
    grTexMipMapMode(glide, tmu, gr.MIP_MAP_MODE_DISABLE, False)
    grTexDetailControl(glide, tmu, 0, 1, 1)
    zero = gr.COMBINE_FUNCTION_ZERO
    grTexCombine(glide, tmu, zero, gr.COMBINE_FACTOR_ZERO, zero, gr.COMBINE_FACTOR_ZERO, False, False)


@native
def set_defaults(glide: pointer[Glide], origin: u32) -> void:
    """Any state that is not set here lasts from one screen to the next."""
    state = address(glide.state)
    libc.memset(state.shadows, 0, sizeof(state.shadows))
    state.cull_mode = gr.CULL_MODE_DISABLE
    state.flat = state.lod_dither_allowed = False
    state.lfb_alpha, state.lfb_depth = 255, 0
    set_register(glide, sst.FBZ_COLOR_PATH, sst.FBZ_COLOR_PATH_SUBPIXEL)
    set_register(glide, sst.FBZ_MODE, sst.FBZ_MODE_CLIP)

    scale, one = gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_ONE
    apply_or_defer(glide, gr.grColorCombine, scale, one, gr.COMBINE_LOCAL_ITERATED, gr.COMBINE_OTHER_ITERATED)
    apply_or_defer(glide, gr.grAlphaCombine, scale, one, gr.COMBINE_LOCAL_CONSTANT, gr.COMBINE_OTHER_CONSTANT)
    grDisableAllEffects(glide)
    apply_or_defer(glide, gr.grAlphaTestReferenceValue, 0)
    apply_or_defer(glide, gr.grDepthMask, False)
    apply_or_defer(glide, gr.grDepthBufferFunction, gr.COMPARE_LESS)
    apply_or_defer(glide, gr.grDitherMode, gr.DITHER_MODE_4x4)
    apply_or_defer(glide, gr.grRenderBuffer, gr.BUFFER_BACKBUFFER)
    apply_or_defer(glide, gr.grColorMask, True, False)
    apply_or_defer(glide, gr.grSstOrigin, origin)
    apply_or_defer(glide, gr.grClipWindow, 0, 0, glide.screen.width, glide.screen.height)
    apply_or_defer(glide, gr.grFogColorValue, 0)
    apply_or_defer(glide, gr.grConstantColorValue, 0xFFFFFFFF)
    if glide.api == 3:
        state.chroma_high = state.chroma_match = glide.has_alpha_palette = 0
        apply_or_defer(glide, gr.grChromaRangeModeExt, gr.CHROMA_RANGE_MODE_DISABLE_EXT)
        apply_or_defer(glide, gr.grStippleMode, gr.STIPPLE_MODE_DISABLE)
        apply_or_defer(glide, gr.grStipplePattern, 0)
    for tmu in range(glide.card.tmus):
        set_tmu_defaults(glide, tmu)
    grCoordinateSpace(glide, gr.COORDINATE_SPACE_WINDOW_COORDS)
    grViewport(glide, 0, 0, glide.screen.width, glide.screen.height)
    load_gamma_settings(glide, glide.card.gamma)
    guTexMemReset(glide)
    apply_state(glide)


@native
def grSstWinOpen(
    glide: pointer[Glide],
    window: u32,
    resolution: u32,
    refresh: u32,
    color_format: u32,
    origin: u32,
    color_buffers: i32,
    aux_buffers: i32,
) -> bint:
    mode = find_screen_mode(glide, resolution)
    if not glide.ever_started:
        return ignore(glide, NULL, "grGlideInit has not been called")
    if mode == NULL:
        return ignore_for(glide, gr.CAUSE_CARD, "resolution", "is not a screen of this card")
    if refresh > gr.REFRESH_120Hz:
        return ignore(glide, "refresh", "is not a rate")
    if not check_color_buffers(glide, color_buffers):
        return False
    allocated: u32 = color_buffers if has_flexible_buffers(glide) else 2
    if not buffers_fit(glide, mode, allocated + (aux_buffers > 0)):
        return ignore_for(glide, gr.CAUSE_CARD, "resolution", "needs more memory for these buffers than this card has")
    screen = address(glide.screen)
    libc.memset(screen, 0, sizeof(Screen))
    screen.is_open, screen.width, screen.height, screen.refresh = True, mode.width, mode.height, refresh
    screen.has_aux, screen.triple_buffered = aux_buffers > 0, color_buffers == 3
    screen.free_bytes = (
        lowest_buffer_address(glide, mode.buffer_pages, allocated, screen.has_aux) if shares_memory(glide) else 0
    )
    glide.state.color_format = color_format
    start_chip(glide, mode, allocated)
    set_defaults(glide, origin)
    glide.status.events |= gr.EVENT_SCREEN
    return True


@native
def grSstWinClose(glide: pointer[Glide]) -> void:
    if glide.screen.is_open:
        glide.screen.is_open = glide.screen.locks[0].held = glide.screen.locks[1].held = False
        glide.status.events |= gr.EVENT_SCREEN


@native
def grSstWinClose3(glide: pointer[Glide], context: u32) -> bint:
    grSstWinClose(glide)
    return True


@native
def grSstControl(glide: pointer[Glide], code: u32) -> bint:
    if code in (gr.CONTROL_ACTIVATE, gr.CONTROL_DEACTIVATE) and has_rule(glide, cards.DRIVER_RULE_PASSTHROUGH):
        glide.screen.hidden = code == gr.CONTROL_DEACTIVATE
        glide.status.events |= gr.EVENT_SCREEN
    return True
