# cython: infer_types=True
# The iterators (chip reference, 5.4): each parameter's value at each pixel.
#
# A quad's first value is scalar work, which costs the vector units nothing; a ramp then spreads it over the lanes.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from pixels.batch cimport Batch, chunk_of, depth_plane
from pixels.pipeline cimport ITERATED, W8, Z16, Z_HIGH
from pixels.triangle cimport START, STEP_X, STEP_Y, Parameter64
from vector.lanes cimport (
    any_lane, high_halves, high_halves_of_sum, joined, low_bytes, low_halves, ramp32, ramp64, shifted_halves, splat_u16,
    spread32, spread64, store, store_bytes, u16x8, u32x8, u64x8, u8x16, void_inline, void_noinline
)


cdef struct Iterator32:
    u32x8 ramp  # This includes the start value.
    uint32_t step_x
    uint32_t step_y


cdef struct Iterator64:
    u64x8 ramp
    uint64_t step_x
    uint64_t step_y


cdef inline Iterator32 iterator32(uint32_t start, uint32_t step_x, uint32_t step_y) noexcept nogil:
    cdef Iterator32 iterator
    iterator.ramp, iterator.step_x, iterator.step_y = ramp32(step_x) + start, step_x, step_y
    return iterator


cdef inline Iterator64 iterator64(const Parameter64* parameter, uint64_t factor) noexcept nogil:
    cdef Iterator64 iterator
    iterator.step_x, iterator.step_y = factor * parameter.terms[STEP_X], factor * parameter.terms[STEP_Y]
    iterator.ramp = ramp64(iterator.step_x) + factor * parameter.terms[START]
    return iterator


cdef inline uint32_t offset32(const Iterator32* iterator, const Batch* batch, Py_ssize_t quad) noexcept nogil:
    return batch.quads[quad].x * iterator.step_x + batch.quads[quad].y * iterator.step_y


cdef inline uint64_t offset64(const Iterator64* iterator, const Batch* batch, Py_ssize_t quad) noexcept nogil:
    return batch.quads[quad].x * iterator.step_x + batch.quads[quad].y * iterator.step_y


cdef inline u32x8 offsets32(const Iterator32* iterator, const Batch* batch, Py_ssize_t chunk) noexcept nogil:
    """What to add to the ramp for this chunk."""
    return spread32(offset32(iterator, batch, 2 * chunk), offset32(iterator, batch, 2 * chunk + 1))


cdef inline u64x8 offsets64(const Iterator64* iterator, const Batch* batch, Py_ssize_t chunk) noexcept nogil:
    return spread64(offset64(iterator, batch, 2 * chunk), offset64(iterator, batch, 2 * chunk + 1))


cdef inline u32x8 top_words(const Iterator64* iterator, const Batch* batch, Py_ssize_t chunk) noexcept nogil:
    return high_halves_of_sum(offsets64(iterator, batch, chunk), iterator.ramp)


cdef inline u16x8 fold_to_byte(u16x8 n, uint16_t minus_one) noexcept nogil:
    """The result is in the low byte. An overshoot of one is clamped, and anything further wraps."""
    return n ^ ((n == minus_one) | (n == 256))


cdef inline Iterator32 color_iterator(const Batch* batch, int channel) noexcept nogil:
    cdef const int32_t* rgba = <const int32_t*>&batch.triangle.parameters.rgba[0] + channel
    # Four more fraction bits put the whole part in the top half of a lane.
    return iterator32(rgba[4 * START] << 4, rgba[4 * STEP_X] << 4, rgba[4 * STEP_Y] << 4)


cdef inline void_noinline iterate_color_folding(Batch* batch, int channels) noexcept nogil:
    for channel in range(channels):
        color = color_iterator(batch, channel)
        for i in range(batch.first, batch.count):
            whole: u16x8 = high_halves_of_sum(offsets32(&color, batch, i), color.ramp)
            store_bytes(chunk_of(batch, ITERATED + channel, i), fold_to_byte(whole & 0xFFF, 0xFFF))


cdef inline void_inline iterate_color(Batch* batch, int channels) noexcept nogil:
    """Iterate red, green and blue, and alpha too if `channels` is 4."""
    cdef Iterator32 colors[4]
    cdef u16x8 wholes[4]
    for channel in range(channels):
        colors[channel] = color_iterator(batch, channel)
    live_bits: u16x8 = splat_u16(0)
    for i in range(batch.first, batch.count):
        bits: u16x8 = splat_u16(0)
        for channel in range(channels):
            wholes[channel] = high_halves_of_sum(offsets32(&colors[channel], batch, i), colors[channel].ramp)
            bits |= wholes[channel]
        live_bits |= bits & batch.alive[i]
        for channel in range(channels):
            store_bytes(chunk_of(batch, ITERATED + channel, i), wholes[channel])
    # Live pixels are nearly always in range, and noticing one that is not costs less than folding them all.
    if any_lane(live_bits >> 8):
        iterate_color_folding(batch, channels)


cdef inline bint has_flat_color(const Batch* batch) noexcept nogil:
    return not any_lane(batch.triangle.parameters.rgba[STEP_X] | batch.triangle.parameters.rgba[STEP_Y])


cdef inline void fill_flat_color(Batch* batch) noexcept nogil:
    cdef Py_ssize_t i
    for channel in range(4):
        whole: u16x8 = splat_u16(batch.triangle.parameters.rgba[START][channel] >> 12 & 0xFFF)
        color: u8x16 = low_bytes(joined(fold_to_byte(whole, 0xFFF), fold_to_byte(whole, 0xFFF)))
        for i in range(batch.first, batch.count, 2):
            store(chunk_of(batch, ITERATED + channel, i), color)


cdef inline Iterator32 z_iterator(const Batch* batch) noexcept nogil:
    cdef const uint32_t* z = &batch.triangle.parameters.z[0]
    return iterator32(z[START], z[STEP_X], z[STEP_Y])


cdef inline u16x8 fold_z(u32x8 z_20_12) noexcept nogil:
    low: u16x8 = shifted_halves(z_20_12, 12)
    top: u16x8 = high_halves(z_20_12)
    return low ^ (((low & top) == 0xFFFF) | ((low | (top ^ 0x1000)) == 0))


cdef inline u16x8 z_lanes(const Iterator32* z, const Batch* batch, Py_ssize_t chunk, bint folds) noexcept nogil:
    z_20_12: u32x8 = offsets32(z, batch, chunk) + z.ramp
    return fold_z(z_20_12) if folds else shifted_halves(z_20_12, 12)


cdef inline bint has_flat_z(const Batch* batch) noexcept nogil:
    return not (batch.triangle.parameters.z[STEP_X] | batch.triangle.parameters.z[STEP_Y])


cdef inline void iterate_z(Batch* batch) noexcept nogil:
    z = z_iterator(batch)
    for i in range(batch.first, batch.count):
        depth_plane(batch, Z16)[i] = z_lanes(&z, batch, i, True)


cdef inline void take_top_of_z(Batch* batch) noexcept nogil:
    for i in range(batch.count):
        store_bytes(chunk_of(batch, Z_HIGH, i), depth_plane(batch, Z16)[i] >> 8)


cdef inline void_noinline iterate_w8(Batch* batch) noexcept nogil:
    w = iterator64(&batch.triangle.parameters.w, 1)
    for i in range(batch.first, batch.count):
        store_bytes(chunk_of(batch, W8, i), fold_to_byte(low_halves(top_words(&w, batch, i)), 0xFFFF))
