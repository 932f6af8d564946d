"""Chooses the even or the odd levels for trilinear filtering (section 8.3; cards.md, section 5)."""

from .c import bint, cards, fields, gr, native, pointer, sst, u32, void
from .card import has_feature
from .shadow_registers import field_bits, set_tmu_field, tmu_shadow, tmu_state
from .state import Glide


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
def is_trilinear(glide: pointer[Glide], tmu: u32) -> bint:
    return tmu_shadow(glide, tmu, sst.TEXTURE_MODE) & sst.TEXTURE_MODE_TRILINEAR != 0


@native
def blends_by_lod(texture_mode: u32) -> bint:
    return fields.field(texture_mode, sst.TEXTURE_MODE_RGB_FACTOR) == sst.FACTOR_TEXTURE_RGB_OR_LOD


@native
def takes_odd_levels(glide: pointer[Glide], tmu: u32) -> bint:
    first = tmu_shadow(glide, 0, sst.TEXTURE_MODE)
    if tmu == 1 and is_trilinear(glide, 0) and blends_by_lod(first) and not first & sst.TEXTURE_MODE_RGB_ZERO_OTHER:
        return tmu_shadow(glide, 0, sst.T_LOD) & sst.T_LOD_ODD == 0
    mode = tmu_shadow(glide, tmu, sst.TEXTURE_MODE)
    return blends_by_lod(mode) and not mode & sst.TEXTURE_MODE_RGB_REVERSE_BLEND


@native
def choose_trilinear_levels(glide: pointer[Glide]) -> void:
    """Sets `lod_odd` on each TMU that filters between the levels of a whole chain. TMU 1's choice follows TMU 0's."""
    if has_feature(glide, cards.FEATURE_WHOLE_CHAIN_TRILINEAR):
        for tmu in range(glide.card.tmus):
            if is_trilinear(glide, tmu) and tmu_state(glide, tmu).mask == gr.LEVEL_MASK_BOTH:
                set_tmu_field(glide, tmu, sst.T_LOD, sst.T_LOD_ODD, takes_odd_levels(glide, tmu))
