# cython: infer_types=True
# Triangle setup: all that is worked out once for a triangle, however many bands draw it.

from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t
from libc.stdlib cimport llabs

from chip.state cimport ALL_PARAMETERS, UP_TO_TMU0, UP_TO_W, Chip, ParametersRead
from chip.words cimport word_at
from pixels.pipeline cimport Target
from pixels.triangle cimport START, STEP_X, STEP_Y, Edges, Triangle
from vector.lanes cimport Float4, Int4, floats, four_ints


cdef struct Outline:
    # The vertices by rising y, as the chip stores them: with y in the high half and x in the low.
    int32_t first
    int32_t second
    int32_t third
    int32_t vertex_shift

    # The pixels that it may cover.
    int32_t top
    int32_t bottom
    int32_t left
    int32_t right

    # The longest row, through the second vertex, is doubled_area / height. All are in sixteenths.
    int32_t height
    int64_t doubled_area


cdef inline Outline outline_of(const Chip* chip) noexcept nogil:
    cdef Outline outline
    cdef int32_t a = word_at(chip.vertices, 0), b = word_at(chip.vertices, 1), c = word_at(chip.vertices, 2)
    outline.first, outline.third = min(a, b, c), max(a, b, c)
    outline.second = a ^ b ^ c ^ outline.first ^ outline.third

    cdef int32_t x0 = <int16_t>outline.first, x1 = <int16_t>outline.second, x2 = <int16_t>outline.third
    cdef int32_t y0 = outline.first >> 16, y1 = outline.second >> 16, y2 = outline.third >> 16
    cdef int32_t shift = chip.vertex_shift
    outline.vertex_shift = shift
    outline.top, outline.bottom = (y0 + shift + 7) >> 4, (y2 + shift + 7) >> 4
    outline.left, outline.right = (min(x0, x1, x2) + shift) >> 4, (max(x0, x1, x2) + shift + 15) >> 4
    outline.height = y2 - y0
    outline.doubled_area = llabs(<int64_t>(x2 - x0) * (y1 - y0) - <int64_t>(x1 - x0) * (y2 - y0))
    return outline


cdef inline Float4 xs_of(Int4 vertices) noexcept nogil:
    return floats(vertices << 16 >> 16) * 0.0625


cdef inline Float4 ys_of(Int4 vertices) noexcept nogil:
    return floats(vertices >> 16) * 0.0625


cdef inline Edges edges_of(Outline outline) noexcept nogil:
    """A level edge's slope is not finite, and is never used."""
    cdef Edges edges
    starts = four_ints(outline.first, outline.first, outline.second, outline.first)
    ends = four_ints(outline.third, outline.second, outline.third, outline.third)
    edges.slope = (xs_of(ends) - xs_of(starts)) / (ys_of(ends) - ys_of(starts))
    cdef float shift = outline.vertex_shift >> 4
    edges.x, edges.y = xs_of(starts) + shift, ys_of(starts) + shift
    return edges


cdef inline bint is_narrow(Outline outline) noexcept nogil:
    # The sixteenth to spare covers the rounding of the edges.
    return outline.doubled_area < 63 * outline.height


cdef inline int32_t mean_width(Outline outline, const Target* target) noexcept nogil:
    """Roughly, as far as it can be seen."""
    cdef int32_t visible = max(0, min(outline.right, target.right) - max(outline.left, target.left))
    return min(<int32_t>(<float>outline.doubled_area / <float>(32 * outline.height)), visible)


cdef inline bint is_z_in_range(const uint32_t* z, Outline outline, int32_t origin_x, int32_t origin_y) noexcept nogil:
    """Whether Z stays from 0 to 65535 over the whole of the triangle's bounds. Everything here is doubled."""
    cdef int64_t step_x = <int32_t>z[STEP_X], step_y = <int32_t>z[STEP_Y]
    cdef int64_t centre = 2 * <int64_t><int32_t>z[START]
    centre += (outline.left + outline.right - 2 * origin_x) * step_x
    centre += (outline.top + outline.bottom - 2 * origin_y) * step_y
    cdef int64_t reach = (outline.right - outline.left) * llabs(step_x) + (outline.bottom - outline.top) * llabs(step_y)
    return llabs(centre - (1 << 28)) + reach < 1 << 28


cdef inline void set_up(const Chip* chip, Outline outline, Triangle* triangle, ParametersRead read) noexcept nogil:
    cdef const Target* target = &chip.drawing.pipeline.target
    cdef int32_t origin_x = (chip.vertices[0].x + chip.vertex_shift) >> 4
    cdef int32_t origin_y = (chip.vertices[0].y + chip.vertex_shift) >> 4
    cdef bint is_inside = (outline.left >= target.left) & (outline.right <= min(target.right, target.stride - 4))
    triangle.edges = edges_of(outline)
    triangle.origin_x, triangle.origin_y = origin_x, origin_y
    triangle.is_inside, triangle.is_narrow = is_inside, is_inside & is_narrow(outline)
    triangle.z_is_in_range = is_z_in_range(chip.parameters.z, outline, origin_x, origin_y)

    for term in range(3):
        triangle.parameters.rgba[term] = chip.parameters.rgba[term]
        triangle.parameters.z[term] = chip.parameters.z[term]
    if read >= UP_TO_W:
        triangle.parameters.w = chip.parameters.w
    if read >= UP_TO_TMU0:
        triangle.parameters.tmus[0] = chip.parameters.tmus[0]
    if read == ALL_PARAMETERS:
        triangle.parameters.tmus[1] = chip.parameters.tmus[1]
