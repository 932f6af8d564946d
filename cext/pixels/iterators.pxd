# cython: infer_types=True
# The FBI's iterators (chip reference, 5.4): colour, Z and W at each pixel.

from libc.stdint cimport uint32_t, uint64_t

from pixels.batch cimport Batch, Quad
from pixels.pipeline cimport ITERATED, W8, W_FLOAT, Z16
from pixels.triangle cimport START, STEP_X, STEP_Y, Wide, wide_at
from vector.lanes cimport (
    U16, U32, U64, Int4, any_lane, double_top_words, high_halves, i32, low_halves, ramp32, ramp64, saturated_halves, signed32,
    spread32, spread64, u16
)


cdef inline U64 wide_lanes(const Wide* parameter, U64 ramp, const Quad* quads) noexcept nogil:
    return spread64(wide_at(parameter, quads[0].x, quads[0].y), wide_at(parameter, quads[1].x, quads[1].y)) + ramp


cdef inline U16 fold_to_byte(U16 n, uint32_t minus_one) noexcept nogil:
    """An overshoot of one is forgiven, and anything further wraps."""
    return (n ^ ((n == minus_one) | (n == 256))) & 255


cdef inline void iterate_color(Batch* batch, int channels) noexcept nogil:
    """Red, green and blue, and alpha too if `channels` is 4."""
    cdef U32 ramps[4]
    # Four more fraction bits put the whole part in the top half of a lane.
    start: Int4 = batch.triangle.parameters.rgba[START] << 4
    step_x: Int4 = batch.triangle.parameters.rgba[STEP_X] << 4
    step_y: Int4 = batch.triangle.parameters.rgba[STEP_Y] << 4
    for channel in range(channels):
        ramps[channel] = ramp32(step_x[channel])

    live_bits: U16 = u16(0)
    for i in range(batch.first, batch.count):
        quads = &batch.quads[2 * i]
        first: Int4 = start + step_x * quads[0].x + step_y * quads[0].y
        second: Int4 = start + step_x * quads[1].x + step_y * quads[1].y
        bits: U16 = u16(0)
        for channel in range(channels):
            whole: U16 = high_halves(spread32(first[channel], second[channel]) + ramps[channel])
            batch.planes[ITERATED + channel][i] = whole
            bits |= whole
        live_bits |= bits & batch.alive[i]

    # Live pixels are nearly always in range, and noticing one that is not costs less than folding them all.
    if any_lane(live_bits >> 8):
        fold_color(batch, channels)


cdef inline void fold_color(Batch* batch, int channels) noexcept nogil:
    for channel in range(channels):
        plane = batch.planes[ITERATED + channel]
        for i in range(batch.first, batch.count):
            plane[i] = fold_to_byte(plane[i] & 0xFFF, 0xFFF)


cdef inline U16 fold_z(U32 z_20_12) noexcept nogil:
    z: U16 = low_halves(z_20_12 >> 12)
    top: U16 = high_halves(z_20_12)
    return z ^ (((z & top) == 0xFFFF) | ((z | (top ^ 0x1000)) == 0))


cdef inline void iterate_z(Batch* batch) noexcept nogil:
    cdef const uint32_t* z = &batch.triangle.parameters.z[0]
    cdef uint32_t start = z[START], step_x = z[STEP_X], step_y = z[STEP_Y]
    ramp = ramp32(step_x)
    for i in range(batch.first, batch.count):
        quads = &batch.quads[2 * i]
        first = start + step_x * quads[0].x + step_y * quads[0].y
        second = start + step_x * quads[1].x + step_y * quads[1].y
        batch.planes[Z16][i] = fold_z(spread32(first, second) + ramp)


cdef inline void iterate_w_float(Batch* batch) noexcept nogil:
    # wf is the exponent and the top twelve fraction bits of W as a double, counted down from 1.0.
    cdef Wide w = batch.triangle.parameters.w
    one = i32((1023 + 32) << 12)
    ramp = ramp64(w.terms[STEP_X])
    for i in range(batch.first, batch.count):
        w_bits: U32 = double_top_words(wide_lanes(&w, ramp, &batch.quads[2 * i]) & <uint64_t>0xFFFFFFFFFFFF)
        batch.planes[W_FLOAT][i] = saturated_halves(one - signed32(w_bits >> 8))


cdef inline void iterate_w8(Batch* batch) noexcept nogil:
    cdef Wide w = batch.triangle.parameters.w
    ramp = ramp64(w.terms[STEP_X])
    for i in range(batch.first, batch.count):
        whole: U16 = low_halves(high_halves(wide_lanes(&w, ramp, &batch.quads[2 * i])))
        batch.planes[W8][i] = fold_to_byte(whole, 0xFFFF)
