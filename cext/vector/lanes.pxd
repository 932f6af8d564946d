# The vector layer, as the kernels see it. Operators work lane by lane and wrap; a comparison gives a mask of all ones
# or zeros. Four lanes in a row are a quad.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "vector/lanes.hpp" nogil:
    ctypedef int Four "4"
    ctypedef int Eight "8"
    ctypedef int Sixteen "16"

    # Return types. Each caller gets its own copy of a `void_inline` function, so that constant arguments cost nothing.
    # A `void_noinline` function is never inlined. All that it calls is inlined into it, down to the next such one.
    ctypedef void void_inline "ALWAYS_INLINE void"
    ctypedef void void_noinline "__attribute__((noinline, flatten)) void"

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

ctypedef Lanes[uint8_t, Sixteen] u8x16
ctypedef Lanes[uint16_t, Sixteen] u16x16
ctypedef Lanes[uint16_t, Eight] u16x8
ctypedef Lanes[int16_t, Eight] i16x8
ctypedef Lanes[uint32_t, Eight] u32x8
ctypedef Lanes[int32_t, Eight] i32x8
ctypedef Lanes[float, Eight] f32x8
ctypedef Lanes[uint64_t, Eight] u64x8
ctypedef Lanes[int32_t, Four] i32x4
ctypedef Lanes[float, Four] f32x4

cdef extern from "vector/lanes.hpp" nogil:
    # One value in every lane.
    u8x16 splat_u8 "lanes::u8x16"(uint8_t)
    u16x8 splat_u16 "lanes::u16x8"(uint16_t)
    i16x8 splat_i16 "lanes::i16x8"(int16_t)
    u32x8 splat_u32 "lanes::u32x8"(uint32_t)
    i32x8 splat_i32 "lanes::i32x8"(int32_t)
    i32x4 splat_i32x4 "lanes::i32x4"(int32_t)

    # 0, 1, 2 … 7.
    u16x8 counting_u16 "lanes::counting<uint16_t, 8>"()
    u32x8 counting_u32 "lanes::counting<uint32_t, 8>"()
    f32x8 counting_f32 "lanes::counting<float, 8>"()

    # 0, step, 2·step and 3·step in each quad.
    u32x8 ramp32 "lanes::ramp<uint32_t>"(uint32_t step)
    u64x8 ramp64 "lanes::ramp<uint64_t>"(uint64_t step)

    # One value in each quad.
    u16x8 spread16 "lanes::spread<uint16_t>"(uint16_t first, uint16_t second)
    u32x8 spread32 "lanes::spread<uint32_t>"(uint32_t first, uint32_t second)
    u64x8 spread64 "lanes::spread<uint64_t>"(uint64_t first, uint64_t second)

    # Two words in turn.
    u32x8 alternating "lanes::alternating"(uint32_t even, uint32_t odd)
    u32x8 alternating "lanes::alternating"(uint64_t both)

    i32x4 four_ints "lanes::four<int32_t>"(int32_t, int32_t, int32_t, int32_t)
    f32x4 four_floats "lanes::four<float>"(float, float, float, float)

    # The same bits as another type.
    i16x8 signed16 "lanes::bits_as<lanes::i16x8>"(u16x8)
    u16x8 unsigned16 "lanes::bits_as<lanes::u16x8>"(i16x8)
    i32x8 signed32 "lanes::bits_as<lanes::i32x8>"(u32x8)
    u32x8 bits_of_floats "lanes::bits_as<lanes::u32x8>"(f32x8)
    i32x4 float_bits "lanes::bits_as<lanes::i32x4>"(f32x4)
    u8x16 bytes_of "lanes::bits_as<lanes::u8x16>"(i32x4)
    u8x16 bytes_of "lanes::bits_as<lanes::u8x16>"(u16x8)

    i32x4 truncated "lanes::converted<lanes::i32x4>"(f32x4)
    f32x4 floats "lanes::converted<lanes::f32x4>"(i32x4)

    # Memory need not be aligned.
    f32x4 load_f32x4 "lanes::load<lanes::f32x4>"(const void*)
    u8x16 load_u8 "lanes::load<lanes::u8x16>"(const void*)
    u16x8 load_u16 "lanes::load<lanes::u16x8>"(const void*)
    i16x8 load_i16 "lanes::load<lanes::i16x8>"(const void*)
    u32x8 load_u32 "lanes::load<lanes::u32x8>"(const void*)
    u16x16 load_w16 "lanes::load<lanes::u16x16>"(const void*)

    # The top 3 to 6 bits of each byte, and below them the top bits of the rest.
    u8x16 top3_over "lanes::under<3>"(u8x16 top, u8x16 rest)
    u8x16 top4_over "lanes::under<4>"(u8x16 top, u8x16 rest)
    u8x16 top5_over "lanes::under<5>"(u8x16 top, u8x16 rest)
    u8x16 top6_over "lanes::under<6>"(u8x16 top, u8x16 rest)

cdef extern from "vector/lanes.hpp" namespace "lanes" nogil:
    cdef cppclass Rgba:
        u16x8 r, g, b, a

    cdef cppclass Words:
        u32x8 low, high

    cdef cppclass Offsets:
        pass

    cdef cppclass Halves:
        u16x8 first, second

    bint cpu_has_avx2()

    void store(void*, u8x16)
    void store(void*, u16x8)
    void store(void*, u16x16)
    void store(void*, i16x8)
    void store(void*, u32x8)
    void store(void*, i32x4)

    void store_interleaved(void*, u32x8 even, u32x8 odd)

    # The low byte of each lane.
    void store_bytes(void*, u16x8)

    # The second quad is stored first, so that it may be a dead copy of the first.
    u16x8 load_quads(const uint16_t* first, const uint16_t* second)
    void store_quads(uint16_t* first, uint16_t* second, u16x8)

    # Two floats from each place. Loading no more at once than was stored at once avoids a stall.
    f32x4 load_float_pairs(const float* first, const float* second)

    f32x4 with_last_lane(f32x4, float)
    i32x4 with_last_lane(i32x4, int32_t)

    # Eight pixels of four 16-bit channels each.
    Rgba deinterleaved(const void*)

    # One lane of a vector in memory, in every lane.
    f32x8 lane_of(f32x4, int lane)
    f32x4 few_lanes_of(f32x4, int lane)

    # One value in each quad, as its low and its high word.
    Words spread_words(uint64_t first, uint64_t second)

    # The low halves of both, in order.
    i32x4 low_halves(i32x4, i32x4)

    # Masks of the first `counts[n]` lanes of quad n: quads 0 to 3 if `half` is 0, and 4 to 7 if it is 1.
    Halves first_lanes_of_quads(u16x8 counts, int half)

    u8x16 minimum(u8x16, u8x16)
    u16x8 minimum(u16x8, u16x8)
    i16x8 minimum(i16x8, i16x8)
    i32x8 minimum(i32x8, i32x8)
    u8x16 maximum(u8x16, u8x16)
    i16x8 maximum(i16x8, i16x8)
    i32x4 maximum(i32x4, i32x4)
    u8x16 add_saturated(u8x16, u8x16)
    u16x8 add_saturated(u16x8, u16x8)
    u16x8 subtract_saturated(u16x8, u16x8)
    u8x16 signed_right(u8x16, int)

    # The top one or two bits of each byte, less its top four.
    u8x16 dither_correction(u8x16, int top_bits)

    u8x16 select(u8x16 mask, u8x16 if_set, u8x16 if_clear)
    u16x8 select(u16x8 mask, u16x8 if_set, u16x8 if_clear)
    i16x8 select(i16x8 mask, i16x8 if_set, i16x8 if_clear)
    f32x8 select(f32x8 mask, f32x8 if_set, f32x8 if_clear)
    f32x4 select(f32x4 mask, f32x4 if_set, f32x4 if_clear)
    i32x4 select(i32x4 mask, i32x4 if_set, i32x4 if_clear)

    # Whether any lane is not zero, and the sum of lanes that are below 2**15.
    bint any_lane "lanes::any"(u16x8)
    bint any_lane "lanes::any"(i32x4)
    uint32_t total(u16x8)

    int16_t least_lane(i16x8)
    int16_t greatest_lane(i16x8)

    # Narrowing. `shifted_halves` is the low halves after a shift right by a constant, `saturated` takes signed lanes,
    # and `packed` is for lanes that are bytes already.
    u16x8 low_halves(u32x8)
    u32x8 low_halves(u64x8)
    u16x8 high_halves(u32x8)
    u32x8 high_halves(u64x8)
    u16x8 high_halves_of_sum(u32x8, u32x8)
    u32x8 high_halves_of_sum(u64x8, u64x8)
    u16x8 shifted_halves(u32x8, int)
    u16x8 saturated_halves(i32x8)
    u16x8 saturated_shift10(i32x8)  # The same, after a shift right by 10.
    u8x16 low_bytes(u16x16)
    u8x16 high_bytes(u16x16)
    u8x16 high_bytes_of_sum(u16x16, u16x16)
    u8x16 saturated(u16x16)
    u8x16 packed(u16x16)

    # Widening.
    u32x8 widened(u16x8)
    u16x16 widened(u8x16)
    u32x8 interleaved(u16x8 low, u16x8 high)
    u16x16 interleaved(u8x16 low, u8x16 high)
    u16x16 joined(u16x8 first, u16x8 second)
    f32x8 joined(f32x4 first, f32x4 second)
    u32x8 joined(i32x4 first, i32x4 second)
    i32x4 first_quad(u16x8)
    Halves split(u16x16)

    i16x8 swapped_quads(i16x8)

    # The four lanes of the first or the second quad, in a scalar register.
    uint64_t quad_bits(u16x8, int quad)

    # Whole products. 16-bit lanes must be below 2**15.
    u32x8 wide_product(u16x8, u16x8)
    u16x16 wide_product(u8x16, u8x16)

    # (a - b) / 2 as a signed lane, for even a and b.
    u32x8 halved_difference(u32x8 a, u32x8 b)

    # a · b >> 31, for 0 ≤ a < 2**31 and a signed b.
    u32x8 doubled_high_product(u32x8 a, u32x8 b)

    # difference · factor >> 8, for a signed difference within ±255 and a factor below 2**14.
    u16x16 scaled(u16x16 difference, u16x16 factor)

    # difference · weight >> 15, for a signed difference within ±255 and a signed weight.
    u16x8 weighted(u16x8 difference, u16x8 weight)

    # Each lane by its own count: up to 8 for 16-bit lanes, and up to 31 for 32-bit ones, once `excess` is taken off.
    u16x8 shifted_right(u16x8, u16x8 counts)
    u32x8 shifted_right(u32x8, u32x8 counts, int excess)

    # The parts of a number with 8 + `level` fraction bits, for a level up to 8. The whole part is rounded to nearest,
    # and the fraction's top eight bits are put in bits 14:7. The other bits of that result may be anything.
    u16x8 rounded_whole_part(u16x8, int level)
    u16x8 rounded_whole_part(u16x8, u16x8 level)
    u16x8 fraction_part(u16x8, int level)
    u16x8 fraction_part(u16x8, u16x8 level)

    i16x8 ceiling(f32x8)

    # The sign, the exponent and the top 20 fraction bits of each signed lane as a double.
    # A lane beyond ±2**51 gives something negative, or at least 2**51.
    u32x8 double_top_words(u64x8)

    # The bits of each lane as a float, of which the exponent and the top 17 fraction bits are exact and not rounded.
    # A lane must be at least 2**18.
    u32x8 truncated_float_bits(u32x8)

    # Bytes from a table of 64.
    u8x16 look_up(const uint8_t* table, u8x16 index)

    # Eight of 512 table entries, as their low and their high words. Each index is the nine bits from `first_bit` up.
    Words gather_words(const uint64_t* table, const u32x8* indices, int first_bit)

    # Eight ARGB8888 texels, each of which has the one below it next in memory. Both read that one. Filtering mixes
    # the two columns by `across`, and then the two rows by `down`, as `weighted` does.
    Offsets offsets_in(const u32x8* bytes)
    Rgba gather_texels(const uint32_t* texels, Offsets)
    Rgba gather_filtered(const uint32_t* left, const uint32_t* right, Offsets, u16x8 across, u16x8 down)

    # A square of four by four words. The strides are in words.
    void copy_transposed(uint32_t* to, size_t to_stride, const uint32_t* source, size_t source_stride)
