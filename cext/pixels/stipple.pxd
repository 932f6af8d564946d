# cython: infer_types=True
# Stipple (chip reference, 6.2). Few programs turn it on, so it is the one stage that goes pixel by pixel.

from libc.stdint cimport int32_t, uint16_t, uint32_t

from pixels.batch cimport Batch
from pixels.pipeline cimport PATTERN_STIPPLE
from vector.lanes cimport void_noinline


cdef inline bint pattern_shows(uint32_t pattern, int32_t x, int32_t y) noexcept nogil:
    return pattern >> (8 * (y & 3) + 7 - (x & 7)) & 1


cdef inline bint rotation_shows(uint32_t* pattern) noexcept nogil:
    pattern[0] = pattern[0] << 1 | pattern[0] >> 31
    return pattern[0] >> 31


cdef inline void_noinline reject_stippled(Batch* batch, int32_t origin_x, int32_t origin_y) noexcept nogil:
    cdef uint16_t* alive = <uint16_t*>batch.alive
    cdef int32_t x, y
    cdef bint shows
    for pixel in range(8 * batch.first, 8 * batch.count):
        if not alive[pixel]:
            continue
        if batch.pipeline.stippling == PATTERN_STIPPLE:
            x, y = origin_x + batch.quads[pixel >> 2].x + (pixel & 3), origin_y + batch.quads[pixel >> 2].y
            shows = pattern_shows(batch.pipeline.stipple, x, y)
        else:
            shows = rotation_shows(&batch.rotating_stipple)
        alive[pixel] = -shows
        batch.counters.pixels_out -= not shows
