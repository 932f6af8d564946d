"""Loading texels (section 8.2)."""

from .arguments import Blob, TexInfo
from .c import array_ptr, bint, gr, i64, lengths, native, pointer, sst, u8, u32, void
from .shadow_registers import field_bits, restore_tmu, send, to_tmu
from .state import Glide
from .status import check_blob_size, ignore, report_fatal
from .texture_addresses import (
    base_register,
    bytes_needed,
    chain_of,
    check_chain,
    crosses_boundary,
    has_level,
    make_chain,
    range_fields,
    record_span,
    shape_fields,
)
from .texture_types import Chain

ROW_SPACING = 512  # Rows are this many bytes apart in the chip's texture address space.


@native
def begin_download(glide: pointer[Glide], tmu: u32, start: u32, chain: Chain) -> void:
    mode = sst.TEXTURE_MODE_PACKED_DOWNLOADS | field_bits(sst.TEXTURE_MODE_FORMAT, chain.format)
    levels = range_fields(gr.MIP_MAP_MODE_NEAREST, chain.large, lengths.SMALLEST_LEVEL)
    record_span(glide, tmu, start, bytes_needed(glide, chain, chain.large, chain.small))
    send(glide, to_tmu(tmu) | sst.TEX_BASE, base_register(glide, tmu, chain, start))
    send(glide, to_tmu(tmu) | sst.TEXTURE_MODE, mode)
    send(glide, to_tmu(tmu) | sst.T_LOD, shape_fields(chain) | levels)


@native
def end_download(glide: pointer[Glide], tmu: u32) -> void:
    restore_tmu(glide, tmu, sst.TEX_BASE)
    restore_tmu(glide, tmu, sst.TEXTURE_MODE)
    restore_tmu(glide, tmu, sst.T_LOD)


@native
def row_address(tmu: u32, level: u32, row: u32) -> u32:
    return sst.TEXTURE_SPACE + (tmu << 21) + (level << 17) + row * ROW_SPACING


@native
def write_rows(
    glide: pointer[Glide], tmu: u32, chain: Chain, level: u32, texels: array_ptr[u8], first: u32, end: u32
) -> void:
    row_bytes = lengths.level_width(level, chain.aspect) * lengths.texel_bytes(chain.format)
    if row_bytes >= 4:
        glide.port.write_rows(glide.port, row_address(tmu, level, first), texels, row_bytes >> 2, end - first)
        return
    for row in range(first, end):
        send(glide, row_address(tmu, level, row), texels[0] | (texels[1] << 8 if row_bytes == 2 else 0))
        texels += row_bytes


@native
def source_bytes(chain: Chain, large: u32, small: u32) -> i64:
    """Returns the size of some levels in the program's memory, where every level is present and none is padded."""
    return lengths.chain_bytes(2, small, large, chain.aspect, chain.format)


@native
def check_bank_boundary(glide: pointer[Glide], start: u32, size: u32) -> bint:
    if crosses_boundary(start, size, glide.card.texture_bank_bytes):
        return report_fatal(glide, "address", "puts the texture across the 2 MiB boundary of texture memory")
    return True


@native
def download_levels(
    glide: pointer[Glide], tmu: u32, start: u32, chain: Chain, large: u32, small: u32, texels: Blob
) -> bint:
    if not check_blob_size(glide, texels, source_bytes(chain, large, small)):
        return False
    if not check_bank_boundary(glide, start, bytes_needed(glide, chain, large, small)):
        return False
    data = texels.data
    begin_download(glide, tmu, start, chain)
    for level in range(large, small + 1):
        if has_level(chain, level):
            write_rows(glide, tmu, chain, level, data, 0, lengths.level_height(level, chain.aspect))
        data += source_bytes(chain, level, level)
    end_download(glide, tmu)
    return True


@native
def grTexDownloadMipMap(
    glide: pointer[Glide], tmu: u32, start: u32, mask: u32, info: pointer[TexInfo], texels: Blob
) -> void:
    chain = chain_of(glide, info, mask)
    if check_chain(glide, chain, "info"):
        download_levels(glide, tmu, start, chain, chain.large, chain.small, texels)


@native
def grTexDownloadMipMapLevel(
    glide: pointer[Glide],
    tmu: u32,
    start: u32,
    level: u32,
    large: u32,
    aspect: u32,
    texel_format: u32,
    mask: u32,
    texels: Blob,
) -> void:
    chain = make_chain(glide, level, large, aspect, texel_format, mask)
    if check_chain(glide, chain, "this_lod"):
        download_levels(glide, tmu, start, chain, chain.small, chain.small, texels)


@native
def grTexDownloadMipMapLevelPartial(
    glide: pointer[Glide],
    tmu: u32,
    start: u32,
    level: u32,
    large: u32,
    aspect: u32,
    texel_format: u32,
    mask: u32,
    texels: Blob,
    first: u32,
    last: u32,
) -> bint:
    chain = make_chain(glide, level, large, aspect, texel_format, mask)
    if not check_chain(glide, chain, "this_lod"):
        return False
    level = chain.small
    size = lengths.rows_bytes(2, level, chain.aspect, chain.format, first, last)
    if size == 0:
        return ignore(glide, "last_row", "is before the first row, or past the level's last")
    if not check_blob_size(glide, texels, size) or not check_bank_boundary(
        glide, start, bytes_needed(glide, chain, level, level)
    ):
        return False
    if has_level(chain, level):
        begin_download(glide, tmu, start, chain)
        write_rows(glide, tmu, chain, level, texels.data, first, last + 1)
        end_download(glide, tmu)
    return True
