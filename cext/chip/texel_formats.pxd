# cython: infer_types=True
# Texels to ARGB8888 (chip reference, 7.6). These are plain loops that the compiler vectorises.

from libc.stdint cimport int32_t, uint8_t, uint32_t

from chip.words cimport half_at
from fields cimport signed_field
from register_map cimport (
    TEXEL_FORMAT_A8, TEXEL_FORMAT_AI44, TEXEL_FORMAT_AI88, TEXEL_FORMAT_AP88, TEXEL_FORMAT_ARGB1555,
    TEXEL_FORMAT_ARGB4444, TEXEL_FORMAT_ARGB8332, TEXEL_FORMAT_AYIQ8422, TEXEL_FORMAT_I8, TEXEL_FORMAT_P8,
    TEXEL_FORMAT_P8_6666, TEXEL_FORMAT_RGB332, TEXEL_FORMAT_RGB565, TEXEL_FORMAT_YIQ422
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


cdef inline uint32_t opaque(uint32_t rgb) noexcept nogil:
    return rgb | <uint32_t>0xFF << 24


cdef inline uint32_t rgb332(uint32_t e) noexcept nogil:
    return ((e >> 5 & 7) * 73 >> 1) << 16 | ((e >> 2 & 7) * 73 >> 1) << 8 | (e & 3) * 85


cdef inline uint32_t rgb565(uint32_t e) noexcept nogil:
    cdef uint32_t red_blue = (e & 0xF800) << 8 | (e & 0x1F) << 3, green = (e & 0x7E0) << 5
    return red_blue | red_blue >> 5 & 0x070007 | green | green >> 6 & 0x300


cdef inline uint32_t argb1555(uint32_t e) noexcept nogil:
    cdef uint32_t rgb = (e & 0x7C00) << 9 | (e & 0x3E0) << 6 | (e & 0x1F) << 3
    return -(e >> 15) << 24 | rgb | rgb >> 5 & 0x070707


cdef inline uint32_t argb4444(uint32_t e) noexcept nogil:
    return ((e & 0xF000) << 12 | (e & 0xF00) << 8 | (e & 0xF0) << 4 | e & 0xF) * 17


cdef inline uint32_t argb6666(uint32_t e) noexcept nogil:
    cdef uint32_t argb = (e & 0xFC0000) << 8 | (e & 0x3F000) << 6 | (e & 0xFC0) << 4 | (e & 0x3F) << 2
    return argb | argb >> 6 & 0x03030303


cdef inline uint32_t decoded(int texel_format, uint32_t e, const uint32_t* colors) noexcept nogil:
    cdef uint32_t alpha = e >> 8 << 24, low = e & 255
    if texel_format == TEXEL_FORMAT_RGB332:
        return opaque(rgb332(e))
    if texel_format == TEXEL_FORMAT_A8:
        return e * 0x01010101
    if texel_format == TEXEL_FORMAT_I8:
        return opaque(e * 0x010101)
    if texel_format == TEXEL_FORMAT_AI44:
        return (e >> 4) * 0x11000000 | (e & 15) * 0x111111
    if texel_format == TEXEL_FORMAT_P8 or texel_format == TEXEL_FORMAT_YIQ422:
        return opaque(colors[e])
    if texel_format == TEXEL_FORMAT_P8_6666:
        return argb6666(colors[e])
    if texel_format == TEXEL_FORMAT_ARGB8332:
        return alpha | rgb332(low)
    if texel_format == TEXEL_FORMAT_RGB565:
        return opaque(rgb565(e))
    if texel_format == TEXEL_FORMAT_ARGB1555:
        return argb1555(e)
    if texel_format == TEXEL_FORMAT_ARGB4444:
        return argb4444(e)
    if texel_format == TEXEL_FORMAT_AI88:
        return alpha | low * 0x010101
    if texel_format == TEXEL_FORMAT_AP88 or texel_format == TEXEL_FORMAT_AYIQ8422:
        return alpha | colors[low]
    return alpha


cdef inline void decode_as(
    int texel_format, const uint8_t* texels, Py_ssize_t count, const uint32_t* colors, uint32_t* out
) noexcept nogil:
    for i in range(count):
        out[i] = decoded(texel_format, half_at(texels, i) if texel_format >= 8 else texels[i], colors)


cdef inline void decode_row(
    int texel_format, const uint8_t* texels, Py_ssize_t count, const uint32_t* colors, uint32_t* out
) noexcept nogil:
    """`colors` is the palette, or the expanded NCC table."""
    # The compiler unrolls this, which gives each format a loop of its own.
    for candidate in range(16):
        if texel_format == candidate:
            decode_as(candidate, texels, count, colors, out)
