"""The calls that set frame-buffer state (section 3). Glide 3 defers them, as deferred.py describes."""

from .c import bint, cards, gr, native, pointer, sst, u32, void
from .card import has_extension, has_feature, has_glide3_rule
from .geometry import Point
from .memory_map import unify_textures
from .shadow_registers import field_bits, has_bits, set_bits, set_field, set_register, shadow_of
from .state import Glide


@native
def argb(glide: pointer[Glide], color: u32) -> u32:
    order = glide.state.color_format
    if order in (gr.COLOR_FORMAT_RGBA, gr.COLOR_FORMAT_BGRA):
        color = color >> 8 | color << 24
    if order in (gr.COLOR_FORMAT_ABGR, gr.COLOR_FORMAT_BGRA):
        red_and_blue: u32 = color & 0xFF00FF
        color ^= red_and_blue ^ (red_and_blue >> 16 | red_and_blue << 16)
    return color


@native
def with_blend(alpha_mode: u32, source: u32, destination: u32, source_alpha: u32, destination_alpha: u32) -> u32:
    copies_source: bint = (
        source == gr.BLEND_ONE
        and destination == gr.BLEND_ZERO
        and source_alpha == gr.BLEND_ONE
        and destination_alpha == gr.BLEND_ZERO
    )
    return (
        alpha_mode & (sst.ALPHA_MODE_TEST | sst.ALPHA_MODE_FUNCTION | sst.ALPHA_MODE_REFERENCE)
        | field_bits(sst.ALPHA_MODE_BLEND, not copies_source)
        | field_bits(sst.ALPHA_MODE_SOURCE_RGB, source)
        | field_bits(sst.ALPHA_MODE_DESTINATION_RGB, destination)
        | field_bits(sst.ALPHA_MODE_SOURCE_ALPHA, source_alpha)
        | field_bits(sst.ALPHA_MODE_DESTINATION_ALPHA, destination_alpha)
    )


@native
def grAlphaBlendFunction(
    glide: pointer[Glide], source: u32, destination: u32, source_alpha: u32, destination_alpha: u32
) -> void:
    source_alpha = gr.BLEND_ZERO if source_alpha == gr.BLEND_ZERO else gr.BLEND_ONE
    destination_alpha = gr.BLEND_ONE if destination_alpha == gr.BLEND_ONE else gr.BLEND_ZERO
    mode = with_blend(shadow_of(glide, sst.ALPHA_MODE), source, destination, source_alpha, destination_alpha)
    set_register(glide, sst.ALPHA_MODE, mode)


@native
def grAlphaTestFunction(glide: pointer[Glide], function: u32) -> void:
    test = 0 if function == gr.COMPARE_ALWAYS else sst.ALPHA_MODE_TEST | field_bits(sst.ALPHA_MODE_FUNCTION, function)
    set_bits(glide, sst.ALPHA_MODE, sst.ALPHA_MODE_TEST | sst.ALPHA_MODE_FUNCTION, test)


@native
def grAlphaTestReferenceValue(glide: pointer[Glide], value: u32) -> void:
    set_field(glide, sst.ALPHA_MODE, sst.ALPHA_MODE_REFERENCE, value)


@native
def grAlphaControlsITRGBLighting(glide: pointer[Glide], enable: bint) -> void:
    set_field(glide, sst.FBZ_COLOR_PATH, sst.FBZ_COLOR_PATH_LOCAL_OVERRIDE, enable)


@native
def grChromakeyMode(glide: pointer[Glide], mode: u32) -> void:
    set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_CHROMA_KEY, mode == gr.CHROMAKEY_MODE_ENABLE)


@native
def chroma_range_fields(glide: pointer[Glide], high: u32, match: u32) -> u32:
    return argb(glide, high) & 0xFFFFFF | (match & 0xF) << 24


@native
def grChromakeyValue(glide: pointer[Glide], color: u32) -> void:
    set_register(glide, sst.CHROMA_KEY, argb(glide, color))
    if has_extension(glide, cards.EXTENSION_CHROMARANGE):
        limit = chroma_range_fields(glide, glide.state.chroma_high, glide.state.chroma_match)
        set_bits(glide, sst.CHROMA_RANGE, ~sst.CHROMA_RANGE_ENABLE, limit)


@native
def grConstantColorValue(glide: pointer[Glide], color: u32) -> void:
    set_register(glide, sst.COLOR0, argb(glide, color))
    set_register(glide, sst.COLOR1, argb(glide, color))


@native
def grFogColorValue(glide: pointer[Glide], color: u32) -> void:
    set_register(glide, sst.FOG_COLOR, argb(glide, color))


@native
def grColorMask(glide: pointer[Glide], rgb: bint, alpha: bint) -> void:
    mask: u32 = sst.FBZ_MODE_WRITE_COLOR
    alpha_bits: u32 = sst.FBZ_MODE_WRITE_AUX | sst.FBZ_MODE_ALPHA_PLANES
    if has_glide3_rule(glide, cards.DRIVER_RULE_DEPTH_MASK_FIRST):
        # Glide 3 has just replayed grDepthMask, so the bit is its argument.
        depth_mask = has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_WRITE_AUX)
        mask |= sst.FBZ_MODE_ALPHA_PLANES if depth_mask else alpha_bits
        alpha = alpha and not depth_mask
    elif not has_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_TEST) and not glide.screen.triple_buffered:
        mask |= alpha_bits
    set_bits(glide, sst.FBZ_MODE, mask, field_bits(sst.FBZ_MODE_WRITE_COLOR, rgb) | (alpha_bits if alpha else 0))


@native
def grDepthMask(glide: pointer[Glide], enable: bint) -> void:
    set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_WRITE_AUX, enable)


@native
def grDepthBufferFunction(glide: pointer[Glide], function: u32) -> void:
    set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_DEPTH_FUNCTION, function)


@native
def grDepthBufferMode(glide: pointer[Glide], mode: u32) -> void:
    bits: u32 = 0
    if mode in (gr.DEPTH_BUFFER_MODE_ZBUFFER, gr.DEPTH_BUFFER_MODE_WBUFFER):
        bits = sst.FBZ_MODE_DEPTH_TEST | sst.FBZ_MODE_DEPTH_BIAS
    elif mode in (gr.DEPTH_BUFFER_MODE_ZBUFFER_COMPARE_TO_BIAS, gr.DEPTH_BUFFER_MODE_WBUFFER_COMPARE_TO_BIAS):
        bits = sst.FBZ_MODE_DEPTH_TEST | sst.FBZ_MODE_CONSTANT_DEPTH
    if mode in (gr.DEPTH_BUFFER_MODE_WBUFFER, gr.DEPTH_BUFFER_MODE_WBUFFER_COMPARE_TO_BIAS):
        bits |= sst.FBZ_MODE_W_BUFFER
    mask = sst.FBZ_MODE_W_BUFFER | sst.FBZ_MODE_DEPTH_TEST | sst.FBZ_MODE_DEPTH_BIAS | sst.FBZ_MODE_CONSTANT_DEPTH
    set_bits(glide, sst.FBZ_MODE, mask, bits)
    glide.parameters.stale = True


@native
def grDepthBiasLevel(glide: pointer[Glide], level: u32) -> void:
    set_field(glide, sst.ZA_COLOR, sst.ZA_COLOR_DEPTH, level)


@native
def grDitherMode(glide: pointer[Glide], mode: u32) -> void:
    if mode == gr.DITHER_MODE_4x4 and has_glide3_rule(glide, cards.DRIVER_RULE_ONLY_2X2_DITHER):
        mode = gr.DITHER_MODE_2x2
    bits: u32 = 0
    if mode == gr.DITHER_MODE_2x2:
        bits = sst.FBZ_MODE_DITHER | sst.FBZ_MODE_DITHER_2X2
    elif mode == gr.DITHER_MODE_4x4:
        bits = sst.FBZ_MODE_DITHER | sst.FBZ_MODE_DITHER_SUBTRACT
    set_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_DITHER | sst.FBZ_MODE_DITHER_2X2 | sst.FBZ_MODE_DITHER_SUBTRACT, bits)


@native
def grStippleMode(glide: pointer[Glide], mode: u32) -> void:
    bits = field_bits(sst.FBZ_MODE_STIPPLE, mode in (gr.STIPPLE_MODE_PATTERN, gr.STIPPLE_MODE_ROTATE))
    bits |= field_bits(sst.FBZ_MODE_STIPPLE_PATTERN, mode == gr.STIPPLE_MODE_PATTERN)
    set_bits(glide, sst.FBZ_MODE, sst.FBZ_MODE_STIPPLE | sst.FBZ_MODE_STIPPLE_PATTERN, bits)


@native
def grStipplePattern(glide: pointer[Glide], pattern: u32) -> void:
    set_register(glide, sst.STIPPLE, pattern)


@native
def glide2_fog_source(glide: pointer[Glide], source: u32) -> u32:
    """Translates the low byte of a fog mode. Glide 3's two other sources each need an extension."""
    if glide.api == 3 and source == gr.FOG_MODE3_WITH_TABLE_ON_FOGCOORD_EXT:
        return gr.FOG_MODE_WITH_TABLE if has_extension(glide, cards.EXTENSION_FOGCOORD) else gr.FOG_MODE_DISABLE
    if source == gr.FOG_MODE3_WITH_ITERATED_ALPHA_EXT and has_extension(glide, cards.EXTENSION_FOGALPHA):
        return gr.FOG_MODE_WITH_ITERATED_ALPHA
    return source


@native
def grFogMode(glide: pointer[Glide], mode: u32) -> void:
    source = glide2_fog_source(glide, mode & 0xFF)
    bits: u32 = 0
    if source == gr.FOG_MODE_WITH_ITERATED_ALPHA:
        bits = sst.FOG_MODE_ENABLE | field_bits(sst.FOG_MODE_SOURCE, sst.FOG_SOURCE_ALPHA)
    elif source == gr.FOG_MODE_WITH_TABLE:
        bits = sst.FOG_MODE_ENABLE | field_bits(sst.FOG_MODE_SOURCE, sst.FOG_SOURCE_TABLE)
    elif source == gr.FOG_MODE_WITH_ITERATED_Z:
        bits = sst.FOG_MODE_ENABLE | field_bits(sst.FOG_MODE_SOURCE, sst.FOG_SOURCE_Z)
    bits |= field_bits(sst.FOG_MODE_ZERO_COLOR, mode & gr.FOG_MODE_MULT2 != 0)
    bits |= field_bits(sst.FOG_MODE_ZERO_FOG, mode & gr.FOG_MODE_ADD2 != 0)
    bits |= field_bits(sst.FOG_MODE_DITHER, has_feature(glide, cards.FEATURE_FOG_DITHER))
    set_register(glide, sst.FOG_MODE, bits)
    glide.parameters.stale = True


@native
def grRenderBuffer(glide: pointer[Glide], buffer: u32) -> void:
    set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_DRAW_BUFFER, buffer != gr.BUFFER_FRONTBUFFER)


@native
def grSstOrigin(glide: pointer[Glide], origin: u32) -> void:
    set_field(glide, sst.FBZ_MODE, sst.FBZ_MODE_FLIP_Y, origin == gr.ORIGIN_LOWER_LEFT)


@native
def clip_range(low: u32, high: u32, size: u32) -> u32:
    high = min(high, size)
    return min(low, high) << 16 | high


@native
def grClipWindow(glide: pointer[Glide], min_x: u32, min_y: u32, max_x: u32, max_y: u32) -> void:
    set_register(glide, sst.CLIP_LEFT_RIGHT, clip_range(min_x, max_x, glide.screen.width))
    set_register(glide, sst.CLIP_LOW_HIGH, clip_range(min_y, max_y, glide.screen.height))
    glide.state.clip_low = Point(min_x, min_y)
    glide.state.clip_high = Point(max_x, max_y)


@native
def grLfbWriteColorFormat(glide: pointer[Glide], order: u32) -> void:
    set_field(glide, sst.LFB_MODE, sst.LFB_MODE_CHANNEL_ORDER, order)


@native
def grLfbWriteColorSwizzle(glide: pointer[Glide], reverse_bytes: bint, swap_halves: bint) -> void:
    if has_glide3_rule(glide, cards.DRIVER_RULE_EXCHANGED_SWIZZLE):
        reverse_bytes, swap_halves = swap_halves, reverse_bytes
    bits = field_bits(sst.LFB_MODE_WRITE_REVERSE_BYTES, reverse_bytes) | field_bits(
        sst.LFB_MODE_WRITE_SWAP_HALVES, swap_halves
    )
    set_bits(glide, sst.LFB_MODE, sst.LFB_MODE_WRITE_REVERSE_BYTES | sst.LFB_MODE_WRITE_SWAP_HALVES, bits)


@native
def grCullMode(glide: pointer[Glide], mode: u32) -> void:
    glide.state.cull_mode = mode


@native
def grHints(glide: pointer[Glide], kind: u32, mask: u32) -> void:
    if kind == gr.HINT_STWHINT:
        glide.state.stw_hint = mask
        glide.parameters.stale = True
    elif kind == gr.HINT_ALLOW_MIPMAP_DITHER:
        glide.state.lod_dither_allowed = mask != 0
    elif kind == gr.HINT_ENABLE_UMA:
        unify_textures(glide, mask != 0)
