"""A TMU's sampling state (section 8.3)."""

from .arguments import TexInfo
from .c import FULL, bint, cards, cast, f32, gr, lengths, native, pointer, sst, u32, void
from .card import has_extension, has_rule
from .floats import truncate
from .shadow_registers import field_bits, set_tmu_bits, set_tmu_field, set_tmu_register, tmu_state
from .state import Glide
from .status import report
from .texture_addresses import base_register, chain_of, check_chain, range_fields, shape_fields
from .texture_types import Chain
from .trilinear import apply_odd_rule, choose_trilinear_levels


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
    set_tmu_register(glide, tmu, sst.TEX_BASE, base_register(glide, tmu, chain, start))
    if chain.format == gr.TEXTURE_FORMAT_P_8 and glide.has_alpha_palette:
        chain.format = sst.TEXEL_FORMAT_P8_6666
    replaced: u32 = sst.TEXTURE_MODE_FORMAT | sst.TEXTURE_MODE_PERSPECTIVE | sst.TEXTURE_MODE_CLAMP_NEGATIVE_W
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, replaced, format_fields(chain))
    lod = shape_fields(chain) | range_fields(state.mipmap_mode, chain.large, chain.small)
    kept: u32 = sst.T_LOD_BIAS | sst.T_LOD_MULTIBASE | sst.T_LOD_MIRROR_S | sst.T_LOD_MIRROR_T
    set_tmu_bits(glide, tmu, sst.T_LOD, ~kept, lod)
    choose_trilinear_levels(glide)


@native
def grTexMipMapMode(glide: pointer[Glide], tmu: u32, mode: u32, blend: bint) -> void:
    if mode > gr.MIP_MAP_MODE_NEAREST_DITHER:
        report(glide, "mode", "is not a mip-map mode")
        return
    state = tmu_state(glide, tmu)
    state.mipmap_mode = mode
    dither: bint = mode == gr.MIP_MAP_MODE_NEAREST_DITHER and glide.state.lod_dither_allowed
    if blend and has_rule(glide, cards.DRIVER_RULE_UNDITHERED_TRILINEAR):
        dither = False
    bits = field_bits(sst.TEXTURE_MODE_TRILINEAR, blend) | field_bits(sst.TEXTURE_MODE_LOD_DITHER, dither)
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_TRILINEAR | sst.TEXTURE_MODE_LOD_DITHER, bits)
    set_tmu_bits(glide, tmu, sst.T_LOD, sst.T_LOD_MIN | sst.T_LOD_MAX, range_fields(mode, state.large, state.small))
    apply_odd_rule(glide, tmu)
    choose_trilinear_levels(glide)


@native
def grTexFilterMode(glide: pointer[Glide], tmu: u32, minify: u32, magnify: u32) -> void:
    both = sst.TEXTURE_MODE_BILINEAR_MINIFY | sst.TEXTURE_MODE_BILINEAR_MAGNIFY
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, both, filter_fields(minify, magnify))


@native
def grTexClampMode(glide: pointer[Glide], tmu: u32, s: u32, t: u32) -> void:
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, sst.TEXTURE_MODE_CLAMP_S | sst.TEXTURE_MODE_CLAMP_T, clamp_fields(s, t))
    if has_extension(glide, cards.EXTENSION_TEXMIRROR):
        mirror = field_bits(sst.T_LOD_MIRROR_S, s == gr.TEXTURE_CLAMP3_MIRROR_EXT)
        mirror |= field_bits(sst.T_LOD_MIRROR_T, t == gr.TEXTURE_CLAMP3_MIRROR_EXT)
        set_tmu_bits(glide, tmu, sst.T_LOD, sst.T_LOD_MIRROR_S | sst.T_LOD_MIRROR_T, mirror)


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
    for tmu in range(glide.card.tmus):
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
        set_tmu_register(glide, tmu, sst.TEX_BASE + 4 * chain.large, base_register(glide, tmu, chain, start))
