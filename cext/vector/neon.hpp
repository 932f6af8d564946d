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

LANE_OP U16 load_quads(const uint16_t* first, const uint16_t* second) { return from<U16>(load_pair(first, second)); }

LANE_OP Float4 load_float_pairs(const float* first, const float* second) {
    return from<Float4>(load_pair(first, second));
}

LANE_OP void store_quads(uint16_t* first, uint16_t* second, U16 v) {
    asm("st1 {%1.d}[1], %0" : "=Q"(*reinterpret_cast<EightBytes*>(second)) : "w"(v.part[0]));
    vst1_u16(first, vget_low_u16(v.part[0]));
}

template <>
LANE_OP U16 spread<uint16_t>(uint16_t first, uint16_t second) {
    return from<U16>(vzip1q_u64(uint64x2_t(vdupq_n_u16(first)), uint64x2_t(vdupq_n_u16(second))));
}

LANE_OP bool any(U16 mask) { return vget_lane_u64(uint64x1_t(vqmovn_u16(mask.part[0])), 0); }
LANE_OP bool any(Int4 mask) { return any(bits_as<U16>(mask)); }
LANE_OP uint32_t total(U16 v) { return vaddlvq_u16(v.part[0]); }

LANE_OP U16 add_saturated(U16 a, U16 b) { return from<U16>(vqaddq_u16(a.part[0], b.part[0])); }
LANE_OP U16 subtract_saturated(U16 a, U16 b) { return from<U16>(vqsubq_u16(a.part[0], b.part[0])); }
LANE_OP U16 average(U16 a, U16 b) { return from<U16>(vrhaddq_u16(a.part[0], b.part[0])); }

LANE_OP U16 low_halves(U32 v) { return from<U16>(vuzp1q_u16(uint16x8_t(v.part[0]), uint16x8_t(v.part[1]))); }
LANE_OP Int4 low_halves(Int4 a, Int4 b) { return bits_as<Int4>(low_halves(from<U32>(a.part[0], b.part[0]))); }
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

LANE_OP U16 high_halves_of_sum(U32 a, U32 b) {
    return from<U16>(vaddhn_high_u32(vaddhn_u32(a.part[0], b.part[0]), a.part[1], b.part[1]));
}

LANE_OP U32 high_halves_of_sum(U64 a, U64 b) {
    return from<U32>(vaddhn_high_u64(vaddhn_u64(a.part[0], b.part[0]), a.part[1], b.part[1]),
                     vaddhn_high_u64(vaddhn_u64(a.part[2], b.part[2]), a.part[3], b.part[3]));
}

LANE_OP U32 doubled_high_product(U32 a, U32 b) {
    FOR_PARTS (U32) a.part[p] = U32::Part(vqdmulhq_s32(int32x4_t(a.part[p]), int32x4_t(b.part[p])));
    return a;
}

LANE_OP U16 shifted_halves(U32 v, int n) {
    return from<U16>(vmovn_high_u32(vmovn_u32(v.part[0] >> n), v.part[1] >> n));
}

LANE_OP W16 widened(U8 v) { return from<W16>(vmovl_u8(vget_low_u8(v.part[0])), vmovl_high_u8(v.part[0])); }
LANE_OP W16 joined(U16 first, U16 second) { return from<W16>(first.part[0], second.part[0]); }
LANE_OP Halves split(W16 v) { return {from<U16>(v.part[0]), from<U16>(v.part[1])}; }
LANE_OP U8 low_bytes(W16 v) { return from<U8>(vuzp1q_u8(uint8x16_t(v.part[0]), uint8x16_t(v.part[1]))); }
LANE_OP U8 high_bytes(W16 v) { return from<U8>(vuzp2q_u8(uint8x16_t(v.part[0]), uint8x16_t(v.part[1]))); }
LANE_OP U8 packed(W16 v) { return low_bytes(v); }
LANE_OP U8 saturated(W16 v) {
    return from<U8>(vqmovun_high_s16(vqmovun_s16(int16x8_t(v.part[0])), int16x8_t(v.part[1])));
}
LANE_OP W16 interleaved(U8 low, U8 high) {
    return from<W16>(vzip1q_u8(low.part[0], high.part[0]), vzip2q_u8(low.part[0], high.part[0]));
}
LANE_OP U32 interleaved(U16 low, U16 high) {
    return from<U32>(vzip1q_u16(low.part[0], high.part[0]), vzip2q_u16(low.part[0], high.part[0]));
}

LANE_OP void store_interleaved(void* to, U32 even, U32 odd) {
    FOR_PARTS (U32)
        store(static_cast<U32*>(to) + p,
              from<U32>(vzip1q_u32(even.part[p], odd.part[p]), vzip2q_u32(even.part[p], odd.part[p])));
}

LANE_OP void store_bytes(void* to, U16 v) { vst1_u8(static_cast<uint8_t*>(to), vmovn_u16(v.part[0])); }

LANE_OP W16 wide_product(U8 a, U8 b) {
    return from<W16>(vmull_u8(vget_low_u8(a.part[0]), vget_low_u8(b.part[0])), vmull_high_u8(a.part[0], b.part[0]));
}

LANE_OP U8 add_saturated(U8 a, U8 b) { return from<U8>(vqaddq_u8(a.part[0], b.part[0])); }
LANE_OP U8 signed_right(U8 v, int n) { return from<U8>(int8x16_t(v.part[0]) >> n); }

template <int Kept>
LANE_OP U8 under(U8 top, U8 rest) {
    return from<U8>(vsriq_n_u8(top.part[0], rest.part[0], Kept));
}

LANE_OP Halves first_lanes_of_quads(U16 counts, int half) {
    const uint8x16_t order = uint8x16_t{0, 1, 0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 2, 3} + uint8_t(8 * half);
    const uint16x8_t lane = {0, 1, 2, 3, 0, 1, 2, 3};
    const uint8x16_t bytes = uint8x16_t(counts.part[0]);
    return {from<U16>(lane < uint16x8_t(vqtbl1q_u8(bytes, order))),
            from<U16>(lane < uint16x8_t(vqtbl1q_u8(bytes, order + 4)))};
}

LANE_OP W16 scaled(W16 difference, W16 factor) {
    FOR_PARTS (W16)
        factor.part[p] = W16::Part(vqdmulhq_s16(int16x8_t(difference.part[p] << 7), int16x8_t(factor.part[p])));
    return factor;
}

LANE_OP U16 shifted_right(U16 v, U16 counts) { return from<U16>(vshlq_u16(v.part[0], -int16x8_t(counts.part[0]))); }

LANE_OP U32 shifted_right(U32 v, U32 counts) {
    FOR_PARTS (U32) v.part[p] = vshlq_u32(v.part[p], -int32x4_t(counts.part[p]));
    return v;
}

LANE_OP I16 ceiling(F32 v) {
    return bits_as<I16>(low_halves(from<U32>(vcvtpq_s32_f32(v.part[0]), vcvtpq_s32_f32(v.part[1]))));
}

LANE_OP U32 double_top_words(U64 v) {
    FOR_PARTS (U64) v.part[p] = uint64x2_t(vcvtq_f64_s64(int64x2_t(v.part[p])));
    return high_halves(v);
}

LANE_OP U8 look_up(const uint8_t* table, U8 index) { return from<U8>(vqtbl4q_u8(vld1q_u8_x4(table), index.part[0])); }

LANE_OP Words gather_words(const uint64_t* table, const U32* indices, int first_bit) {
    U64 entries;
    FOR_PARTS (U64)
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

LANE_OP void gather_neighbours(const uint32_t* texels, Offsets index, TexelBytes& left, TexelBytes& right) {
    uint16x8_t pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        pairs[i] = interleaved(after(texels, index.at[2 * i]), after(texels, index.at[2 * i + 1]));
    left = transposed(vzip1q_u16(pairs[0], pairs[1]), vzip1q_u16(pairs[2], pairs[3]));
    right = transposed(vzip2q_u16(pairs[0], pairs[1]), vzip2q_u16(pairs[2], pairs[3]));
}

LANE_OP U16 weighted(U16 difference, U16 weight) {
    return from<U16>(vqdmulhq_s16(int16x8_t(difference.part[0]), int16x8_t(weight.part[0])));
}

LANE_OP void mix_bytes(uint8x16_t a, uint8x16_t b, U16 weight, U16& low, U16& high) {
    low = from<U16>(
        vaddw_u8(weighted(from<U16>(vsubl_u8(vget_low_u8(b), vget_low_u8(a))), weight).part[0], vget_low_u8(a)));
    high = from<U16>(vaddw_high_u8(weighted(from<U16>(vsubl_high_u8(b, a)), weight).part[0], a));
}

LANE_OP Rgba gather_texels(const uint32_t* texels, Offsets index) {
    TexelBytes left, unused;
    gather_neighbours(texels, index, left, unused);
    return {from<U16>(vmovl_u8(vget_low_u8(left.red_alpha))), from<U16>(vmovl_high_u8(left.blue_green)),
            from<U16>(vmovl_u8(vget_low_u8(left.blue_green))), from<U16>(vmovl_high_u8(left.red_alpha))};
}

}  // namespace lanes
