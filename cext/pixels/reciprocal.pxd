# cython: infer_types=True
# What the chip makes of W: its reciprocal and logarithm (chip reference, 7.3), and the 16-bit float wf (5.4).
#
# All three come from the position of W's top bit and the bits below it, which converting W to a float finds.

from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from bits cimport leading_zeros64
from pixels.batch cimport ANY_W, ORDINARY_W, SHORT_W, W_BELOW_ONE, Batch, WRange, depth_plane
from pixels.iterators cimport Iterator32, iterator32, iterator64, offsets32, offsets64
from pixels.pipeline cimport W_FLOAT, Z_FLOAT
from pixels.triangle cimport START, STEP_X, STEP_Y, Parameter64, Triangle, parameter_at
from register_map cimport SHORTCUT_SHORT_W
from vector.lanes cimport (
    any_lane, double_top_words, gather_words, high_halves, high_halves_of_sum, low_halves, saturated_halves,
    shifted_halves, shifted_right, signed32, splat_i32, splat_u16, splat_u32, truncated_float_bits, u16x8, u32x8,
    void_inline, void_noinline, wide_product
)


cdef enum:
    # The exponents of a double and of a float that hold W = 2**-16, which has 32 fraction bits.
    SMALLEST_DOUBLE_EXPONENT = 1023 + 16
    SMALLEST_EXPONENT = 127 + 16

    # The batch's `logarithm` is W's own, in 256ths, plus this.
    LOG_BIAS = (SMALLEST_EXPONENT + 16) << 8

    # The exponent and the top twelve fraction bits of a float that holds W = 1 are this.
    FLOAT_ONE = (SMALLEST_EXPONENT + 16) << 12

    # From here up, W's lowest bit is not among the 18 that count.
    LEAST_SHORT_W = 1 << 18


cdef struct Reciprocal:
    int64_t value  # 15 fraction bits
    int32_t logarithm  # 8 fraction bits


cdef inline int64_t log_entry(int i) noexcept nogil:
    return <int64_t>(log2(1 + i / 512.0) * (1 << 22))


cdef inline void build_reciprocal_table(uint64_t* table) noexcept nogil:
    """One entry gives all that a pixel needs of RT and LT.

    Bits 31:0 are RT[i] << 9, and bits 47:32 twice its fall to the next entry. The rounded logarithm rises at most once
    within an entry, so it is (i >> 1) + ((bits 63:48 + f) >> 8).
    """
    cdef int64_t value, fall, low, high, base, flat
    for i in range(512):
        value = (<int64_t>1 << 31) // (512 + i)
        fall = value - (<int64_t>1 << 31) // (513 + i)
        low, high = log_entry(i), log_entry(i + 1)
        base = (low + 8192) >> 14
        # The first f at which the interpolated logarithm rounds to base + 1.
        flat = min(256, (256 * (((base + 1) << 14) - 8192 - low) + high - low - 1) // (high - low))
        table[i] = value << 9 | fall << 33 | (((base - (i >> 1)) << 8) + 256 - flat) << 48


cdef inline Reciprocal reciprocal_of(const uint64_t* table, int64_t v) noexcept nogil:
    cdef Reciprocal result
    cdef uint64_t m = <uint64_t>(-v if v < 0 else v) & <uint64_t>0xFFFFFFFFFFFF
    if m >> 32:
        m &= ~<uint64_t>0xFFFF
    if m == 0:
        result.value = (<int64_t>1 << 31) - (v >= 0)
        result.logarithm = 256000
        return result
    cdef int p = 63 - leading_zeros64(m)
    cdef uint32_t n = m << (63 - p) >> 46
    cdef uint32_t i = n >> 8 & 511, f = n & 255
    cdef uint64_t entry = table[i]
    cdef int64_t r = (<uint32_t>entry - (entry >> 32 & 0xFFFF) * f) >> 9
    result.value = -(r << 25 >> p) if v < 0 else r << 25 >> p
    result.logarithm = 256 * (32 - p) - (i >> 1) - (((entry >> 48) + f) >> 8)
    return result


cdef inline bint is_same_w(const Parameter64* a, const Parameter64* b) noexcept nogil:
    return a != NULL and not (a.terms[0] ^ b.terms[0] | a.terms[1] ^ b.terms[1] | a.terms[2] ^ b.terms[2])


cdef inline bint is_short_w_in_rows(
    const Triangle* triangle, const Parameter64* w, int32_t first_row, int32_t last_row
) noexcept nogil:
    """Whether 2**-14 ≤ W < 1 all over the triangle's columns in these rows from its origin, as it is in most scenes."""
    cdef int64_t step_x = w.terms[STEP_X], step_y = w.terms[STEP_Y]
    cdef int64_t across = (triangle.right - triangle.left) * step_x, down = (last_row - first_row) * step_y
    cdef uint64_t corner = parameter_at(w, triangle.left, first_row)
    cdef uint64_t least = corner + min(across, 0) + min(down, 0), greatest = corner + max(across, 0) + max(down, 0)
    cdef uint64_t steps = (step_x + (1 << 30)) | (step_y + (1 << 30))  # Larger ones could wrap the products.
    return not (steps | least - LEAST_SHORT_W | greatest) >> 32


cdef inline bint is_short_w(const Batch* batch, const Parameter64* w) noexcept nogil:
    """A triangle's quads are in the order of their rows."""
    return is_short_w_in_rows(batch.triangle, w, batch.quads[2 * batch.first].y, batch.quads[2 * batch.count - 1].y)


cdef inline Iterator32 short_w_iterator(const Parameter64* w) noexcept nogil:
    return iterator32(w.terms[START], w.terms[STEP_X], w.terms[STEP_Y])


cdef inline u32x8 short_w_bits(const Iterator32* w, const Batch* batch, Py_ssize_t chunk) noexcept nogil:
    return truncated_float_bits(offsets32(w, batch, chunk) + w.ramp)


cdef inline u16x8 short_w_float(u32x8 bits) noexcept nogil:
    return splat_u16(<uint16_t>FLOAT_ONE) - shifted_halves(bits, 11)


cdef inline void note_short_w(Batch* batch, const Parameter64* w) noexcept nogil:
    batch.normalized, batch.w_range = w, SHORT_W
    batch.shortcuts |= SHORTCUT_SHORT_W


cdef inline WRange normalize_long_w(Batch* batch, const Parameter64* parameter) noexcept nogil:
    w = iterator64(parameter, 1)
    # The least W is left out because its reciprocal is 2**31. The next has a 1 in the lowest bit of f.
    past_smallest: u32x8 = splat_u32(-((SMALLEST_DOUBLE_EXPONENT << 20) + 8))
    live_bits: u16x8 = splat_u16(0)
    too_large: u16x8 = splat_u16(0)
    for i in range(batch.first, batch.count):
        bits: u32x8 = double_top_words(offsets64(&w, batch, i) + w.ramp)
        batch.w_bits[i] = (bits << 3) + <uint32_t>((SMALLEST_EXPONENT - SMALLEST_DOUBLE_EXPONENT & 511) << 23)
        live_bits |= high_halves_of_sum(bits, past_smallest) & batch.alive[i]
        too_large |= (high_halves(bits) - (SMALLEST_DOUBLE_EXPONENT << 4)) & batch.alive[i]
    if not any_lane(live_bits >> 8):
        return W_BELOW_ONE
    return ANY_W if any_lane((live_bits | too_large) >> 9) else ORDINARY_W


cdef inline bint normalize_w(Batch* batch, const Parameter64* parameter) noexcept nogil:
    """Fill `w_bits`. False unless 2**-16 < W < 2**16 at every live pixel, as the stages that read them require."""
    if is_same_w(batch.normalized, parameter):
        return batch.w_range != ANY_W
    if is_short_w(batch, parameter):
        w = short_w_iterator(parameter)
        for i in range(batch.first, batch.count):
            batch.w_bits[i] = short_w_bits(&w, batch, i)
        note_short_w(batch, parameter)
    else:
        batch.normalized, batch.w_range = parameter, normalize_long_w(batch, parameter)
    return batch.w_range != ANY_W


cdef inline void_inline look_up_reciprocals(Batch* batch, bint reaches_one) noexcept nogil:
    for i in range(batch.first, batch.count):
        entries = gather_words(batch.reciprocal_table, batch.w_bits + i, 14)
        bits: u32x8 = batch.w_bits[i]
        exponent_and_index: u16x8 = shifted_halves(bits, 15)
        f: u16x8 = shifted_halves(bits, 6) & 255
        if reaches_one:
            # From 1.0 up the chip drops W's low 16 bits. Only below 2.0 is one of them a bit of f.
            f &= ((exponent_and_index >> 8) == SMALLEST_EXPONENT + 16) + 255
        r: u32x8 = entries.low - wide_product(low_halves(entries.high), f)
        batch.reciprocal[i] = shifted_right(r & <uint32_t>0xFFFFFE00, bits >> 23, SMALLEST_EXPONENT)
        rounding: u16x8 = (high_halves(entries.high) + f) >> 8
        batch.logarithm[i] = exponent_and_index + rounding


cdef inline bint invert_w(Batch* batch, const Parameter64* w) noexcept nogil:
    """Fill `reciprocal` and `logarithm`, unless the other TMU has. False if W is not ordinary."""
    if is_same_w(batch.inverted, w):
        return True
    if not normalize_w(batch, w):
        return False
    if batch.w_range == ORDINARY_W:
        look_up_reciprocals(batch, True)
    else:
        look_up_reciprocals(batch, False)
    batch.inverted = w
    return True


cdef inline u16x8 w_float_of(u32x8 double_top) noexcept nogil:
    """The exponent and the top twelve fraction bits, counted down from 1.0."""
    return saturated_halves(splat_i32((SMALLEST_DOUBLE_EXPONENT + 16) << 12) - signed32(double_top >> 8))


cdef inline void_noinline iterate_any_float(
    Batch* batch, const Parameter64* parameter, uint64_t kept_bits, int plane
) noexcept nogil:
    w = iterator64(parameter, 1)
    for i in range(batch.first, batch.count):
        depth_plane(batch, plane)[i] = w_float_of(double_top_words((offsets64(&w, batch, i) + w.ramp) & kept_bits))


cdef inline void_noinline iterate_z_float(Batch* batch) noexcept nogil:
    """Z with 28 fraction bits, as a 16-bit float like W's (chip reference, 14.4)."""
    cdef Parameter64 z
    for term in range(3):
        z.terms[term] = <uint64_t>batch.triangle.parameters.z[term] << 4
    iterate_any_float(batch, &z, <uint64_t>0xFFFFFFFFF, Z_FLOAT)


cdef inline void_noinline iterate_w_float(Batch* batch) noexcept nogil:
    if not normalize_w(batch, &batch.triangle.parameters.w):
        iterate_any_float(batch, &batch.triangle.parameters.w, <uint64_t>0xFFFFFFFFFFFF, W_FLOAT)
    elif batch.w_range != SHORT_W:
        for i in range(batch.first, batch.count):
            depth_plane(batch, W_FLOAT)[i] = saturated_halves(splat_i32(FLOAT_ONE) - signed32(batch.w_bits[i] >> 11))
    else:
        for i in range(batch.first, batch.count):
            depth_plane(batch, W_FLOAT)[i] = short_w_float(batch.w_bits[i])
