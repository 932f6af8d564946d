# module: glide.driver._utilities
"""The Python binding of the helpers that the C libraries have too."""

from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t, uint8_t


cdef extern from "dropin/include/glide2x/glide.h":
    ctypedef struct Gu3dfHeader:
        uint32_t width, height
        int small_lod, large_lod, aspect_ratio, format

    ctypedef struct GuTexTable:
        pass

    ctypedef struct Gu3dfInfo:
        Gu3dfHeader header
        GuTexTable table
        void* data
        uint32_t mem_required

cdef extern from "utilities/texture_file.h":
    enum: MAX_3DF_BYTES

    struct reader_3df:
        const uint8_t* bytes
        size_t size, missing
        char* reason

    bint read_3df_header(reader_3df*, int api, Gu3dfInfo*)
    void read_3df_body(reader_3df*, Gu3dfInfo*)
    size_t table_bytes_of_3df(int format)

cdef extern from "utilities/pixel_helpers.h":
    enum: COLOR_MIPMAP_TEXELS

    int64_t encode_rle16(uint8_t* words, const uint16_t* pixels, uint64_t count)
    void fill_color_mipmap(uint16_t* texels)

MAX_TEXTURE_FILE_BYTES = MAX_3DF_BYTES


def parse_3df(bytes content not None, bint header_only):
    cdef reader_3df reader
    cdef Gu3dfInfo info
    reader.bytes, reader.size = content, len(content)
    if not read_3df_header(&reader, 2, &info):
        raise ValueError(reader.reason.decode(errors="replace"))
    if header_only:
        return info.header, info.mem_required, None, None, 0
    texels = bytearray(info.mem_required)
    info.data = <char*>texels
    read_3df_body(&reader, &info)
    table = (<char*>&info.table)[:table_bytes_of_3df(info.header.format)]
    return info.header, info.mem_required, table or None, bytes(texels), reader.missing


def rle16_words(const uint16_t[::1] pixels not None):
    cdef const uint16_t* first = &pixels[0] if len(pixels) else NULL
    words = bytearray(encode_rle16(NULL, first, len(pixels)))
    encode_rle16(words, first, len(pixels))
    return words


def color_mipmap_texels():
    texels = bytearray(2 * COLOR_MIPMAP_TEXELS)
    fill_color_mipmap(<uint16_t*><char*>texels)
    return texels
