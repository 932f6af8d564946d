"""Loading texels (section 8.2)."""

from .addressing import (
    base_register,
    chain_of,
    is_held,
    is_sound,
    make_chain,
    need,
    range_fields,
    shape_fields,
    straddles_banks,
)
from .c import (
    bint,
    cast,
    declare,
    gr,
    i32,
    i64,
    lengths,
    libc,
    native,
    pointer,
    run_of,
    sst,
    u8,
    u16,
    u32,
    void,
)
from .copies import placed, restore_tmu, send, to_tmu
from .outcome import holds, ignore, survives_fatal
from .state import Blob, Chain, Glide, Row, TexInfo

ROW_SPACING = 512  # In the chip's texture space.
RUN_MARK = 0xE0


@native
def begin_download(glide: pointer[Glide], tmu: u32, start: u32, chain: Chain) -> void:
    mode = sst.TEXTURE_MODE_PACKED_DOWNLOADS | placed(sst.TEXTURE_MODE_FORMAT, chain.format)
    levels = range_fields(gr.MIP_MAP_MODE_NEAREST, chain.large, lengths.SMALLEST_LEVEL)
    send(glide, to_tmu(tmu) | sst.TEX_BASE, base_register(chain, start))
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
    glide: pointer[Glide], tmu: u32, chain: Chain, level: u32, texels: run_of[u8], first: u32, end: u32
) -> void:
    row_bytes = lengths.level_width(level, chain.aspect) * lengths.texel_bytes(chain.format)
    if row_bytes == ROW_SPACING:
        glide.port.write_words(glide.port, row_address(tmu, level, first), texels, (end - first) * row_bytes >> 2)
        return
    for row in range(first, end):
        if row_bytes >= 4:
            glide.port.write_words(glide.port, row_address(tmu, level, row), texels, row_bytes >> 2)
        else:
            send(glide, row_address(tmu, level, row), texels[0] | (texels[1] << 8 if row_bytes == 2 else 0))
        texels += row_bytes


@native
def program_bytes(chain: Chain, large: u32, small: u32) -> i64:
    """The size of some levels in the program's memory, where all are present and none is padded."""
    return lengths.chain_bytes(2, small, large, chain.aspect, chain.format)


@native
def clears_banks(glide: pointer[Glide], start: u32, size: u32) -> bint:
    if straddles_banks(start, size):
        return survives_fatal(glide, "address", "puts the texture across the 2 MiB boundary of texture memory")
    return True


@native
def download_levels(
    glide: pointer[Glide], tmu: u32, start: u32, chain: Chain, large: u32, small: u32, texels: Blob
) -> bint:
    if not holds(glide, texels, program_bytes(chain, large, small)):
        return False
    if not clears_banks(glide, start, need(chain, large, small)):
        return False
    data = texels.data
    begin_download(glide, tmu, start, chain)
    for level in range(large, small + 1):
        if is_held(chain, level):
            write_rows(glide, tmu, chain, level, data, 0, lengths.level_height(level, chain.aspect))
        data += program_bytes(chain, level, level)
    end_download(glide, tmu)
    return True


@native
def grTexDownloadMipMap(
    glide: pointer[Glide], tmu: u32, start: u32, mask: u32, info: pointer[TexInfo], texels: Blob
) -> void:
    chain = chain_of(glide, info, mask)
    if is_sound(glide, chain, "info"):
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
    if is_sound(glide, chain, "this_lod"):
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
    if not is_sound(glide, chain, "this_lod"):
        return False
    level = chain.small
    size = lengths.rows_bytes(2, level, chain.aspect, chain.format, first, last)
    if size == 0:
        return ignore(glide, "last_row", "is before the first row, or past the level's last")
    if not holds(glide, texels, size) or not clears_banks(glide, start, need(chain, level, level)):
        return False
    if is_held(chain, level):
        begin_download(glide, tmu, start, chain)
        write_rows(glide, tmu, chain, level, texels.data, first, last + 1)
        end_download(glide, tmu)
    return True


@native
def expand_row(coded: run_of[u8], size: u32, first: i64, width: i64, colors: run_of[u16], texels: run_of[u16]) -> void:
    """Columns past the row's end are 0."""
    libc.memset(texels, 0, 2 * width)
    at: u32 = 0
    column: i64 = -first
    while at < size and coded[at] != RUN_MARK and column < width:
        count: i64 = 1
        if coded[at] > RUN_MARK:
            count = coded[at] - RUN_MARK
            at += 1
            if at == size:
                return
        for s in range(max(column, 0), min(column + count, width)):
            texels[s] = colors[coded[at]]
        column += count
        at += 1


@native
def ConvertAndDownloadRle(
    glide: pointer[Glide],
    tmu: u32,
    start: u32,
    level: u32,
    large: u32,
    aspect: u32,
    texel_format: u32,
    mask: u32,
    bitmap: Blob,
    rows: i32,
    u0: u32,
    v0: u32,
    width: u32,
    height: u32,
    dest_width: u32,
    dest_height: u32,
    colors: Blob,
) -> void:
    chain = make_chain(glide, level, large, aspect, texel_format, mask)
    if lengths.texel_bytes(texel_format) != 2:
        ignore(glide, "format", "does not have two bytes a texel")
    elif dest_width > 256:
        ignore(glide, "dest_width", "is above 256")
    elif height > 256 or cast(i64, v0) + height > rows:
        ignore(glide, "height", "is above 256, or reaches past the bitmap's last row")
    elif (
        holds(glide, bitmap, 4 + cast(i64, rows))
        and holds(glide, bitmap, lengths.rle_bytes(bitmap.data, rows))
        and holds(glide, colors, 512)
        and clears_banks(glide, start, need(chain, level, level))
        and is_held(chain, level)
    ):
        row = declare(Row)
        sizes = bitmap.data + 4
        coded = sizes + rows
        for t in range(v0):
            coded += sizes[t]
        begin_download(glide, tmu, start, chain)
        for t in range(height):
            texels = cast(run_of[u16], row.words)
            expand_row(coded, sizes[v0 + t], u0, dest_width, cast(run_of[u16], colors.data), texels)
            coded += sizes[v0 + t]
            glide.port.write_words(glide.port, row_address(tmu, level, t), row.words, dest_width >> 1)
        if 0 < height < min(dest_height, 256):
            glide.port.write_words(glide.port, row_address(tmu, level, height), row.words, dest_width >> 1)
        end_download(glide, tmu)
