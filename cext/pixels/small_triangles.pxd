# cython: infer_types=True
# Depth and colour for a run of small untextured triangles, in one loop.
#
# A triangle of a few pixels spends more on entering its stages than inside them. So these wait in the batch, and each
# chunk remembers its triangle.

from libc.stdint cimport int32_t, uint16_t, uint32_t

from pixels.batch cimport Batch, Quad, address_of, chunk_of, count_rejected, keep_only, load_chunk, store_chunk
from pixels.coverage cimport SPAN_ROWS
from pixels.depth cimport passes
from pixels.iterators cimport fold_to_byte
from pixels.pipeline cimport ALPHA, DEPTH_PLANES, ITERATED, W8, Z16, Pipeline, is_needed, plane_bits
from pixels.triangle cimport START, STEP_X, STEP_Y, Triangle
from register_map cimport COMPARE_LEQUAL, COMPARE_LESS, SHORTCUT_SMALL_TRIANGLES
from vector.lanes cimport (
    any_lane, high_halves_of_sum, ramp_of, shifted_halves, splat_u16, spread32, store_bytes, u16x8, u32x8, void_inline,
    void_noinline
)


cdef enum:
    # The longest row is twice the mean, so it has at most four quads.
    SMALL_MEAN_WIDTH = 5
    SMALL_TRIANGLE_QUADS = 4 * SPAN_ROWS


cdef inline bint takes_small_triangles(const Pipeline* pipeline) noexcept nogil:
    if pipeline.maps_tmu[0] or pipeline.maps_tmu[1] or pipeline.blending or pipeline.stippling:
        return False
    reads_other_iterators = pipeline.needs & (plane_bits(Z16, DEPTH_PLANES) | plane_bits(W8, 1))
    return pipeline.tests_z_directly and pipeline.writes_depth_early and not reads_other_iterators


cdef inline bint is_small(const Triangle* triangle, int32_t rows, int32_t mean_width) noexcept nogil:
    return (rows <= SPAN_ROWS) & (mean_width <= SMALL_MEAN_WIDTH) & triangle.is_inside & triangle.z_is_in_range


cdef inline void note_small_triangle(Batch* batch, Py_ssize_t first) noexcept nogil:
    """Note that the chunks from `first` on belong to the batch's triangle. Four at a time makes the loop regular."""
    cdef const Triangle* triangle = batch.triangle
    while True:
        for n in range(4):
            batch.owners[first + n] = triangle
        first += 4
        if first >= batch.count:
            return


cdef inline u32x8 quad_starts(const Quad* quads, uint32_t start, uint32_t step_x, uint32_t step_y) noexcept nogil:
    cdef uint32_t first = start + quads[0].x * step_x + quads[0].y * step_y
    return spread32(first, start + quads[1].x * step_x + quads[1].y * step_y)


cdef inline u16x8 color_lanes(const Triangle* triangle, const Quad* quads, int channel) noexcept nogil:
    cdef const int32_t* rgba = <const int32_t*>&triangle.parameters.rgba[0] + channel
    cdef uint32_t start = rgba[4 * START] << 4, step_x = rgba[4 * STEP_X] << 4, step_y = rgba[4 * STEP_Y] << 4
    return high_halves_of_sum(quad_starts(quads, start, step_x, step_y), ramp_of(rgba + 4 * STEP_X, 16))


cdef inline void_noinline fold_colors(Batch* batch, int channels) noexcept nogil:
    for channel in range(channels):
        for i in range(batch.first, batch.count):
            whole: u16x8 = color_lanes(batch.owners[i], &batch.quads[2 * i], channel)
            store_bytes(chunk_of(batch, ITERATED + channel, i), fold_to_byte(whole & 0xFFF, 0xFFF))


cdef inline void_inline shade_chunks(Batch* batch, int function, int channels) noexcept nogil:
    cdef uint16_t* aux = batch.pipeline.target.aux
    cdef const uint32_t* z
    cdef Quad quads[2]
    cdef u16x8 wholes[4]
    tally: u16x8 = splat_u16(0)
    live_bits: u16x8 = splat_u16(0)
    for i in range(batch.first, batch.count):
        quads[0], quads[1] = batch.quads[2 * i], batch.quads[2 * i + 1]
        triangle = batch.owners[i]
        z = &triangle.parameters.z[0]
        depth: u16x8 = shifted_halves(quad_starts(quads, z[START], z[STEP_X], z[STEP_Y]) + ramp_of(z + STEP_X, 1), 12)
        bits: u16x8 = splat_u16(0)
        for channel in range(channels):
            wholes[channel] = color_lanes(triangle, quads, channel)
            bits |= wholes[channel]
        place = address_of(batch, aux, i)
        old: u16x8 = load_chunk(place)
        alive: u16x8 = keep_only(batch, i, passes(function, depth, old), tally)
        store_chunk(place, alive, depth, old)
        live_bits |= bits & alive
        for channel in range(channels):
            store_bytes(chunk_of(batch, ITERATED + channel, i), wholes[channel])
    count_rejected(batch, &batch.counters.depth_fail, tally)
    if any_lane(live_bits >> 8):
        fold_colors(batch, channels)


cdef inline void_noinline run_small_triangle_stages(Batch* batch) noexcept nogil:
    cdef int function = batch.pipeline.depth_function
    if is_needed(batch.pipeline, ITERATED + ALPHA):
        shade_chunks(batch, function, 4)
    elif function == COMPARE_LESS:
        shade_chunks(batch, COMPARE_LESS, 3)
    elif function == COMPARE_LEQUAL:
        shade_chunks(batch, COMPARE_LEQUAL, 3)
    else:
        shade_chunks(batch, function, 3)
    batch.shortcuts |= SHORTCUT_SMALL_TRIANGLES
    batch.first = batch.count
