"""The combine units' presets (section 4)."""

from .c import Struct, bint, gr, native, pointer, u32, void
from .combine import grAlphaCombine, grColorCombine, grTexCombine, load_flat_iterators
from .state import Glide
from .status import report_fatal


class Preset(Struct):
    function: u32
    factor: u32
    local: u32
    other: u32


@native
def texture_with(function: u32, factor: u32, local: u32) -> Preset:
    return Preset(function, factor, local, gr.COMBINE_OTHER_TEXTURE)


@native
def color_preset(name: u32) -> Preset:
    constant: u32 = gr.COMBINE_LOCAL_CONSTANT
    iterated: u32 = gr.COMBINE_LOCAL_ITERATED
    if name in (gr.COLOR_COMBINE_ZERO, gr.COLOR_COMBINE_ONE):
        return Preset(gr.COMBINE_FUNCTION_ZERO, gr.COMBINE_FACTOR_ZERO, constant, gr.COMBINE_OTHER_CONSTANT)
    if name == gr.COLOR_COMBINE_CCRGB:
        return Preset(gr.COMBINE_FUNCTION_LOCAL, gr.COMBINE_FACTOR_ZERO, constant, gr.COMBINE_OTHER_CONSTANT)
    if name in (gr.COLOR_COMBINE_ITRGB, gr.COLOR_COMBINE_ITRGB_DELTA0):
        return Preset(gr.COMBINE_FUNCTION_LOCAL, gr.COMBINE_FACTOR_ZERO, iterated, gr.COMBINE_OTHER_CONSTANT)
    if name == gr.COLOR_COMBINE_DECAL_TEXTURE:
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_ONE, constant)
    if name == gr.COLOR_COMBINE_TEXTURE_TIMES_CCRGB:
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_LOCAL, constant)
    if name in (gr.COLOR_COMBINE_TEXTURE_TIMES_ITRGB, gr.COLOR_COMBINE_TEXTURE_TIMES_ITRGB_DELTA0):
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_LOCAL, iterated)
    if name in (gr.COLOR_COMBINE_TEXTURE_TIMES_ITRGB_ADD_ALPHA, gr.COLOR_COMBINE_DIFF_SPEC_B):
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL_ALPHA, gr.COMBINE_FACTOR_LOCAL, iterated)
    if name == gr.COLOR_COMBINE_TEXTURE_TIMES_ALPHA:
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_LOCAL_ALPHA, constant)
    if name in (gr.COLOR_COMBINE_TEXTURE_TIMES_ALPHA_ADD_ITRGB, gr.COLOR_COMBINE_DIFF_SPEC_A):
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL, gr.COMBINE_FACTOR_LOCAL_ALPHA, iterated)
    if name == gr.COLOR_COMBINE_TEXTURE_ADD_ITRGB:
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL, gr.COMBINE_FACTOR_ONE, iterated)
    if name == gr.COLOR_COMBINE_TEXTURE_SUB_ITRGB:
        return texture_with(gr.COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL, gr.COMBINE_FACTOR_ONE, iterated)
    return Preset(gr.COMBINE_FUNCTION_BLEND, gr.COMBINE_FACTOR_TEXTURE_ALPHA, constant, gr.COMBINE_OTHER_ITERATED)


@native
def guColorCombineFunction(glide: pointer[Glide], name: u32) -> void:
    preset = color_preset(name)
    grColorCombine(glide, preset.function, preset.factor, preset.local, preset.other, name == gr.COLOR_COMBINE_ONE)
    glide.state.flat = name in (gr.COLOR_COMBINE_ITRGB_DELTA0, gr.COLOR_COMBINE_TEXTURE_TIMES_ITRGB_DELTA0)
    if glide.state.flat:
        load_flat_iterators(glide)


@native
def guAlphaSource(glide: pointer[Glide], source: u32) -> void:
    color_preset_name: u32 = gr.COLOR_COMBINE_TEXTURE_TIMES_ITRGB
    if source == gr.ALPHA_SOURCE_CC_ALPHA:
        color_preset_name = gr.COLOR_COMBINE_CCRGB
    elif source == gr.ALPHA_SOURCE_ITERATED_ALPHA:
        color_preset_name = gr.COLOR_COMBINE_ITRGB
    elif source == gr.ALPHA_SOURCE_TEXTURE_ALPHA:
        color_preset_name = gr.COLOR_COMBINE_DECAL_TEXTURE
    preset = color_preset(color_preset_name)
    grAlphaCombine(glide, preset.function, preset.factor, preset.local, preset.other, False)


@native
def combine_both(glide: pointer[Glide], tmu: u32, function: u32, factor: u32, invert: bint = False) -> void:
    grTexCombine(glide, tmu, function, factor, function, factor, invert, invert)


@native
def guTexCombineFunction(glide: pointer[Glide], tmu: u32, name: u32) -> void:
    if name in (gr.TEXTURE_COMBINE_ZERO, gr.TEXTURE_COMBINE_ONE):
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_ZERO, gr.COMBINE_FACTOR_ZERO, name == gr.TEXTURE_COMBINE_ONE)
    elif name == gr.TEXTURE_COMBINE_DECAL:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_LOCAL, gr.COMBINE_FACTOR_ZERO)
    elif name == gr.TEXTURE_COMBINE_OTHER:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_ONE)
    elif name == gr.TEXTURE_COMBINE_ADD:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_SCALE_OTHER_ADD_LOCAL, gr.COMBINE_FACTOR_ONE)
    elif name == gr.TEXTURE_COMBINE_MULTIPLY:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_SCALE_OTHER, gr.COMBINE_FACTOR_LOCAL)
    elif name == gr.TEXTURE_COMBINE_SUBTRACT:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_SCALE_OTHER_MINUS_LOCAL, gr.COMBINE_FACTOR_ONE)
    elif name == gr.TEXTURE_COMBINE_DETAIL:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_BLEND, gr.COMBINE_FACTOR_ONE_MINUS_DETAIL_FACTOR)
    elif name == gr.TEXTURE_COMBINE_DETAIL_OTHER:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_BLEND, gr.COMBINE_FACTOR_DETAIL_FACTOR)
    elif name == gr.TEXTURE_COMBINE_TRILINEAR_ODD:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_BLEND, gr.COMBINE_FACTOR_ONE_MINUS_LOD_FRACTION)
    elif name == gr.TEXTURE_COMBINE_TRILINEAR_EVEN:
        combine_both(glide, tmu, gr.COMBINE_FUNCTION_BLEND, gr.COMBINE_FACTOR_LOD_FRACTION)
    else:
        report_fatal(glide, "function", "is not a preset")


@native
def grTexCombineFunction(glide: pointer[Glide], tmu: u32, name: u32) -> void:
    guTexCombineFunction(glide, tmu, name)
