# cython: infer_types=True
# Between 8-bit channels and RGB565 (chip reference, 6.8 and 6.9).

from libc.stdint cimport uint16_t

from pixels.batch cimport MATRIX_2X2, MATRIX_4X4, Batch
from vector.lanes cimport U16, load_quads


cdef struct Rgb:
    U16 channels[3]


cdef inline uint16_t threshold_at(int matrix, int x, int y) noexcept nogil:
    cdef uint16_t[16] four_by_four = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]
    cdef uint16_t[4] two_by_two = [2, 10, 14, 6]
    return two_by_two[2 * (y & 1) + (x & 1)] if matrix == MATRIX_2X2 else four_by_four[4 * (y & 3) + (x & 3)]


cdef inline void build_thresholds(Batch* batch) noexcept nogil:
    for phase in range(16):
        for lane in range(4):
            batch.thresholds[MATRIX_4X4][phase][lane] = threshold_at(MATRIX_4X4, phase + lane, phase >> 2)
            batch.thresholds[MATRIX_2X2][phase][lane] = threshold_at(MATRIX_2X2, phase + lane, phase >> 2)


cdef inline U16 thresholds_of(const Batch* batch, int matrix, Py_ssize_t chunk) noexcept nogil:
    return load_quads(
        batch.thresholds[matrix][batch.quads[2 * chunk].dither_phase],
        batch.thresholds[matrix][batch.quads[2 * chunk + 1].dither_phase],
    )


cdef inline U16 truncated_565(Rgb color) noexcept nogil:
    return color.channels[0] >> 3 << 11 | color.channels[1] >> 2 << 5 | color.channels[2] >> 3


cdef inline U16 dithered_565(Rgb color, U16 threshold) noexcept nogil:
    r, g, b = color.channels[0], color.channels[1], color.channels[2]
    red: U16 = r + r - (r >> 4) + (r >> 7) + threshold
    green: U16 = (g << 2) - (g >> 4) + (g >> 6) + threshold
    blue: U16 = b + b - (b >> 4) + (b >> 7) + threshold
    return red >> 4 << 11 | green >> 4 << 5 | blue >> 4


cdef inline Rgb expanded_565(U16 pixel, U16 dither_complement) noexcept nogil:
    """A stored pixel as the blender sees it: shifted, not widened, plus what dither subtraction gives back."""
    cdef Rgb color
    color.channels[0] = (pixel >> 8 & 0xF8) + (dither_complement >> 1)
    color.channels[1] = (pixel >> 3 & 0xFC) + (dither_complement >> 2)
    color.channels[2] = (pixel << 3 & 0xF8) + (dither_complement >> 1)
    return color
