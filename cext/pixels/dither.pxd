# cython: infer_types=True
# Between 8-bit channels and RGB565 (chip reference, 6.8 and 6.9), without leaving bytes.

from libc.stdint cimport uint8_t, uint32_t

from pixels.batch cimport MATRIX_2X2, MATRIX_4X4, PHASE_SHIFT, Batch, Quad, Rgb
from vector.lanes cimport (
    bytes_of, dither_correction, four_ints, high_bytes, interleaved, low_bytes, signed_right, top3_over, top5_over,
    top6_over, u16x16, u8x16
)


cdef inline void build_thresholds(Batch* batch) noexcept nogil:
    cdef uint8_t[16] four_by_four = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]
    cdef uint8_t[4] two_by_two = [2, 10, 14, 6]
    cdef int x, y
    for phase in range(16):
        for lane in range(4):
            x, y = (phase >> 2) + lane, phase & 3
            (<uint8_t*>&batch.thresholds[MATRIX_4X4][phase])[lane] = four_by_four[4 * y + (x & 3)]
            (<uint8_t*>&batch.thresholds[MATRIX_2X2][phase])[lane] = two_by_two[2 * (y & 1) + (x & 1)]
        for matrix in range(2):
            batch.pixel_thresholds[matrix][phase] = <uint8_t>batch.thresholds[matrix][phase]


cdef inline u8x16 thresholds_of(const Batch* batch, int matrix, Py_ssize_t block) noexcept nogil:
    cdef const uint32_t* table = &batch.thresholds[matrix][0]
    cdef const Quad* quads = &batch.quads[4 * block]
    return bytes_of(four_ints(
        table[quads[0].place >> PHASE_SHIFT], table[quads[1].place >> PHASE_SHIFT],
        table[quads[2].place >> PHASE_SHIFT], table[quads[3].place >> PHASE_SHIFT],
    ))


cdef inline u16x16 truncated_565(Rgb color) noexcept nogil:
    return interleaved(top3_over(color.g << 3, color.b), top5_over(color.r, color.g))


cdef inline u8x16 dithered(u8x16 c, u8x16 threshold, int extra_bits) noexcept nogil:
    """The reference's sum, divided by 2 for a 5-bit field or by 4 for a 6-bit one. Its top bits are the field."""
    return c + signed_right(threshold + dither_correction(c, extra_bits), extra_bits)


cdef inline u16x16 dithered_565(Rgb color, u8x16 threshold) noexcept nogil:
    color = Rgb(dithered(color.r, threshold, 1), dithered(color.g, threshold, 2), dithered(color.b, threshold, 1))
    return truncated_565(color)


cdef inline Rgb expanded_565(u16x16 pixels, u8x16 dither_complement) noexcept nogil:
    """A stored pixel as the blender sees it: shifted, not widened, plus what dither subtraction gives back."""
    cdef Rgb color
    filling: u8x16 = dither_complement << 4
    high: u8x16 = high_bytes(pixels)
    low: u8x16 = low_bytes(pixels)
    color.r = top5_over(high, filling)
    color.g = top6_over(top3_over(high << 5, low), filling)
    color.b = top5_over(low << 3, filling)
    return color
