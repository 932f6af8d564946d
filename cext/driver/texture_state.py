"""A TMU's sampling state (section 8.3)."""

from .arguments import TexInfo
from .c import FULL, bint, cast, f32, gr, lengths, native, pointer, sst, u32, void
from .floats import truncate
from .shadow_registers import field_bits, set_tmu_bits, set_tmu_field, set_tmu_register, tmu_shadow, tmu_state
from .state import TMU_COUNT, Glide
from .status import report
from .texture_addresses import base_register, chain_of, check_chain, range_fields, shape_fields
from .texture_types import Chain


@native
def apply_odd_rule(glide: pointer[Glide], tmu: u32) -> void:
    """The odd rule selects the odd levels for the second pass of two-pass trilinear filtering."""
    mode = tmu_shadow(glide, tmu, sst.TEXTURE_MODE)
    required: u32 = sst.TEXTURE_MODE_TRILINEAR | sst.TEXTURE_MODE_RGB_ZERO_OTHER
    any_of = sst.TEXTURE_MODE_RGB_SUBTRACT_LOCAL | sst.TEXTURE_MODE_RGB_ADD_LOCAL
    any_of |= field_bits(sst.TEXTURE_MODE_RGB_FACTOR, 0b101)
    odd_pass: bint = mode & (required | sst.TEXTURE_MODE_RGB_REVERSE_BLEND) == required and mode & any_of != 0
    set_tmu_field(glide, tmu, sst.T_LOD, sst.T_LOD_ODD, odd_pass or tmu_state(glide, tmu).mask == gr.LEVEL_MASK_ODD)


@native
def record_levels(glide: pointer[Glide], tmu: u32, chain: Chain) -> void:
    state = tmu_state(glide, tmu)
    state.small, state.large, state.mask = chain.small, chain.large, chain.mask


@native
def format_fields(chain: Chain) -> u32:
    perspective: u32 = sst.TEXTURE_MODE_PERSPECTIVE | sst.TEXTURE_MODE_CLAMP_NEGATIVE_W
    return perspective | field_bits(sst.TEXTURE_MODE_FORMAT, chain.format)


@native
def filter_fields(minify: u32, magnify: u32) -> u32:
    bits = field_bits(sst.TEXTURE_MODE_BILINEAR_MINIFY, minify == gr.TEXTURE_FILTER_BILINEAR)
    return bits | field_bits(sst.TEXTURE_MODE_BILINEAR_MAGNIFY, magnify == gr.TEXTURE_FILTER_BILINEAR)


@native
def clamp_fields(s: u32, t: u32) -> u32:
    bits = field_bits(sst.TEXTURE_MODE_CLAMP_S, s == gr.TEXTURE_CLAMP_CLAMP)
    return bits | field_bits(sst.TEXTURE_MODE_CLAMP_T, t == gr.TEXTURE_CLAMP_CLAMP)


@native
def bias_in_quarters(bias: f32) -> u32:
    rounded: f32 = bias + cast(f32, 0.125)
    return truncate(rounded * cast(f32, 4)) & 63


@native
def grTexSource(glide: pointer[Glide], tmu: u32, start: u32, mask: u32, info: pointer[TexInfo]) -> void:
    chain = chain_of(glide, info, mask)
    if not check_chain(glide, chain, "info"):
        return
    record_levels(glide, tmu, chain)
    state = tmu_state(glide, tmu)
    state.scale_s, state.scale_t = lengths.level_width(0, chain.aspect), lengths.level_height(0, chain.aspect)
    set_tmu_register(glide, tmu, sst.TEX_BASE, base_register(chain, start))
    replaced: u32 = sst.TEXTURE_MODE_FORMAT | sst.TEXTURE_MODE_PERSPECTIVE | sst.TEXTURE_MODE_CLAMP_NEGATIVE_W
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, replaced, format_fields(chain))
    lod = shape_fields(chain) | range_fields(state.mipmap_mode, chain.large, chain.small)
    set_tmu_bits(glide, tmu, sst.T_LOD, ~(sst.T_LOD_BIAS | sst.T_LOD_MULTIBASE), lod)


@native
def grTexMipMapMode(glide: pointer[Glide], tmu: u32, mode: u32, blend: bint) -> void:
    if mode > gr.MIP_MAP_MODE_NEAREST_DITHER:
        report(glide, "mode", "is not a mip-map mode")
        return
    state = tmu_state(glide, tmu)
    state.mipmap_mode = mode
    dither: bint = mode == gr.MIP_MAP_MODE_NEAREST_DITHER and glide.state.lod_dither_allowed
    bits = field_bits(sst.TEXTURE_MODE_TRILINEAR, blend) | field_bits(sst.TEXTURE_MODE_LOD_DITHER, dither)
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_TRILINEAR | sst.TEXTURE_MODE_LOD_DITHER, bits)
    set_tmu_bits(glide, tmu, sst.T_LOD, sst.T_LOD_MIN | sst.T_LOD_MAX, range_fields(mode, state.large, state.small))
    apply_odd_rule(glide, tmu)


@native
def grTexFilterMode(glide: pointer[Glide], tmu: u32, minify: u32, magnify: u32) -> void:
    both = sst.TEXTURE_MODE_BILINEAR_MINIFY | sst.TEXTURE_MODE_BILINEAR_MAGNIFY
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, both, filter_fields(minify, magnify))


@native
def grTexClampMode(glide: pointer[Glide], tmu: u32, s: u32, t: u32) -> void:
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_CLAMP_S | sst.TEXTURE_MODE_CLAMP_T, clamp_fields(s, t))


@native
def grTexLodBiasValue(glide: pointer[Glide], tmu: u32, bias: f32) -> void:
    set_tmu_field(glide, tmu, sst.T_LOD, sst.T_LOD_BIAS, bias_in_quarters(bias))


@native
def grTexDetailControl(glide: pointer[Glide], tmu: u32, bias: u32, scale: u32, maximum: f32) -> void:
    detail = field_bits(sst.T_DETAIL_BIAS, bias) | field_bits(sst.T_DETAIL_SHIFT, scale)
    set_tmu_register(glide, tmu, sst.T_DETAIL, detail | field_bits(sst.T_DETAIL_MAX, truncate(maximum * FULL)))


@native
def grTexNCCTable(glide: pointer[Glide], tmu: u32, table: u32) -> void:
    set_tmu_field(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_NCC_TABLE, table != 0)


@native
def grTexNCCTable3(glide: pointer[Glide], table: u32) -> void:
    for tmu in range(TMU_COUNT):
        grTexNCCTable(glide, tmu, table)


@native
def grTexMultibase(glide: pointer[Glide], tmu: u32, enable: bint) -> void:
    set_tmu_field(glide, tmu, sst.T_LOD, sst.T_LOD_MULTIBASE, enable)


@native
def grTexMultibaseAddress(
    glide: pointer[Glide], tmu: u32, base: u32, start: u32, mask: u32, info: pointer[TexInfo]
) -> void:
    chain = chain_of(glide, info, mask)
    chain.large = base if glide.api == 2 else gr.TEXTURE_BASE3_256 - base
    chain.small = lengths.SMALLEST_LEVEL
    if check_chain(glide, chain, "info"):
        set_tmu_register(glide, tmu, sst.TEX_BASE + 4 * chain.large, base_register(chain, start))
