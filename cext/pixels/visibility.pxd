# cython: infer_types=True
# Deferred shading: a pixel that a later opaque triangle covers is never shaded.
#
# Where triangles lie several deep, a band is drawn in two passes. The first runs only the depth stages. Each pixel of
# an opaque triangle that passes stores the triangle's id in a visibility buffer, and the quads of any other triangle
# are put aside. The second pass shades, in order, what no later id covers. The depth buffer and the counters see every
# pixel in order, and a covered colour would have left no trace.

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.string cimport memcpy

from bits cimport trailing_zeros64
from pixels.batch cimport OFFSET_BITS, Batch, DeferredQuad, update_chunk
from vector.lanes cimport splat_u16


cdef enum:
    NO_TRIANGLE = 0


cdef inline void record_visibility(Batch* batch) noexcept nogil:
    """Finish the first pass for the pixels that passed the depth stages. This leaves the batch empty."""
    cdef uint16_t* visible_ids = batch.visible_ids
    cdef DeferredQuad* deferred = batch.deferred
    cdef uint64_t alive
    if batch.pipeline.is_opaque:
        triangle_id = splat_u16(batch.triangle_id)
        for i in range(batch.count):
            update_chunk(batch, visible_ids, i, triangle_id)
    else:
        for quad in range(2 * batch.count):
            alive = (<uint64_t*>batch.alive)[quad]
            deferred[0] = DeferredQuad((<uint64_t*>batch.quads)[quad], alive)
            deferred += alive != 0
        batch.deferred = deferred
    batch.count = 0


cdef inline uint64_t uncovered_lanes(uint16_t* visible_ids, uint64_t quad, uint16_t triangle_id) noexcept nogil:
    """A mask of the quad's pixels whose id is not above this one. Ids are below 2**15."""
    cdef uint64_t ones = 0x0001000100010001, ids = 0
    memcpy(&ids, <char*>visible_ids + (quad >> 32 & OFFSET_BITS), sizeof(ids))
    return (((0x8000 + triangle_id) * ones - ids) >> 15 & ones) * 0xFFFF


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
