// The part of x86.hpp that makes do with SSE2.
#pragma once

namespace lanes {

LANE_OP int32_t total(I32 v) { return total(from<Int4>(v.part[0] + v.part[1])); }

LANE_OP U16 signed_halves(I32 v) { return from<U16>(_mm_packs_epi32(xmm(v, 0), xmm(v, 1))); }

LANE_OP U16 saturated_halves(I32 v) { return signed_halves((v & ~(v >> 31)) - 0x8000) ^ 0x8000; }

template <int Order>
LANE_OP U32 words_of(U64 v) {
    return from<U32>(_mm_shuffle_ps(__m128(v.part[0]), __m128(v.part[1]), Order),
                     _mm_shuffle_ps(__m128(v.part[2]), __m128(v.part[3]), Order));
}

LANE_OP U32 low_halves(U64 v) { return words_of<_MM_SHUFFLE(2, 0, 2, 0)>(v); }
LANE_OP U32 high_halves(U64 v) { return words_of<_MM_SHUFFLE(3, 1, 3, 1)>(v); }

LANE_OP U32 joined(__m128i low, __m128i high) { return from<U32>(_mm_unpacklo_epi16(low, high), _mm_unpackhi_epi16(low, high)); }
LANE_OP U32 widened(U16 v) { return joined(xmm(v), _mm_setzero_si128()); }
LANE_OP U32 wide_product(U16 a, U16 b) { return joined(xmm(a * b), _mm_mulhi_epu16(xmm(a), xmm(b))); }

LANE_OP U32 high_product(U32 a, U32 b) {
    FOR_PARTS(U32) {
        __m128i even = _mm_mul_epu32(xmm(a, p), xmm(b, p));
        __m128i odd = _mm_mul_epu32(_mm_srli_epi64(xmm(a, p), 32), _mm_srli_epi64(xmm(b, p), 32));
        a.part[p] = U32::Part(_mm_srli_epi64(even, 32) | (odd & _mm_set1_epi64x(~0xFFFFFFFFLL)));
    }
    return a;
}

// SSE2 has no shift by lane, so there is one step for each bit of the count.
template <int Bits, class V>
LANE_OP V shifted_in_steps(V v, V counts) {
#pragma GCC unroll 8
    for (int step = 1; step < 1 << Bits; step *= 2) v = select((counts & step) == 0, v, v >> step);
    return v;
}

LANE_OP U16 shifted_right(U16 v, U16 counts) { return shifted_in_steps<4>(v, counts); }
LANE_OP U32 shifted_right(U32 v, U32 counts) { return shifted_in_steps<5>(v, counts); }

LANE_OP I32 ceiling(F32 v) {
    const I32 whole = from<I32>(_mm_cvttps_epi32(v.part[0]), _mm_cvttps_epi32(v.part[1]));
    return whole - bits_as<I32>(converted<F32>(whole) < v);
}

LANE_OP U16 look_up(const uint8_t* table, U16 index) {
    return from<U16>(_mm_setr_epi16(table[index[0]], table[index[1]], table[index[2]], table[index[3]],
                                    table[index[4]], table[index[5]], table[index[6]], table[index[7]]));
}

LANE_OP Words gather_words(const uint64_t* table, const uint32_t* index) {
    U64 entries;
    FOR_PARTS(U64) entries.part[p] = U64::Part{table[index[2 * p]], table[index[2 * p + 1]]};
    return {low_halves(entries), high_halves(entries)};
}

LANE_OP void mix_bytes(__m128i a, __m128i b, U16 weight, U16& low, U16& high) {
    low = low_bytes(a) + weighted(low_bytes(b) - low_bytes(a), weight);
    high = high_bytes(a) + weighted(high_bytes(b) - high_bytes(a), weight);
}

}  // namespace lanes
