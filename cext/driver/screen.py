"""Opening and closing a screen (section 2; Glide 3, sections 1 and 2; cards.md, section 2.1)."""

from .c import NULL, address, bint, fields, gr, i32, lengths, libc, native, pointer, sizeof, sst, u32, void
from .combine import grTexCombine
from .deferred import apply_or_defer, apply_state, grDisableAllEffects
from .drawing_state import Tmu
from .gamma import grGammaCorrectionValue
from .gu_textures import guTexMemReset
from .shadow_registers import send, set_register, set_tmu_register, tmu_state
from .state import TMU_COUNT, Glide, Screen, VideoMode
from .status import ignore
from .texture_state import grTexClampMode, grTexDetailControl, grTexMipMapMode
from .vertex_layout import grCoordinateSpace, grViewport


@native
def video_mode(resolution: u32) -> VideoMode:
    """Its width is 0 if the card lacks it."""
    if resolution == gr.RESOLUTION_512x256:
        return VideoMode(512, 256, 64)
    if resolution == gr.RESOLUTION_512x384:
        return VideoMode(512, 384, 96)
    if resolution == gr.RESOLUTION_640x400:
        return VideoMode(640, 400, 150)
    if resolution == gr.RESOLUTION_640x480:
        return VideoMode(640, 480, 150)
    if resolution == gr.RESOLUTION_800x600:
        return VideoMode(800, 600, 247)
    if resolution == gr.RESOLUTION_856x480:
        return VideoMode(856, 480, 210)
    if resolution == gr.RESOLUTION_960x720:
        return VideoMode(960, 720, 338)
    return VideoMode(0, 0, 0)


@native
def send_init_field(glide: pointer[Glide], register: u32, mask: u32, value: u32) -> void:
    send(glide, register, fields.with_field(glide.port.read(glide.port, register), mask, value))


@native
def start_chip(glide: pointer[Glide], mode: VideoMode) -> void:
    glide.port.reset(glide.port)
    glide.port.set_init_enable(glide.port, 1)
    send_init_field(glide, sst.FBI_INIT1, sst.FBI_INIT1_STRIDE, mode.width + 63 >> 6)
    send_init_field(glide, sst.FBI_INIT1, sst.FBI_INIT1_VIDEO_RESET, False)
    send_init_field(glide, sst.FBI_INIT2, sst.FBI_INIT2_BUFFER_PAGES, mode.buffer_pages)
    send_init_field(glide, sst.FBI_INIT3, sst.FBI_INIT3_Y_ORIGIN, mode.height - 1)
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
    for tmu in range(TMU_COUNT):
        set_tmu_defaults(glide, tmu)
    grCoordinateSpace(glide, gr.COORDINATE_SPACE_WINDOW_COORDS)
    grViewport(glide, 0, 0, glide.screen.width, glide.screen.height)
    grGammaCorrectionValue(glide, 1.7)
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
    mode = video_mode(resolution)
    if not glide.ever_started:
        return ignore(glide, NULL, "grGlideInit has not been called")
    if mode.width == 0:
        return ignore(glide, "resolution", "is not 512x256, 512x384, 640x400, 640x480, 800x600, 856x480 or 960x720")
    if refresh > gr.REFRESH_120Hz:
        return ignore(glide, "refresh", "is not a rate")
    if color_buffers > 2 and glide.api == 2:
        return ignore(glide, "color_buffers", "is more than 2")
    if color_buffers > 3:
        return ignore(glide, "color_buffers", "is more than 3")
    screen = address(glide.screen)
    libc.memset(screen, 0, sizeof(Screen))
    screen.is_open, screen.width, screen.height, screen.refresh = True, mode.width, mode.height, refresh
    screen.has_aux, screen.triple_buffered = aux_buffers > 0, color_buffers == 3
    glide.state.color_format = color_format
    start_chip(glide, mode)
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
    if code in (gr.CONTROL_ACTIVATE, gr.CONTROL_DEACTIVATE):
        glide.screen.hidden = code == gr.CONTROL_DEACTIVATE
        glide.status.events |= gr.EVENT_SCREEN
    return True
