# cython: infer_types=True
# The first pass of pixels/visibility.pxd for a wide triangle, straight along its rows.
#
# Half of a game's pixels may fail the depth test. Here those never become quads, and nor does any pixel of an opaque
# triangle.

from libc.stdint cimport int16_t, int32_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport Batch, DeferredQuad
from pixels.coverage cimport SPAN_ROWS, Point, clip_spans, find_spans, quad_at, start_of_row, widths_of
from pixels.depth cimport passes
from pixels.pipeline cimport Pipeline, Target
from pixels.raster cimport origin_of
from pixels.reciprocal cimport is_short_w_in_rows, short_w_float
from pixels.triangle cimport START, STEP_X, STEP_Y, Triangle
from register_map cimport COMPARE_GEQUAL, COMPARE_GREATER, COMPARE_LEQUAL, COMPARE_LESS, SHORTCUT_DEPTH_BY_ROWS
from vector.lanes cimport (
    counting_u16, counting_u32, high_halves, load_u16, quad_bits, select, splat_u16, store, total, truncated_float_bits,
    u16x8, u32x8, void_inline, void_noinline
)


cdef enum:
    WIDE_MEAN_WIDTH = 8


cdef inline bint can_test_rows(
    const Pipeline* pipeline, const Triangle* triangle, int32_t top, int32_t bottom
) noexcept nogil:
    cdef int function = pipeline.depth_function
    cdef int32_t first_row = top - triangle.origin_y, last_row = bottom - 1 - triangle.origin_y
    if pipeline.stippling or function not in (COMPARE_LESS, COMPARE_GREATER, COMPARE_LEQUAL, COMPARE_GEQUAL):
        return False
    if pipeline.tests_w_directly:
        return is_short_w_in_rows(triangle, &triangle.parameters.w, first_row, last_row)
    return pipeline.tests_z_directly and triangle.z_is_in_range


cdef inline void_inline test_rows_by(
    Batch* batch, const Triangle* triangle, int32_t top, int32_t bottom, int function, bint uses_w, bint writes,
    bint is_opaque,
) noexcept nogil:
    cdef Target target = batch.pipeline.target
    cdef Point origin = origin_of(triangle)
    cdef uint16_t* visible_ids = batch.visible_ids
    cdef DeferredQuad* deferred = batch.deferred
    cdef uint32_t terms[3]
    cdef uint32_t covered = 0
    cdef uint64_t x_sign = <uint64_t>1 << 31
    cdef int32_t y, x, left, right
    for term in range(3):
        # Four more fraction bits put Z's whole part in the top half of a lane.
        terms[term] = <uint32_t>triangle.parameters.w.terms[term] if uses_w else triangle.parameters.z[term] << 4
    ramp: u32x8 = counting_u32() * terms[STEP_X] + terms[START]
    triangle_id = splat_u16(batch.triangle_id)
    tally: u16x8 = splat_u16(0)
    while top < bottom:
        spans = find_spans(&triangle.edges, top, bottom)
        batch.counters.pixels_in += total(widths_of(spans))
        spans = clip_spans(spans, &target)
        covered += total(widths_of(spans))
        for y in range(top, min(top + SPAN_ROWS, bottom)):
            left, right = (<int16_t*>&spans.left)[y - top], (<int16_t*>&spans.right)[y - top]
            if left == right:  # An empty span may lie past the stride.
                continue
            # The next row may be another thread's. Lanes that start at a multiple of 8 cannot reach into it.
            x = left if right + 7 <= target.stride else left & ~7
            values: u32x8 = ramp + ((x - origin.x) * terms[STEP_X] + (y - origin.y) * terms[STEP_Y])
            columns: u16x8 = counting_u16() + <uint16_t>(x - left)
            width = splat_u16(right - left)
            # With the sign bit of x inverted, a step cannot carry into the place.
            quad, row = quad_at(&target, origin, x, y) ^ x_sign, start_of_row(&target, y)
            while x < right:
                depth: u16x8 = short_w_float(truncated_float_bits(values)) if uses_w else high_halves(values)
                old: u16x8 = load_u16(target.aux + row + x)
                alive: u16x8 = (columns < width) & passes(function, depth, old)
                tally -= alive
                if writes:
                    store(target.aux + row + x, select(alive, depth, old))
                if is_opaque:
                    store(visible_ids + row + x, select(alive, triangle_id, load_u16(visible_ids + row + x)))
                else:
                    for half in range(2):
                        deferred[0] = DeferredQuad(quad ^ x_sign, quad_bits(alive, half))
                        deferred += quad_bits(alive, half) != 0
                        quad += <uint64_t>(4 * 2) << 32 | 4 << 16
                values, columns, x = values + 8 * terms[STEP_X], columns + 8, x + 8
        top += SPAN_ROWS
    batch.deferred = deferred
    batch.counters.pixels_out += total(tally)
    batch.counters.depth_fail += covered - total(tally)


cdef inline void_inline test_rows_for(
    Batch* batch, const Triangle* triangle, int32_t top, int32_t bottom, int function, bint uses_w
) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    if pipeline.is_opaque and pipeline.writes_depth_early:
        test_rows_by(batch, triangle, top, bottom, function, uses_w, True, True)
    elif pipeline.is_opaque or pipeline.writes_depth_early:
        test_rows_by(batch, triangle, top, bottom, function, uses_w, pipeline.writes_depth_early, pipeline.is_opaque)
    else:
        test_rows_by(batch, triangle, top, bottom, function, uses_w, False, False)


cdef inline void_inline test_rows_of(
    Batch* batch, const Triangle* triangle, int32_t top, int32_t bottom, int function
) noexcept nogil:
    if batch.pipeline.tests_w_directly:
        test_rows_for(batch, triangle, top, bottom, function, True)
    else:
        test_rows_for(batch, triangle, top, bottom, function, False)


cdef inline void_noinline test_rows(Batch* batch, const Triangle* triangle, int32_t top, int32_t bottom) noexcept nogil:
    cdef int function = batch.pipeline.depth_function
    batch.shortcuts |= SHORTCUT_DEPTH_BY_ROWS
    if function == COMPARE_LESS:
        test_rows_of(batch, triangle, top, bottom, COMPARE_LESS)
    elif function == COMPARE_GREATER:
        test_rows_of(batch, triangle, top, bottom, COMPARE_GREATER)
    elif function == COMPARE_LEQUAL:
        test_rows_of(batch, triangle, top, bottom, COMPARE_LEQUAL)
    else:
        test_rows_of(batch, triangle, top, bottom, COMPARE_GEQUAL)
