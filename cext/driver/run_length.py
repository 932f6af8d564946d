"""ConvertAndDownloadRle, which loads a level from a run-length bitmap (section 8.2)."""

from .arguments import Blob
from .c import array_ptr, cast, declare, i32, i64, lengths, libc, native, pointer, u8, u16, u32, void
from .state import Glide
from .status import check_blob_size, ignore
from .texture_addresses import bytes_needed, has_level, make_chain
from .texture_downloads import begin_download, check_bank_boundary, end_download, row_address
from .texture_types import WordBuffer

RUN_MARK = 0xE0  # This byte ends a row. A larger one starts a run.


@native
def expand_row(
    coded: array_ptr[u8], size: u32, first: i64, width: i64, colors: array_ptr[u16], texels: array_ptr[u16]
) -> void:
    """Decodes `width` texels from column `first`. Columns past the end of the row are 0."""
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
        check_blob_size(glide, bitmap, 4 + cast(i64, rows))
        and check_blob_size(glide, bitmap, lengths.rle_bytes(bitmap.data, rows))
        and check_blob_size(glide, colors, 512)
        and check_bank_boundary(glide, start, bytes_needed(glide, chain, level, level))
        and has_level(chain, level)
    ):
        row = declare(WordBuffer)
        sizes = bitmap.data + 4
        coded = sizes + rows
        for t in range(v0):
            coded += sizes[t]
        begin_download(glide, tmu, start, chain)
        for t in range(height):
            texels = cast(array_ptr[u16], row.words)
            expand_row(coded, sizes[v0 + t], u0, dest_width, cast(array_ptr[u16], colors.data), texels)
            coded += sizes[v0 + t]
            glide.port.write_words(glide.port, row_address(tmu, level, t), row.words, dest_width >> 1)
        if 0 < height < min(dest_height, 256):
            glide.port.write_words(glide.port, row_address(tmu, level, height), row.words, dest_width >> 1)
        end_download(glide, tmu)
