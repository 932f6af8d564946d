# cython: infer_types=True
# The depth unit (chip reference, 6.3).

from libc.stdint cimport int32_t, uint16_t, uint64_t

from pixels.batch cimport (
    VISIBILITY_PASS, Batch, address_of, close_chunks, count_rejected, depth_plane, keep_only, load_chunk, store_chunk
)
from pixels.iterators cimport Iterator32, z_iterator, z_lanes
from pixels.pipeline cimport BIASED_DEPTH, W_FLOAT
from pixels.reciprocal cimport short_w_bits, short_w_float, short_w_iterator
from register_map cimport (
    COMPARE_EQUAL, COMPARE_GEQUAL, COMPARE_GREATER, COMPARE_LEQUAL, COMPARE_LESS, COMPARE_NEVER, COMPARE_NOTEQUAL
)
from vector.lanes cimport add_saturated, splat_u16, subtract_saturated, u16x8, u32x8, void_inline, void_noinline


cdef enum DepthSource:
    FROM_PLANE, FROM_CONSTANT, FROM_SHORT_W, FROM_Z, FROM_Z_IN_RANGE


cdef inline u16x8 passes(int function, u16x8 fresh, u16x8 old) noexcept nogil:
    if function == COMPARE_LESS:
        return fresh < old
    if function == COMPARE_LEQUAL:
        return ~(fresh > old)
    if function == COMPARE_GREATER:
        return fresh > old
    if function == COMPARE_GEQUAL:
        return ~(fresh < old)
    if function == COMPARE_EQUAL:
        return fresh == old
    if function == COMPARE_NOTEQUAL:
        return ~(fresh == old)
    return splat_u16(0 if function == COMPARE_NEVER else 0xFFFF)


cdef inline void_noinline bias_depth(Batch* batch) noexcept nogil:
    cdef int32_t bias = batch.pipeline.depth_bias
    up, down = splat_u16(max(bias, 0)), splat_u16(max(-bias, 0))
    depth = depth_plane(batch, batch.pipeline.unbiased_depth)
    for i in range(batch.first, batch.count):
        depth_plane(batch, BIASED_DEPTH)[i] = subtract_saturated(add_saturated(depth[i], up), down)


cdef inline void_inline compare_depths(
    Batch* batch, DepthSource source, u16x8 depth, int function, bint writes, bint records
) noexcept nogil:
    """If it `records`, it does the work of pixels/visibility.pxd's first pass too, and leaves the batch empty."""
    cdef uint16_t* visible_ids = batch.visible_ids
    triangle_id = splat_u16(batch.triangle_id)
    cdef uint16_t* aux = batch.pipeline.target.aux
    cdef u16x8* plane = depth_plane(batch, W_FLOAT if source == FROM_SHORT_W else batch.pipeline.depth)
    cdef Iterator32 iterator
    cdef u32x8 following
    tally: u16x8 = splat_u16(0)
    if source == FROM_SHORT_W:
        iterator = short_w_iterator(&batch.triangle.parameters.w)
        following = short_w_bits(&iterator, batch, batch.first)
    elif source >= FROM_Z:
        iterator = z_iterator(batch)
    for i in range(batch.first, batch.count):
        if source == FROM_PLANE:
            depth = plane[i]
        elif source == FROM_SHORT_W:
            bits: u32x8 = following
            following = short_w_bits(&iterator, batch, i + 1)
            depth = short_w_float(bits)
            if not records:
                batch.w_bits[i], plane[i] = bits, depth
        elif source >= FROM_Z:
            depth = z_lanes(&iterator, batch, i, source == FROM_Z)
        place = address_of(batch, aux, i)
        old: u16x8 = load_chunk(place)
        passing: u16x8 = passes(function, depth, old)
        if records:
            ids = address_of(batch, visible_ids, i)
            alive: u16x8 = batch.alive[i] & passing
            tally -= batch.alive[i] & ~passing
            store_chunk(ids, alive, triangle_id, load_chunk(ids))
        else:
            alive = keep_only(batch, i, passing, tally)
        if writes:
            store_chunk(place, alive, depth, old)
    batch.hidden = count_rejected(batch, &batch.counters.depth_fail, tally)
    if records:
        batch.count = 0


cdef inline void_inline test_depth_by(Batch* batch, DepthSource source, u16x8 depth, int function) noexcept nogil:
    cdef bint can_record = source in (FROM_SHORT_W, FROM_Z_IN_RANGE)
    if not batch.pipeline.writes_depth_early:
        compare_depths(batch, source, depth, function, False, False)
    elif can_record and batch.drawing_pass == VISIBILITY_PASS and batch.pipeline.is_opaque:
        compare_depths(batch, source, depth, function, True, True)
    else:
        compare_depths(batch, source, depth, function, True, False)


cdef inline void_inline test_depth(Batch* batch, DepthSource source, u16x8 depth) noexcept nogil:
    """`depth` counts only if the source is a constant. The four orderings each get a loop of their own."""
    cdef int function = batch.pipeline.depth_function
    if function == COMPARE_LESS:
        test_depth_by(batch, source, depth, COMPARE_LESS)
    elif function == COMPARE_GREATER:
        test_depth_by(batch, source, depth, COMPARE_GREATER)
    elif function == COMPARE_LEQUAL:
        test_depth_by(batch, source, depth, COMPARE_LEQUAL)
    elif function == COMPARE_GEQUAL:
        test_depth_by(batch, source, depth, COMPARE_GEQUAL)
    else:
        test_depth_by(batch, source, depth, function)


cdef inline bint is_much_hidden(const Batch* batch, bint has_planes) noexcept nogil:
    """Dropping quads pays sooner if no plane has to be filled again."""
    return batch.hidden >= (2 * (batch.count - batch.first) if has_planes else 4 + (batch.count - batch.first >> 2))


cdef inline bint drop_dead_quads(Batch* batch) noexcept nogil:
    """Remove quads that failed the depth test, before texturing. True if any were: the planes are then stale."""
    cdef Py_ssize_t kept = 2 * batch.first, before = batch.count
    cdef uint64_t alive
    for quad in range(2 * batch.first, 2 * batch.count):
        alive = (<uint64_t*>batch.alive)[quad]
        (<uint64_t*>batch.alive)[kept] = alive
        batch.quads[kept] = batch.quads[quad]
        kept += alive != 0
    if kept == 2 * before:
        return False
    if kept > 2 * batch.first:
        close_chunks(batch, kept)
    else:
        batch.count = batch.first
    return True
