# cython: infer_types=True
# Draws one band of rows from one command buffer.

from libc.stdint cimport int32_t

from chip.command_buffer cimport Command, CommandBuffer, command_in, has_large_triangles, prefetch_command, rows_in_band
from chip.two_passes cimport WorkerState, draw_in_two_passes, find_run
from pixels.batch cimport PIXELS, Batch
from pixels.fill cimport Fill, fill_rows
from pixels.pipeline cimport Pipeline, Target
from pixels.raster cimport Rows, add_rows, draw_chunks, rows_of, use_pipeline
from pixels.small_triangles cimport LISTED_PIXELS, SMALL_PIXELS, TRIANGLE_ROOM, can_be_listed, draw_list, list_triangle
from pixels.stages cimport flush
from pixels.triangle cimport Triangle
from vector.lanes cimport void_noinline


cdef inline Rows triangle_in_band(const Command* command, int band) noexcept nogil:
    cdef int32_t top, bottom
    top, bottom = rows_in_band(command, &command.pipeline.target, band)
    return rows_of(<const Triangle*>(command + 1), top, bottom)


cdef inline bint is_small(const Command* command, int32_t most_pixels) noexcept nogil:
    cdef int32_t pixels = (command.bottom - command.top) * command.mean_width
    return (pixels <= most_pixels) & can_be_listed(<const Triangle*>(command + 1))


cdef inline bint starts_small_run(const Batch* batch, const Command* command) noexcept nogil:
    return batch.pipeline.takes_small_triangles and is_small(command, SMALL_PIXELS)


cdef inline void_noinline draw_small_triangles(
    Batch* batch, const CommandBuffer* buffer, int band, int* next_command, int end
) noexcept nogil:
    """Draw the run of small triangles that starts at `next_command`, and move that past them."""
    cdef const Pipeline* pipeline = batch.pipeline
    cdef Target target = pipeline.target
    cdef int n = next_command[0]
    cdef int32_t top, bottom
    cdef Py_ssize_t count = 0
    flush(batch)
    while n < end:
        command = command_in(buffer, band, n)
        prefetch_command(buffer, band, n + 1, 3)
        if command.pipeline != pipeline or not is_small(command, LISTED_PIXELS):
            break
        if count > PIXELS - TRIANGLE_ROOM:
            draw_list(batch, count)
            count = 0
        top, bottom = rows_in_band(command, &target, band)
        count = list_triangle(batch, count, &target, <const Triangle*>(command + 1), top, bottom)
        n += 1
    draw_list(batch, count)
    next_command[0] = n


cdef inline void_noinline draw_commands(
    Batch* batch, const CommandBuffer* buffer, int band, int first, int end
) noexcept nogil:
    """Finding spans is one long chain of dependent steps, so each triangle's are found a step ahead of their use."""
    cdef const Command* command
    cdef int32_t top, bottom
    cdef int n = first, after_run
    while n < end:
        command = command_in(buffer, band, n)
        prefetch_command(buffer, band, n + 1, 4)
        if command.pipeline != batch.pipeline:
            draw_chunks(batch)
            use_pipeline(batch, command.pipeline)
        if command.pipeline == NULL:
            top, bottom = rows_in_band(command, &(<const Fill*>(command + 1)).target, band)
            fill_rows(<const Fill*>(command + 1), top, bottom)
        elif starts_small_run(batch, command):
            after_run = n
            draw_chunks(batch)
            draw_small_triangles(batch, buffer, band, &after_run, end)
            n = after_run - 1
        else:
            rows = triangle_in_band(command, band)
            draw_chunks(batch)
            add_rows(batch, rows)
        n += 1
    draw_chunks(batch)


cdef inline void draw_band(WorkerState* worker, const CommandBuffer* buffer, int band) noexcept nogil:
    cdef int drawn = 0, first = 0
    while first < buffer.counts[band] and has_large_triangles(buffer):
        run = find_run(buffer, band, first)
        if run.is_deep:
            draw_commands(&worker.batch, buffer, band, drawn, first)
            draw_in_two_passes(worker, buffer, band, first, &run.opaque_end)
            first = drawn = run.opaque_end
        else:
            first = max(run.end, first + 1)
    draw_commands(&worker.batch, buffer, band, drawn, buffer.counts[band])
    flush(&worker.batch)
