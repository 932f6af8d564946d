"""The guTex memory manager (section 8.4)."""

from .arguments import Blob
from .c import NULL, address, bint, cards, cast, f32, gr, i32, lengths, libc, native, pointer, sizeof, sst, u32, void
from .combine import UNIT_BITS, with_texture_units
from .memory_map import tmu_bytes
from .palettes import load_ncc_table
from .shadow_registers import field_bits, set_tmu_bits, set_tmu_register, tmu_state
from .state import Glide
from .status import check_blob_size, ignore
from .texture_addresses import (
    bytes_needed,
    check_chain,
    crosses_boundary,
    encode_base,
    is_in_range,
    level_offset,
    range_fields,
    record_span,
    shape_fields,
)
from .texture_downloads import download_levels
from .texture_state import bias_in_quarters, clamp_fields, filter_fields, format_fields, record_levels
from .texture_types import MIPMAP_COUNT, NULL_HANDLE, Chain, MipMap
from .trilinear import choose_trilinear_levels

# The manager keeps textures from crossing this address, even on a card that would allow it.
MANAGER_BOUNDARY = 0x200000


@native
def find_mipmap(glide: pointer[Glide], handle: u32) -> pointer[MipMap]:
    """Returns null if the handle names no texture."""
    if handle < MIPMAP_COUNT:
        mipmap = address(glide.manager.mipmaps[handle])
        if mipmap.valid and mipmap.tmu < glide.card.tmus and is_in_range(mipmap.chain):
            return mipmap
    return cast(pointer[MipMap], NULL)


@native
def mipmap_argument(glide: pointer[Glide], handle: u32) -> pointer[MipMap]:
    mipmap = find_mipmap(glide, handle)
    if mipmap == NULL:
        ignore(glide, "handle", "names no texture")
    return mipmap


@native
def uses_ncc(mipmap: pointer[MipMap]) -> bint:
    return mipmap.chain.format == gr.TEXTURE_FORMAT_YIQ_422 or mipmap.chain.format == gr.TEXTURE_FORMAT_AYIQ_8422


@native
def build_registers(mipmap: pointer[MipMap]) -> void:
    mipmap.texture_mode = (
        format_fields(mipmap.chain)
        | filter_fields(mipmap.min_filter, mipmap.mag_filter)
        | clamp_fields(mipmap.s_clamp, mipmap.t_clamp)
        | field_bits(sst.TEXTURE_MODE_TRILINEAR, mipmap.trilinear)
        | field_bits(sst.TEXTURE_MODE_LOD_DITHER, mipmap.mipmap_mode == gr.MIP_MAP_MODE_NEAREST_DITHER)
    )
    levels = range_fields(mipmap.mipmap_mode, mipmap.chain.large, mipmap.chain.small)
    mipmap.t_lod = levels | shape_fields(mipmap.chain) | field_bits(sst.T_LOD_BIAS, mipmap.lod_bias)


@native
def guTexMemReset(glide: pointer[Glide]) -> void:
    libc.memset(glide.manager.mipmaps, 0, sizeof(glide.manager.mipmaps))
    glide.manager.count = 0
    for tmu in range(cards.MAX_TMUS):
        pool = address(glide.manager.pools[tmu])
        pool.top = 0
        pool.ncc_owners[0] = pool.ncc_owners[1] = tmu_state(glide, tmu).handle = NULL_HANDLE


@native
def guTexMemQueryAvail(glide: pointer[Glide], tmu: u32) -> u32:
    return tmu_bytes(glide) - min(glide.manager.pools[tmu].top, tmu_bytes(glide))


@native
def guTexGetCurrentMipMap(glide: pointer[Glide], tmu: u32) -> u32:
    return tmu_state(glide, tmu).handle


@native
def guTexAllocateMemory(
    glide: pointer[Glide],
    tmu: u32,
    mask: u32,
    width: u32,
    height: u32,
    texel_format: u32,
    mipmap_mode: u32,
    small: u32,
    large: u32,
    aspect: u32,
    s_clamp: u32,
    t_clamp: u32,
    min_filter: u32,
    mag_filter: u32,
    lod_bias: f32,
    trilinear: bint,
) -> u32:
    chain = Chain(small, large, aspect, texel_format, mask)
    if not check_chain(glide, chain, "small_lod"):
        return NULL_HANDLE
    size = bytes_needed(glide, chain, large, small)
    pool = address(glide.manager.pools[tmu])
    if crosses_boundary(pool.top, size, MANAGER_BOUNDARY):
        pool.top = MANAGER_BOUNDARY
    handle = glide.manager.count
    if size > guTexMemQueryAvail(glide, tmu) or handle >= MIPMAP_COUNT:
        return NULL_HANDLE

    mipmap = address(glide.manager.mipmaps[handle])
    mipmap.valid, mipmap.tmu, mipmap.chain, mipmap.width, mipmap.height = True, tmu, chain, width, height
    mipmap.mipmap_mode, mipmap.lod_bias, mipmap.trilinear = mipmap_mode, bias_in_quarters(lod_bias), trilinear
    mipmap.s_clamp, mipmap.t_clamp, mipmap.min_filter, mipmap.mag_filter = s_clamp, t_clamp, min_filter, mag_filter
    mipmap.base_address = pool.top - level_offset(glide, chain)
    build_registers(mipmap)
    if trilinear and mask == gr.LEVEL_MASK_BOTH:
        mipmap.t_lod |= sst.T_LOD_ODD
    record_span(glide, tmu, pool.top, size)
    pool.top += size
    glide.manager.count += 1
    return handle


@native
def unless_minus_one(value: u32, old: u32) -> u32:
    return old if cast(i32, value) == -1 else value


@native
def guTexChangeAttributes(
    glide: pointer[Glide],
    handle: u32,
    width: u32,
    height: u32,
    texel_format: u32,
    mipmap_mode: u32,
    small: u32,
    large: u32,
    aspect: u32,
    s_clamp: u32,
    t_clamp: u32,
    min_filter: u32,
    mag_filter: u32,
) -> bint:
    mipmap = mipmap_argument(glide, handle)
    if mipmap == NULL:
        return False
    mipmap.width, mipmap.height = unless_minus_one(width, mipmap.width), unless_minus_one(height, mipmap.height)
    mipmap.chain.format = unless_minus_one(texel_format, mipmap.chain.format)
    mipmap.chain.small, mipmap.chain.large = (
        unless_minus_one(small, mipmap.chain.small),
        unless_minus_one(large, mipmap.chain.large),
    )
    mipmap.chain.aspect = unless_minus_one(aspect, mipmap.chain.aspect)
    mipmap.mipmap_mode = unless_minus_one(mipmap_mode, mipmap.mipmap_mode)
    mipmap.s_clamp, mipmap.t_clamp = (
        unless_minus_one(s_clamp, mipmap.s_clamp),
        unless_minus_one(t_clamp, mipmap.t_clamp),
    )
    mipmap.min_filter = unless_minus_one(min_filter, mipmap.min_filter)
    mipmap.mag_filter = unless_minus_one(mag_filter, mipmap.mag_filter)
    build_registers(mipmap)
    return True


@native
def download_managed(glide: pointer[Glide], mipmap: pointer[MipMap], large: u32, small: u32, texels: Blob) -> bint:
    start = mipmap.base_address + level_offset(glide, mipmap.chain)
    return download_levels(glide, mipmap.tmu, start, mipmap.chain, large, small, texels)


@native
def guTexDownloadMipMapLevel(glide: pointer[Glide], handle: u32, level: u32, texels: Blob) -> void:
    mipmap = mipmap_argument(glide, handle)
    if mipmap != NULL:
        download_managed(glide, mipmap, level, level, texels)


@native
def guTexDownloadMipMap(glide: pointer[Glide], handle: u32, texels: Blob, table: Blob) -> void:
    mipmap = mipmap_argument(glide, handle)
    if mipmap == NULL:
        return
    if uses_ncc(mipmap) and table.data == NULL:
        ignore(glide, "table", "is null, but the texture's format needs one")
        return
    if uses_ncc(mipmap) and not check_blob_size(glide, table, lengths.NCC_TABLE_BYTES):
        return
    if download_managed(glide, mipmap, mipmap.chain.large, mipmap.chain.small, texels) and uses_ncc(mipmap):
        libc.memcpy(mipmap.ncc_table, table.data, lengths.NCC_TABLE_BYTES)
        owners = glide.manager.pools[mipmap.tmu].ncc_owners
        for number in range(2):
            if owners[number] == handle:
                owners[number] = NULL_HANDLE


@native
def ncc_table_for(glide: pointer[Glide], handle: u32, mipmap: pointer[MipMap]) -> u32:
    pool = address(glide.manager.pools[mipmap.tmu])
    for number in range(2):
        if pool.ncc_owners[number] == handle:
            return number
    table = pool.next_ncc & 1
    load_ncc_table(glide, mipmap.tmu, table, mipmap.ncc_table, handle)
    pool.next_ncc = table ^ 1
    return table


@native
def select_mipmap(glide: pointer[Glide], handle: u32) -> void:
    mipmap = find_mipmap(glide, handle)
    if mipmap == NULL:
        return
    tmu = mipmap.tmu
    tmu_state(glide, tmu).handle = handle
    tmu_state(glide, tmu).mipmap_mode = mipmap.mipmap_mode
    record_levels(glide, tmu, mipmap.chain)
    mode = mipmap.texture_mode
    if not glide.state.lod_dither_allowed:
        mode &= ~sst.TEXTURE_MODE_LOD_DITHER
    if uses_ncc(mipmap):
        mode |= field_bits(sst.TEXTURE_MODE_NCC_TABLE, ncc_table_for(glide, handle, mipmap))
    kept = with_texture_units(sst.TEXTURE_MODE_PACKED_DOWNLOADS, UNIT_BITS, UNIT_BITS)
    set_tmu_register(glide, tmu, sst.TEX_BASE, encode_base(glide, tmu, mipmap.base_address))
    set_tmu_register(glide, tmu, sst.T_LOD, mipmap.t_lod)
    set_tmu_bits(glide, tmu, sst.TEXTURE_MODE, ~kept, mode)
    choose_trilinear_levels(glide)


@native
def guTexSource(glide: pointer[Glide], handle: u32) -> void:
    if handle != NULL_HANDLE and mipmap_argument(glide, handle) != NULL:
        select_mipmap(glide, handle)
