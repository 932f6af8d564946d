// The vector layer. Kernels see fixed numbers of lanes, and this file spreads them over the machine's registers.
// What the compiler's own vector operators express is here; the rest is in neon.hpp and x86.hpp.
// lanes.pxd documents every operation.
#pragma once

#include <stdint.h>
#include <string.h>

#define LANE_OP inline __attribute__((always_inline))
#define FOR_PARTS(V) _Pragma("GCC unroll 8") for (int p = 0; p < V::parts; p++)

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
    LANE_OP Lanes(T value) { FOR_PARTS(Lanes) part[p] = value - Part{}; }
    LANE_OP T operator[](int lane) const { return part[lane / (N / parts)][lane % (N / parts)]; }

#define BINARY(op)                                                \
    friend LANE_OP Lanes operator op(Lanes a, Lanes b) {          \
        FOR_PARTS(Lanes) a.part[p] = Part(a.part[p] op b.part[p]); \
        return a;                                                 \
    }
    BINARY(+) BINARY(-) BINARY(*) BINARY(/) BINARY(&) BINARY(|) BINARY(^) BINARY(==) BINARY(<) BINARY(>)
#undef BINARY

    friend LANE_OP Lanes operator~(Lanes a) { FOR_PARTS(Lanes) a.part[p] = ~a.part[p]; return a; }
    friend LANE_OP Lanes operator<<(Lanes a, int n) { FOR_PARTS(Lanes) a.part[p] <<= n; return a; }
    friend LANE_OP Lanes operator>>(Lanes a, int n) { FOR_PARTS(Lanes) a.part[p] >>= n; return a; }
    LANE_OP void operator+=(Lanes other) { *this = *this + other; }
    LANE_OP void operator-=(Lanes other) { *this = *this - other; }
    LANE_OP void operator&=(Lanes other) { *this = *this & other; }
    LANE_OP void operator|=(Lanes other) { *this = *this | other; }
};

using U16 = Lanes<uint16_t, 8>;
using I16 = Lanes<int16_t, 8>;
using U32 = Lanes<uint32_t, 8>;
using I32 = Lanes<int32_t, 8>;
using F32 = Lanes<float, 8>;
using U64 = Lanes<uint64_t, 8>;
using Int4 = Lanes<int32_t, 4>;
using Float4 = Lanes<float, 4>;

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
    FOR_PARTS(To) to.part[p] = typename To::Part(from.part[p]);
    return to;
}

template <class To, class From>
LANE_OP To converted(From from) {
    To to;
    FOR_PARTS(To) to.part[p] = __builtin_convertvector(from.part[p], typename To::Part);
    return to;
}

template <class V>
LANE_OP V load(const void* from) {
    V v;
    FOR_PARTS(V) memcpy(&v.part[p], static_cast<const char*>(from) + p * V::part_bytes, V::part_bytes);
    return v;
}

template <class V>
LANE_OP void store(void* to, V v) {
    FOR_PARTS(V) memcpy(static_cast<char*>(to) + p * V::part_bytes, &v.part[p], V::part_bytes);
}

template <class T, int N>
LANE_OP Lanes<T, N> counting() {
    static constexpr T numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load<Lanes<T, N>>(numbers);
}

template <class T>
LANE_OP Lanes<T, 8> ramp(T step) {
    const T steps[8] = {0, step, T(2 * step), T(3 * step), 0, step, T(2 * step), T(3 * step)};
    return load<Lanes<T, 8>>(steps);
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
        FOR_PARTS(V) v.part[p] = (p < V::parts / 2 ? first : second) - typename V::Part{};
    }
    return v;
}

template <class V>
LANE_OP V minimum(V a, V b) {
    FOR_PARTS(V) a.part[p] = a.part[p] < b.part[p] ? a.part[p] : b.part[p];
    return a;
}

template <class V>
LANE_OP V maximum(V a, V b) {
    FOR_PARTS(V) a.part[p] = a.part[p] > b.part[p] ? a.part[p] : b.part[p];
    return a;
}

template <class V>
LANE_OP V select(V mask, V if_set, V if_clear) {
    return if_clear ^ ((if_clear ^ if_set) & mask);
}

LANE_OP F32 select(F32 mask, F32 if_set, F32 if_clear) {
    return bits_as<F32>(select(bits_as<I32>(mask), bits_as<I32>(if_set), bits_as<I32>(if_clear)));
}

struct Rgba { U16 r, g, b, a; };
struct Words { U32 low, high; };

}  // namespace lanes

#if defined(__aarch64__)
#include "neon.hpp"
#elif defined(__x86_64__)
#include "x86.hpp"
#else
#error "The vector layer has an aarch64 and an x86-64 side only"
#endif
