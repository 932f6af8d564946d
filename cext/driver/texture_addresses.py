"""Where a texture's levels lie in a TMU's memory (section 8.1; cards.md, section 6)."""

from .arguments import TexInfo
from .c import bint, cards, cast, gr, lengths, native, pointer, sst, text, u32, void
from .card import has_feature
from .memory_map import tmu_bytes, tmu_origin
from .shadow_registers import field_bits
from .state import Glide
from .status import ignore
from .texture_types import Chain, TextureSpan

UNPADDED_ALIGNMENT = 16


@native
def make_chain(glide: pointer[Glide], small: u32, large: u32, aspect: u32, texel_format: u32, mask: u32) -> Chain:
    """Takes the levels and the aspect ratio as the program's version of Glide numbers them."""
    small, large = lengths.glide2_level(glide.api, small), lengths.glide2_level(glide.api, large)
    return Chain(small, large, lengths.glide2_aspect(glide.api, aspect), texel_format, mask)


@native
def chain_of(glide: pointer[Glide], info: pointer[TexInfo], mask: u32) -> Chain:
    return make_chain(glide, info.small, info.large, info.aspect, info.format, mask)


@native
def is_in_range(chain: Chain) -> bint:
    return max(chain.small, chain.large) <= lengths.SMALLEST_LEVEL and lengths.is_level(0, chain.aspect, chain.format)


@native
def check_chain(glide: pointer[Glide], chain: Chain, argument: text) -> bint:
    """Ignores the call if the chain cannot exist. Levels in the wrong order are an error only for a strict driver."""
    if not is_in_range(chain):
        return ignore(glide, argument, "has a level, an aspect ratio or a format that does not exist")
    if glide.strict and chain.small < chain.large:
        return ignore(glide, argument, "makes the smallest level larger than the largest")
    return True


@native
def has_level(chain: Chain, level: u32) -> bint:
    return chain.mask >> (level & 1) & 1


@native
def level_bytes(chain: Chain, first: u32, end: u32, padded: bint) -> u32:
    """Returns the texture memory that the chain's levels take, from `first` up to but not including `end`."""
    least_side: u32 = 2 if padded else 1
    texels: u32 = 0
    for level in range(first, end):
        if has_level(chain, level):
            width, height = lengths.level_width(level, chain.aspect), lengths.level_height(level, chain.aspect)
            texels += max(width, least_side) * max(height, least_side)
    return texels * lengths.texel_bytes(chain.format)


@native
def pads_levels(glide: pointer[Glide]) -> bint:
    return has_feature(glide, cards.FEATURE_UNPADDED_LEVELS) == (glide.screen.other_padding != 0)


@native
def align_down(glide: pointer[Glide], size: u32) -> u32:
    return size & ~(glide.card.driver.texture_alignment - 1)


@native
def bytes_needed(glide: pointer[Glide], chain: Chain, large: u32, small: u32) -> u32:
    # 3dfx's drivers count a split chain as padded, even for a chip that does not pad it.
    padded: bint = pads_levels(glide) or chain.mask != gr.LEVEL_MASK_BOTH
    return align_down(glide, level_bytes(chain, large, small + 1, padded) + glide.card.driver.texture_alignment - 1)


@native
def level_offset(glide: pointer[Glide], chain: Chain) -> u32:
    """The chip places the first level after all the larger ones, even though they are not loaded."""
    offset = level_bytes(chain, 0, chain.large, pads_levels(glide))
    return offset if pads_levels(glide) else offset & ~(UNPADDED_ALIGNMENT - 1)


@native
def encode_base(glide: pointer[Glide], tmu: u32, base_address: u32) -> u32:
    return cast(u32, tmu_origin(glide, tmu) + base_address) >> 3


@native
def base_register(glide: pointer[Glide], tmu: u32, chain: Chain, start: u32) -> u32:
    return encode_base(glide, tmu, start - level_offset(glide, chain))


@native
def record_span(glide: pointer[Glide], tmu: u32, start: u32, size: u32) -> void:
    """The Python API's texture cache keeps clear of the memory that the program uses itself."""
    glide.texture_span = TextureSpan(glide.index, tmu, start, start + min(size, ~start))


@native
def crosses_boundary(start: u32, size: u32, boundary: u32) -> bint:
    return start < boundary < cast(u32, start + size)


@native
def shape_fields(chain: Chain) -> u32:
    wide: bint = chain.aspect < lengths.SQUARE_ASPECT
    ratio_log2 = lengths.SQUARE_ASPECT - chain.aspect if wide else chain.aspect - lengths.SQUARE_ASPECT
    return (
        field_bits(sst.T_LOD_ASPECT, ratio_log2)
        | field_bits(sst.T_LOD_S_IS_WIDER, wide)
        | field_bits(sst.T_LOD_SPLIT, chain.mask != gr.LEVEL_MASK_BOTH)
        | field_bits(sst.T_LOD_ODD, chain.mask == gr.LEVEL_MASK_ODD)
    )


@native
def range_fields(mipmap_mode: u32, large: u32, small: u32) -> u32:
    last = large if mipmap_mode == gr.MIP_MAP_MODE_DISABLE else small
    return field_bits(sst.T_LOD_MIN, 4 * large) | field_bits(sst.T_LOD_MAX, 4 * last)


@native
def grTexMinAddress(glide: pointer[Glide], tmu: u32) -> u32:
    return 0


@native
def grTexMaxAddress(glide: pointer[Glide], tmu: u32) -> u32:
    return tmu_bytes(glide) - glide.card.driver.texture_alignment


@native
def grTexCalcMemRequired(glide: pointer[Glide], small: u32, large: u32, aspect: u32, texel_format: u32) -> u32:
    chain = make_chain(glide, small, large, aspect, texel_format, gr.LEVEL_MASK_BOTH)
    return bytes_needed(glide, chain, chain.large, chain.small) if check_chain(glide, chain, "small_lod") else 0


@native
def grTexTextureMemRequired(glide: pointer[Glide], mask: u32, info: pointer[TexInfo]) -> u32:
    chain = chain_of(glide, info, mask)
    return bytes_needed(glide, chain, chain.large, chain.small) if check_chain(glide, chain, "info") else 0
