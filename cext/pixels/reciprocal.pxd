# cython: infer_types=True
# The reciprocal and logarithm unit (chip reference, 7.3).

from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from pixels.batch cimport Batch
from pixels.iterators cimport wide_lanes
from pixels.triangle cimport STEP_X, Wide
from vector.lanes cimport (
    U16, U32, any_lane, double_top_words, gather_words, high_halves, low_halves, ramp64, shifted_right, u16, wide_product
)


cdef extern from * nogil:
    int leading_zeros64 "__builtin_clzll"(uint64_t)


cdef struct Reciprocal:
    int64_t value  # 15 fraction bits
    int32_t logarithm  # 8 fraction bits


cdef inline int64_t log_entry(int i) noexcept nogil:
    return <int64_t>(log2(1 + i / 512.0) * (1 << 22))


cdef inline void build_reciprocal_table(uint64_t* table) noexcept nogil:
    """One entry gives all that a pixel needs of RT and LT.

    Bits 31:0 are RT[i] << 9, and bits 47:32 its fall to the next entry. The rounded logarithm rises at most once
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
        table[i] = value << 9 | fall << 32 | (((base - (i >> 1)) << 8) + 256 - flat) << 48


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
    cdef int64_t r = (<uint32_t>entry - (entry >> 32 & 0xFFFF) * 2 * f) >> 9
    result.value = -(r << 25 >> p) if v < 0 else r << 25 >> p
    result.logarithm = 256 * (32 - p) - (i >> 1) - (((entry >> 48) + f) >> 8)
    return result


cdef inline bint normalize_w(Batch* batch, Wide w) noexcept nogil:
    """Split each W into its exponent less 16, from bit 20 up, and its fraction.

    False if a live pixel's W is outside 2**-16 ≤ W < 2**16, which `look_up_reciprocals` does not serve.
    """
    ramp = ramp64(w.terms[STEP_X])
    live_bits: U16 = u16(0)
    for i in range(batch.first, batch.count):
        bits: U32 = double_top_words(wide_lanes(&w, ramp, &batch.quads[2 * i])) - ((1023 + 16) << 20)
        batch.w_bits[i] = bits
        batch.index[i] = bits >> 11 & 511
        live_bits |= high_halves(bits) & batch.alive[i]
    return not any_lane(live_bits >> 9)


cdef inline void look_up_reciprocals(Batch* batch) noexcept nogil:
    for i in range(batch.first, batch.count):
        bits: U32 = batch.w_bits[i]
        entries = gather_words(batch.reciprocal_table, <const uint32_t*>&batch.index[i])
        exponent_and_index: U16 = low_halves(bits >> 12)
        # From 1.0 up the chip drops W's low 16 bits. Only below 2.0 is one of them a bit of f.
        f: U16 = low_halves(bits >> 3) & (((exponent_and_index >> 8) == 16) + 255)
        r: U32 = entries.low - wide_product(low_halves(entries.high), f + f)
        batch.reciprocal[i] = shifted_right(r & <uint32_t>0xFFFFFE00, bits >> 20)
        batch.logarithm[i] = u16(256 * 16) - exponent_and_index - ((high_halves(entries.high) + f) >> 8)
