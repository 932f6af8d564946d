# cython: infer_types=True
# The triangle command (chip reference, section 5): set up once, here, and then queued for the bands that it touches.

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy

from chip.layout cimport banded_range, color_buffer_named, end_of_row, target_in
from chip.lowering cimport TEXTURED, UNTEXTURED, lower_pipeline
from chip.parameters cimport correct_to_pixel_centre
from chip.parcel cimport Parcel, add_command, reserve
from chip.samplers cimport lower_sampler
from chip.scheduler cimport CALLER, finish, parcel_with_room
from chip.state cimport Chip, DrawingState, caller_counters, fbi
from fields cimport field
from pixels.batch cimport Batch
from pixels.coverage cimport SPAN_ROWS, clip_spans, count_rows, find_spans, pixels_in
from pixels.pipeline cimport (
    ROTATING_STIPPLE, TMU_PLANES, W8, W_FLOAT, Pipeline, Target, is_needed, plane_bits, tmu_plane
)
from pixels.raster cimport draw_span
from pixels.triangle cimport Edges, TmuParameters, Triangle, Wide
cimport register_map as r
from vector.lanes cimport Float4, floats, four_ints


cdef enum:
    # What a triangle costs apart from its pixels, in pixels.
    SETUP_COST = 32


# The vertices by rising y, in sixteenths, and the pixels that they bound.
cdef struct Outline:
    int32_t x[3]
    int32_t y[3]
    int32_t top
    int32_t bottom
    int32_t left
    int32_t right


cdef inline Target drawing_target(const Chip* chip) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE)
    color = color_buffer_named(chip, field(mode, r.FBZ_MODE_DRAW_BUFFER))
    return target_in(chip, color, mode & r.FBZ_MODE_FLIP_Y, mode & r.FBZ_MODE_CLIP)


cdef inline void lower_for_triangles(Chip* chip, Pipeline* pipeline, Target target, bint may_alias) noexcept nogil:
    lower_pipeline(chip, pipeline, target, TEXTURED if chip.drawing.is_textured else UNTEXTURED, may_alias)
    for tmu in range(2):
        pipeline.uses_tmu[tmu] = pipeline.needs & plane_bits(tmu_plane(tmu, 0), TMU_PLANES) != 0
        chip.drawing.textures[tmu] = lower_sampler(chip, tmu, &pipeline.samplers[tmu]) if pipeline.uses_tmu[tmu] else NULL


cdef inline Py_ssize_t unread_parameter_bytes(const Pipeline* pipeline) noexcept nogil:
    if pipeline.uses_tmu[1]:
        return 0
    if pipeline.uses_tmu[0]:
        return sizeof(TmuParameters)
    if is_needed(pipeline, W_FLOAT) or is_needed(pipeline, W8):
        return 2 * sizeof(TmuParameters)
    return 2 * sizeof(TmuParameters) + sizeof(Wide)


cdef inline void update_drawing_state(Chip* chip) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    cdef Pipeline* pipeline = &drawing.pipeline
    drawing.is_textured = fbi(chip, r.FBZ_COLOR_PATH) & r.FBZ_COLOR_PATH_TEXTURING and not (
        fbi(chip, r.FBI_INIT3) & r.FBI_INIT3_NO_TEXTURING
    )
    drawing.has_buffer = field(fbi(chip, r.FBZ_MODE), r.FBZ_MODE_DRAW_BUFFER) <= r.BUFFER_BACK
    lower_for_triangles(chip, pipeline, drawing_target(chip), False)
    drawing.triangle_bytes = sizeof(Triangle) - unread_parameter_bytes(pipeline)

    cdef Target touched = pipeline.target
    if not (pipeline.tests_depth or pipeline.writes_depth_early or pipeline.writes_aux_late or pipeline.reads_destination_alpha):
        touched.aux = NULL
    drawing.banded_top, drawing.banded_bottom = banded_range(chip, &touched)
    if touched.color == NULL or pipeline.stippling == ROTATING_STIPPLE:
        drawing.banded_bottom = drawing.banded_top
    drawing.queued = NULL
    drawing.is_current = True


cdef inline const Pipeline* queued_pipeline(Chip* chip, Parcel* parcel) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    if drawing.queued == NULL or drawing.queued_in != chip.scheduler.open_number:
        drawing.queued = <Pipeline*>memcpy(reserve(parcel, sizeof(Pipeline)), &drawing.pipeline, sizeof(Pipeline))
        drawing.queued_in = chip.scheduler.open_number
        for tmu in range(2):
            if drawing.textures[tmu] != NULL:
                drawing.textures[tmu].parcels_needed = drawing.queued_in + 1
    return drawing.queued


cdef inline Outline outline_of(const int32_t* vertices) noexcept nogil:
    cdef Outline outline
    cdef int32_t keys[3]
    # With y above x in one number, three comparisons sort the vertices without a branch.
    for n in range(3):
        keys[n] = vertices[2 * n + 1] << 16 | vertices[2 * n] & 0xFFFF
    low, high = min(keys[0], keys[1]), max(keys[0], keys[1])
    keys[0], keys[1], keys[2] = min(low, keys[2]), max(low, min(high, keys[2])), max(high, keys[2])
    for n in range(3):
        outline.x[n], outline.y[n] = keys[n] << 16 >> 16, keys[n] >> 16
    outline.top, outline.bottom = (outline.y[0] + 7) >> 4, (outline.y[2] + 7) >> 4
    outline.left = min(outline.x[0], outline.x[1], outline.x[2]) >> 4
    outline.right = (max(outline.x[0], outline.x[1], outline.x[2]) + 15) >> 4
    return outline


cdef inline Edges edges_of(const Outline* outline) noexcept nogil:
    cdef const int32_t* x = &outline.x[0]
    cdef const int32_t* y = &outline.y[0]
    corners: Float4 = floats(four_ints(x[0], y[0], x[1], y[1])) * 0.0625
    runs = floats(four_ints(x[2] - x[0], x[1] - x[0], x[2] - x[1], 0))
    slopes: Float4 = runs / floats(four_ints(y[2] - y[0], y[1] - y[0], y[2] - y[1], 1))
    return Edges(corners[0], corners[1], corners[2], corners[3], slopes[0], slopes[1], slopes[2])


cdef inline void set_up(const Chip* chip, const Outline* outline, Triangle* triangle, Py_ssize_t size) noexcept nogil:
    """Fill the first `size` bytes of a triangle."""
    triangle.edges = edges_of(outline)
    triangle.origin_x, triangle.origin_y = chip.registers.vertices[0] >> 4, chip.registers.vertices[1] >> 4
    for term in range(3):
        triangle.parameters.rgba[term] = chip.parameters.rgba[term]
    memcpy(triangle.parameters.z, chip.parameters.z, sizeof(chip.parameters.z))
    if size > <uint8_t*>&triangle.parameters.w - <uint8_t*>triangle + 8:
        triangle.parameters.w = chip.parameters.w
        for tmu in range(2):
            if size > <uint8_t*>&triangle.parameters.tmus[tmu] - <uint8_t*>triangle + 8:
                triangle.parameters.tmus[tmu] = chip.parameters.tmus[tmu]


cdef inline void draw_in_order(Chip* chip, const Outline* outline, int32_t top, int32_t bottom) noexcept nogil:
    """One row at a time on this thread, for pixels that may share words or not exist, and for the rotating stipple."""
    cdef Batch* batch = &chip.scheduler.batches[CALLER]
    cdef Target target = drawing_target(chip), without_aux = target
    cdef Pipeline pipelines[2]
    cdef Triangle triangle
    cdef int32_t y, left, right, aux_end
    without_aux.aux = NULL
    finish(&chip.scheduler)
    lower_for_triangles(chip, &pipelines[0], target, True)
    lower_for_triangles(chip, &pipelines[1], without_aux, True)
    set_up(chip, outline, &triangle, sizeof(Triangle))
    batch.rotating_stipple = fbi(chip, r.STIPPLE)
    for first in range(top, bottom, 8):
        spans = find_spans(&triangle.edges, first, bottom)
        batch.counters.pixels_in += pixels_in(spans)
        spans = clip_spans(spans, &target)
        for y in range(first, min(first + SPAN_ROWS, bottom)):
            left, right = spans.left[y - first], min(spans.right[y - first], end_of_row(chip, &target, target.color, y))
            aux_end = max(left, min(right, end_of_row(chip, &target, target.aux, y)))
            draw_span(batch, &pipelines[0], &triangle, left, aux_end, y)
            draw_span(batch, &pipelines[1], &triangle, aux_end, right, y)
    chip.registers.fbi[r.STIPPLE >> 2] = batch.rotating_stipple
    # Lowering again may have replaced the textures that the queued state points at.
    chip.drawing.is_current = False


cdef inline void count_clipped_rows(Chip* chip, const Outline* outline, int32_t top, int32_t bottom) noexcept nogil:
    cdef Edges edges = edges_of(outline)
    caller_counters(chip).pixels_in += count_rows(&edges, outline.top, min(top, outline.bottom))
    caller_counters(chip).pixels_in += count_rows(&edges, max(top, bottom), outline.bottom)


cdef inline void draw_triangle(Chip* chip) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    cdef const Target* target = &drawing.pipeline.target
    if not drawing.is_current:
        update_drawing_state(chip)
    if fbi(chip, r.FBZ_COLOR_PATH) & r.FBZ_COLOR_PATH_SUBPIXEL:
        correct_to_pixel_centre(chip, drawing.is_textured)
    if not drawing.has_buffer:
        return

    cdef Outline outline = outline_of(chip.registers.vertices)
    cdef int32_t top = max(outline.top, target.top), bottom = min(outline.bottom, target.bottom)
    cdef int32_t right = min(outline.right, target.right)
    if top != outline.top or bottom != outline.bottom:
        count_clipped_rows(chip, &outline, top, bottom)
    if top >= bottom:
        return
    if top < drawing.banded_top or bottom > drawing.banded_bottom or right > target.stride:
        draw_in_order(chip, &outline, top, bottom)
        return

    cdef Parcel* parcel = parcel_with_room(&chip.scheduler)
    cdef const Pipeline* pipeline = queued_pipeline(chip, parcel)
    set_up(chip, &outline, <Triangle*>add_command(parcel, pipeline, target, top, bottom, drawing.triangle_bytes), drawing.triangle_bytes)
    parcel.cost += SETUP_COST + ((bottom - top) * max(0, right - max(outline.left, 0)) >> 1)
