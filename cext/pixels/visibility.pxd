# cython: infer_types=True
# Deferred shading: an opaque pixel that a later triangle covers is never shaded.
#
# Where opaque triangles lie several deep, a band is drawn in two passes. The first runs only the depth stages, and each
# pixel that passes stores its triangle's id in a visibility buffer. The second shades the spans that each triangle
# kept. The depth buffer and the counters see every pixel in order, and a covered colour would have left no trace.

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.string cimport memcpy

from bits cimport trailing_zeros64
from pixels.batch cimport Batch, update_chunk
from vector.lanes cimport splat_u16


cdef enum:
    NO_TRIANGLE = 0


cdef inline void mark_visible_pixels(Batch* batch) noexcept nogil:
    """Finish the first pass for the pixels that passed the depth stages. This leaves the batch empty."""
    cdef uint16_t* visible_ids = batch.visible_ids
    triangle_id = splat_u16(batch.triangle_id)
    for i in range(batch.count):
        update_chunk(batch, visible_ids, i, triangle_id)
    batch.count = 0


cdef inline int32_t end_of_run(const uint16_t* row, int32_t x, int32_t width) noexcept nogil:
    """The first pixel after x that has another id. Up to three ids past the row's end are read."""
    cdef uint64_t same = row[x] * <uint64_t>0x0001000100010001, four = 0, different
    while x < width:
        memcpy(&four, row + x, sizeof(four))
        different = four ^ same
        if different:
            return min(width, x + (trailing_zeros64(different) >> 4))
        x += 4
    return width
