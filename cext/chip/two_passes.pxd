# cython: infer_types=True
# Finds runs of a band's triangles that hide one another, and draws them in the two passes of pixels/visibility.pxd.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from chip.command_buffer cimport (
    MAX_BAND_ROWS, MAX_COMMANDS, MAX_STRIDE, Command, CommandBuffer, command_in, prefetch_command, rows_in_band
)
from pixels.batch cimport (
    FULL_QUADS, ONLY_PASS, SHADING_PASS, VISIBILITY_PASS, Batch, DeferredQuad, use_triangle, whole_chunks
)
from pixels.pipeline cimport Pipeline, Target
from pixels.raster cimport add_rows, add_span, draw_chunks, draw_quads, origin_of, prepare_batch, rows_of, use_pipeline
from pixels.stages cimport flush
from pixels.triangle cimport Triangle
from pixels.visibility cimport NO_TRIANGLE, end_of_run, uncovered_lanes
from pixels.visible_rows cimport WIDE_MEAN_WIDTH, can_test_rows, test_rows
from red_zones cimport RedZone, guard
from register_map cimport SHORTCUT_HIDDEN_BLENDED_PIXELS, SHORTCUT_HIDDEN_OPAQUE_PIXELS
from vector.lanes cimport void_noinline


cdef enum:
    BAND_PIXELS = MAX_BAND_ROWS * MAX_STRIDE

    # The first pass stops once it has put this many quads aside. One more command may add a band's worth.
    DEFERRED_QUADS = 32768
    BAND_QUADS = MAX_BAND_ROWS * (MAX_STRIDE // 4 + 2)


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
    uint32_t deferred_ends[MAX_COMMANDS]  # Where each command's quads end.
    DeferredQuad deferred[DEFERRED_QUADS + BAND_QUADS]


cdef inline void prepare_worker(WorkerState* worker) noexcept nogil:
    prepare_batch(&worker.batch)
    guard(&worker.after_ids)
    guard(&worker.after_first_span)
    guard(&worker.after_spans)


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


cdef inline void shade_deferred_quads(
    WorkerState* worker, const Command* command, uint16_t triangle_id, uint32_t first, uint32_t end
) noexcept nogil:
    cdef Batch* batch = &worker.batch
    cdef const Pipeline* pipeline = command.pipeline
    cdef uint16_t* visible_ids = batch.visible_ids
    cdef uint64_t alive
    # A test on colour must see covered pixels too, since it counts those that it rejects.
    if pipeline.tests_chroma_key or pipeline.tests_alpha_mask or pipeline.tests_alpha:
        triangle_id = MAX_COMMANDS
    else:
        batch.shortcuts |= SHORTCUT_HIDDEN_BLENDED_PIXELS
    use_pipeline(batch, pipeline)
    use_triangle(batch, <const Triangle*>(command + 1))
    cdef Py_ssize_t quads = 2 * batch.count
    for n in range(first, end):
        if quads == FULL_QUADS:
            draw_quads(batch, quads)
            quads = 2 * batch.count
        deferred = worker.deferred[n]
        alive = deferred.alive & uncovered_lanes(visible_ids, deferred.quad, triangle_id)
        (<uint64_t*>batch.quads)[quads], (<uint64_t*>batch.alive)[quads] = deferred.quad, alive
        quads += alive != 0
    draw_quads(batch, quads)


cdef inline void run_first_pass(Batch* batch, const Command* command, int band) noexcept nogil:
    cdef const Triangle* triangle = <const Triangle*>(command + 1)
    cdef int32_t top, bottom
    top, bottom = rows_in_band(command, &command.pipeline.target, band)
    batch.pipeline = command.pipeline
    if command.mean_width >= WIDE_MEAN_WIDTH and can_test_rows(command.pipeline, triangle, top, bottom):
        test_rows(batch, triangle, top, bottom)
    else:
        add_rows(batch, rows_of(triangle, top, bottom))
        draw_chunks(batch)


cdef inline void_noinline draw_in_two_passes(
    WorkerState* worker, const CommandBuffer* buffer, int band, int first, int* end
) noexcept nogil:
    """Draw a run of triangles that share a colour buffer. See pixels/visibility.pxd. `end` may be moved nearer."""
    cdef Batch* batch = &worker.batch
    cdef const Target* target = &command_in(buffer, band, first).pipeline.target
    cdef int32_t rows = 1 << target.band_shift, stride = target.stride
    cdef uint32_t shaded = 0
    flush(batch)
    memset(worker.visible_ids, NO_TRIANGLE, rows * stride * sizeof(uint16_t))
    batch.drawing_pass, batch.visible_ids = VISIBILITY_PASS, &worker.visible_ids[0] - band * rows * stride
    batch.deferred = worker.deferred
    for n in range(first, end[0]):
        batch.triangle_id = n + 1
        prefetch_command(buffer, band, n + 1, 3)
        run_first_pass(batch, command_in(buffer, band, n), band)
        worker.deferred_ends[n] = batch.deferred - &worker.deferred[0]
        if worker.deferred_ends[n] >= DEFERRED_QUADS:
            end[0] = n + 1
            break

    list_visible_spans(worker, rows, stride, first, end[0])
    batch.drawing_pass = SHADING_PASS
    batch.shortcuts |= SHORTCUT_HIDDEN_OPAQUE_PIXELS
    for n in range(first, end[0]):
        if worker.first_span[n + 1]:
            shade_visible_spans(worker, command_in(buffer, band, n), band, worker.first_span[n + 1])
        elif worker.deferred_ends[n] > shaded:
            shade_deferred_quads(worker, command_in(buffer, band, n), n + 1, shaded, worker.deferred_ends[n])
            shaded = worker.deferred_ends[n]
    flush(batch)
    batch.drawing_pass = ONLY_PASS


cdef struct Run:
    int end
    int opaque_end  # This is just past its last opaque triangle.
    bint is_deep  # Whether opaque triangles are likely to cover enough for two passes to pay.


cdef inline Run find_run(const CommandBuffer* buffer, int band, int first) noexcept nogil:
    """Find the triangles from `first` on whose shading can be deferred."""
    cdef const Command* command
    cdef const Target* target = NULL
    cdef Run run = Run(first, first, False)
    cdef int32_t top, bottom, pixels, band_pixels = 0, drawn = 0, covered = 0
    while run.end < buffer.counts[band]:
        command = command_in(buffer, band, run.end)
        if command.pipeline == NULL or not command.pipeline.can_defer:
            break
        if target != NULL and command.pipeline.target.color != target.color:
            break
        target = &command.pipeline.target
        top, bottom = rows_in_band(command, target, band)
        pixels, band_pixels = (bottom - top) * command.mean_width, target.stride << target.band_shift
        drawn += pixels
        run.end += 1
        if command.pipeline.is_opaque:
            covered += min(pixels, max(0, drawn - band_pixels))
            run.opaque_end = run.end
    run.is_deep = 4 * covered > band_pixels
    return run
