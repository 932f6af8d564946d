// The x86-64 side of the vector layer. It is compiled twice: for SSE2, which every such processor has, and for AVX2,
// where eight 32-bit lanes are one register. This file has what the two share.
#pragma once

#include <immintrin.h>

namespace lanes {

inline bool cpu_has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

template <class V>
LANE_OP __m128i xmm(V v, int p = 0) {
    return __m128i(v.part[p]);
}

LANE_OP __m128i load_8_bytes(const void* from) { return _mm_loadl_epi64(static_cast<const __m128i*>(from)); }

LANE_OP u16x8 load_quads(const uint16_t* first, const uint16_t* second) {
    return from<u16x8>(_mm_unpacklo_epi64(load_8_bytes(first), load_8_bytes(second)));
}

LANE_OP f32x4 load_float_pairs(const float* first, const float* second) {
    return from<f32x4>(_mm_unpacklo_epi64(load_8_bytes(first), load_8_bytes(second)));
}

LANE_OP void store_quads(uint16_t* first, uint16_t* second, u16x8 v) {
    _mm_storel_epi64(reinterpret_cast<__m128i*>(second), _mm_unpackhi_epi64(xmm(v), xmm(v)));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(first), xmm(v));
}

template <>
LANE_OP u16x8 spread<uint16_t>(uint16_t first, uint16_t second) {
    return from<u16x8>(_mm_unpacklo_epi64(_mm_set1_epi16(first), _mm_set1_epi16(second)));
}

LANE_OP bool any(u16x8 mask) { return _mm_movemask_epi8(xmm(mask == 0)) != 0xFFFF; }
LANE_OP bool any(i32x4 mask) { return any(bits_as<u16x8>(mask)); }

LANE_OP uint32_t total(u16x8 v) {
    i32x4 sums = from<i32x4>(_mm_madd_epi16(xmm(v), _mm_set1_epi16(1)));
    sums += from<i32x4>(_mm_shuffle_epi32(xmm(sums), _MM_SHUFFLE(1, 0, 3, 2)));
    return sums[0] + sums[1];
}

LANE_OP int16_t least_lane(i16x8 v) {
    v = minimum(v, from<i16x8>(_mm_srli_si128(xmm(v), 8)));
    v = minimum(v, from<i16x8>(_mm_srli_si128(xmm(v), 4)));
    return v[0] < v[1] ? v[0] : v[1];
}

LANE_OP int16_t greatest_lane(i16x8 v) { return ~least_lane(~v); }

LANE_OP u16x8 add_saturated(u16x8 a, u16x8 b) { return from<u16x8>(_mm_adds_epu16(xmm(a), xmm(b))); }
LANE_OP u16x8 subtract_saturated(u16x8 a, u16x8 b) { return from<u16x8>(_mm_subs_epu16(xmm(a), xmm(b))); }

LANE_OP u8x16 add_saturated(u8x16 a, u8x16 b) { return from<u8x16>(_mm_adds_epu8(xmm(a), xmm(b))); }

// There are no shifts of bytes: the compiler shifts pairs of them and masks.
LANE_OP u8x16 signed_right(u8x16 v, int n) { return ((v ^ 0x80) >> n) - (0x80 >> n); }

LANE_OP u32x8 broadcast(const uint32_t& value) { return u32x8(value); }

LANE_OP Words spread_words(uint64_t first, uint64_t second) {
    return {spread<uint32_t>(first, second), spread<uint32_t>(first >> 32, second >> 32)};
}

LANE_OP u32x8 halved_difference(u32x8 a, u32x8 b) { return (a >> 1) - (b >> 1); }
LANE_OP u8x16 dither_correction(u8x16 c, int top_bits) { return (c >> (8 - top_bits)) - (c >> 4); }

template <int Kept>
LANE_OP u8x16 under(u8x16 top, u8x16 rest) {
    return (top & uint8_t(0xFF00 >> Kept)) | rest >> Kept;
}

LANE_OP void store_bytes(void* to, u16x8 v) {
    _mm_storel_epi64(static_cast<__m128i*>(to), _mm_packus_epi16(xmm(v & 255), xmm(v)));
}

LANE_OP Halves first_lanes_of_quads(u16x8 counts, int half) {
    const __m128i pairs =
        half ? _mm_unpackhi_epi16(xmm(counts), xmm(counts)) : _mm_unpacklo_epi16(xmm(counts), xmm(counts));
    const __m128i lane = _mm_setr_epi16(0, 1, 2, 3, 0, 1, 2, 3);
    return {from<u16x8>(_mm_cmplt_epi16(lane, _mm_unpacklo_epi32(pairs, pairs))),
            from<u16x8>(_mm_cmplt_epi16(lane, _mm_unpackhi_epi32(pairs, pairs)))};
}

LANE_OP i32x4 first_quad(u16x8 v) { return from<i32x4>(_mm_unpacklo_epi16(xmm(v), _mm_setzero_si128())); }

LANE_OP Rgba deinterleaved(const void* pixels) {
    __m128i red_green[2], blue_alpha[2];
    for (int quad = 0; quad < 2; quad++) {
        const __m128i first = xmm(load<u16x8>(after(pixels, 32 * quad)));
        const __m128i second = xmm(load<u16x8>(after(pixels, 32 * quad + 16)));
        const __m128i even = _mm_unpacklo_epi16(first, second), odd = _mm_unpackhi_epi16(first, second);
        red_green[quad] = _mm_unpacklo_epi16(even, odd);
        blue_alpha[quad] = _mm_unpackhi_epi16(even, odd);
    }
    return {from<u16x8>(_mm_unpacklo_epi64(red_green[0], red_green[1])),
            from<u16x8>(_mm_unpackhi_epi64(red_green[0], red_green[1])),
            from<u16x8>(_mm_unpacklo_epi64(blue_alpha[0], blue_alpha[1])),
            from<u16x8>(_mm_unpackhi_epi64(blue_alpha[0], blue_alpha[1]))};
}

LANE_OP u16x8 weighted(u16x8 difference, u16x8 weight) {
    return from<u16x8>(_mm_mulhi_epi16(xmm(difference + difference), xmm(weight)));
}

// Adding an integer to this double's bits adds it to its value.
constexpr double one_and_a_half_times_2_to_the_52 = 6755399441055744.0;

// Two channels of eight texels: one in the low eight bytes, and one in the high.
struct TexelBytes {
    __m128i blue_green, red_alpha;
};

LANE_OP TexelBytes transposed(__m128i first_four, __m128i last_four) {
    return {_mm_unpacklo_epi32(first_four, last_four), _mm_unpackhi_epi32(first_four, last_four)};
}

LANE_OP void gather_neighbours(const uint32_t* texels, Offsets index, TexelBytes& upper, TexelBytes& lower) {
    __m128i pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        pairs[i] = _mm_unpacklo_epi8(load_8_bytes(after(texels, index.at[2 * i])),
                                     load_8_bytes(after(texels, index.at[2 * i + 1])));
    }
    upper = transposed(_mm_unpacklo_epi16(pairs[0], pairs[1]), _mm_unpacklo_epi16(pairs[2], pairs[3]));
    lower = transposed(_mm_unpackhi_epi16(pairs[0], pairs[1]), _mm_unpackhi_epi16(pairs[2], pairs[3]));
}

LANE_OP u16x8 first_bytes(__m128i v) { return from<u16x8>(_mm_unpacklo_epi8(v, _mm_setzero_si128())); }
LANE_OP u16x8 last_bytes(__m128i v) { return from<u16x8>(_mm_unpackhi_epi8(v, _mm_setzero_si128())); }

}  // namespace lanes

#ifdef __AVX2__
#include "avx2.hpp"
#else
#include "sse2.hpp"
#endif

namespace lanes {

LANE_OP u16x8 high_halves(u32x8 v) { return signed_halves(bits_as<i32x8>(v) >> 16); }
LANE_OP u16x8 shifted_halves(u32x8 v, int n) { return high_halves(v << (16 - n)); }
LANE_OP u16x8 saturated_shift10(i32x8 v) { return saturated_halves(v >> 10); }
LANE_OP u16x8 low_halves(u32x8 v) { return shifted_halves(v, 0); }
LANE_OP i32x4 low_halves(i32x4 a, i32x4 b) {
    return from<i32x4>(_mm_packs_epi32(xmm(a << 16 >> 16), xmm(b << 16 >> 16)));
}
LANE_OP u16x8 high_halves_of_sum(u32x8 a, u32x8 b) { return high_halves(a + b); }
LANE_OP u32x8 high_halves_of_sum(u64x8 a, u64x8 b) { return high_halves(a + b); }

LANE_OP u16x8 rounded_half(u16x8 v) { return from<u16x8>(_mm_avg_epu16(xmm(v), _mm_setzero_si128())); }
LANE_OP u16x8 rounded_whole_part(u16x8 v, int level) { return rounded_half(v >> (7 + level)); }
LANE_OP u16x8 rounded_whole_part(u16x8 v, u16x8 level) { return rounded_half(shifted_right(v, level) >> 7); }
LANE_OP u16x8 fraction_part(u16x8 v, int level) { return v >> level << 7; }
LANE_OP u16x8 fraction_part(u16x8 v, u16x8 level) { return shifted_right(v, level) << 7; }

LANE_OP u8x16 saturated(u16x16 v) { return from<u8x16>(_mm_packus_epi16(xmm(split(v).first), xmm(split(v).second))); }
LANE_OP u8x16 packed(u16x16 v) { return saturated(v); }
LANE_OP u8x16 low_bytes(u16x16 v) { return packed(v & 255); }
LANE_OP u8x16 high_bytes(u16x16 v) { return packed(v >> 8); }
LANE_OP u8x16 high_bytes_of_sum(u16x16 a, u16x16 b) { return high_bytes(a + b); }
LANE_OP u16x16 wide_product(u8x16 a, u8x16 b) { return widened(a) * widened(b); }

LANE_OP u16x16 interleaved(u8x16 low, u8x16 high) {
    return joined(from<u16x8>(_mm_unpacklo_epi8(xmm(low), xmm(high))),
                  from<u16x8>(_mm_unpackhi_epi8(xmm(low), xmm(high))));
}

LANE_OP u32x8 double_top_words(u64x8 v) {
    using f64x8 = Lanes<double, 8>;
    const f64x8 magic = one_and_a_half_times_2_to_the_52;
    return high_halves(bits_as<u64x8>(bits_as<f64x8>(v + bits_as<u64x8>(magic)) - magic));
}

// Only signed lanes convert, so each is halved first. Clearing the first bit that a float drops prevents rounding up.
LANE_OP u32x8 truncated_float_bits(u32x8 v) {
    return bits_as<u32x8>(converted<f32x8>(bits_as<i32x8>(v >> 1 & ~(v >> 25)))) + (1u << 23);
}

LANE_OP Rgba gather_texels(const uint32_t* texels, Offsets index) {
    TexelBytes upper, unused;
    gather_neighbours(texels, index, upper, unused);
    return {first_bytes(upper.red_alpha), last_bytes(upper.blue_green), first_bytes(upper.blue_green),
            last_bytes(upper.red_alpha)};
}

LANE_OP Rgba mixed(TexelBytes a, TexelBytes b, u16x8 weight) {
    Rgba color;
    mix_bytes(a.blue_green, b.blue_green, weight, color.b, color.g);
    mix_bytes(a.red_alpha, b.red_alpha, weight, color.r, color.a);
    return color;
}

LANE_OP Rgba gather_filtered(const uint32_t* left, const uint32_t* right, Offsets index, u16x8 across, u16x8 down) {
    TexelBytes upper_left, lower_left, upper_right, lower_right;
    gather_neighbours(left, index, upper_left, lower_left);
    gather_neighbours(right, index, upper_right, lower_right);
    const Rgba a = mixed(upper_left, upper_right, across), b = mixed(lower_left, lower_right, across);
    return {a.r + weighted(b.r - a.r, down), a.g + weighted(b.g - a.g, down), a.b + weighted(b.b - a.b, down),
            a.a + weighted(b.a - a.a, down)};
}

}  // namespace lanes
