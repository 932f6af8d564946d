// The vector layer. Kernels see fixed numbers of lanes, and this file spreads them over the machine's registers.
// What the compiler's own vector operators express is here; the rest is in neon.hpp and x86.hpp.
// lanes.pxd documents every operation.
#pragma once

#include <stdint.h>
#include <string.h>

#define LANE_OP inline __attribute__((always_inline))
// GCC's flatten attribute reaches every callee, unless always_inline gets in its way. Clang's reaches only direct ones.
#ifdef __clang__
#define ALWAYS_INLINE __attribute__((always_inline))
#else
#define ALWAYS_INLINE
// Every function in a .pxd is declared inline, and GCC warns of each one that is then marked noinline.
#undef CYTHON_INLINE
#define CYTHON_INLINE __attribute__((unused))
#endif

#define FOR_PARTS(V) _Pragma("GCC unroll 8") for (int p = 0; p < V::parts; p++)
#define FOR_LANES _Pragma("GCC unroll 8") for (int i = 0; i < 8; i++)

namespace lanes {

#ifdef __AVX2__
constexpr int register_bytes = 32;
#else
constexpr int register_bytes = 16;
#endif

template <class T, int N>
struct Lanes {
    static constexpr int part_bytes = N * sizeof(T) < register_bytes ? N * sizeof(T) : register_bytes;
    static constexpr int parts = N * sizeof(T) / part_bytes;
    typedef T Part __attribute__((vector_size(part_bytes)));

    Part part[parts];

    Lanes() = default;
    // Copying part by part keeps a struct of vectors in registers, where a block copy would send it through memory.
    LANE_OP Lanes(const Lanes& other) { *this = other; }
    LANE_OP Lanes& operator=(const Lanes& other) {
        FOR_PARTS (Lanes) part[p] = other.part[p];
        return *this;
    }
    LANE_OP Lanes(T value) {
        FOR_PARTS (Lanes) part[p] = value - Part{};
    }
    LANE_OP T operator[](int lane) const { return part[lane / (N / parts)][lane % (N / parts)]; }

#define BINARY(op)                                                  \
    friend LANE_OP Lanes operator op(Lanes a, Lanes b) {            \
        FOR_PARTS (Lanes) a.part[p] = Part(a.part[p] op b.part[p]); \
        return a;                                                   \
    }
    BINARY(+)
    BINARY(-)
    BINARY(*)
    BINARY(/)
    BINARY(&)
    BINARY(|)
    BINARY(^)
    BINARY(==)
    BINARY(<)
    BINARY(>)
#undef BINARY

    friend LANE_OP Lanes operator~(Lanes a) {
        FOR_PARTS (Lanes) a.part[p] = ~a.part[p];
        return a;
    }
    friend LANE_OP Lanes operator<<(Lanes a, int n) {
        FOR_PARTS (Lanes) a.part[p] <<= n;
        return a;
    }
    friend LANE_OP Lanes operator>>(Lanes a, int n) {
        FOR_PARTS (Lanes) a.part[p] >>= n;
        return a;
    }
    LANE_OP void operator+=(Lanes other) { *this = *this + other; }
    LANE_OP void operator-=(Lanes other) { *this = *this - other; }
    LANE_OP void operator&=(Lanes other) { *this = *this & other; }
    LANE_OP void operator|=(Lanes other) { *this = *this | other; }
};

using u8x16 = Lanes<uint8_t, 16>;
using u16x16 = Lanes<uint16_t, 16>;
using u16x8 = Lanes<uint16_t, 8>;
using i16x8 = Lanes<int16_t, 8>;
using u32x8 = Lanes<uint32_t, 8>;
using i32x8 = Lanes<int32_t, 8>;
using f32x8 = Lanes<float, 8>;
using u64x8 = Lanes<uint64_t, 8>;
using i32x4 = Lanes<int32_t, 4>;
using f32x4 = Lanes<float, 4>;

template <class V, class... Registers>
LANE_OP V from(Registers... registers) {
    V v;
    int p = 0;
    ((v.part[p++] = typename V::Part(registers)), ...);
    return v;
}

template <class To, class From>
LANE_OP To bits_as(From from) {
    To to;
    FOR_PARTS (To) to.part[p] = typename To::Part(from.part[p]);
    return to;
}

template <class To, class From>
LANE_OP To converted(From from) {
    To to;
    FOR_PARTS (To) to.part[p] = __builtin_convertvector(from.part[p], typename To::Part);
    return to;
}

template <class V>
LANE_OP V load(const void* from) {
    V v;
    FOR_PARTS (V) memcpy(&v.part[p], static_cast<const char*>(from) + p * V::part_bytes, V::part_bytes);
    return v;
}

template <class V>
LANE_OP void store(void* to, V v) {
    FOR_PARTS (V) memcpy(static_cast<char*>(to) + p * V::part_bytes, &v.part[p], V::part_bytes);
}

template <class T, int N>
LANE_OP Lanes<T, N> counting() {
    static constexpr T numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load<Lanes<T, N>>(numbers);
}

template <class T>
LANE_OP Lanes<T, 8> ramp(T step) {
    using V = Lanes<T, 8>;
    V v;
    if constexpr (V::parts == 4) {
        v.part[0] = v.part[2] = typename V::Part{0, step};
        v.part[1] = v.part[3] = v.part[0] + 2 * step;
    } else {
        static constexpr T numbers[8] = {0, 1, 2, 3, 0, 1, 2, 3};
        FOR_PARTS (V) v.part[p] = load<V>(numbers).part[0] * step;
    }
    return v;
}

template <class T>
LANE_OP Lanes<T, 4> four(T a, T b, T c, T d) {
    Lanes<T, 4> v;
    v.part[0] = typename Lanes<T, 4>::Part{a, b, c, d};
    return v;
}

template <class T>
LANE_OP Lanes<T, 8> spread(T first, T second) {
    using V = Lanes<T, 8>;
    V v;
    if constexpr (V::parts == 1) {
        v.part[0] = typename V::Part{first, first, first, first, second, second, second, second};
    } else {
        FOR_PARTS (V) v.part[p] = (p < V::parts / 2 ? first : second) - typename V::Part{};
    }
    return v;
}

template <class T>
LANE_OP Lanes<T, 4> with_last_lane(Lanes<T, 4> v, T last) {
    v.part[0][3] = last;
    return v;
}

LANE_OP u32x8 alternating(uint64_t both) { return bits_as<u32x8>(Lanes<uint64_t, 4>(both)); }
LANE_OP u32x8 alternating(uint32_t even, uint32_t odd) { return alternating(even | uint64_t(odd) << 32); }

template <class V>
LANE_OP V minimum(V a, V b) {
    FOR_PARTS (V) a.part[p] = a.part[p] < b.part[p] ? a.part[p] : b.part[p];
    return a;
}

template <class V>
LANE_OP V maximum(V a, V b) {
    FOR_PARTS (V) a.part[p] = a.part[p] > b.part[p] ? a.part[p] : b.part[p];
    return a;
}

template <class V>
LANE_OP V select(V mask, V if_set, V if_clear) {
    return if_clear ^ ((if_clear ^ if_set) & mask);
}

template <int N>
LANE_OP Lanes<float, N> select(Lanes<float, N> mask, Lanes<float, N> if_set, Lanes<float, N> if_clear) {
    using Bits = Lanes<int32_t, N>;
    return bits_as<Lanes<float, N>>(select(bits_as<Bits>(mask), bits_as<Bits>(if_set), bits_as<Bits>(if_clear)));
}

template <class To, class From>
LANE_OP To joined_quads(From first, From second) {
#ifdef __AVX2__
    using Wide = Lanes<decltype(first[0]), 8>;
    return from<To>(
        typename Wide::Part{first[0], first[1], first[2], first[3], second[0], second[1], second[2], second[3]});
#else
    return from<To>(first.part[0], second.part[0]);
#endif
}

LANE_OP f32x8 joined(f32x4 first, f32x4 second) { return joined_quads<f32x8>(first, second); }
LANE_OP u32x8 joined(i32x4 first, i32x4 second) { return joined_quads<u32x8>(first, second); }

LANE_OP uint64_t quad_bits(u16x8 v, int quad) {
    uint64_t bits = bits_as<Lanes<uint64_t, 2>>(v)[quad];
    asm("" : "+r"(bits));  // Otherwise the compiler goes back to the vector for each part that is used.
    return bits;
}

LANE_OP i16x8 swapped_quads(i16x8 v) {
    return from<i16x8>(i16x8::Part{v[4], v[5], v[6], v[7], v[0], v[1], v[2], v[3]});
}

struct Rgba {
    u16x8 r, g, b, a;
};
struct Halves {
    u16x8 first, second;
};
// Byte offsets for a gather, in the scalar registers where its loads want them.
struct Offsets {
    size_t at[8];
};

LANE_OP Offsets offsets_in(const u32x8* lanes) {
    Offsets offsets;
    FOR_LANES offsets.at[i] = reinterpret_cast<const uint32_t*>(lanes)[i];
    return offsets;
}

LANE_OP const uint64_t* entry_for(const uint64_t* table, const u32x8* indices, int lane, int first_bit) {
    return table + (reinterpret_cast<const uint32_t*>(indices)[lane] >> first_bit & 511);
}

LANE_OP const void* after(const void* start, size_t bytes) { return static_cast<const char*>(start) + bytes; }

struct Words {
    u32x8 low, high;
};

}  // namespace lanes

#if defined(__aarch64__)
#include "neon.hpp"
#elif defined(__x86_64__)
#include "x86.hpp"
#else
#error "The vector layer has an aarch64 and an x86-64 side only"
#endif

namespace lanes {

LANE_OP f32x8 lane_of(const f32x4& v, int lane) {
    return bits_as<f32x8>(broadcast(reinterpret_cast<const uint32_t*>(&v)[lane]));
}

LANE_OP f32x4 few_lanes_of(const f32x4& v, int lane) {
    const f32x8 wide = lane_of(v, lane);
    return load<f32x4>(&wide);
}

LANE_OP void copy_transposed(uint32_t* to, size_t to_stride, const uint32_t* from, size_t from_stride) {
    i32x4 rows[4];
    for (int i = 0; i < 4; i++) rows[i] = load<i32x4>(from + i * from_stride);
    for (int round = 0; round < 2; round++) {
        const i32x4 a = rows[0], b = rows[1], c = rows[2], d = rows[3];
        rows[0] = four(a[0], c[0], a[1], c[1]), rows[1] = four(a[2], c[2], a[3], c[3]);
        rows[2] = four(b[0], d[0], b[1], d[1]), rows[3] = four(b[2], d[2], b[3], d[3]);
    }
    for (int i = 0; i < 4; i++) store(to + i * to_stride, rows[i]);
}

}  // namespace lanes
