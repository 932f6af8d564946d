# cython: infer_types=True
# Runs of small, untextured and opaque triangles, as a list of pixels.
#
# A triangle of a few pixels would leave most lanes of its quads dead, and spend more on entering its stages than
# inside them. So its pixels join a list with no gaps. The list is shaded in vectors, and then each pixel meets the
# depth test and is stored, in order.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from pixels.batch cimport Batch, rgb_at
from pixels.combine cimport run_combiners
from pixels.coverage cimport FEW_ROWS, find_few_spans, start_of_row, widths_of
from pixels.dither cimport dithered_565, truncated_565
from pixels.fog cimport run_fog_stages
from pixels.iterators cimport fold_to_byte
from pixels.pipeline cimport ALPHA, DEPTH_PLANES, ITERATED, W8, Z16, Pipeline, Target, plane_bits
from pixels.triangle cimport START, STEP_X, STEP_Y, Triangle
from register_map cimport (
    COMPARE_ALWAYS, COMPARE_EQUAL, COMPARE_GEQUAL, COMPARE_GREATER, COMPARE_LEQUAL, COMPARE_LESS, COMPARE_NOTEQUAL,
    SHORTCUT_SMALL_TRIANGLES
)
from vector.lanes cimport (
    any_lane, deinterleaved, first_quad, high_halves_of_sum, i32x4, joined, load_u32, look_up, low_bytes, low_halves,
    minimum, quad_bits, splat_i32x4, splat_u16, store, subtract_saturated, u16x16, u16x8, u32x8, u8x16, unsigned16,
    void_inline, void_noinline, with_last_lane
)


cdef enum:
    # A triangle of up to the first number of pixels starts a run, and one of up to the second does not end it.
    SMALL_PIXELS = 16
    LISTED_PIXELS = 64

    # One of them adds fewer pixels than this. A band has 32 rows at most, each shorter than twice the mean plus 3.
    TRIANGLE_ROOM = 4 * LISTED_PIXELS


cdef inline bint takes_small_triangles(const Pipeline* pipeline) noexcept nogil:
    if pipeline.maps_tmu[0] or pipeline.maps_tmu[1] or not pipeline.is_opaque:
        return False
    others = plane_bits(ITERATED + ALPHA, 1) | plane_bits(Z16, DEPTH_PLANES) | plane_bits(W8, 1)
    return pipeline.tests_z_directly and pipeline.writes_depth_early and not pipeline.needs & others


cdef inline bint can_be_listed(const Triangle* triangle) noexcept nogil:
    return triangle.is_inside & triangle.z_is_in_range


cdef inline void_inline split_into_planes(Batch* batch, Py_ssize_t blocks, bint folds, u16x8& bits) noexcept nogil:
    cdef u16x8 wholes[3][2]
    for block in range(blocks):
        for half in range(2):
            color = deinterleaved(batch.listed + 16 * block + 8 * half)
            wholes[0][half], wholes[1][half], wholes[2][half] = color.r, color.g, color.b
        for channel in range(3):
            for half in range(2):
                bits |= wholes[channel][half]
                if folds:
                    wholes[channel][half] = fold_to_byte(wholes[channel][half] & 0xFFF, 0xFFF)
            batch.planes[ITERATED + channel][block] = low_bytes(joined(wholes[channel][0], wholes[channel][1]))


cdef inline void shade_list(Batch* batch, Py_ssize_t count) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    cdef Py_ssize_t blocks = (count + 15) >> 4
    for pair in range(8):
        store(batch.listed + count + 2 * pair, splat_u16(0))
    bits: u16x8 = splat_u16(0)
    split_into_planes(batch, blocks, False, bits)
    if any_lane(bits >> 8):
        split_into_planes(batch, blocks, True, bits)
    batch.count = 2 * blocks
    if pipeline.step_count:
        run_combiners(batch)
    run_fog_stages(batch)
    batch.count = 0
    source, thresholds, dithers = pipeline.color, batch.pixel_thresholds[pipeline.dither_matrix], pipeline.dithers
    for block in range(blocks):
        places = batch.listed_places + 16 * block
        phases: u8x16 = low_bytes(joined(low_halves(load_u32(places)), low_halves(load_u32(places + 8)))) & 15
        color = rgb_at(batch, source, block)
        pixels: u16x16 = dithered_565(color, look_up(thresholds, phases)) if dithers else truncated_565(color)
        store(batch.listed_colors + 16 * block, pixels)


cdef inline bint passes(int function, uint32_t fresh, uint32_t old) noexcept nogil:
    if function == COMPARE_LESS:
        return fresh < old
    if function == COMPARE_GREATER:
        return fresh > old
    if function == COMPARE_LEQUAL:
        return fresh <= old
    if function == COMPARE_GEQUAL:
        return fresh >= old
    return function == COMPARE_ALWAYS or function == (COMPARE_EQUAL if fresh == old else COMPARE_NOTEQUAL)


cdef inline void_inline store_list(Batch* batch, Py_ssize_t count, int function) noexcept nogil:
    cdef uint16_t* color = batch.pipeline.target.color
    cdef uint16_t* aux = batch.pipeline.target.aux
    cdef uint32_t failed = 0, word, depth
    for n in range(count):
        word, depth = batch.listed_places[n] >> 2, batch.listed[n].depth
        if passes(function, depth, aux[word]):
            aux[word], color[word] = depth, batch.listed_colors[n]
        else:
            failed += 1
    batch.counters.pixels_in += count
    batch.counters.depth_fail += failed
    batch.counters.pixels_out += count - failed


cdef inline void_noinline draw_list(Batch* batch, Py_ssize_t count) noexcept nogil:
    cdef int function = batch.pipeline.depth_function
    shade_list(batch, count)
    if function == COMPARE_LESS:
        store_list(batch, count, COMPARE_LESS)
    elif function == COMPARE_GREATER:
        store_list(batch, count, COMPARE_GREATER)
    elif function == COMPARE_LEQUAL:
        store_list(batch, count, COMPARE_LEQUAL)
    elif function == COMPARE_GEQUAL:
        store_list(batch, count, COMPARE_GEQUAL)
    else:
        store_list(batch, count, function)
    batch.shortcuts |= SHORTCUT_SMALL_TRIANGLES


cdef inline i32x4 term_of(const Triangle* triangle, int term) noexcept nogil:
    """Red, green, blue and Z. Four more fraction bits put the whole parts in the top halves."""
    return with_last_lane(triangle.parameters.rgba[term], <int32_t>triangle.parameters.z[term]) << 4


cdef inline void list_places(uint32_t* places, uint64_t first) noexcept nogil:
    """Write four places side by side. This is scalar work, since the colours keep the vector units busy."""
    cdef uint64_t near = (first << 32) + first + (<uint64_t>4 << 32), far = near + (<uint64_t>8 << 32 | 8)
    memcpy(places, &near, sizeof(near))
    memcpy(places + 2, &far, sizeof(far))


# These are a triangle's red, green, blue and Z, for four rows.
cdef struct Gradients:
    i32x4 starts[FEW_ROWS]  # These are the values at x = 0.
    i32x4 step_x
    u32x8 near  # This is added for the first two pixels.
    u32x8 far  # This is added for the next two.


cdef inline Py_ssize_t list_pixels(
    Batch* batch, Py_ssize_t count, const Target* target, const Gradients* gradients, int32_t top, u16x8 left,
    uint64_t counts,
) noexcept nogil:
    """Write four pixels for each of four rows. The next row overwrites those that its 16 bits of `counts` leave out."""
    cdef uint64_t lefts = quad_bits(left, 0)
    cdef uint32_t word = start_of_row(target, top)
    x: i32x4 = first_quad(left)
    for row in range(FEW_ROWS):
        first: i32x4 = gradients.starts[row] + gradients.step_x * x[row]
        store(batch.listed + count, high_halves_of_sum(joined(first, first), gradients.near))
        store(batch.listed + count + 2, high_halves_of_sum(joined(first, first), gradients.far))
        list_places(batch.listed_places + count, (word + <uint16_t>(lefts >> 16 * row)) << 2 | top + row & 3)
        count += <uint16_t>(counts >> 16 * row)
        word += target.y_direction * target.stride
    return count


cdef inline Py_ssize_t list_triangle(
    Batch* batch, Py_ssize_t count, const Target* target, const Triangle* triangle, int32_t top, int32_t bottom
) noexcept nogil:
    """Add the rows' pixels after the first `count` of the list. Returns how many there are then."""
    cdef Gradients gradients
    step_x: i32x4 = term_of(triangle, STEP_X)
    step_y: i32x4 = term_of(triangle, STEP_Y)
    gradients.step_x, gradients.near = step_x, joined(splat_i32x4(0), step_x)
    gradients.far = joined(step_x + step_x, step_x + step_x + step_x)
    start: i32x4 = term_of(triangle, START) + step_y * (top - triangle.origin_y) - step_x * triangle.origin_x
    while True:
        gradients.starts[0] = start
        for row in range(1, <int>FEW_ROWS):
            gradients.starts[row] = gradients.starts[row - 1] + step_y
        spans = find_few_spans(&triangle.edges, top, bottom)
        left: u16x8 = unsigned16(spans.left)
        widths: u16x8 = widths_of(spans)
        if triangle.is_narrow:
            count = list_pixels(batch, count, target, &gradients, top, left, quad_bits(widths, 0))
        else:
            while True:
                counts = quad_bits(minimum(widths, splat_u16(4)), 0)
                count = list_pixels(batch, count, target, &gradients, top, left, counts)
                left, widths = left + 4, subtract_saturated(widths, splat_u16(4))
                if not quad_bits(widths, 0):
                    break
        top += FEW_ROWS
        if top >= bottom:
            return count
        start = gradients.starts[FEW_ROWS - 1] + step_y
