// The aarch64 side of the vector layer.
#pragma once

#include <arm_neon.h>

namespace lanes {

inline bool cpu_has_avx2() { return false; }

LANE_OP U16 load_quads(const uint16_t* first, const uint16_t* second) {
    return from<U16>(vcombine_u16(vld1_u16(first), vld1_u16(second)));
}

LANE_OP void store_quads(uint16_t* first, uint16_t* second, U16 v) {
    vst1_u16(second, vget_high_u16(v.part[0]));
    vst1_u16(first, vget_low_u16(v.part[0]));
}

LANE_OP bool any(U16 mask) { return vget_lane_u64(uint64x1_t(vqmovn_u16(mask.part[0])), 0); }
LANE_OP bool any(Int4 mask) { return any(bits_as<U16>(mask)); }
LANE_OP uint32_t total(U16 v) { return vaddlvq_u16(v.part[0]); }
LANE_OP int32_t total(I32 v) { return vaddvq_s32(v.part[0] + v.part[1]); }

LANE_OP U16 add_saturated(U16 a, U16 b) { return from<U16>(vqaddq_u16(a.part[0], b.part[0])); }
LANE_OP U16 subtract_saturated(U16 a, U16 b) { return from<U16>(vqsubq_u16(a.part[0], b.part[0])); }

LANE_OP U16 low_halves(U32 v) { return from<U16>(vuzp1q_u16(uint16x8_t(v.part[0]), uint16x8_t(v.part[1]))); }
LANE_OP U16 high_halves(U32 v) { return from<U16>(vuzp2q_u16(uint16x8_t(v.part[0]), uint16x8_t(v.part[1]))); }
LANE_OP U16 saturated_halves(I32 v) { return from<U16>(vqmovun_high_s32(vqmovun_s32(v.part[0]), v.part[1])); }

LANE_OP U32 low_halves(U64 v) {
    return from<U32>(vuzp1q_u32(uint32x4_t(v.part[0]), uint32x4_t(v.part[1])),
                     vuzp1q_u32(uint32x4_t(v.part[2]), uint32x4_t(v.part[3])));
}

LANE_OP U32 high_halves(U64 v) {
    return from<U32>(vuzp2q_u32(uint32x4_t(v.part[0]), uint32x4_t(v.part[1])),
                     vuzp2q_u32(uint32x4_t(v.part[2]), uint32x4_t(v.part[3])));
}

LANE_OP U32 widened(U16 v) { return from<U32>(vmovl_u16(vget_low_u16(v.part[0])), vmovl_high_u16(v.part[0])); }

LANE_OP U32 wide_product(U16 a, U16 b) {
    return from<U32>(vmull_u16(vget_low_u16(a.part[0]), vget_low_u16(b.part[0])), vmull_high_u16(a.part[0], b.part[0]));
}

LANE_OP U32 high_product(U32 a, U32 b) {
    return high_halves(from<U64>(
        vmull_u32(vget_low_u32(a.part[0]), vget_low_u32(b.part[0])), vmull_high_u32(a.part[0], b.part[0]),
        vmull_u32(vget_low_u32(a.part[1]), vget_low_u32(b.part[1])), vmull_high_u32(a.part[1], b.part[1])));
}

LANE_OP U16 scaled(U16 difference, U16 factor) {
    return from<U16>(vqdmulhq_s16(int16x8_t(difference.part[0] << 7), int16x8_t(factor.part[0])));
}

LANE_OP U16 shifted_right(U16 v, U16 counts) { return from<U16>(vshlq_u16(v.part[0], -int16x8_t(counts.part[0]))); }

LANE_OP U32 shifted_right(U32 v, U32 counts) {
    FOR_PARTS(U32) v.part[p] = vshlq_u32(v.part[p], -int32x4_t(counts.part[p]));
    return v;
}

LANE_OP I32 ceiling(F32 v) { return from<I32>(vcvtpq_s32_f32(v.part[0]), vcvtpq_s32_f32(v.part[1])); }

LANE_OP U32 double_top_words(U64 v) {
    FOR_PARTS(U64) v.part[p] = uint64x2_t(vcvtq_f64_s64(int64x2_t(v.part[p])));
    return high_halves(v);
}

LANE_OP U16 look_up(const uint8_t* table, U16 index) {
    // An index byte past the table gives 0, which widens the result for nothing.
    return from<U16>(vqtbl4q_u8(vld1q_u8_x4(table), uint8x16_t(index.part[0] | 0xFF00)));
}

LANE_OP Words gather_words(const uint64_t* table, const uint32_t* index) {
    U64 entries;
    FOR_PARTS(U64) entries.part[p] = vcombine_u64(vld1_u64(table + index[2 * p]), vld1_u64(table + index[2 * p + 1]));
    return {low_halves(entries), high_halves(entries)};
}

// Two channels of eight texels: one in the low eight bytes, and one in the high.
struct TexelBytes { uint8x16_t blue_green, red_alpha; };

// Each argument holds two texels, their bytes interleaved.
LANE_OP TexelBytes transposed(uint16x8_t first_four, uint16x8_t last_four) {
    return {uint8x16_t(vzip1q_u32(uint32x4_t(first_four), uint32x4_t(last_four))),
            uint8x16_t(vzip2q_u32(uint32x4_t(first_four), uint32x4_t(last_four)))};
}

LANE_OP uint16x8_t interleaved(const uint32_t* first, const uint32_t* second) {
    const uint8x8_t unused = vdup_n_u8(0);
    return uint16x8_t(vzip1q_u8(vcombine_u8(vld1_u8(reinterpret_cast<const uint8_t*>(first)), unused),
                                vcombine_u8(vld1_u8(reinterpret_cast<const uint8_t*>(second)), unused)));
}

LANE_OP void gather_neighbours(const uint32_t* texels, const uint32_t* index, TexelBytes& left, TexelBytes& right) {
    uint16x8_t pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) pairs[i] = interleaved(texels + index[2 * i], texels + index[2 * i + 1]);
    left = transposed(vzip1q_u16(pairs[0], pairs[1]), vzip1q_u16(pairs[2], pairs[3]));
    right = transposed(vzip2q_u16(pairs[0], pairs[1]), vzip2q_u16(pairs[2], pairs[3]));
}

LANE_OP U16 weight_of(U16 sixteenths) { return sixteenths << 12 >> 1; }

LANE_OP U16 weighted(U16 difference, U16 weight) {
    return from<U16>(vqdmulhq_s16(int16x8_t(difference.part[0]), int16x8_t(weight.part[0])));
}

LANE_OP void mix_bytes(uint8x16_t a, uint8x16_t b, U16 weight, U16& low, U16& high) {
    low = from<U16>(vaddw_u8(weighted(from<U16>(vsubl_u8(vget_low_u8(b), vget_low_u8(a))), weight).part[0], vget_low_u8(a)));
    high = from<U16>(vaddw_high_u8(weighted(from<U16>(vsubl_high_u8(b, a)), weight).part[0], a));
}

LANE_OP Rgba gather_mixed_texels(const uint32_t* texels, const uint32_t* index, U16 weight) {
    TexelBytes left, right;
    gather_neighbours(texels, index, left, right);
    Rgba mixed;
    mix_bytes(left.blue_green, right.blue_green, weight, mixed.b, mixed.g);
    mix_bytes(left.red_alpha, right.red_alpha, weight, mixed.r, mixed.a);
    return mixed;
}

LANE_OP Rgba gather_texels(const uint32_t* texels, const uint32_t* index) {
    TexelBytes left, unused;
    gather_neighbours(texels, index, left, unused);
    return {from<U16>(vmovl_u8(vget_low_u8(left.red_alpha))), from<U16>(vmovl_high_u8(left.blue_green)),
            from<U16>(vmovl_u8(vget_low_u8(left.blue_green))), from<U16>(vmovl_high_u8(left.red_alpha))};
}

}  // namespace lanes
