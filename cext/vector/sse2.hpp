// The part of x86.hpp that makes do with SSE2.
#pragma once

namespace lanes {

LANE_OP U16 signed_halves(I32 v) { return from<U16>(_mm_packs_epi32(xmm(v, 0), xmm(v, 1))); }

LANE_OP U16 saturated_halves(I32 v) { return signed_halves((v & ~(v >> 31)) - 0x8000) ^ 0x8000; }

template <int Order>
LANE_OP U32 words_of(U64 v) {
    return from<U32>(_mm_shuffle_ps(__m128(v.part[0]), __m128(v.part[1]), Order),
                     _mm_shuffle_ps(__m128(v.part[2]), __m128(v.part[3]), Order));
}

LANE_OP U32 low_halves(U64 v) { return words_of<_MM_SHUFFLE(2, 0, 2, 0)>(v); }
LANE_OP U32 high_halves(U64 v) { return words_of<_MM_SHUFFLE(3, 1, 3, 1)>(v); }

LANE_OP U32 interleaved(U16 low, U16 high) {
    return from<U32>(_mm_unpacklo_epi16(xmm(low), xmm(high)), _mm_unpackhi_epi16(xmm(low), xmm(high)));
}

LANE_OP void store_interleaved(void* to, U32 even, U32 odd) {
    FOR_PARTS (U32) {
        store(static_cast<U32*>(to) + p,
              from<U32>(_mm_unpacklo_epi32(xmm(even, p), xmm(odd, p)), _mm_unpackhi_epi32(xmm(even, p), xmm(odd, p))));
    }
}

LANE_OP W16 joined(U16 first, U16 second) { return from<W16>(first.part[0], second.part[0]); }
LANE_OP Halves split(W16 v) { return {from<U16>(v.part[0]), from<U16>(v.part[1])}; }
LANE_OP W16 widened(U8 v) { return joined(first_bytes(xmm(v)), last_bytes(xmm(v))); }
LANE_OP U32 widened(U16 v) { return interleaved(v, U16(0)); }
LANE_OP U32 wide_product(U16 a, U16 b) { return interleaved(a * b, from<U16>(_mm_mulhi_epu16(xmm(a), xmm(b)))); }

LANE_OP W16 scaled(W16 difference, W16 factor) {
    FOR_PARTS (W16) factor.part[p] = W16::Part(_mm_mulhi_epi16(xmm(difference << 7, p), xmm(factor + factor, p)));
    return factor;
}

LANE_OP U32 doubled_high_product(U32 a, U32 b) {
    // The products are unsigned, so a negative b counts 2**32 too high.
    const U32 excess = (a + a) & bits_as<U32>(bits_as<I32>(b) >> 31);
    FOR_PARTS (U32) {
        const __m128i even = _mm_mul_epu32(xmm(a + a, p), xmm(b, p));
        const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(xmm(a + a, p), 32), _mm_srli_epi64(xmm(b, p), 32));
        b.part[p] = U32::Part(_mm_srli_epi64(even, 32) | (odd & _mm_set1_epi64x(~0xFFFFFFFFLL)));
    }
    return b - excess;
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

LANE_OP I16 ceiling(F32 v) {
    const I32 whole = from<I32>(_mm_cvttps_epi32(v.part[0]), _mm_cvttps_epi32(v.part[1]));
    return bits_as<I16>(signed_halves(whole - bits_as<I32>(converted<F32>(whole) < v)));
}

LANE_OP U8 look_up(const uint8_t* table, U8 index) {
    uint8_t found[16];
    store(found, index);
    for (uint8_t& entry : found) entry = table[entry];
    return load<U8>(found);
}

LANE_OP Words gather_words(const uint64_t* table, const U32* indices, int first_bit) {
    U64 entries;
    FOR_PARTS (U64) {
        entries.part[p] =
            U64::Part{*entry_for(table, indices, 2 * p, first_bit), *entry_for(table, indices, 2 * p + 1, first_bit)};
    }
    return {low_halves(entries), high_halves(entries)};
}

LANE_OP void mix_bytes(__m128i a, __m128i b, U16 weight, U16& low, U16& high) {
    low = first_bytes(a) + weighted(first_bytes(b) - first_bytes(a), weight);
    high = last_bytes(a) + weighted(last_bytes(b) - last_bytes(a), weight);
}

}  // namespace lanes
