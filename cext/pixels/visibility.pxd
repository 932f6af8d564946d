# cython: infer_types=True
# Keeps opaque pixels that a later triangle covers from being shaded at all.
#
# Where opaque triangles lie several deep, a band is drawn in two passes. The first runs only the depth stages, and each
# pixel that passes claims its place for its triangle. The second shades the spans that each triangle kept. The depth
# buffer and the counters see every pixel in order, and a covered colour would have left no trace.

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.string cimport memcpy

from bits cimport trailing_zeros64
from pixels.batch cimport Batch, update_chunk
from vector.lanes cimport u16


cdef enum:
    UNCLAIMED = 0


cdef inline void claim_pixels(Batch* batch) noexcept nogil:
    """The whole of the first pass after the depth stages. It leaves the batch empty."""
    cdef uint16_t* claims = batch.claims
    claimant = u16(batch.claimant)
    for i in range(batch.count):
        update_chunk(batch, claims, i, claimant)
    batch.count = 0


cdef inline int32_t end_of_claim(const uint16_t* row, int32_t x, int32_t width) noexcept nogil:
    """The first pixel after x with another claimant. Up to three claims past the row's end are read."""
    cdef uint64_t same = row[x] * <uint64_t>0x0001000100010001, four = 0, different
    while x < width:
        memcpy(&four, row + x, sizeof(four))
        different = four ^ same
        if different:
            return min(width, x + (trailing_zeros64(different) >> 4))
        x += 4
    return width
