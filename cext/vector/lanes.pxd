# The vector layer, as the kernels see it. Operators work lane by lane and wrap; a comparison gives a mask of all ones
# or zeros. Eight lanes are two quads: lanes 0 to 3 and lanes 4 to 7.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from * nogil:
    ctypedef int Four "4"
    ctypedef int Eight "8"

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
    U16 u16 "lanes::U16"(uint16_t)
    I16 i16 "lanes::I16"(int16_t)
    I32 i32 "lanes::I32"(int32_t)
    F32 f32 "lanes::F32"(float)
    Int4 int4 "lanes::Int4"(int32_t)

    # 0, 1, 2 … 7.
    U16 counting_u16 "lanes::counting<uint16_t, 8>"()
    F32 counting_f32 "lanes::counting<float, 8>"()

    # 0, step, 2·step and 3·step in each quad.
    U32 ramp32 "lanes::ramp<uint32_t>"(uint32_t step)
    U64 ramp64 "lanes::ramp<uint64_t>"(uint64_t step)

    # One value in each quad.
    U32 spread32 "lanes::spread<uint32_t>"(uint32_t first, uint32_t second)
    U64 spread64 "lanes::spread<uint64_t>"(uint64_t first, uint64_t second)

    Int4 four_ints "lanes::four<int32_t>"(int32_t, int32_t, int32_t, int32_t)
    Float4 four_floats "lanes::four<float>"(float, float, float, float)

    # The same bits as another type.
    I16 signed16 "lanes::bits_as<lanes::I16>"(U16)
    U16 unsigned16 "lanes::bits_as<lanes::U16>"(I16)
    I32 signed32 "lanes::bits_as<lanes::I32>"(U32)
    U32 unsigned32 "lanes::bits_as<lanes::U32>"(I32)
    Int4 float_bits "lanes::bits_as<lanes::Int4>"(Float4)

    Int4 truncated "lanes::converted<lanes::Int4>"(Float4)
    Float4 floats "lanes::converted<lanes::Float4>"(Int4)

    # Memory need not be aligned.
    U32 load_u32 "lanes::load<lanes::U32>"(const void*)
    Int4 load_int4 "lanes::load<lanes::Int4>"(const void*)
    Float4 load_float4 "lanes::load<lanes::Float4>"(const void*)

cdef extern from "vector/lanes.hpp" namespace "lanes" nogil:
    cdef cppclass Rgba:
        U16 r, g, b, a

    cdef cppclass Words:
        U32 low, high

    bint cpu_has_avx2()

    void store(void*, U16)
    void store(void*, I32)
    void store(void*, Int4)

    # The second quad is stored first, so that it may be a dead copy of the first.
    U16 load_quads(const uint16_t* first, const uint16_t* second)
    void store_quads(uint16_t* first, uint16_t* second, U16)

    U16 minimum(U16, U16)
    I16 minimum(I16, I16)
    I32 minimum(I32, I32)
    I16 maximum(I16, I16)
    I32 maximum(I32, I32)
    Int4 maximum(Int4, Int4)
    U16 add_saturated(U16, U16)
    U16 subtract_saturated(U16, U16)

    U16 select(U16 mask, U16 if_set, U16 if_clear)
    F32 select(F32 mask, F32 if_set, F32 if_clear)
    Int4 select(Int4 mask, Int4 if_set, Int4 if_clear)

    # Whether any lane is not zero, and the sum of the lanes. 16-bit lanes to be summed must be below 2**15.
    bint any_lane "lanes::any"(U16)
    bint any_lane "lanes::any"(Int4)
    uint32_t total(U16)
    int32_t total(I32)

    U16 low_halves(U32)
    U32 low_halves(U64)
    U16 high_halves(U32)
    U32 high_halves(U64)
    U16 saturated_halves(I32)
    U32 widened(U16)

    # The whole product of lanes below 2**15, and the top half of a 64-bit product.
    U32 wide_product(U16, U16)
    U32 high_product(U32, U32)

    # difference · factor >> 8, for a signed difference within ±255 and a factor below 2**14.
    U16 scaled(U16 difference, U16 factor)

    # difference · sixteenths >> 4, for a signed difference within ±255. Only the low four bits of `sixteenths` count.
    U16 weight_of(U16 sixteenths)
    U16 weighted(U16 difference, U16 weight)

    # Each lane by its own count: up to 8 for 16-bit lanes, which must be below 2**15, and up to 31 for 32-bit ones.
    U16 shifted_right(U16, U16 counts)
    U32 shifted_right(U32, U32 counts)

    I32 ceiling(F32)

    # The sign, the exponent and the top 20 fraction bits of each signed lane as a double.
    # A lane beyond ±2**51 gives something negative, or at least 2**51.
    U32 double_top_words(U64)

    # Bytes from a table of 64.
    U16 look_up(const uint8_t* table, U16 index)

    # Eight table entries, as their low and their high words.
    Words gather_words(const uint64_t* table, const uint32_t* index)

    # Eight ARGB8888 texels, alone or each mixed with the next one in memory. Both read that next one.
    Rgba gather_texels(const uint32_t* texels, const uint32_t* index)
    Rgba gather_mixed_texels(const uint32_t* texels, const uint32_t* index, U16 weight)
