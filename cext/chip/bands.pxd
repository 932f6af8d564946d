# cython: infer_types=True
# Draws one band of rows from one parcel.

from libc.stdint cimport int32_t, uint16_t, uint32_t
from libc.string cimport memset

from chip.parcel cimport MAX_BAND_ROWS, MAX_STRIDE, PARCEL_COMMANDS, Command, Parcel, command_in, has_large_triangles
from pixels.batch cimport CLAIMING_PASS, ONLY_PASS, SHADING_PASS, Batch, use_triangle, whole_chunks
from pixels.fill cimport Fill, fill_rows
from pixels.pipeline cimport Target
from pixels.raster cimport add_span, draw_quads, draw_rows, origin_of, use_pipeline
from pixels.stages cimport flush
from pixels.triangle cimport Triangle
from pixels.visibility cimport UNCLAIMED, end_of_claim
from vector.lanes cimport apart


cdef enum:
    BAND_PIXELS = MAX_BAND_ROWS * MAX_STRIDE


# Pixels of one row that a triangle kept, in a list with its others.
cdef struct Span:
    uint16_t left
    uint16_t right
    uint16_t row
    uint32_t following  # 0 ends the list.


# All that one thread draws with.
cdef struct Painter:
    Batch batch
    uint16_t claims[BAND_PIXELS + 4]  # A command's place in the band's list, plus one.
    uint32_t first_span[PARCEL_COMMANDS + 1]
    Span spans[BAND_PIXELS + 1]


cdef inline (int32_t, int32_t) rows_in_band(const Command* command, const Target* target, int band) noexcept nogil:
    """The range of y that a command has there."""
    cdef int32_t rows = 1 << target.band_shift
    cdef int32_t top = band * rows if target.y_direction > 0 else target.y_origin + 1 - (band + 1) * rows
    return max(command.top, top), min(command.bottom, top + rows)


cdef inline apart draw_commands(Batch* batch, const Parcel* parcel, int band, int first, int end) noexcept nogil:
    cdef const Command* command
    cdef int32_t top, bottom
    for n in range(first, end):
        command = command_in(parcel, band, n)
        use_pipeline(batch, command.pipeline)
        if command.pipeline == NULL:
            top, bottom = rows_in_band(command, &(<const Fill*>(command + 1)).target, band)
            fill_rows(<const Fill*>(command + 1), top, bottom)
        else:
            top, bottom = rows_in_band(command, &command.pipeline.target, band)
            batch.claimant = n + 1
            draw_rows(batch, <const Triangle*>(command + 1), top, bottom)


cdef inline void list_claimed_spans(Painter* painter, int32_t rows, int32_t stride, int first, int end) noexcept nogil:
    cdef uint32_t count = 0, claimant
    cdef int32_t left, right
    memset(painter.first_span + first + 1, 0, (end - first) * sizeof(uint32_t))
    for row in range(rows - 1, -1, -1):
        left = 0
        while left < stride:
            right = end_of_claim(painter.claims + row * stride, left, stride)
            claimant = painter.claims[row * stride + left]
            if claimant != UNCLAIMED:
                count += 1
                painter.spans[count] = Span(left, right, row, painter.first_span[claimant])
                painter.first_span[claimant] = count
            left = right


cdef inline void shade_claimed_spans(Painter* painter, const Command* command, int band, int following) noexcept nogil:
    cdef Batch* batch = &painter.batch
    cdef Target target = command.pipeline.target
    cdef int32_t y
    use_pipeline(batch, command.pipeline)
    use_triangle(batch, <const Triangle*>(command + 1))
    cdef Py_ssize_t quads = 2 * batch.count
    while following:
        span = painter.spans[following]
        y = ((band << target.band_shift) + span.row - target.y_origin) * target.y_direction
        quads = add_span(batch, &target, origin_of(batch.triangle), quads, span.left, span.right, y)
        following = span.following
        if following and painter.spans[following].row == span.row:
            quads = 2 * whole_chunks(batch, quads)  # The two spans' quads may overlap.
    draw_quads(batch, quads)


cdef inline apart draw_in_two_passes(
    Painter* painter, const Parcel* parcel, int band, int first, int end
) noexcept nogil:
    """Opaque triangles in one colour buffer. See pixels/visibility.pxd."""
    cdef Batch* batch = &painter.batch
    cdef const Target* target = &command_in(parcel, band, first).pipeline.target
    cdef int32_t rows = 1 << target.band_shift, stride = target.stride
    flush(batch)
    memset(painter.claims, UNCLAIMED, rows * stride * sizeof(uint16_t))
    batch.drawing_pass, batch.claims = CLAIMING_PASS, &painter.claims[0] - band * rows * stride
    draw_commands(batch, parcel, band, first, end)

    list_claimed_spans(painter, rows, stride, first, end)
    batch.drawing_pass = SHADING_PASS
    for n in range(first, end):
        if painter.first_span[n + 1]:
            shade_claimed_spans(painter, command_in(parcel, band, n), band, painter.first_span[n + 1])
    flush(batch)
    batch.drawing_pass = ONLY_PASS


cdef inline (int, bint) find_opaque_run(const Parcel* parcel, int band, int first) noexcept nogil:
    """Where the opaque triangles from `first` on end, and whether they lie deep enough for two passes to pay."""
    cdef const Command* command
    cdef const Target* target = NULL
    cdef uint32_t pixels = 0
    cdef int32_t top, bottom
    cdef int end = first
    while end < parcel.counts[band]:
        command = command_in(parcel, band, end)
        if command.pipeline == NULL or not command.pipeline.is_opaque:
            break
        if target != NULL and command.pipeline.target.color != target.color:
            break
        target = &command.pipeline.target
        top, bottom = rows_in_band(command, target, band)
        pixels += (bottom - top) * command.mean_width
        end += 1
    return end, target != NULL and 4 * pixels > 5 * <uint32_t>target.stride << target.band_shift


cdef inline void draw_band(Painter* painter, const Parcel* parcel, int band) noexcept nogil:
    cdef int drawn = 0, first = 0, end
    cdef bint is_deep
    while first < parcel.counts[band] and has_large_triangles(parcel):
        end, is_deep = find_opaque_run(parcel, band, first)
        if is_deep:
            draw_commands(&painter.batch, parcel, band, drawn, first)
            draw_in_two_passes(painter, parcel, band, first, end)
            drawn = end
        first = max(end, first + 1)
    draw_commands(&painter.batch, parcel, band, drawn, parcel.counts[band])
    flush(&painter.batch)
