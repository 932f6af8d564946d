# cython: infer_types=True
# What the registers ask of each pixel, reduced once for each state so that no stage decodes a register.
# chip/lowering.pxd builds it; the stages only read it.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


# A plane holds one 16-bit value for each pixel of a batch. A colour is four planes: red, green, blue and alpha.
cdef enum:
    ALPHA = 3

    ZERO_PLANE = 0
    FULL_PLANE = 1  # 255 throughout
    ITERATED = 2
    CONSTANT0 = 6
    CONSTANT1 = 10
    CHOSEN_LOCAL = 14  # no alpha
    FLIPPED_FACTOR = 17  # no alpha
    COMBINED = 20
    FOGGED = 24  # no alpha
    Z16 = 27
    Z_HIGH = 28
    W_FLOAT = 29
    W8 = 30
    BIASED_DEPTH = 31
    FOG_DENSITY = 32
    ZA_ALPHA = 33
    FIRST_TMU_PLANE = 34

    # Each TMU's planes, counted from its first.
    SAMPLE = 0
    TMU_OUTPUT = 4
    LOD_FRACTION = 8
    DETAIL_FACTOR = 9
    ODD_LEVEL = 10  # 255 on an odd level
    S_SIXTEENTHS = 11
    T_SIXTEENTHS = 12
    LOD = 13
    TMU_PLANES = 14

    PLANE_COUNT = FIRST_TMU_PLANE + 2 * TMU_PLANES


# The planes behind one to three channels: plane + stride · channel. An alpha used as a colour has stride 0.
cdef struct Operand:
    uint8_t plane
    uint8_t stride


cdef enum Operation:
    FILL  # constant
    EXCLUSIVE_OR  # other ^ factor
    CHOOSE  # other where factor has bit 7, else local
    TOP_BYTE  # other >> 8
    MODULATE  # other · (factor ^ flip + 1) >> 8
    COMBINE  # the whole formula


# One step of the combiners' program. It writes `channels` planes from `output` on.
cdef struct Step:
    uint8_t operation
    uint8_t channels
    uint8_t output
    uint8_t flip
    uint8_t invert
    uint8_t constant[3]
    Operand other
    Operand local
    Operand factor
    Operand addend


cdef enum:
    MAX_STEPS = 20


cdef struct Axis:
    bint clamps
    uint16_t limit  # The last sixteenth of a texel of level 0.


cdef struct Sampler:
    # ARGB8888, as chip/texture_cache.pxd lays it out.
    const uint32_t* texels
    int32_t stride
    int32_t last_level
    int32_t rows_left_out  # Those before the last level's first.
    Axis s
    Axis t

    bint perspective
    bint zero_behind_eye
    bint bilinear_minified
    bint bilinear_magnified

    # If not, every pixel's LOD is `lod_max`.
    bint lod_varies
    bint lod_dither
    int16_t lod_bias
    int16_t lod_min
    int16_t lod_max
    uint16_t split
    uint16_t odd

    int16_t detail_bias
    int16_t detail_max
    int16_t detail_shift


# A comparison's outcome, as a mask, for each way in which the new value can stand to the old.
cdef struct Comparison:
    uint16_t if_less
    uint16_t if_equal
    uint16_t if_greater


cdef enum Stippling:
    NO_STIPPLE, PATTERN_STIPPLE, ROTATING_STIPPLE


cdef enum Fogging:
    NO_FOG, CONSTANT_FOG, TABLE_FOG, ITERATED_FOG


cdef enum Blending:
    NO_BLEND
    ALPHA_BLEND  # One pair of factors serves all three channels.
    COLOR_BLEND
    WIDE_BLEND  # The aux buffer's 16 bits may take part.


# A blend factor less one is `operand ^ flip`.
cdef struct BlendFactor:
    Operand operand
    uint8_t flip
    uint8_t code


# Where pixels land. Rows and columns are limited to those that pass the clip test and are not negative.
cdef struct Target:
    uint16_t* color
    uint16_t* aux  # Null if absent.
    int32_t stride
    int32_t y_origin  # row = y_origin + y_direction · y
    int32_t y_direction
    int32_t left
    int32_t right
    int32_t top
    int32_t bottom


cdef struct Pipeline:
    Target target

    # Bit n is set if something reads plane n.
    uint64_t needs

    # Whether a triangle's pixels must be stored before the next triangle's meet the depth test.
    bint flush_each_triangle

    Stippling stippling
    uint32_t stipple

    uint8_t unbiased_depth
    uint8_t depth
    int16_t depth_bias
    bint tests_depth
    bint tests_constant_depth
    uint16_t constant_depth
    Comparison depth_comparison
    bint writes_depth_early

    bint uses_tmu[2]
    Sampler samplers[2]

    int32_t step_count
    Step steps[MAX_STEPS]

    bint tests_chroma_key
    bint tests_alpha_mask
    bint tests_alpha
    Operand other
    uint8_t other_alpha
    uint8_t tested_alpha
    uint8_t chroma_key[3]
    uint8_t alpha_reference
    Comparison alpha_comparison

    Fogging fogging
    Operand unfogged
    Operand fog_input
    uint8_t fog_density
    uint8_t fog_color[3]
    uint8_t fog_levels[64]
    uint8_t fog_slopes[64]

    Blending blending
    BlendFactor source_factor
    BlendFactor destination_factor
    bint reads_destination_alpha
    bint keeps_source_alpha
    bint keeps_destination_alpha
    bint subtracts_dither

    Operand color
    uint8_t alpha
    bint dithers
    int32_t dither_matrix
    bint writes_color
    bint writes_aux_late
    uint8_t aux_source


cdef inline int tmu_plane(int tmu, int plane) noexcept nogil:
    return FIRST_TMU_PLANE + tmu * TMU_PLANES + plane


cdef inline uint64_t plane_bits(int first, int count) noexcept nogil:
    return ((<uint64_t>1 << count) - 1) << first


cdef inline bint is_needed(const Pipeline* pipeline, int plane) noexcept nogil:
    return pipeline.needs >> plane & 1
