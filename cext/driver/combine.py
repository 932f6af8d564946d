"""The four combine units, and flat mode (section 4)."""

from .c import bint, cards, f32, fields, gr, native, pointer, sst, u32, void
from .card import has_rule
from .shadow_registers import field_bits, send_float, set_register, set_tmu_register, shadow_of, tmu_shadow, tmu_state
from .state import Glide
from .trilinear import apply_odd_rule, choose_trilinear_levels

UNIT_BITS = 0x1FF


@native
def combine_unit_bits(function: u32, factor: u32, invert: bint) -> u32:
    """Returns the nine bits that program a combine unit."""
    zero: u32 = sst.COMBINER_ZERO_OTHER
    subtract: u32 = sst.COMBINER_SUBTRACT_LOCAL
    local: u32 = sst.COMBINER_ADD_LOCAL
    alpha: u32 = sst.COMBINER_ADD_LOCAL_ALPHA
    bits: u32 = 0
    if function == gr.COMBINE_FUNCTION_ZERO:
        bits = zero
    elif function == gr.COMBINE_FUNCTION_LOCAL:
        bits = zero | local
    elif function == gr.COMBINE_FUNCTION_LOCAL_ALPHA:
        bits = zero | alpha
    elif function == gr.COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL:
        bits = local
    elif function == gr.COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL_ALPHA:
        bits = alpha
    elif function == gr.COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL:
        bits = subtract
    elif function == gr.COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL:
        bits = subtract | local
    elif function == gr.COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL_ADD_LOCAL_ALPHA:
        bits = subtract | alpha
    elif function == gr.COMBINE_FUNCTION_SCALE_MINUS_LOCAL_ADD_LOCAL:
        bits = zero | subtract | local
    elif function == gr.COMBINE_FUNCTION_SCALE_MINUS_LOCAL_ADD_LOCAL_ALPHA:
        bits = zero | subtract | alpha
    return (
        bits
        | field_bits(sst.COMBINER_FACTOR, factor)
        | field_bits(sst.COMBINER_REVERSE_BLEND, factor & gr.COMBINE_FACTOR_ONE == 0)
        | field_bits(sst.COMBINER_INVERT, invert)
    )


@native
def with_unit(word: u32, lowest_bit: u32, bits: u32) -> u32:
    return fields.with_field(word, UNIT_BITS * lowest_bit, bits)


@native
def reads_texture(factor: u32, other: u32) -> bint:
    return other == gr.COMBINE_OTHER_TEXTURE or factor & 7 == gr.COMBINE_FACTOR_TEXTURE_ALPHA


@native
def set_color_path(glide: pointer[Glide], path: u32) -> void:
    textured = glide.state.color_textured or glide.state.alpha_textured
    set_register(glide, sst.FBZ_COLOR_PATH, fields.with_field(path, sst.FBZ_COLOR_PATH_TEXTURING, textured))
    glide.parameters.stale = True


@native
def grColorCombine(glide: pointer[Glide], function: u32, factor: u32, local: u32, other: u32, invert: bint) -> void:
    constant: bint = local == gr.COMBINE_LOCAL_CONSTANT
    glide.state.color_iterated = not constant or other == gr.COMBINE_OTHER_ITERATED
    glide.state.color_textured = reads_texture(factor, other) or (
        factor == gr.COMBINE_FACTOR_TEXTURE_RGB and has_rule(glide, cards.DRIVER_RULE_TEXTURE_RGB_FACTOR)
    )
    path = shadow_of(glide, sst.FBZ_COLOR_PATH)
    path = with_unit(path, sst.FBZ_COLOR_PATH_RGB_ZERO_OTHER, combine_unit_bits(function, factor, invert))
    path = fields.with_field(path, sst.FBZ_COLOR_PATH_LOCAL_RGB, constant)
    set_color_path(glide, fields.with_field(path, sst.FBZ_COLOR_PATH_OTHER_RGB, other))


@native
def grAlphaCombine(glide: pointer[Glide], function: u32, factor: u32, local: u32, other: u32, invert: bint) -> void:
    glide.state.alpha_iterated = local == gr.COMBINE_LOCAL_ITERATED or other == gr.COMBINE_OTHER_ITERATED
    glide.state.alpha_textured = reads_texture(factor, other)
    bits = combine_unit_bits(function, factor, invert)
    if bits & sst.COMBINER_ADD_LOCAL:
        bits ^= sst.COMBINER_ADD_LOCAL | sst.COMBINER_ADD_LOCAL_ALPHA
    path = with_unit(shadow_of(glide, sst.FBZ_COLOR_PATH), sst.FBZ_COLOR_PATH_ALPHA_ZERO_OTHER, bits)
    path = fields.with_field(path, sst.FBZ_COLOR_PATH_LOCAL_ALPHA, local)
    set_color_path(glide, fields.with_field(path, sst.FBZ_COLOR_PATH_OTHER_ALPHA, other))


@native
def reads_own_texel(bits: u32) -> bint:
    factor = fields.field(bits, sst.COMBINER_FACTOR)
    local = bits & (sst.COMBINER_SUBTRACT_LOCAL | sst.COMBINER_ADD_LOCAL | sst.COMBINER_ADD_LOCAL_ALPHA)
    return local != 0 or factor == sst.FACTOR_LOCAL or factor == sst.FACTOR_LOCAL_ALPHA


@native
def with_texture_units(texture_mode: u32, rgb: u32, alpha: u32) -> u32:
    texture_mode = with_unit(texture_mode, sst.TEXTURE_MODE_RGB_ZERO_OTHER, rgb)
    return with_unit(texture_mode, sst.TEXTURE_MODE_ALPHA_ZERO_OTHER, alpha)


@native
def grTexCombine(
    glide: pointer[Glide],
    tmu: u32,
    rgb_function: u32,
    rgb_factor: u32,
    alpha_function: u32,
    alpha_factor: u32,
    rgb_invert: bint,
    alpha_invert: bint,
) -> void:
    rgb = combine_unit_bits(rgb_function, rgb_factor, rgb_invert)
    alpha = combine_unit_bits(alpha_function, alpha_factor, alpha_invert)
    mode = with_texture_units(tmu_shadow(glide, tmu, sst.TEXTURE_MODE), rgb, alpha)
    set_tmu_register(glide, tmu, sst.TEXTURE_MODE, mode)
    apply_odd_rule(glide, tmu)
    choose_trilinear_levels(glide)
    tmu_state(glide, tmu).used = reads_own_texel(rgb) or reads_own_texel(alpha)
    glide.parameters.stale = True


@native
def send_flat_color(glide: pointer[Glide]) -> void:
    for channel in range(3):
        send_float(glide, sst.STARTS + 4 * channel, glide.state.flat_color[channel])


@native
def load_flat_iterators(glide: pointer[Glide]) -> void:
    send_flat_color(glide)
    for channel in range(3):
        send_float(glide, sst.STEPS_X + 4 * channel, 0)
        send_float(glide, sst.STEPS_Y + 4 * channel, 0)


@native
def grConstantColorValue4(glide: pointer[Glide], alpha: f32, red: f32, green: f32, blue: f32) -> void:
    glide.state.flat_color[0] = red
    glide.state.flat_color[1] = green
    glide.state.flat_color[2] = blue
    if glide.state.flat and glide.screen.is_open:
        send_flat_color(glide)
