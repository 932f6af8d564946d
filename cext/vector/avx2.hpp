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

LANE_OP U16 signed_halves(I32 v) { return from<U16>(_mm_packs_epi32(first_half(v), second_half(v))); }
LANE_OP U16 saturated_halves(I32 v) { return from<U16>(_mm_packus_epi32(first_half(v), second_half(v))); }

template <int Order>
LANE_OP U32 words_of(U64 v) {
    const __m256 by_half = _mm256_shuffle_ps(__m256(v.part[0]), __m256(v.part[1]), Order);
    return from<U32>(_mm256_permute4x64_epi64(__m256i(by_half), _MM_SHUFFLE(3, 1, 2, 0)));
}

LANE_OP U32 low_halves(U64 v) { return words_of<_MM_SHUFFLE(2, 0, 2, 0)>(v); }
LANE_OP U32 high_halves(U64 v) { return words_of<_MM_SHUFFLE(3, 1, 3, 1)>(v); }

LANE_OP U32 widened(U16 v) { return from<U32>(_mm256_cvtepu16_epi32(xmm(v))); }
LANE_OP U32 wide_product(U16 a, U16 b) { return from<U32>(_mm256_madd_epi16(ymm(widened(a)), ymm(widened(b)))); }

LANE_OP U32 interleaved(U16 low, U16 high) { return widened(low) | widened(high) << 16; }

LANE_OP void store_interleaved(void* to, U32 even, U32 odd) {
    const __m256i low = _mm256_unpacklo_epi32(ymm(even), ymm(odd)), high = _mm256_unpackhi_epi32(ymm(even), ymm(odd));
    store(to, from<U64>(_mm256_permute2x128_si256(low, high, 0x20), _mm256_permute2x128_si256(low, high, 0x31)));
}

LANE_OP W16 joined(U16 first, U16 second) { return from<W16>(_mm256_set_m128i(xmm(second), xmm(first))); }
LANE_OP Halves split(W16 v) { return {from<U16>(first_half(v)), from<U16>(second_half(v))}; }
LANE_OP W16 widened(U8 v) { return from<W16>(_mm256_cvtepu8_epi16(xmm(v))); }

LANE_OP W16 scaled(W16 difference, W16 factor) {
    return from<W16>(_mm256_mulhi_epi16(ymm(difference << 7), ymm(factor + factor)));
}

LANE_OP U32 doubled_high_product(U32 a, U32 b) {
    const __m256i even = _mm256_mul_epi32(ymm(a), ymm(b));
    const __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(ymm(a), 32), _mm256_srli_epi64(ymm(b), 32));
    return from<U32>(_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xAA));
}

LANE_OP U16 shifted_right(U16 v, U16 counts) {
    // A byte shuffle looks up 2**(16 - count), and the top half of the product is the shifted value.
    const __m128i powers = _mm_setr_epi8(0, -128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0);
    const __m128i multiplier = _mm_shuffle_epi8(powers, xmm(counts << 8 | 0x80));
    return from<U16>(_mm_mulhi_epu16(xmm(v), multiplier)) | (v & (counts == 0));
}

LANE_OP U32 shifted_right(U32 v, U32 counts) { return from<U32>(_mm256_srlv_epi32(ymm(v), ymm(counts))); }

LANE_OP I16 ceiling(F32 v) {
    return bits_as<I16>(signed_halves(from<I32>(_mm256_cvttps_epi32(_mm256_ceil_ps(v.part[0])))));
}

LANE_OP U8 look_up(const uint8_t* table, U8 index) {
    // A shuffle gives 0 for an index from 128 up, which all but one quarter of the table make of each index.
    __m128i found = _mm_setzero_si128();
#pragma GCC unroll 4
    for (int quarter = 0; quarter < 4; quarter++) {
        found |= _mm_shuffle_epi8(xmm(load<U8>(table + 16 * quarter)), xmm((index ^ (16 * quarter)) + 0x70));
    }
    return from<U8>(found);
}

LANE_OP Words gather_words(const uint64_t* table, const U32* indices, int first_bit) {
    uint64_t entry[8];
    FOR_LANES entry[i] = *entry_for(table, indices, i, first_bit);
    // In the order that a shuffle within each half puts right.
    const auto first = __m256(U64::Part{entry[0], entry[1], entry[4], entry[5]});
    const auto second = __m256(U64::Part{entry[2], entry[3], entry[6], entry[7]});
    return {from<U32>(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0))),
            from<U32>(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)))};
}

LANE_OP void mix_bytes(__m128i a, __m128i b, U16 weight, U16& low, U16& high) {
    const W16 first = widened(from<U8>(a)), difference = widened(from<U8>(b)) - first;
    const W16 rise = from<W16>(_mm256_mulhi_epi16(ymm(difference + difference), ymm(joined(weight, weight))));
    low = split(first + rise).first;
    high = split(first + rise).second;
}

}  // namespace lanes
