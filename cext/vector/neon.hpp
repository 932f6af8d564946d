// The aarch64 side of the vector layer.
#pragma once

#include <arm_neon.h>

namespace lanes {

inline bool cpu_has_avx2() { return false; }

typedef uint64_t __attribute__((aligned(1))) EightBytes;

// Eight bytes in the low half of a register, with no instruction spent on the high half.
LANE_OP uint64x2_t load_8_bytes(const void* from) {
    uint64x2_t v;
    asm("ldr %d0, %1" : "=w"(v) : "m"(*static_cast<const EightBytes*>(from)));
    return v;
}

LANE_OP uint64x2_t load_pair(const void* first, const void* second) {
    return vzip1q_u64(load_8_bytes(first), load_8_bytes(second));
}

LANE_OP u16x8 load_quads(const uint16_t* first, const uint16_t* second) {
    return from<u16x8>(load_pair(first, second));
}

LANE_OP f32x4 load_float_pairs(const float* first, const float* second) {
    return from<f32x4>(load_pair(first, second));
}

LANE_OP void store_quads(uint16_t* first, uint16_t* second, u16x8 v) {
    asm("st1 {%1.d}[1], %0" : "=Q"(*reinterpret_cast<EightBytes*>(second)) : "w"(v.part[0]));
    vst1_u16(first, vget_low_u16(v.part[0]));
}

template <>
LANE_OP u16x8 spread<uint16_t>(uint16_t first, uint16_t second) {
    return from<u16x8>(vzip1q_u64(uint64x2_t(vdupq_n_u16(first)), uint64x2_t(vdupq_n_u16(second))));
}

// A broadcast from memory takes no slot in the vector units, where one from a scalar register takes the slowest.
LANE_OP u32x8 broadcast(const uint32_t& value) {
    uint32x4_t v;
    asm("ld1r {%0.4s}, %1" : "=w"(v) : "Q"(value));
    return from<u32x8>(v, v);
}

template <>
LANE_OP u32x8 spread<uint32_t>(uint32_t first, uint32_t second) {
    return from<u32x8>(broadcast(first).part[0], broadcast(second).part[0]);
}

template <>
LANE_OP u64x8 spread<uint64_t>(uint64_t first, uint64_t second) {
    uint64x2_t a, b;
    asm("ld1r {%0.2d}, %1" : "=w"(a) : "Q"(first));
    asm("ld1r {%0.2d}, %1" : "=w"(b) : "Q"(second));
    return from<u64x8>(a, a, b, b);
}

LANE_OP Words spread_words(uint64_t first, uint64_t second) {
    uint64_t values[2] = {first, second};
    asm("" : "+m"(values));  // They must go through memory.
    const uint32x4x2_t a = vld2q_dup_u32(reinterpret_cast<uint32_t*>(values));
    const uint32x4x2_t b = vld2q_dup_u32(reinterpret_cast<uint32_t*>(values + 1));
    return {from<u32x8>(a.val[0], b.val[0]), from<u32x8>(a.val[1], b.val[1])};
}

LANE_OP bool any(u16x8 mask) { return vget_lane_u64(uint64x1_t(vqmovn_u16(mask.part[0])), 0); }
LANE_OP bool any(i32x4 mask) { return any(bits_as<u16x8>(mask)); }
LANE_OP uint32_t total(u16x8 v) { return vaddlvq_u16(v.part[0]); }
LANE_OP int16_t least_lane(i16x8 v) { return vminvq_s16(v.part[0]); }
LANE_OP int16_t greatest_lane(i16x8 v) { return vmaxvq_s16(v.part[0]); }

LANE_OP u16x8 add_saturated(u16x8 a, u16x8 b) { return from<u16x8>(vqaddq_u16(a.part[0], b.part[0])); }
LANE_OP u16x8 subtract_saturated(u16x8 a, u16x8 b) { return from<u16x8>(vqsubq_u16(a.part[0], b.part[0])); }

LANE_OP u16x8 low_halves(u32x8 v) { return from<u16x8>(vuzp1q_u16(uint16x8_t(v.part[0]), uint16x8_t(v.part[1]))); }
LANE_OP i32x4 low_halves(i32x4 a, i32x4 b) { return bits_as<i32x4>(low_halves(from<u32x8>(a.part[0], b.part[0]))); }
LANE_OP u16x8 high_halves(u32x8 v) { return from<u16x8>(vuzp2q_u16(uint16x8_t(v.part[0]), uint16x8_t(v.part[1]))); }
LANE_OP u16x8 saturated_halves(i32x8 v) { return from<u16x8>(vqmovun_high_s32(vqmovun_s32(v.part[0]), v.part[1])); }

LANE_OP u16x8 saturated_shift10(i32x8 v) {
    return from<u16x8>(vqshrun_high_n_s32(vqshrun_n_s32(v.part[0], 10), v.part[1], 10));
}

LANE_OP u32x8 low_halves(u64x8 v) {
    return from<u32x8>(vuzp1q_u32(uint32x4_t(v.part[0]), uint32x4_t(v.part[1])),
                       vuzp1q_u32(uint32x4_t(v.part[2]), uint32x4_t(v.part[3])));
}

LANE_OP u32x8 high_halves(u64x8 v) {
    return from<u32x8>(vuzp2q_u32(uint32x4_t(v.part[0]), uint32x4_t(v.part[1])),
                       vuzp2q_u32(uint32x4_t(v.part[2]), uint32x4_t(v.part[3])));
}

LANE_OP u32x8 widened(u16x8 v) { return from<u32x8>(vmovl_u16(vget_low_u16(v.part[0])), vmovl_high_u16(v.part[0])); }

LANE_OP i32x4 first_quad(u16x8 v) { return from<i32x4>(vmovl_u16(vget_low_u16(v.part[0]))); }

LANE_OP Rgba deinterleaved(const void* pixels) {
    const uint16x8x4_t v = vld4q_u16(static_cast<const uint16_t*>(pixels));
    return {from<u16x8>(v.val[0]), from<u16x8>(v.val[1]), from<u16x8>(v.val[2]), from<u16x8>(v.val[3])};
}

LANE_OP u32x8 wide_product(u16x8 a, u16x8 b) {
    return from<u32x8>(vmull_u16(vget_low_u16(a.part[0]), vget_low_u16(b.part[0])),
                       vmull_high_u16(a.part[0], b.part[0]));
}

LANE_OP u16x8 high_halves_of_sum(u32x8 a, u32x8 b) {
    return from<u16x8>(vaddhn_high_u32(vaddhn_u32(a.part[0], b.part[0]), a.part[1], b.part[1]));
}

LANE_OP u32x8 high_halves_of_sum(u64x8 a, u64x8 b) {
    return from<u32x8>(vaddhn_high_u64(vaddhn_u64(a.part[0], b.part[0]), a.part[1], b.part[1]),
                       vaddhn_high_u64(vaddhn_u64(a.part[2], b.part[2]), a.part[3], b.part[3]));
}

LANE_OP u32x8 halved_difference(u32x8 a, u32x8 b) {
    FOR_PARTS (u32x8) a.part[p] = vhsubq_u32(a.part[p], b.part[p]);
    return a;
}

LANE_OP u32x8 doubled_high_product(u32x8 a, u32x8 b) {
    FOR_PARTS (u32x8) a.part[p] = u32x8::Part(vqdmulhq_s32(int32x4_t(a.part[p]), int32x4_t(b.part[p])));
    return a;
}

LANE_OP u16x8 shifted_halves(u32x8 v, int n) {
    return from<u16x8>(vmovn_high_u32(vmovn_u32(v.part[0] >> n), v.part[1] >> n));
}

LANE_OP u16x16 widened(u8x16 v) { return from<u16x16>(vmovl_u8(vget_low_u8(v.part[0])), vmovl_high_u8(v.part[0])); }
LANE_OP u16x16 joined(u16x8 first, u16x8 second) { return from<u16x16>(first.part[0], second.part[0]); }
LANE_OP Halves split(u16x16 v) { return {from<u16x8>(v.part[0]), from<u16x8>(v.part[1])}; }
LANE_OP u8x16 low_bytes(u16x16 v) { return from<u8x16>(vuzp1q_u8(uint8x16_t(v.part[0]), uint8x16_t(v.part[1]))); }
LANE_OP u8x16 high_bytes(u16x16 v) { return from<u8x16>(vuzp2q_u8(uint8x16_t(v.part[0]), uint8x16_t(v.part[1]))); }
LANE_OP u8x16 high_bytes_of_sum(u16x16 a, u16x16 b) {
    return from<u8x16>(vaddhn_high_u16(vaddhn_u16(a.part[0], b.part[0]), a.part[1], b.part[1]));
}
LANE_OP u8x16 packed(u16x16 v) { return low_bytes(v); }
LANE_OP u8x16 saturated(u16x16 v) {
    return from<u8x16>(vqmovun_high_s16(vqmovun_s16(int16x8_t(v.part[0])), int16x8_t(v.part[1])));
}
LANE_OP u16x16 interleaved(u8x16 low, u8x16 high) {
    return from<u16x16>(vzip1q_u8(low.part[0], high.part[0]), vzip2q_u8(low.part[0], high.part[0]));
}
LANE_OP u32x8 interleaved(u16x8 low, u16x8 high) {
    return from<u32x8>(vzip1q_u16(low.part[0], high.part[0]), vzip2q_u16(low.part[0], high.part[0]));
}

LANE_OP void store_interleaved(void* to, u32x8 even, u32x8 odd) {
    FOR_PARTS (u32x8)
        store(static_cast<u32x8*>(to) + p,
              from<u32x8>(vzip1q_u32(even.part[p], odd.part[p]), vzip2q_u32(even.part[p], odd.part[p])));
}

LANE_OP void store_bytes(void* to, u16x8 v) { vst1_u8(static_cast<uint8_t*>(to), vmovn_u16(v.part[0])); }

LANE_OP u16x16 wide_product(u8x16 a, u8x16 b) {
    return from<u16x16>(vmull_u8(vget_low_u8(a.part[0]), vget_low_u8(b.part[0])), vmull_high_u8(a.part[0], b.part[0]));
}

LANE_OP u8x16 add_saturated(u8x16 a, u8x16 b) { return from<u8x16>(vqaddq_u8(a.part[0], b.part[0])); }
LANE_OP u8x16 signed_right(u8x16 v, int n) { return from<u8x16>(int8x16_t(v.part[0]) >> n); }

LANE_OP u8x16 dither_correction(u8x16 c, int top_bits) {
    const uint8x16_t nibbles = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return from<u8x16>(vqtbl1q_u8((nibbles >> (4 - top_bits)) - nibbles, c.part[0] >> 4));
}

template <int Kept>
LANE_OP u8x16 under(u8x16 top, u8x16 rest) {
    return from<u8x16>(vsriq_n_u8(top.part[0], rest.part[0], Kept));
}

LANE_OP Halves first_lanes_of_quads(u16x8 counts, int half) {
    const uint8x16_t order = uint8x16_t{0, 1, 0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 2, 3} + uint8_t(8 * half);
    const uint16x8_t lane = {0, 1, 2, 3, 0, 1, 2, 3};
    const uint8x16_t bytes = uint8x16_t(counts.part[0]);
    return {from<u16x8>(lane < uint16x8_t(vqtbl1q_u8(bytes, order))),
            from<u16x8>(lane < uint16x8_t(vqtbl1q_u8(bytes, order + 4)))};
}

LANE_OP u16x16 scaled(u16x16 difference, u16x16 factor) {
    FOR_PARTS (u16x16)
        factor.part[p] = u16x16::Part(vqdmulhq_s16(int16x8_t(difference.part[p] << 7), int16x8_t(factor.part[p])));
    return factor;
}

LANE_OP u16x8 shifted_right(u16x8 v, u16x8 counts) {
    return from<u16x8>(vshlq_u16(v.part[0], -int16x8_t(counts.part[0])));
}

LANE_OP u32x8 shifted_right(u32x8 v, u32x8 counts, int excess) {
    FOR_PARTS (u32x8) v.part[p] = vshlq_u32(v.part[p], excess - int32x4_t(counts.part[p]));
    return v;
}

LANE_OP u16x8 rounded_whole_part(u16x8 v, u16x8 level) {
    return from<u16x8>(vrshlq_u16(v.part[0], -8 - int16x8_t(level.part[0])));
}

LANE_OP u16x8 fraction_part(u16x8 v, u16x8 level) {
    return from<u16x8>(vshlq_u16(v.part[0], 7 - int16x8_t(level.part[0])));
}

LANE_OP u16x8 rounded_whole_part(u16x8 v, int level) { return rounded_whole_part(v, u16x8(level)); }
LANE_OP u16x8 fraction_part(u16x8 v, int level) { return fraction_part(v, u16x8(level)); }

LANE_OP i16x8 ceiling(f32x8 v) {
    return bits_as<i16x8>(low_halves(from<u32x8>(vcvtpq_s32_f32(v.part[0]), vcvtpq_s32_f32(v.part[1]))));
}

LANE_OP u32x8 double_top_words(u64x8 v) {
    FOR_PARTS (u64x8) v.part[p] = uint64x2_t(vcvtq_f64_s64(int64x2_t(v.part[p])));
    return high_halves(v);
}

// Clearing the first bit that a float drops keeps the conversion from rounding up.
LANE_OP u32x8 truncated_float_bits(u32x8 v) { return bits_as<u32x8>(converted<f32x8>(v & ~(v >> 24))); }

LANE_OP u8x16 look_up(const uint8_t* table, u8x16 index) {
    return from<u8x16>(vqtbl4q_u8(vld1q_u8_x4(table), index.part[0]));
}

LANE_OP Words gather_words(const uint64_t* table, const u32x8* indices, int first_bit) {
    u64x8 entries;
    FOR_PARTS (u64x8)
        entries.part[p] =
            load_pair(entry_for(table, indices, 2 * p, first_bit), entry_for(table, indices, 2 * p + 1, first_bit));
    return {low_halves(entries), high_halves(entries)};
}

// Two channels of eight texels: one in the low eight bytes, and one in the high.
struct TexelBytes {
    uint8x16_t blue_green, red_alpha;
};

LANE_OP TexelBytes transposed(uint16x8_t first_four, uint16x8_t last_four) {
    return {uint8x16_t(vzip1q_u32(uint32x4_t(first_four), uint32x4_t(last_four))),
            uint8x16_t(vzip2q_u32(uint32x4_t(first_four), uint32x4_t(last_four)))};
}

LANE_OP uint16x8_t interleaved(const void* first, const void* second) {
    return uint16x8_t(vzip1q_u8(uint8x16_t(load_8_bytes(first)), uint8x16_t(load_8_bytes(second))));
}

LANE_OP u16x8 weighted(u16x8 difference, u16x8 weight) {
    return from<u16x8>(vqdmulhq_s16(int16x8_t(difference.part[0]), int16x8_t(weight.part[0])));
}

LANE_OP void mix_bytes(uint8x16_t a, uint8x16_t b, u16x8 weight, u16x8& low, u16x8& high) {
    low = from<u16x8>(
        vaddw_u8(weighted(from<u16x8>(vsubl_u8(vget_low_u8(b), vget_low_u8(a))), weight).part[0], vget_low_u8(a)));
    high = from<u16x8>(vaddw_high_u8(weighted(from<u16x8>(vsubl_high_u8(b, a)), weight).part[0], a));
}

// One pixel's upper and lower texel, each mixed with its right neighbour. Widening fills the register, so the
// channels need be sorted only once, after this.
template <int Lane>
LANE_OP uint8x16_t mixed_across(const uint32_t* left, const uint32_t* right, Offsets index, u16x8 weight) {
    const uint8x8_t a = vld1_u8(static_cast<const uint8_t*>(after(left, index.at[Lane])));
    const uint8x8_t b = vld1_u8(static_cast<const uint8_t*>(after(right, index.at[Lane])));
    const int16x8_t rise = vqdmulhq_laneq_s16(int16x8_t(vsubl_u8(b, a)), int16x8_t(weight.part[0]), Lane);
    return uint8x16_t(vaddw_u8(uint16x8_t(rise), a));
}

template <int Lane>
LANE_OP uint16x8_t two_mixed_across(const uint32_t* left, const uint32_t* right, Offsets index, u16x8 weight) {
    return uint16x8_t(
        vtrn1q_u8(mixed_across<Lane>(left, right, index, weight), mixed_across<Lane + 1>(left, right, index, weight)));
}

LANE_OP Rgba gather_filtered(const uint32_t* left, const uint32_t* right, Offsets index, u16x8 across, u16x8 down) {
    const uint16x8_t pairs[4] = {
        two_mixed_across<0>(left, right, index, across), two_mixed_across<2>(left, right, index, across),
        two_mixed_across<4>(left, right, index, across), two_mixed_across<6>(left, right, index, across)};
    const TexelBytes upper = transposed(vzip1q_u16(pairs[0], pairs[1]), vzip1q_u16(pairs[2], pairs[3]));
    const TexelBytes lower = transposed(vzip2q_u16(pairs[0], pairs[1]), vzip2q_u16(pairs[2], pairs[3]));
    Rgba mixed;
    mix_bytes(upper.blue_green, lower.blue_green, down, mixed.b, mixed.g);
    mix_bytes(upper.red_alpha, lower.red_alpha, down, mixed.r, mixed.a);
    return mixed;
}

LANE_OP Rgba gather_texels(const uint32_t* texels, Offsets index) {
    uint16x8_t pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        pairs[i] = interleaved(after(texels, index.at[2 * i]), after(texels, index.at[2 * i + 1]));
    const TexelBytes bytes = transposed(vzip1q_u16(pairs[0], pairs[1]), vzip1q_u16(pairs[2], pairs[3]));
    return {from<u16x8>(vmovl_u8(vget_low_u8(bytes.red_alpha))), from<u16x8>(vmovl_high_u8(bytes.blue_green)),
            from<u16x8>(vmovl_u8(vget_low_u8(bytes.blue_green))), from<u16x8>(vmovl_high_u8(bytes.red_alpha))};
}

}  // namespace lanes
