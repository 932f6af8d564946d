// The part of x86.hpp that makes do with SSE2.
#pragma once

namespace lanes {

LANE_OP u16x8 signed_halves(i32x8 v) { return from<u16x8>(_mm_packs_epi32(xmm(v, 0), xmm(v, 1))); }

LANE_OP u16x8 saturated_halves(i32x8 v) { return signed_halves((v & ~(v >> 31)) - 0x8000) ^ 0x8000; }

template <int Order>
LANE_OP u32x8 words_of(u64x8 v) {
    return from<u32x8>(_mm_shuffle_ps(__m128(v.part[0]), __m128(v.part[1]), Order),
                       _mm_shuffle_ps(__m128(v.part[2]), __m128(v.part[3]), Order));
}

LANE_OP u32x8 low_halves(u64x8 v) { return words_of<_MM_SHUFFLE(2, 0, 2, 0)>(v); }
LANE_OP u32x8 high_halves(u64x8 v) { return words_of<_MM_SHUFFLE(3, 1, 3, 1)>(v); }

LANE_OP u32x8 interleaved(u16x8 low, u16x8 high) {
    return from<u32x8>(_mm_unpacklo_epi16(xmm(low), xmm(high)), _mm_unpackhi_epi16(xmm(low), xmm(high)));
}

LANE_OP void store_interleaved(void* to, u32x8 even, u32x8 odd) {
    FOR_PARTS (u32x8) {
        store(static_cast<u32x8*>(to) + p,
              from<u32x8>(_mm_unpacklo_epi32(xmm(even, p), xmm(odd, p)),
                          _mm_unpackhi_epi32(xmm(even, p), xmm(odd, p))));
    }
}

LANE_OP u16x16 joined(u16x8 first, u16x8 second) { return from<u16x16>(first.part[0], second.part[0]); }
LANE_OP Halves split(u16x16 v) { return {from<u16x8>(v.part[0]), from<u16x8>(v.part[1])}; }
LANE_OP u16x16 widened(u8x16 v) { return joined(first_bytes(xmm(v)), last_bytes(xmm(v))); }
LANE_OP u32x8 widened(u16x8 v) { return interleaved(v, u16x8(0)); }
LANE_OP u32x8 wide_product(u16x8 a, u16x8 b) {
    return interleaved(a * b, from<u16x8>(_mm_mulhi_epu16(xmm(a), xmm(b))));
}

LANE_OP u16x16 scaled(u16x16 difference, u16x16 factor) {
    FOR_PARTS (u16x16) factor.part[p] = u16x16::Part(_mm_mulhi_epi16(xmm(difference << 7, p), xmm(factor + factor, p)));
    return factor;
}

LANE_OP u32x8 doubled_high_product(u32x8 a, u32x8 b) {
    // The products are unsigned, so a negative b counts 2**32 too high.
    const u32x8 excess = (a + a) & bits_as<u32x8>(bits_as<i32x8>(b) >> 31);
    FOR_PARTS (u32x8) {
        const __m128i even = _mm_mul_epu32(xmm(a + a, p), xmm(b, p));
        const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(xmm(a + a, p), 32), _mm_srli_epi64(xmm(b, p), 32));
        b.part[p] = u32x8::Part(_mm_srli_epi64(even, 32) | (odd & _mm_set1_epi64x(~0xFFFFFFFFLL)));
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

LANE_OP u16x8 shifted_right(u16x8 v, u16x8 counts) { return shifted_in_steps<4>(v, counts); }
LANE_OP u32x8 shifted_right(u32x8 v, u32x8 counts, int excess) { return shifted_in_steps<5>(v, counts - excess); }

LANE_OP i16x8 ceiling(f32x8 v) {
    const i32x8 whole = from<i32x8>(_mm_cvttps_epi32(v.part[0]), _mm_cvttps_epi32(v.part[1]));
    return bits_as<i16x8>(signed_halves(whole - bits_as<i32x8>(converted<f32x8>(whole) < v)));
}

LANE_OP u8x16 look_up(const uint8_t* table, u8x16 index) {
    uint8_t found[16];
    store(found, index);
    for (uint8_t& entry : found) entry = table[entry];
    return load<u8x16>(found);
}

LANE_OP Words gather_words(const uint64_t* table, const u32x8* indices, int first_bit) {
    u64x8 entries;
    FOR_PARTS (u64x8) {
        entries.part[p] =
            u64x8::Part{*entry_for(table, indices, 2 * p, first_bit), *entry_for(table, indices, 2 * p + 1, first_bit)};
    }
    return {low_halves(entries), high_halves(entries)};
}

LANE_OP void mix_bytes(__m128i a, __m128i b, u16x8 weight, u16x8& low, u16x8& high) {
    low = first_bytes(a) + weighted(first_bytes(b) - first_bytes(a), weight);
    high = last_bytes(a) + weighted(last_bytes(b) - last_bytes(a), weight);
}

}  // namespace lanes
