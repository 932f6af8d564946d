# cython: infer_types=True
# Between 8-bit channels and RGB565 (chip reference, 6.8 and 6.9), without leaving bytes.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from pixels.batch cimport MATRIX_2X2, MATRIX_4X4, PHASE_SHIFT, Batch, Quad, Rgb
from vector.lanes cimport (
    bytes_of, dither_correction, high_bytes, interleaved, load_quads, low_bytes, signed_right, top3_over, top5_over,
    top6_over, u16x16, u8x16
)


cdef inline void build_thresholds(Batch* batch) noexcept nogil:
    cdef uint8_t[16] four_by_four = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]
    cdef uint8_t[4] two_by_two = [2, 10, 14, 6]
    for phase in range(16):
        batch.pixel_thresholds[MATRIX_4X4][phase] = four_by_four[4 * (phase & 3) + (phase >> 2)]
        batch.pixel_thresholds[MATRIX_2X2][phase] = two_by_two[2 * (phase & 1) + (phase >> 2 & 1)]
    for matrix in range(2):
        for phases in range(256):
            for lane in range(8):
                phase = (phases >> (lane & 4)) + 4 * lane & 15
                batch.thresholds[matrix][phases >> 4][phases & 15][lane] = batch.pixel_thresholds[matrix][phase]


cdef inline const uint16_t* thresholds_of_chunk(const Batch* batch, int matrix, Py_ssize_t chunk) noexcept nogil:
    cdef const Quad* quads = &batch.quads[2 * chunk]
    cdef size_t phases = quads[1].place >> PHASE_SHIFT << 4 | quads[0].place >> PHASE_SHIFT
    return <const uint16_t*>(<const uint64_t*>batch.thresholds[matrix] + phases)


cdef inline u8x16 thresholds_of(const Batch* batch, int matrix, Py_ssize_t block) noexcept nogil:
    first, second = thresholds_of_chunk(batch, matrix, 2 * block), thresholds_of_chunk(batch, matrix, 2 * block + 1)
    return bytes_of(load_quads(first, second))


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
