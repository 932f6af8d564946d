# cython: infer_types=True
# Draws one band of rows from one command buffer.

from libc.stdint cimport int32_t, uint16_t, uint32_t
from libc.string cimport memset

from chip.command_buffer cimport (
    MAX_BAND_ROWS, MAX_COMMANDS, MAX_STRIDE, Command, CommandBuffer, command_in, has_large_triangles
)
from pixels.batch cimport ONLY_PASS, SHADING_PASS, VISIBILITY_PASS, Batch, use_triangle, whole_chunks
from pixels.fill cimport Fill, fill_rows
from pixels.pipeline cimport Target
from pixels.raster cimport add_span, draw_quads, draw_rows, origin_of, prepare_batch, use_pipeline
from pixels.stages cimport flush
from pixels.triangle cimport Triangle
from pixels.visibility cimport NO_TRIANGLE, end_of_run
from red_zones cimport RedZone, guard
from vector.lanes cimport void_noinline


cdef enum:
    BAND_PIXELS = MAX_BAND_ROWS * MAX_STRIDE


# A run of pixels in which one triangle is visible. A triangle's spans form a linked list.
cdef struct Span:
    uint16_t left
    uint16_t right
    uint16_t row
    uint32_t next_span  # 0 ends the list.


# This is everything that one thread needs to draw.
cdef struct WorkerState:
    Batch batch
    uint16_t visible_ids[BAND_PIXELS + 4]  # A command's place in the band's list, plus one.
    RedZone after_ids
    uint32_t first_span[MAX_COMMANDS + 1]
    RedZone after_first_span
    Span spans[BAND_PIXELS + 1]
    RedZone after_spans


cdef inline void prepare_worker(WorkerState* worker) noexcept nogil:
    prepare_batch(&worker.batch)
    guard(&worker.after_ids)
    guard(&worker.after_first_span)
    guard(&worker.after_spans)


cdef inline (int32_t, int32_t) rows_in_band(const Command* command, const Target* target, int band) noexcept nogil:
    """The range of y that a command covers in a band."""
    cdef int32_t rows = 1 << target.band_shift
    cdef int32_t top = band * rows if target.y_direction > 0 else target.y_origin + 1 - (band + 1) * rows
    return max(command.top, top), min(command.bottom, top + rows)


cdef inline void_noinline draw_commands(
    Batch* batch, const CommandBuffer* buffer, int band, int first, int end
) noexcept nogil:
    cdef const Command* command
    cdef int32_t top, bottom
    for n in range(first, end):
        command = command_in(buffer, band, n)
        use_pipeline(batch, command.pipeline)
        if command.pipeline == NULL:
            top, bottom = rows_in_band(command, &(<const Fill*>(command + 1)).target, band)
            fill_rows(<const Fill*>(command + 1), top, bottom)
        else:
            top, bottom = rows_in_band(command, &command.pipeline.target, band)
            batch.triangle_id = n + 1
            draw_rows(batch, <const Triangle*>(command + 1), top, bottom)


cdef inline void list_visible_spans(
    WorkerState* worker, int32_t rows, int32_t stride, int first, int end
) noexcept nogil:
    cdef uint32_t count = 0, triangle_id
    cdef int32_t left, right
    memset(worker.first_span + first + 1, 0, (end - first) * sizeof(uint32_t))
    for row in range(rows - 1, -1, -1):
        left = 0
        while left < stride:
            right = end_of_run(worker.visible_ids + row * stride, left, stride)
            triangle_id = worker.visible_ids[row * stride + left]
            if triangle_id != NO_TRIANGLE:
                count += 1
                worker.spans[count] = Span(left, right, row, worker.first_span[triangle_id])
                worker.first_span[triangle_id] = count
            left = right


cdef inline void shade_visible_spans(
    WorkerState* worker, const Command* command, int band, int next_span
) noexcept nogil:
    cdef Batch* batch = &worker.batch
    cdef Target target = command.pipeline.target
    cdef int32_t y
    use_pipeline(batch, command.pipeline)
    use_triangle(batch, <const Triangle*>(command + 1))
    cdef Py_ssize_t quads = 2 * batch.count
    while next_span:
        span = worker.spans[next_span]
        y = ((band << target.band_shift) + span.row - target.y_origin) * target.y_direction
        quads = add_span(batch, &target, origin_of(batch.triangle), quads, span.left, span.right, y)
        next_span = span.next_span
        if next_span and worker.spans[next_span].row == span.row:
            quads = 2 * whole_chunks(batch, quads)  # The two spans' quads may overlap.
    draw_quads(batch, quads)


cdef inline void_noinline draw_in_two_passes(
    WorkerState* worker, const CommandBuffer* buffer, int band, int first, int end
) noexcept nogil:
    """Draw a run of opaque triangles that share a colour buffer. See pixels/visibility.pxd."""
    cdef Batch* batch = &worker.batch
    cdef const Target* target = &command_in(buffer, band, first).pipeline.target
    cdef int32_t rows = 1 << target.band_shift, stride = target.stride
    flush(batch)
    memset(worker.visible_ids, NO_TRIANGLE, rows * stride * sizeof(uint16_t))
    batch.drawing_pass, batch.visible_ids = VISIBILITY_PASS, &worker.visible_ids[0] - band * rows * stride
    draw_commands(batch, buffer, band, first, end)

    list_visible_spans(worker, rows, stride, first, end)
    batch.drawing_pass = SHADING_PASS
    for n in range(first, end):
        if worker.first_span[n + 1]:
            shade_visible_spans(worker, command_in(buffer, band, n), band, worker.first_span[n + 1])
    flush(batch)
    batch.drawing_pass = ONLY_PASS


cdef inline (int, bint) find_opaque_run(const CommandBuffer* buffer, int band, int first) noexcept nogil:
    """Where the opaque triangles from `first` on end, and whether they lie deep enough for two passes to pay."""
    cdef const Command* command
    cdef const Target* target = NULL
    cdef uint32_t pixels = 0
    cdef int32_t top, bottom
    cdef int end = first
    while end < buffer.counts[band]:
        command = command_in(buffer, band, end)
        if command.pipeline == NULL or not command.pipeline.is_opaque:
            break
        if target != NULL and command.pipeline.target.color != target.color:
            break
        target = &command.pipeline.target
        top, bottom = rows_in_band(command, target, band)
        pixels += (bottom - top) * command.mean_width
        end += 1
    return end, target != NULL and 4 * pixels > 5 * <uint32_t>target.stride << target.band_shift


cdef inline void draw_band(WorkerState* worker, const CommandBuffer* buffer, int band) noexcept nogil:
    cdef int drawn = 0, first = 0, end
    cdef bint is_deep
    while first < buffer.counts[band] and has_large_triangles(buffer):
        end, is_deep = find_opaque_run(buffer, band, first)
        if is_deep:
            draw_commands(&worker.batch, buffer, band, drawn, first)
            draw_in_two_passes(worker, buffer, band, first, end)
            drawn = end
        first = max(end, first + 1)
    draw_commands(&worker.batch, buffer, band, drawn, buffer.counts[band])
    flush(&worker.batch)
