// The x86-64 side of the vector layer. It is compiled twice: for SSE2, which every such processor has, and for AVX2,
// where eight 32-bit lanes are one register. This file has what the two share.
#pragma once

#include <immintrin.h>

namespace lanes {

inline bool cpu_has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

template <class V>
LANE_OP __m128i xmm(V v, int p = 0) { return __m128i(v.part[p]); }

LANE_OP __m128i load_8_bytes(const void* from) { return _mm_loadl_epi64(static_cast<const __m128i*>(from)); }

LANE_OP U16 load_quads(const uint16_t* first, const uint16_t* second) {
    return from<U16>(_mm_unpacklo_epi64(load_8_bytes(first), load_8_bytes(second)));
}

LANE_OP void store_quads(uint16_t* first, uint16_t* second, U16 v) {
    _mm_storel_epi64(reinterpret_cast<__m128i*>(second), _mm_unpackhi_epi64(xmm(v), xmm(v)));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(first), xmm(v));
}

LANE_OP bool any(U16 mask) { return _mm_movemask_epi8(xmm(mask == 0)) != 0xFFFF; }
LANE_OP bool any(Int4 mask) { return any(bits_as<U16>(mask)); }

LANE_OP int32_t total(Int4 v) {
    v += from<Int4>(_mm_shuffle_epi32(xmm(v), _MM_SHUFFLE(1, 0, 3, 2)));
    return v[0] + v[1];
}

LANE_OP uint32_t total(U16 v) { return total(from<Int4>(_mm_madd_epi16(xmm(v), _mm_set1_epi16(1)))); }

LANE_OP U16 add_saturated(U16 a, U16 b) { return from<U16>(_mm_adds_epu16(xmm(a), xmm(b))); }
LANE_OP U16 subtract_saturated(U16 a, U16 b) { return from<U16>(_mm_subs_epu16(xmm(a), xmm(b))); }

LANE_OP U16 scaled(U16 difference, U16 factor) {
    return from<U16>(_mm_mulhi_epi16(xmm(difference << 7), xmm(factor + factor)));
}

LANE_OP U16 weight_of(U16 sixteenths) { return sixteenths & 15; }
LANE_OP U16 weighted(U16 difference, U16 weight) { return bits_as<U16>(bits_as<I16>(difference * weight) >> 4); }

// Adding an integer to this double's bits adds it to its value.
constexpr double one_and_a_half_times_2_to_the_52 = 6755399441055744.0;

// Two channels of eight texels: one in the low eight bytes, and one in the high.
struct TexelBytes { __m128i blue_green, red_alpha; };

LANE_OP TexelBytes transposed(__m128i first_four, __m128i last_four) {
    return {_mm_unpacklo_epi32(first_four, last_four), _mm_unpackhi_epi32(first_four, last_four)};
}

LANE_OP void gather_neighbours(const uint32_t* texels, const uint32_t* index, TexelBytes& left, TexelBytes& right) {
    __m128i pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        pairs[i] = _mm_unpacklo_epi8(load_8_bytes(texels + index[2 * i]), load_8_bytes(texels + index[2 * i + 1]));
    }
    left = transposed(_mm_unpacklo_epi16(pairs[0], pairs[1]), _mm_unpacklo_epi16(pairs[2], pairs[3]));
    right = transposed(_mm_unpackhi_epi16(pairs[0], pairs[1]), _mm_unpackhi_epi16(pairs[2], pairs[3]));
}

LANE_OP U16 low_bytes(__m128i v) { return from<U16>(_mm_unpacklo_epi8(v, _mm_setzero_si128())); }
LANE_OP U16 high_bytes(__m128i v) { return from<U16>(_mm_unpackhi_epi8(v, _mm_setzero_si128())); }

}  // namespace lanes

#ifdef __AVX2__
#include "avx2.hpp"
#else
#include "sse2.hpp"
#endif

namespace lanes {

LANE_OP U16 high_halves(U32 v) { return signed_halves(bits_as<I32>(v) >> 16); }
LANE_OP U16 low_halves(U32 v) { return high_halves(v << 16); }

LANE_OP U32 double_top_words(U64 v) {
    using F64 = Lanes<double, 8>;
    const F64 magic = one_and_a_half_times_2_to_the_52;
    return high_halves(bits_as<U64>(bits_as<F64>(v + bits_as<U64>(magic)) - magic));
}

LANE_OP Rgba gather_texels(const uint32_t* texels, const uint32_t* index) {
    TexelBytes left, unused;
    gather_neighbours(texels, index, left, unused);
    return {low_bytes(left.red_alpha), high_bytes(left.blue_green), low_bytes(left.blue_green), high_bytes(left.red_alpha)};
}

LANE_OP Rgba gather_mixed_texels(const uint32_t* texels, const uint32_t* index, U16 weight) {
    TexelBytes left, right;
    gather_neighbours(texels, index, left, right);
    Rgba mixed;
    mix_bytes(left.blue_green, right.blue_green, weight, mixed.b, mixed.g);
    mix_bytes(left.red_alpha, right.red_alpha, weight, mixed.r, mixed.a);
    return mixed;
}

}  // namespace lanes
