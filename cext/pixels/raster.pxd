# cython: infer_types=True
# Feeds a triangle's rows to the pipeline, a batch at a time.

from libc.stdint cimport int16_t, int32_t, uint32_t

from pixels.batch cimport BLOCKS, FULL_QUADS, Batch, close_chunks, use_triangle
from pixels.coverage cimport (
    FEW_ROWS, SPAN_ROWS, Point, Spans, clip_spans, find_few_spans, find_spans, skip_pixels, widths_of, write_column,
    write_row, write_rows
)
from pixels.dither cimport build_thresholds
from pixels.pipeline cimport FULL_PLANE, Pipeline, Target
from pixels.reciprocal cimport build_reciprocal_table
from pixels.stages cimport flush, run_triangle_stages
from pixels.triangle cimport Triangle
from red_zones cimport guard
from vector.lanes cimport any_lane, splat_u8, total, unsigned16, void_noinline


cdef inline void prepare_batch(Batch* batch) noexcept nogil:
    """The batch starts as zeros."""
    for block in range(BLOCKS):
        batch.planes[FULL_PLANE][block] = splat_u8(255)
    build_thresholds(batch)
    build_reciprocal_table(batch.reciprocal_table)
    guard(&batch.after_alive)
    guard(&batch.after_quads)
    guard(&batch.after_planes)
    guard(&batch.after_tmus)
    guard(&batch.after_scratch)
    guard(&batch.after_listed)
    guard(&batch.after_places)


cdef inline void use_pipeline(Batch* batch, const Pipeline* pipeline) noexcept nogil:
    if pipeline != batch.pipeline:
        flush(batch)
        batch.pipeline = pipeline


cdef inline void_noinline draw_chunks(Batch* batch) noexcept nogil:
    """Start the triangle's new chunks down the pipeline, and make room for eight more quads at least."""
    if batch.first == batch.count:
        return
    run_triangle_stages(batch)
    if 2 * batch.count > FULL_QUADS - SPAN_ROWS or batch.pipeline.flush_each_triangle:
        flush(batch)


cdef inline void draw_quads(Batch* batch, Py_ssize_t quads) noexcept nogil:
    close_chunks(batch, quads)
    draw_chunks(batch)


cdef inline Point origin_of(const Triangle* triangle) noexcept nogil:
    return Point(triangle.origin_x, triangle.origin_y)


cdef inline void_noinline add_span_in_parts(
    Batch* batch, Py_ssize_t* quads, int32_t left, int32_t right, int32_t y
) noexcept nogil:
    """Add a span that overflows the batch, or ends near the stride."""
    # The next row may be another thread's. Quads that start at a multiple of 4 cannot reach into it.
    cdef int32_t x = left & ~3
    cdef Py_ssize_t count
    while x < right and left < right:
        if quads[0] == FULL_QUADS:
            draw_quads(batch, FULL_QUADS)
            quads[0] = 2 * batch.count
        count = min((right - x + 3) >> 2, FULL_QUADS - quads[0])
        write_row(batch, quads[0], count, &batch.pipeline.target, origin_of(batch.triangle), x, y, right)
        skip_pixels(batch, quads[0], max(0, left - x))
        quads[0] += count
        x += 4 * count


cdef inline Py_ssize_t add_span(
    Batch* batch, const Target* target, Point origin, Py_ssize_t quads, int32_t left, int32_t right, int32_t y
) noexcept nogil:
    """Add a row's pixels after the first `quads` quads. Returns how many there are then."""
    cdef Py_ssize_t wanted = (right - left + 3) >> 2
    if quads + wanted <= FULL_QUADS and right + 3 <= target.stride:
        write_row(batch, quads, wanted, target, origin, left, y, right)
        return quads + wanted
    cdef Py_ssize_t count = quads
    add_span_in_parts(batch, &count, left, right, y)
    return count


cdef inline void_noinline add_spans(
    Batch* batch, Py_ssize_t* quads, const Spans* spans, int32_t top, int32_t rows
) noexcept nogil:
    cdef Target target = batch.pipeline.target
    cdef Point origin = origin_of(batch.triangle)
    cdef const int16_t* left = <const int16_t*>&spans.left
    cdef const int16_t* right = <const int16_t*>&spans.right
    cdef Py_ssize_t count = quads[0]
    for row in range(rows):
        count = add_span(batch, &target, origin, count, left[row], right[row], top + row)
    quads[0] = count


cdef inline bint is_within_stride(Spans spans, const Target* target) noexcept nogil:
    return not any_lane(unsigned16(spans.right > <int16_t>(target.stride - 3)))


# A triangle's rows within a band, with the spans of the first eight.
cdef struct Rows:
    const Triangle* triangle
    int32_t top
    int32_t bottom
    Spans spans


cdef inline Rows rows_of(const Triangle* triangle, int32_t top, int32_t bottom) noexcept nogil:
    if bottom - top <= FEW_ROWS:
        return Rows(triangle, top, bottom, find_few_spans(&triangle.edges, top, bottom))
    return Rows(triangle, top, bottom, find_spans(&triangle.edges, top, bottom))


cdef inline void add_rows(Batch* batch, Rows added) noexcept nogil:
    """Make the rows into chunks. `draw_chunks` comes next."""
    cdef const Triangle* triangle = added.triangle
    cdef const Target* target = &batch.pipeline.target
    cdef int32_t top = added.top, bottom = added.bottom
    cdef Spans spans = added.spans
    cdef Py_ssize_t quads = 2 * batch.count, wide_quads
    cdef uint32_t pixels
    cdef int32_t rows
    cdef Spans wide_spans
    use_triangle(batch, triangle)
    while True:
        rows = min(<int32_t>SPAN_ROWS, bottom - top)
        pixels = total(widths_of(spans))
        batch.counters.pixels_in += pixels
        if not triangle.is_inside:
            spans = clip_spans(spans, target)
            pixels = total(widths_of(spans))
        batch.counters.pixels_out += pixels
        if triangle.is_narrow and quads + rows <= FULL_QUADS:
            write_column(batch, quads, target, origin_of(triangle), spans, top)
            quads += rows
        elif quads + rows + (pixels >> 2) <= FULL_QUADS and (triangle.is_inside or is_within_stride(spans, target)):
            quads = write_rows(batch, quads, target, origin_of(triangle), spans, top, rows)
        else:
            wide_spans, wide_quads = spans, quads
            add_spans(batch, &wide_quads, &wide_spans, top, rows)
            quads = wide_quads
        top += SPAN_ROWS
        if top >= bottom:
            close_chunks(batch, quads)
            return
        spans = find_spans(&triangle.edges, top, bottom)


cdef inline void draw_span(
    Batch* batch, const Pipeline* pipeline, const Triangle* triangle, int32_t left, int32_t right, int32_t y
) noexcept nogil:
    """Draw part of one row to the end, for when the order of pixels matters."""
    if left >= right:
        return
    batch.pipeline = pipeline
    use_triangle(batch, triangle)
    batch.counters.pixels_out += right - left
    draw_quads(batch, add_span(batch, &pipeline.target, origin_of(triangle), 0, left, right, y))
    flush(batch)
