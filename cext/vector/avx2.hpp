// The part of x86.hpp that uses AVX2. Its gather instructions are left alone: on many processors plain loads beat them.
#pragma once

namespace lanes {

template <class V>
LANE_OP __m256i ymm(V v, int p = 0) {
    return __m256i(v.part[p]);
}

template <class V>
LANE_OP __m128i first_half(V v) {
    return _mm256_castsi256_si128(ymm(v));
}

template <class V>
LANE_OP __m128i second_half(V v) {
    return _mm256_extracti128_si256(ymm(v), 1);
}

LANE_OP u16x8 signed_halves(i32x8 v) { return from<u16x8>(_mm_packs_epi32(first_half(v), second_half(v))); }
LANE_OP u16x8 saturated_halves(i32x8 v) { return from<u16x8>(_mm_packus_epi32(first_half(v), second_half(v))); }

template <int Order>
LANE_OP u32x8 words_of(u64x8 v) {
    const __m256 by_half = _mm256_shuffle_ps(__m256(v.part[0]), __m256(v.part[1]), Order);
    return from<u32x8>(_mm256_permute4x64_epi64(__m256i(by_half), _MM_SHUFFLE(3, 1, 2, 0)));
}

LANE_OP u32x8 low_halves(u64x8 v) { return words_of<_MM_SHUFFLE(2, 0, 2, 0)>(v); }
LANE_OP u32x8 high_halves(u64x8 v) { return words_of<_MM_SHUFFLE(3, 1, 3, 1)>(v); }

LANE_OP u32x8 widened(u16x8 v) { return from<u32x8>(_mm256_cvtepu16_epi32(xmm(v))); }
LANE_OP u32x8 wide_product(u16x8 a, u16x8 b) {
    return from<u32x8>(_mm256_madd_epi16(ymm(widened(a)), ymm(widened(b))));
}

LANE_OP u32x8 interleaved(u16x8 low, u16x8 high) { return widened(low) | widened(high) << 16; }

LANE_OP void store_interleaved(void* to, u32x8 even, u32x8 odd) {
    const __m256i low = _mm256_unpacklo_epi32(ymm(even), ymm(odd)), high = _mm256_unpackhi_epi32(ymm(even), ymm(odd));
    store(to, from<u64x8>(_mm256_permute2x128_si256(low, high, 0x20), _mm256_permute2x128_si256(low, high, 0x31)));
}

LANE_OP u16x16 joined(u16x8 first, u16x8 second) { return from<u16x16>(_mm256_set_m128i(xmm(second), xmm(first))); }
LANE_OP Halves split(u16x16 v) { return {from<u16x8>(first_half(v)), from<u16x8>(second_half(v))}; }
LANE_OP u16x16 widened(u8x16 v) { return from<u16x16>(_mm256_cvtepu8_epi16(xmm(v))); }

LANE_OP u16x16 scaled(u16x16 difference, u16x16 factor) {
    return from<u16x16>(_mm256_mulhi_epi16(ymm(difference << 7), ymm(factor + factor)));
}

LANE_OP u32x8 doubled_high_product(u32x8 a, u32x8 b) {
    const __m256i even = _mm256_mul_epi32(ymm(a), ymm(b));
    const __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(ymm(a), 32), _mm256_srli_epi64(ymm(b), 32));
    return from<u32x8>(_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xAA));
}

LANE_OP u16x8 shifted_right(u16x8 v, u16x8 counts) {
    // A byte shuffle looks up 2**(16 - count), and the top half of the product is the shifted value.
    const __m128i powers = _mm_setr_epi8(0, -128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0);
    const __m128i multiplier = _mm_shuffle_epi8(powers, xmm(counts << 8 | 0x80));
    return from<u16x8>(_mm_mulhi_epu16(xmm(v), multiplier)) | (v & (counts == 0));
}

LANE_OP u32x8 shifted_right(u32x8 v, u32x8 counts, int excess) {
    return from<u32x8>(_mm256_srlv_epi32(ymm(v), ymm(counts - excess)));
}

LANE_OP i16x8 ceiling(f32x8 v) {
    return bits_as<i16x8>(signed_halves(from<i32x8>(_mm256_cvttps_epi32(_mm256_ceil_ps(v.part[0])))));
}

LANE_OP u8x16 look_up(const uint8_t* table, u8x16 index) {
    // A shuffle gives 0 for an index from 128 up, which all but one quarter of the table make of each index.
    __m128i found = _mm_setzero_si128();
#pragma GCC unroll 4
    for (int quarter = 0; quarter < 4; quarter++) {
        found |= _mm_shuffle_epi8(xmm(load<u8x16>(table + 16 * quarter)), xmm((index ^ (16 * quarter)) + 0x70));
    }
    return from<u8x16>(found);
}

LANE_OP Words gather_words(const uint64_t* table, const u32x8* indices, int first_bit) {
    uint64_t entry[8];
    FOR_LANES entry[i] = *entry_for(table, indices, i, first_bit);
    // In the order that a shuffle within each half puts right.
    const auto first = __m256(u64x8::Part{entry[0], entry[1], entry[4], entry[5]});
    const auto second = __m256(u64x8::Part{entry[2], entry[3], entry[6], entry[7]});
    return {from<u32x8>(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0))),
            from<u32x8>(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)))};
}

LANE_OP void mix_bytes(__m128i a, __m128i b, u16x8 weight, u16x8& low, u16x8& high) {
    const u16x16 first = widened(from<u8x16>(a)), difference = widened(from<u8x16>(b)) - first;
    const u16x16 rise = from<u16x16>(_mm256_mulhi_epi16(ymm(difference + difference), ymm(joined(weight, weight))));
    low = split(first + rise).first;
    high = split(first + rise).second;
}

}  // namespace lanes
