# cython: infer_types=True
# Triangle setup: all that is worked out once for a triangle, however many bands draw it.

from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t
from libc.stdlib cimport llabs

from chip.state cimport ALL_PARAMETERS, UP_TO_TMU0, UP_TO_W, Chip, ParametersRead
from chip.words cimport word_at
from pixels.pipeline cimport Target
from pixels.triangle cimport START, STEP_X, STEP_Y, Edges, Triangle
from vector.lanes cimport floats, four_ints, i32x4


cdef struct Bounds:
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


cdef inline Bounds bounds_of(const Chip* chip) noexcept nogil:
    cdef Bounds bounds
    cdef int32_t a = word_at(chip.vertices, 0), b = word_at(chip.vertices, 1), c = word_at(chip.vertices, 2)
    bounds.first, bounds.third = min(a, b, c), max(a, b, c)
    bounds.second = a ^ b ^ c ^ bounds.first ^ bounds.third

    cdef int32_t x0 = <int16_t>bounds.first, x1 = <int16_t>bounds.second, x2 = <int16_t>bounds.third
    cdef int32_t y0 = bounds.first >> 16, y1 = bounds.second >> 16, y2 = bounds.third >> 16
    cdef int32_t shift = chip.vertex_shift
    bounds.vertex_shift = shift
    bounds.top, bounds.bottom = (y0 + shift + 7) >> 4, (y2 + shift + 7) >> 4
    bounds.left, bounds.right = (min(x0, x1, x2) + shift) >> 4, (max(x0, x1, x2) + shift + 15) >> 4
    bounds.height = y2 - y0
    bounds.doubled_area = llabs(<int64_t>(x2 - x0) * (y1 - y0) - <int64_t>(x1 - x0) * (y2 - y0))
    return bounds


cdef inline i32x4 xs_of(i32x4 vertices) noexcept nogil:
    return vertices << 16 >> 16


cdef inline i32x4 ys_of(i32x4 vertices) noexcept nogil:
    return vertices >> 16


cdef inline Edges edges_of(Bounds bounds) noexcept nogil:
    """A level edge's slope is not finite, and is never used."""
    cdef Edges edges
    starts = four_ints(bounds.first, bounds.first, bounds.second, bounds.first)
    ends = four_ints(bounds.third, bounds.second, bounds.third, bounds.third)
    # Sixteenths are exact as floats, so the quotient is the same as that of the differences in pixels.
    edges.slope = floats(xs_of(ends) - xs_of(starts)) / floats(ys_of(ends) - ys_of(starts))
    edges.x = floats(xs_of(starts) + bounds.vertex_shift) * 0.0625
    edges.y = floats(ys_of(starts) + bounds.vertex_shift) * 0.0625
    return edges


cdef inline bint is_narrow(Bounds bounds) noexcept nogil:
    # The spare sixteenth covers the rounding of the edges.
    return bounds.doubled_area < 63 * bounds.height


cdef inline int32_t mean_width(Bounds bounds, const Target* target) noexcept nogil:
    """Estimate the mean width of the part inside the clip bounds."""
    if is_narrow(bounds):
        return 2
    cdef int32_t visible = max(0, min(bounds.right, target.right) - max(bounds.left, target.left))
    return min(<int32_t>(<float>bounds.doubled_area / <float>(32 * bounds.height)), visible)


cdef inline bint is_z_in_range(const uint32_t* z, Bounds bounds, int32_t origin_x, int32_t origin_y) noexcept nogil:
    """Whether Z stays from 0 to 65535 over the whole of the triangle's bounds. Everything here is doubled."""
    cdef int64_t step_x = <int32_t>z[STEP_X], step_y = <int32_t>z[STEP_Y]
    cdef int64_t centre = 2 * <int64_t><int32_t>z[START]
    centre += (bounds.left + bounds.right - 2 * origin_x) * step_x
    centre += (bounds.top + bounds.bottom - 2 * origin_y) * step_y
    cdef int64_t reach = (bounds.right - bounds.left) * llabs(step_x) + (bounds.bottom - bounds.top) * llabs(step_y)
    return llabs(centre - (1 << 28)) + reach < 1 << 28


cdef inline void set_up(const Chip* chip, Bounds bounds, Triangle* triangle, ParametersRead read) noexcept nogil:
    cdef const Target* target = &chip.drawing.target
    cdef int32_t origin_x = (chip.vertices[0].x + chip.vertex_shift) >> 4
    cdef int32_t origin_y = (chip.vertices[0].y + chip.vertex_shift) >> 4
    cdef bint is_inside = (bounds.left >= target.left) & (bounds.right <= min(target.right, target.stride - 4))
    triangle.edges = edges_of(bounds)
    triangle.origin_x, triangle.origin_y = origin_x, origin_y
    triangle.is_inside, triangle.is_narrow = is_inside, is_inside & is_narrow(bounds)
    triangle.z_is_in_range = is_z_in_range(chip.parameters.z, bounds, origin_x, origin_y)

    for term in range(3):
        triangle.parameters.rgba[term] = chip.parameters.rgba[term]
        triangle.parameters.z[term] = chip.parameters.z[term]
    if read >= UP_TO_W:
        triangle.parameters.w = chip.parameters.w
        triangle.left = max(bounds.left, target.left) - origin_x
        triangle.right = min(bounds.right, target.right) - origin_x
    if read >= UP_TO_TMU0:
        triangle.parameters.tmus[0] = chip.parameters.tmus[0]
    if read == ALL_PARAMETERS:
        triangle.parameters.tmus[1] = chip.parameters.tmus[1]
