# The vector layer, as the kernels see it. Operators work lane by lane and wrap; a comparison gives a mask of all ones
# or zeros. Four lanes in a row are a quad.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "vector/lanes.hpp" nogil:
    ctypedef int Four "4"
    ctypedef int Eight "8"
    ctypedef int Sixteen "16"

    # Return types. Each caller gets its own copy of a `specialised` function, so that constant arguments cost nothing.
    # A function set `apart` is never inlined, and all that it calls is inlined into it, down to the next such function.
    ctypedef void specialised "SPECIALISED void"
    ctypedef void apart "__attribute__((noinline, flatten)) void"

cdef extern from "vector/lanes.hpp" namespace "lanes" nogil:
    cdef cppclass Lanes[T, N]:
        Lanes()
        T operator[](int)
        Lanes operator+(Lanes)
        Lanes operator-(Lanes)
        Lanes operator*(Lanes)
        Lanes operator/(Lanes)
        Lanes operator&(Lanes)
        Lanes operator|(Lanes)
        Lanes operator^(Lanes)
        Lanes operator==(Lanes)
        Lanes operator<(Lanes)
        Lanes operator>(Lanes)
        Lanes operator+(T)
        Lanes operator-(T)
        Lanes operator*(T)
        Lanes operator&(T)
        Lanes operator|(T)
        Lanes operator^(T)
        Lanes operator==(T)
        Lanes operator<(T)
        Lanes operator>(T)
        Lanes operator<<(int)
        Lanes operator>>(int)
        Lanes operator~()

ctypedef Lanes[uint8_t, Sixteen] U8
ctypedef Lanes[uint16_t, Sixteen] W16
ctypedef Lanes[uint16_t, Eight] U16
ctypedef Lanes[int16_t, Eight] I16
ctypedef Lanes[uint32_t, Eight] U32
ctypedef Lanes[int32_t, Eight] I32
ctypedef Lanes[float, Eight] F32
ctypedef Lanes[uint64_t, Eight] U64
ctypedef Lanes[int32_t, Four] Int4
ctypedef Lanes[float, Four] Float4

cdef extern from "vector/lanes.hpp" nogil:
    # One value in every lane.
    U8 u8 "lanes::U8"(uint8_t)
    U16 u16 "lanes::U16"(uint16_t)
    I16 i16 "lanes::I16"(int16_t)
    U32 u32 "lanes::U32"(uint32_t)
    I32 i32 "lanes::I32"(int32_t)
    Int4 int4 "lanes::Int4"(int32_t)

    # 0, 1, 2 … 7.
    U16 counting_u16 "lanes::counting<uint16_t, 8>"()
    U32 counting_u32 "lanes::counting<uint32_t, 8>"()
    F32 counting_f32 "lanes::counting<float, 8>"()

    # 0, step, 2·step and 3·step in each quad.
    U32 ramp32 "lanes::ramp<uint32_t>"(uint32_t step)
    U64 ramp64 "lanes::ramp<uint64_t>"(uint64_t step)

    # One value in each quad.
    U16 spread16 "lanes::spread<uint16_t>"(uint16_t first, uint16_t second)
    U32 spread32 "lanes::spread<uint32_t>"(uint32_t first, uint32_t second)
    U64 spread64 "lanes::spread<uint64_t>"(uint64_t first, uint64_t second)

    # Two words in turn.
    U32 alternating "lanes::alternating"(uint32_t even, uint32_t odd)

    Int4 four_ints "lanes::four<int32_t>"(int32_t, int32_t, int32_t, int32_t)
    Float4 four_floats "lanes::four<float>"(float, float, float, float)

    # The same bits as another type.
    I16 signed16 "lanes::bits_as<lanes::I16>"(U16)
    U16 unsigned16 "lanes::bits_as<lanes::U16>"(I16)
    I32 signed32 "lanes::bits_as<lanes::I32>"(U32)
    U32 bits_of_floats "lanes::bits_as<lanes::U32>"(F32)
    Int4 float_bits "lanes::bits_as<lanes::Int4>"(Float4)
    U8 bytes_of "lanes::bits_as<lanes::U8>"(Int4)

    Int4 truncated "lanes::converted<lanes::Int4>"(Float4)
    Float4 floats "lanes::converted<lanes::Float4>"(Int4)

    # Memory need not be aligned.
    I16 load_i16 "lanes::load<lanes::I16>"(const void*)
    U32 load_u32 "lanes::load<lanes::U32>"(const void*)
    W16 load_w16 "lanes::load<lanes::W16>"(const void*)

    # The top 3, 5 or 6 bits of each byte, and below them the top bits of the rest.
    U8 top3_over "lanes::under<3>"(U8 top, U8 rest)
    U8 top5_over "lanes::under<5>"(U8 top, U8 rest)
    U8 top6_over "lanes::under<6>"(U8 top, U8 rest)

cdef extern from "vector/lanes.hpp" namespace "lanes" nogil:
    cdef cppclass Rgba:
        U16 r, g, b, a

    cdef cppclass Words:
        U32 low, high

    cdef cppclass Offsets:
        pass

    cdef cppclass Halves:
        U16 first, second

    bint cpu_has_avx2()

    void store(void*, U8)
    void store(void*, U16)
    void store(void*, I16)
    void store(void*, U32)
    void store(void*, Int4)

    void store_interleaved(void*, U32 even, U32 odd)

    # The low byte of each lane.
    void store_bytes(void*, U16)

    # The second quad is stored first, so that it may be a dead copy of the first.
    U16 load_quads(const uint16_t* first, const uint16_t* second)
    void store_quads(uint16_t* first, uint16_t* second, U16)

    # Two floats from each place. Loading no more at once than was stored at once avoids a stall.
    Float4 load_float_pairs(const float* first, const float* second)

    # The low halves of both, in order.
    Int4 low_halves(Int4, Int4)

    # Masks of the first `counts[n]` lanes of quad n: quads 0 to 3 if `half` is 0, and 4 to 7 if it is 1.
    Halves first_lanes_of_quads(U16 counts, int half)

    U8 minimum(U8, U8)
    U16 minimum(U16, U16)
    I16 minimum(I16, I16)
    I32 minimum(I32, I32)
    I16 maximum(I16, I16)
    Int4 maximum(Int4, Int4)
    U8 add_saturated(U8, U8)
    U16 add_saturated(U16, U16)
    U16 subtract_saturated(U16, U16)
    U16 average(U16, U16)  # (a + b + 1) >> 1, with no overflow.
    U8 signed_right(U8, int)

    U8 select(U8 mask, U8 if_set, U8 if_clear)
    U16 select(U16 mask, U16 if_set, U16 if_clear)
    I16 select(I16 mask, I16 if_set, I16 if_clear)
    F32 select(F32 mask, F32 if_set, F32 if_clear)
    Int4 select(Int4 mask, Int4 if_set, Int4 if_clear)

    # Whether any lane is not zero, and the sum of lanes that are below 2**15.
    bint any_lane "lanes::any"(U16)
    bint any_lane "lanes::any"(Int4)
    uint32_t total(U16)

    # Narrowing. `shifted_halves` is the low halves after a shift right by a constant, `saturated` takes signed lanes,
    # and `packed` is for lanes that are bytes already.
    U16 low_halves(U32)
    U32 low_halves(U64)
    U16 high_halves(U32)
    U32 high_halves(U64)
    U16 high_halves_of_sum(U32, U32)
    U32 high_halves_of_sum(U64, U64)
    U16 shifted_halves(U32, int)
    U16 saturated_halves(I32)
    U8 low_bytes(W16)
    U8 high_bytes(W16)
    U8 saturated(W16)
    U8 packed(W16)

    # Widening.
    U32 widened(U16)
    W16 widened(U8)
    U32 interleaved(U16 low, U16 high)
    W16 interleaved(U8 low, U8 high)
    W16 joined(U16 first, U16 second)
    Halves split(W16)

    # Whole products. 16-bit lanes must be below 2**15.
    U32 wide_product(U16, U16)
    W16 wide_product(U8, U8)

    # a · b >> 31, for 0 ≤ a < 2**31 and a signed b.
    U32 doubled_high_product(U32 a, U32 b)

    # difference · factor >> 8, for a signed difference within ±255 and a factor below 2**14.
    W16 scaled(W16 difference, W16 factor)

    # difference · weight >> 15, for a signed difference within ±255 and a weight below 2**15.
    U16 weighted(U16 difference, U16 weight)

    # Each lane by its own count: up to 8 for 16-bit lanes, and up to 31 for 32-bit ones.
    U16 shifted_right(U16, U16 counts)
    U32 shifted_right(U32, U32 counts)

    I16 ceiling(F32)

    # The sign, the exponent and the top 20 fraction bits of each signed lane as a double.
    # A lane beyond ±2**51 gives something negative, or at least 2**51.
    U32 double_top_words(U64)

    # Bytes from a table of 64.
    U8 look_up(const uint8_t* table, U8 index)

    # Eight of 512 table entries, as their low and their high words. Each index is the nine bits from `first_bit` up.
    Words gather_words(const uint64_t* table, const U32* indices, int first_bit)

    # Eight ARGB8888 texels, alone or each mixed with the next one in memory. Both read that next one.
    Offsets offsets_in(const U32* bytes)
    Rgba gather_texels(const uint32_t* texels, Offsets)
    Rgba gather_mixed_texels(const uint32_t* texels, Offsets, U16 weight)
