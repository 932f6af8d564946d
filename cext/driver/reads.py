"""Which bytes behind its pointers a download or a store reads. The API table names each call's rule in `reads`.

A rule runs after one of the scrubber's drivers has carried the call out. It returns true if every card that takes the
call reads the same bytes, so that no other driver needs to be asked. vertex_reads.py has the rules for drawing.
"""

from .arguments import Blob, TexInfo
from .c import NULL, array_ptr, bint, cast, fields, gr, i32, i64, lengths, native, pointer, sst, u8, u32, void
from .gu_textures import find_mipmap, uses_ncc
from .lfb import store_mode, write_pixel_bytes
from .run_length import RUN_MARK
from .scrubbing import ALL_BITS, Scrubber, copy_of_byte, keep_range, keep_words
from .shadow_registers import shadow_of
from .state import Glide
from .texture_addresses import chain_of, has_level, make_chain
from .texture_types import Chain

MAX_GAMMA_ENTRIES = 256


@native
def keep_start(scrubber: pointer[Scrubber], glide: pointer[Glide], blob: Blob, size: u32) -> bint:
    keep_range(scrubber, blob, 0, size)
    return True


@native
def keep_gamma_tables(
    scrubber: pointer[Scrubber], glide: pointer[Glide], count: u32, red: Blob, green: Blob, blue: Blob
) -> bint:
    size = 4 * (count if count < MAX_GAMMA_ENTRIES else MAX_GAMMA_ENTRIES)
    keep_words(scrubber, red, 0, size, 0xFF)
    keep_words(scrubber, green, 0, size, 0xFF)
    keep_words(scrubber, blue, 0, size, 0xFF)
    return True


@native
def keep_ncc_table(scrubber: pointer[Scrubber], table: Blob) -> void:
    keep_range(scrubber, table, gr.PACKED_NCC_START, lengths.NCC_TABLE_BYTES - gr.PACKED_NCC_START)


@native
def keep_table(
    scrubber: pointer[Scrubber], glide: pointer[Glide], kind: u32, table: Blob, first: u32, last: u32
) -> bint:
    if kind in (gr.TEXTURE_TABLE_NCC0, gr.TEXTURE_TABLE_NCC1):
        keep_ncc_table(scrubber, table)
    elif first <= last < 256:
        mask: u32 = 0xFFFFFF if kind == gr.TEXTURE_TABLE_PALETTE else ALL_BITS
        keep_words(scrubber, table, 4 * first, 4 * (last + 1 - first), mask)
    return True


@native
def forget_levels(scrubber: pointer[Scrubber], glide: pointer[Glide], info: pointer[TexInfo]) -> bint:
    """The call reads only the aspect ratio and the format."""
    recorded = cast(pointer[TexInfo], copy_of_byte(scrubber, cast(array_ptr[u8], info)))
    recorded.small = recorded.large = 0
    return False  # Each driver has to follow the call, since it changes their state.


@native
def keep_held_levels(scrubber: pointer[Scrubber], chain: Chain, large: u32, small: u32, texels: Blob) -> void:
    start: i64 = 0
    for level in range(large, small + 1):
        size = lengths.chain_bytes(2, level, level, chain.aspect, chain.format)
        if has_level(chain, level):
            keep_range(scrubber, texels, start, size)
        start += size


@native
def keep_chain(
    scrubber: pointer[Scrubber], glide: pointer[Glide], mask: u32, info: pointer[TexInfo], texels: Blob
) -> bint:
    chain = chain_of(glide, info, mask)
    keep_held_levels(scrubber, chain, chain.large, chain.small, texels)
    return True


@native
def keep_level(
    scrubber: pointer[Scrubber],
    glide: pointer[Glide],
    level: u32,
    aspect: u32,
    texel_format: u32,
    mask: u32,
    texels: Blob,
) -> bint:
    chain = make_chain(glide, level, level, aspect, texel_format, mask)
    keep_held_levels(scrubber, chain, chain.small, chain.small, texels)
    return True


@native
def keep_rows(
    scrubber: pointer[Scrubber],
    glide: pointer[Glide],
    level: u32,
    aspect: u32,
    texel_format: u32,
    mask: u32,
    texels: Blob,
    first: u32,
    last: u32,
) -> bint:
    if has_level(make_chain(glide, level, level, aspect, texel_format, mask), lengths.glide2_level(glide.api, level)):
        keep_range(scrubber, texels, 0, lengths.rows_bytes(glide.api, level, aspect, texel_format, first, last))
    return True


@native
def keep_managed_texture(
    scrubber: pointer[Scrubber], glide: pointer[Glide], handle: u32, texels: Blob, table: Blob
) -> bint:
    mipmap = find_mipmap(glide, handle)
    if mipmap != NULL:
        keep_held_levels(scrubber, mipmap.chain, mipmap.chain.large, mipmap.chain.small, texels)
        if uses_ncc(mipmap):
            keep_ncc_table(scrubber, table)
    return False  # On a card with other memory, the handle may name another texture.


@native
def keep_managed_level(
    scrubber: pointer[Scrubber], glide: pointer[Glide], handle: u32, level: u32, texels: Blob
) -> bint:
    mipmap = find_mipmap(glide, handle)
    if mipmap != NULL:
        keep_held_levels(scrubber, mipmap.chain, level, level, texels)
    return False


@native
def keep_rle_row(
    scrubber: pointer[Scrubber], bitmap: Blob, start: i64, size: i64, first: i64, width: i64, colors: Blob
) -> void:
    """Keep the lengths of the runs up to the last column, and the colours of the runs that reach the texture."""
    at: i64 = start
    end: i64 = min(start + size, bitmap.size)
    column: i64 = -first
    while at < end and column < width:
        count: i64 = 1
        if bitmap.data[at] >= RUN_MARK:
            keep_range(scrubber, bitmap, at, 1)
            count = bitmap.data[at] - RUN_MARK
            at += 1
            if count == 0 or at == end:
                return
        if min(column + count, width) > max(column, 0):
            keep_range(scrubber, bitmap, at, 1)
            keep_range(scrubber, colors, 2 * bitmap.data[at], 2)
        column += count
        at += 1


@native
def keep_rle(
    scrubber: pointer[Scrubber],
    glide: pointer[Glide],
    level: u32,
    mask: u32,
    bitmap: Blob,
    rows: i32,
    u0: u32,
    v0: u32,
    height: u32,
    dest_width: u32,
    colors: Blob,
) -> bint:
    if not has_level(make_chain(glide, level, level, 0, 0, mask), level):
        return True
    end = cast(i64, v0) + height  # The driver has checked that the bitmap has so many rows.
    keep_range(scrubber, bitmap, 4, end)
    start = 4 + cast(i64, rows)
    for row in range(end):
        if row >= v0:
            keep_rle_row(scrubber, bitmap, start, bitmap.data[4 + row], u0, dest_width, colors)
        start += bitmap.data[4 + row]
    return True


@native
def pixel_mask(glide: pointer[Glide], write_mode: u32) -> u32:
    """The bits of a stored word that count. An 888 pixel has a spare byte, in the place of alpha."""
    if write_mode != gr.LFB_WRITE_MODE_888:
        return ALL_BITS
    mode = shadow_of(glide, sst.LFB_MODE)
    spare: u32 = 0 if fields.field(mode, sst.LFB_MODE_CHANNEL_ORDER) >= sst.CHANNEL_ORDER_RGBA else 3
    spare ^= 3 if mode & sst.LFB_MODE_WRITE_REVERSE_BYTES else 0
    spare ^= 2 if mode & sst.LFB_MODE_WRITE_SWAP_HALVES else 0
    return ~(cast(u32, 0xFF) << 8 * spare)


@native
def keep_pixel_run(scrubber: pointer[Scrubber], glide: pointer[Glide], pixels: Blob) -> bint:
    is_other_size: bint = glide.screen.locks[gr.LOCK_WRITE_ONLY].held and write_pixel_bytes(glide) != 4
    mask: u32 = ALL_BITS if scrubber.is_lfb_mode_unknown or is_other_size else pixel_mask(glide, store_mode(glide))
    keep_words(scrubber, pixels, 0, pixels.size, mask)
    return mask == ALL_BITS


@native
def keep_region(
    scrubber: pointer[Scrubber], glide: pointer[Glide], mode: u32, width: u32, height: u32, stride: i32, pixels: Blob
) -> bint:
    mask = pixel_mask(glide, mode)
    row_bytes = cast(i64, width) * lengths.lfb_pixel_bytes(mode)
    for row in range(height):
        keep_words(scrubber, pixels, cast(i64, row) * stride - lengths.region_start(height, stride), row_bytes, mask)
    return mask == ALL_BITS
