# cython: infer_types=True
# The depth unit (chip reference, 6.3).

from libc.stdint cimport int32_t, uint16_t

from pixels.batch cimport Batch, load_chunk, store_chunk
from pixels.pipeline cimport BIASED_DEPTH, Comparison
from vector.lanes cimport U16, add_saturated, any_lane, select, subtract_saturated, u16


cdef inline U16 passes(Comparison comparison, U16 fresh, U16 old) noexcept nogil:
    if_not_less = select(fresh > old, u16(comparison.if_greater), u16(comparison.if_equal))
    return select(fresh < old, u16(comparison.if_less), if_not_less)


cdef inline void bias_depth(Batch* batch) noexcept nogil:
    cdef int32_t bias = batch.pipeline.depth_bias
    up, down = u16(max(bias, 0)), u16(max(-bias, 0))
    depth = batch.planes[batch.pipeline.unbiased_depth]
    for i in range(batch.first, batch.count):
        batch.planes[BIASED_DEPTH][i] = subtract_saturated(add_saturated(depth[i], up), down)


cdef inline void test_depth(Batch* batch, bint writes) noexcept nogil:
    cdef uint16_t* aux = batch.pipeline.target.aux
    cdef Comparison comparison = batch.pipeline.depth_comparison
    depth = batch.planes[batch.pipeline.depth]
    for i in range(batch.first, batch.count):
        quads = &batch.quads[2 * i]
        old = load_chunk(aux, quads)
        alive: U16 = batch.alive[i] & passes(comparison, depth[i], old)
        batch.alive[i] = alive
        if writes:
            store_chunk(aux, quads, alive, depth[i], old)


cdef inline void test_constant_depth(Batch* batch) noexcept nogil:
    cdef const uint16_t* aux = batch.pipeline.target.aux
    cdef Comparison comparison = batch.pipeline.depth_comparison
    constant = u16(batch.pipeline.constant_depth)
    for i in range(batch.first, batch.count):
        batch.alive[i] &= passes(comparison, constant, load_chunk(aux, &batch.quads[2 * i]))


cdef inline void drop_dead_chunks(Batch* batch) noexcept nogil:
    """Spare hidden pixels the dear stages. Of the planes, only the depth's two are filled by now."""
    cdef Py_ssize_t kept = batch.first
    depth = batch.planes[batch.pipeline.depth]
    unbiased = batch.planes[batch.pipeline.unbiased_depth]
    for i in range(batch.first, batch.count):
        alive = batch.alive[i]
        batch.alive[kept] = alive
        batch.quads[2 * kept] = batch.quads[2 * i]
        batch.quads[2 * kept + 1] = batch.quads[2 * i + 1]
        depth[kept], unbiased[kept] = depth[i], unbiased[i]
        kept += any_lane(alive)
    batch.count = kept
