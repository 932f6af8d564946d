# The C helpers that the driver needs, and that cannot be written in Cython.

from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef extern from * nogil:
    """
    #include <stdint.h>
    #include <string.h>

    typedef float f32x4 __attribute__((vector_size(16)));

    static inline uint32_t bits_of(float value) { uint32_t bits; memcpy(&bits, &value, 4); return bits; }
    static inline float float_of(uint32_t bits) { float value; memcpy(&value, &bits, 4); return value; }
    static inline float load_f32(const uint8_t *source) { float value; memcpy(&value, source, 4); return value; }
    static inline uint32_t load_u32(const uint8_t *source) { return bits_of(load_f32(source)); }
    static inline void store_u32(uint8_t *target, uint32_t word) { memcpy(target, &word, 4); }
    static inline f32x4 load_lanes(const float *source) { f32x4 lanes; memcpy(&lanes, source, 16); return lanes; }
    static inline void store_lanes(float *target, f32x4 lanes) { memcpy(target, &lanes, 16); }
    static inline f32x4 lanes_of(float a, float b, float c, float d) { return (f32x4){a, b, c, d}; }
    static inline f32x4 gather_lanes(const float *source, const uint32_t *at) {
        return (f32x4){source[at[0]], source[at[1]], source[at[2]], source[at[3]]};
    }
    /* This is `first ? a : b` with no branch. The empty asm hides the operands, and the odds are said to be even. */
    static inline void *pick(int first, void *a, void *b) {
        __asm__("" : "+r"(first), "+r"(a), "+r"(b));
        return __builtin_expect_with_probability(first != 0, 1, 0.5) ? a : b;
    }
    #define lowest_bit(bits) __builtin_ctzll(bits)
    #define rarely(condition) __builtin_expect(condition, 0)
    """
    # It is declared as a float, so that Cython allows arithmetic on it.
    ctypedef float f32x4

    # Cython writes every literal as a double, which would widen the operations around it.
    const float ONE "1.0f"
    const float HALF "0.5f"
    const float FULL "255.0f"
    const float SNAP_BIAS "786432.0f"  # Adding 3 * 2**18 rounds to sixteenths.

    uint32_t bits_of(float value)
    float float_of(uint32_t bits)
    float load_f32(const uint8_t* source)
    uint32_t load_u32(const uint8_t* source)
    void store_u32(uint8_t* target, uint32_t word)
    f32x4 lanes_of(float a, float b, float c, float d)
    f32x4 load_lanes(const float* source)
    f32x4 gather_lanes(const float* source, const uint32_t* indices)
    void store_lanes(float* target, f32x4 lanes)
    uint32_t lowest_bit(uint64_t bits)
    bint rarely(bint condition)
    void* pick(bint first, void* a, void* b)
