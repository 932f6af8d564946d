"""Where a texture's levels lie in a TMU's memory (section 8.1)."""

from .c import bint, cast, gr, lengths, native, pointer, sst, text, u32
from .copies import placed
from .outcome import ignore
from .state import MEMORY_BYTES, Chain, Glide, TexInfo


@native
def make_chain(glide: pointer[Glide], small: u32, large: u32, aspect: u32, texel_format: u32, mask: u32) -> Chain:
    """From the numbers of the program's version of Glide."""
    small, large = lengths.glide2_level(glide.api, small), lengths.glide2_level(glide.api, large)
    return Chain(small, large, lengths.glide2_aspect(glide.api, aspect), texel_format, mask)


@native
def chain_of(glide: pointer[Glide], info: pointer[TexInfo], mask: u32) -> Chain:
    return make_chain(glide, info.small, info.large, info.aspect, info.format, mask)


@native
def is_in_range(chain: Chain) -> bint:
    return max(chain.small, chain.large) <= lengths.SMALLEST_LEVEL and lengths.is_level(0, chain.aspect, chain.format)


@native
def is_sound(glide: pointer[Glide], chain: Chain, argument: text) -> bint:
    """If not, the call is ignored. Levels in the wrong order make an empty chain, which only a strict driver minds."""
    if not is_in_range(chain):
        return ignore(glide, argument, "has a level, an aspect ratio or a format that does not exist")
    if glide.strict and chain.small < chain.large:
        return ignore(glide, argument, "makes the smallest level larger than the largest")
    return True


@native
def is_held(chain: Chain, level: u32) -> bint:
    return chain.mask >> (level & 1) & 1


@native
def room(chain: Chain, first: u32, end: u32) -> u32:
    """The bytes of texture memory under the held levels from `first` up to, but without, `end`."""
    texels: u32 = 0
    for level in range(first, end):
        if is_held(chain, level):
            width, height = lengths.level_width(level, chain.aspect), lengths.level_height(level, chain.aspect)
            texels += max(width, 2) * max(height, 2)
    return texels * lengths.texel_bytes(chain.format)


@native
def need(chain: Chain, large: u32, small: u32) -> u32:
    return room(chain, large, small + 1) + 7 & ~7


@native
def skip(chain: Chain) -> u32:
    """The chip places a level after all the larger ones, whether or not they are there."""
    return room(chain, 0, chain.large)


@native
def base_register(chain: Chain, start: u32) -> u32:
    return cast(u32, start - skip(chain)) >> 3


@native
def straddles_banks(start: u32, size: u32) -> bint:
    return start < MEMORY_BYTES >> 1 < cast(u32, start + size)


@native
def shape_fields(chain: Chain) -> u32:
    wide: bint = chain.aspect < lengths.SQUARE_ASPECT
    ratio_log2 = lengths.SQUARE_ASPECT - chain.aspect if wide else chain.aspect - lengths.SQUARE_ASPECT
    return (
        placed(sst.T_LOD_ASPECT, ratio_log2)
        | placed(sst.T_LOD_S_IS_WIDER, wide)
        | placed(sst.T_LOD_SPLIT, chain.mask != gr.LEVEL_MASK_BOTH)
        | placed(sst.T_LOD_ODD, chain.mask == gr.LEVEL_MASK_ODD)
    )


@native
def range_fields(mipmap_mode: u32, large: u32, small: u32) -> u32:
    last = large if mipmap_mode == gr.MIP_MAP_MODE_DISABLE else small
    return placed(sst.T_LOD_MIN, 4 * large) | placed(sst.T_LOD_MAX, 4 * last)


@native
def grTexMinAddress(glide: pointer[Glide], tmu: u32) -> u32:
    return 0


@native
def grTexMaxAddress(glide: pointer[Glide], tmu: u32) -> u32:
    return MEMORY_BYTES - 8


@native
def grTexCalcMemRequired(glide: pointer[Glide], small: u32, large: u32, aspect: u32, texel_format: u32) -> u32:
    chain = make_chain(glide, small, large, aspect, texel_format, gr.LEVEL_MASK_BOTH)
    return need(chain, chain.large, chain.small) if is_sound(glide, chain, "small_lod") else 0


@native
def grTexTextureMemRequired(glide: pointer[Glide], mask: u32, info: pointer[TexInfo]) -> u32:
    chain = chain_of(glide, info, mask)
    return need(chain, chain.large, chain.small) if is_sound(glide, chain, "info") else 0
