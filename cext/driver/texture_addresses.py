"""Where a texture's levels lie in a TMU's memory (section 8.1)."""

from .arguments import TexInfo
from .c import bint, cast, gr, lengths, native, pointer, sst, text, u32
from .shadow_registers import field_bits
from .state import MEMORY_BYTES, Glide
from .status import ignore
from .texture_types import Chain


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
def level_bytes(chain: Chain, first: u32, end: u32) -> u32:
    """The bytes of texture memory under the held levels from `first` up to, but without, `end`."""
    texels: u32 = 0
    for level in range(first, end):
        if has_level(chain, level):
            width, height = lengths.level_width(level, chain.aspect), lengths.level_height(level, chain.aspect)
            texels += max(width, 2) * max(height, 2)
    return texels * lengths.texel_bytes(chain.format)


@native
def bytes_needed(chain: Chain, large: u32, small: u32) -> u32:
    return level_bytes(chain, large, small + 1) + 7 & ~7


@native
def level_offset(chain: Chain) -> u32:
    """The chip places the first level after all the larger ones, even though they are not loaded."""
    return level_bytes(chain, 0, chain.large)


@native
def base_register(chain: Chain, start: u32) -> u32:
    return cast(u32, start - level_offset(chain)) >> 3


@native
def crosses_boundary(start: u32, size: u32) -> bint:
    return start < MEMORY_BYTES >> 1 < cast(u32, start + size)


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
    return MEMORY_BYTES - 8


@native
def grTexCalcMemRequired(glide: pointer[Glide], small: u32, large: u32, aspect: u32, texel_format: u32) -> u32:
    chain = make_chain(glide, small, large, aspect, texel_format, gr.LEVEL_MASK_BOTH)
    return bytes_needed(chain, chain.large, chain.small) if check_chain(glide, chain, "small_lod") else 0


@native
def grTexTextureMemRequired(glide: pointer[Glide], mask: u32, info: pointer[TexInfo]) -> u32:
    chain = chain_of(glide, info, mask)
    return bytes_needed(chain, chain.large, chain.small) if check_chain(glide, chain, "info") else 0
