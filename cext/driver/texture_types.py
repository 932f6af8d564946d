"""The structures that describe textures, and those of the guTex manager."""

from .c import Struct, array, array_ptr, bint, cards, i64, u8, u32

MIPMAP_COUNT = 1024
NULL_HANDLE = 0xFFFFFFFF


class Chain(Struct):
    """A texture's levels, in Glide 2's numbers."""

    small: u32
    large: u32
    aspect: u32
    format: u32
    mask: u32


class TextureSpan(Struct):
    """The texture memory that a download or an allocation took."""

    call_index: i64
    tmu: u32
    start: u32
    end: u32


class WordBuffer(Struct):
    """A scratch buffer for one row of texels, or for a palette."""

    words: array_ptr[u32] = array(256)


class MipMap(Struct):
    """A record of the texture manager."""

    valid: bint
    tmu: u32
    chain: Chain
    width: u32
    height: u32
    mipmap_mode: u32
    s_clamp: u32
    t_clamp: u32
    min_filter: u32
    mag_filter: u32
    lod_bias: u32
    trilinear: bint
    base_address: u32
    texture_mode: u32
    t_lod: u32
    ncc_table: array_ptr[u8] = array(112)


class ManagedMemory(Struct):
    """The texture manager's state for one TMU."""

    top: u32
    ncc_owners: array_ptr[u32] = array(2)
    next_ncc: u32


class TextureManager(Struct):
    count: u32
    pools: array_ptr[ManagedMemory] = array(cards.MAX_TMUS)
    mipmaps: array_ptr[MipMap] = array(MIPMAP_COUNT)
    multipass_handles: array_ptr[u32] = array(2)
    multipass_mode: u32
