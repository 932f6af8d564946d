# cython: infer_types=True
# Texels to ARGB8888 (chip reference, 7.6).

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from chip.words cimport half_at
from fields cimport signed_field
from register_map cimport (
    TEXEL_FORMAT_A8, TEXEL_FORMAT_AI44, TEXEL_FORMAT_AI88, TEXEL_FORMAT_AP88, TEXEL_FORMAT_ARGB1555,
    TEXEL_FORMAT_ARGB4444, TEXEL_FORMAT_ARGB8332, TEXEL_FORMAT_AYIQ8422, TEXEL_FORMAT_I8, TEXEL_FORMAT_P8,
    TEXEL_FORMAT_P8_6666, TEXEL_FORMAT_RGB332, TEXEL_FORMAT_RGB565, TEXEL_FORMAT_YIQ422
)
from vector.lanes cimport (
    high_bytes, interleaved, load_u8, load_w16, low_bytes, signed_right, splat_u8, split, store, top3_over, top4_over,
    top5_over, top6_over, u8x16, void_inline
)


cdef enum:
    NCC_WORDS = 12
    PALETTE_WORDS = 256


cdef inline bint uses_ncc(int texel_format) noexcept nogil:
    return texel_format == TEXEL_FORMAT_YIQ422 or texel_format == TEXEL_FORMAT_AYIQ8422


cdef inline bint uses_palette(int texel_format) noexcept nogil:
    return texel_format in (TEXEL_FORMAT_P8, TEXEL_FORMAT_P8_6666, TEXEL_FORMAT_AP88)


cdef inline bint is_grey(int texel_format) noexcept nogil:
    return texel_format in (TEXEL_FORMAT_A8, TEXEL_FORMAT_I8, TEXEL_FORMAT_AI44, TEXEL_FORMAT_AI88)


cdef inline void expand_ncc(const uint32_t* ncc, uint32_t* colors) noexcept nogil:
    """The palette that an NCC table stands for."""
    cdef int32_t value
    cdef uint32_t mask
    for texel in range(256):
        colors[texel] = 0
        for channel in range(3):
            mask = 0x1FF << 9 * channel
            value = (<const uint8_t*>ncc)[texel >> 4]
            value += signed_field(ncc[4 + (texel >> 2 & 3)], mask) + signed_field(ncc[8 + (texel & 3)], mask)
            colors[texel] |= max(0, min(value, 255)) << 8 * channel


cdef inline void store_texels(uint32_t* out, u8x16 red, u8x16 green, u8x16 blue, u8x16 alpha) noexcept nogil:
    low_halves, high_halves = split(interleaved(blue, green)), split(interleaved(red, alpha))
    store(out, interleaved(low_halves.first, high_halves.first))
    store(out + 8, interleaved(low_halves.second, high_halves.second))


cdef inline u8x16 top3_widened(u8x16 bits) noexcept nogil:
    twice: u8x16 = top3_over(bits, bits)
    return top6_over(twice, twice)


cdef inline void_inline decode_sixteen(int texel_format, const uint8_t* texels, uint32_t* out) noexcept nogil:
    """Each channel is a plane of bytes, widened by repeating its bits."""
    low: u8x16 = low_bytes(load_w16(texels)) if texel_format >= 8 else load_u8(texels)
    high: u8x16 = high_bytes(load_w16(texels)) if texel_format >= 8 else splat_u8(255)
    cdef u8x16 red, green, blue
    if texel_format in (TEXEL_FORMAT_RGB332, TEXEL_FORMAT_ARGB8332):
        blue = low << 6 | (low & 3) << 4
        store_texels(out, top3_widened(low), top3_widened(low << 3), top4_over(blue, blue), high)
    elif texel_format == TEXEL_FORMAT_A8:
        store_texels(out, low, low, low, low)
    elif texel_format in (TEXEL_FORMAT_I8, TEXEL_FORMAT_AI88):
        store_texels(out, low, low, low, high)
    elif texel_format == TEXEL_FORMAT_AI44:
        green = top4_over(low << 4, low << 4)
        store_texels(out, green, green, green, top4_over(low, low))
    elif texel_format == TEXEL_FORMAT_RGB565:
        green, blue = top3_over(high << 5, low), low << 3
        store_texels(out, top5_over(high, high), top6_over(green, green), top5_over(blue, blue), splat_u8(255))
    elif texel_format == TEXEL_FORMAT_ARGB1555:
        red, green, blue = high << 1, high << 6 | low >> 2, low << 3
        store_texels(out, top5_over(red, red), top5_over(green, green), top5_over(blue, blue), signed_right(high, 7))
    elif texel_format == TEXEL_FORMAT_ARGB4444:
        red, blue = high << 4, low << 4
        store_texels(out, top4_over(red, red), top4_over(low, low), top4_over(blue, blue), top4_over(high, high))
    else:
        store_texels(out, splat_u8(0), splat_u8(0), splat_u8(0), high if texel_format >= 8 else splat_u8(0))


cdef inline uint32_t argb6666(uint32_t e) noexcept nogil:
    cdef uint32_t argb = (e & 0xFC0000) << 8 | (e & 0x3F000) << 6 | (e & 0xFC0) << 4 | (e & 0x3F) << 2
    return argb | argb >> 6 & 0x03030303


cdef inline uint32_t looked_up(int texel_format, uint32_t e, const uint32_t* colors) noexcept nogil:
    if texel_format == TEXEL_FORMAT_P8_6666:
        return argb6666(colors[e])
    return (e >> 8 if texel_format >= 8 else 255) << 24 | colors[e & 255]


cdef inline void_inline decode_as(
    int texel_format, const uint8_t* texels, Py_ssize_t count, const uint32_t* colors, uint32_t* out
) noexcept nogil:
    cdef Py_ssize_t texel_bytes = 1 + (texel_format >> 3)
    cdef uint8_t short_row[32]
    cdef uint32_t decoded[16]
    if uses_palette(texel_format) or uses_ncc(texel_format):
        for i in range(count):
            out[i] = looked_up(texel_format, half_at(texels, i) if texel_bytes == 2 else texels[i], colors)
    elif count < 16:
        memset(short_row, 0, sizeof(short_row))
        memcpy(short_row, texels, texel_bytes * count)
        decode_sixteen(texel_format, short_row, decoded)
        memcpy(out, decoded, 4 * count)
    else:
        for i in range(count >> 4):
            decode_sixteen(texel_format, texels + 16 * texel_bytes * i, out + 16 * i)


cdef inline void decode_texels(
    int texel_format, const uint8_t* texels, Py_ssize_t count, const uint32_t* colors, uint32_t* out
) noexcept nogil:
    """`count` is a power of two. `colors` is the palette, or the expanded NCC table."""
    # The compiler unrolls this, which gives each format a loop of its own.
    for candidate in range(16):
        if texel_format == candidate:
            decode_as(candidate, texels, count, colors, out)
