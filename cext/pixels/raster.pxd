# cython: infer_types=True
# Feeds a triangle's rows to the pipeline, a batch at a time.

from libc.stdint cimport int32_t
from libc.string cimport memset

from pixels.batch cimport CHUNKS, QUADS, Batch
from pixels.coverage cimport SPAN_ROWS, clip_spans, close_chunks, find_spans, pixels_in, quad_at, write_quads
from pixels.dither cimport build_thresholds
from pixels.pipeline cimport FULL_PLANE, Pipeline, Target
from pixels.reciprocal cimport build_reciprocal_table
from pixels.stages cimport flush, run_triangle_stages
from pixels.triangle cimport Triangle
from vector.lanes cimport store, u16


cdef inline void prepare_batch(Batch* batch) noexcept nogil:
    memset(<void*>batch, 0, sizeof(Batch))
    for i in range(CHUNKS):
        batch.planes[FULL_PLANE][i] = u16(255)
    build_thresholds(batch)
    build_reciprocal_table(batch.reciprocal_table)


cdef inline void use_pipeline(Batch* batch, const Pipeline* pipeline) noexcept nogil:
    if pipeline != batch.pipeline:
        flush(batch)
        batch.pipeline = pipeline


cdef inline void draw_quads(Batch* batch, Py_ssize_t quads) noexcept nogil:
    """Start the triangle's new quads down the pipeline, and make room for more."""
    if quads == 2 * batch.count:
        return
    close_chunks(batch, quads)
    run_triangle_stages(batch)
    if batch.count > CHUNKS - 4 or batch.pipeline.flush_each_triangle:
        flush(batch)


cdef inline Py_ssize_t add_span(
    Batch* batch, const Target* target, Py_ssize_t quads, int32_t left, int32_t right, int32_t y
) noexcept nogil:
    """Add a row's pixels after the first `quads` quads. Returns how many there are then."""
    cdef const Triangle* triangle = batch.triangle
    # Quads start at the span's own x, unless the last could then reach into the next row, which may be another thread's.
    cdef int32_t x = left & ~3 if right + 3 > target.stride and right > left else left
    cdef Py_ssize_t wanted, room
    while True:
        wanted, room = (right - x + 3) >> 2, QUADS - quads
        quad = quad_at(target, x, y, triangle.origin_x, triangle.origin_y)
        write_quads(batch, quads, min(wanted, room), quad, left - x, right - left)
        if wanted <= room:
            return quads + wanted
        draw_quads(batch, QUADS)
        quads = 2 * batch.count
        x += 4 * room


cdef inline void draw_rows(Batch* batch, const Triangle* triangle, int32_t top, int32_t bottom) noexcept nogil:
    cdef Target target = batch.pipeline.target
    cdef Py_ssize_t quads = 2 * batch.count
    cdef int32_t y
    cdef int32_t left[SPAN_ROWS]
    cdef int32_t right[SPAN_ROWS]
    batch.triangle = triangle
    for y in range(top, bottom, 8):
        spans = find_spans(&triangle.edges, y, bottom)
        batch.counters.pixels_in += pixels_in(spans)
        spans = clip_spans(spans, &target)
        batch.counters.depth_fail += pixels_in(spans)
        store(left, spans.left)
        store(right, spans.right)
        for row in range(min(<int32_t>SPAN_ROWS, bottom - y)):
            quads = add_span(batch, &target, quads, left[row], right[row], y + row)
    draw_quads(batch, quads)


cdef inline void draw_span(
    Batch* batch, const Pipeline* pipeline, const Triangle* triangle, int32_t left, int32_t right, int32_t y
) noexcept nogil:
    """Draw part of one row to the end, for when the order of pixels matters."""
    if left >= right:
        return
    batch.pipeline, batch.triangle = pipeline, triangle
    batch.counters.depth_fail += right - left
    draw_quads(batch, add_span(batch, &pipeline.target, 0, left, right, y))
    flush(batch)
