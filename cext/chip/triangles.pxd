# cython: infer_types=True
# The triangle command (chip reference, section 5): set up once, here, and then queued for the bands that it touches.

from libc.stdint cimport int32_t

from chip.drawing cimport choose_variant, lower_for_triangles, queued_pipeline, update_drawing_state
from chip.layout cimport end_of_row
from chip.parameters cimport correct_to_pixel_centre
from chip.command_buffer cimport LARGE_TRIANGLE_PIXELS, Command, CommandBuffer, add_command
from chip.scheduler cimport buffer_with_room, finish
from chip.setup cimport Bounds, bounds_of, edges_of, mean_width, set_up
from chip.state cimport ALL_PARAMETERS, Chip, DrawingState, Variant, caller_batch, fbi
from pixels.batch cimport Batch
from pixels.coverage cimport SPAN_ROWS, clip_spans, count_rows, find_spans, widths_of
from pixels.pipeline cimport Pipeline, Target
from pixels.raster cimport draw_span
from pixels.triangle cimport Edges, Triangle
cimport register_map as r
from vector.lanes cimport total, void_noinline


cdef inline void_noinline draw_in_order(Chip* chip, int32_t top, int32_t bottom) noexcept nogil:
    """Draw row by row on this thread, as pixels that share words or do not exist, and the rotating stipple, need."""
    cdef Batch* batch = caller_batch(chip)
    cdef Target target = chip.drawing.target, without_aux = target
    cdef Pipeline pipelines[2]
    cdef Triangle triangle
    cdef Bounds bounds = bounds_of(chip)
    cdef int32_t y, left, right, aux_end
    without_aux.aux = NULL
    finish(&chip.scheduler)
    lower_for_triangles(chip, &pipelines[0], target, 0, True)
    lower_for_triangles(chip, &pipelines[1], without_aux, 0, True)
    set_up(chip, bounds, &triangle, ALL_PARAMETERS)
    batch.rotating_stipple = fbi(chip, r.STIPPLE)
    while top < bottom:
        spans = find_spans(&triangle.edges, top, bottom)
        batch.counters.pixels_in += total(widths_of(spans))
        spans = clip_spans(spans, &target)
        for y in range(top, min(top + SPAN_ROWS, bottom)):
            left, right = spans.left[y - top], min(spans.right[y - top], end_of_row(chip, &target, target.color, y))
            aux_end = max(left, min(right, end_of_row(chip, &target, target.aux, y)))
            draw_span(batch, &pipelines[0], &triangle, left, aux_end, y)
            draw_span(batch, &pipelines[1], &triangle, aux_end, right, y)
        top += SPAN_ROWS
    chip.registers.fbi[r.STIPPLE >> 2] = batch.rotating_stipple


cdef inline void_noinline count_clipped_rows(Chip* chip, int32_t top, int32_t bottom) noexcept nogil:
    cdef Bounds bounds = bounds_of(chip)
    cdef Edges edges = edges_of(bounds)
    caller_batch(chip).counters.pixels_in += count_rows(&edges, bounds.top, min(top, bounds.bottom))
    caller_batch(chip).counters.pixels_in += count_rows(&edges, max(top, bottom), bounds.bottom)


cdef inline void draw_triangle(Chip* chip) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    cdef const Target* target = &drawing.target
    if not drawing.is_current:
        update_drawing_state(chip)
    if fbi(chip, r.FBZ_COLOR_PATH) & r.FBZ_COLOR_PATH_SUBPIXEL:
        correct_to_pixel_centre(chip, drawing.is_textured)
    if not drawing.has_buffer:
        return

    cdef Bounds bounds = bounds_of(chip)
    cdef int32_t top = max(bounds.top, target.top), bottom = min(bounds.bottom, target.bottom)
    cdef int32_t right = min(bounds.right, target.right)
    if top != bounds.top or bottom != bounds.bottom:
        count_clipped_rows(chip, top, bottom)
    if top >= bottom:
        return
    cdef int32_t width = mean_width(bounds, target)
    cdef Variant* variant = choose_variant(chip, (bottom - top) * width >= LARGE_TRIANGLE_PIXELS)
    if top < variant.banded_top or bottom > variant.banded_bottom or right > target.stride:
        draw_in_order(chip, top, bottom)
        return

    cdef CommandBuffer* buffer = buffer_with_room(&chip.scheduler)
    cdef const Pipeline* pipeline = queued_pipeline(chip, variant, buffer)
    header = Command(pipeline, top, bottom, width)
    triangle = <Triangle*>add_command(buffer, header, target, variant.triangle_bytes)
    set_up(chip, bounds, triangle, variant.parameters_read)
