# cython: infer_types=True
# What the registers ask of each pixel, reduced once for each state so that no stage decodes a register.
# chip/lowering.pxd builds it; the stages only read it.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t


# A plane holds one value for each pixel of a batch. A colour is four planes of bytes: red, green, blue and alpha.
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
    Z_HIGH = 27
    W8 = 28
    FOG_DENSITY = 29
    ZA_ALPHA = 30
    FIRST_TMU_PLANE = 31

    # Each TMU's planes, counted from its first.
    SAMPLE = 0
    TMU_OUTPUT = 4
    LOD_FRACTION = 8
    DETAIL_FACTOR = 9
    ODD_LEVEL = 10  # 255 on an odd level
    TMU_PLANES = 11

    # From here on a value has 16 bits.
    BYTE_PLANES = FIRST_TMU_PLANE + 2 * TMU_PLANES
    Z16 = BYTE_PLANES
    W_FLOAT = BYTE_PLANES + 1
    Z_FLOAT = BYTE_PLANES + 2
    BIASED_DEPTH = BYTE_PLANES + 3
    DEPTH_PLANES = 4


# The planes behind one to three channels: plane + stride · channel. An alpha used as a colour has stride 0.
cdef struct Operand:
    uint8_t plane
    uint8_t stride


cdef enum Operation:
    FILL  # constant
    EXCLUSIVE_OR  # other ^ factor
    CHOOSE  # other where factor has bit 7, else local
    MODULATE  # other · (factor ^ flip + 1) >> 8
    COMBINE  # the whole formula


# One step of the combiners' program. It writes `channels` planes from `output` on.
cdef struct CombinerStep:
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


cdef enum AddressMode:
    WRAP, CLAMP, MIRROR


cdef struct Axis:
    uint8_t mode  # An AddressMode.
    uint8_t size_log2  # Of level 0.
    uint16_t limit  # The last 256th of a texel of level 0.


# A channel matches if it lies from `low` to `high`. A byte of `inverted` is 255 where the match is inverted.
cdef struct ChromaRange:
    uint8_t low[3]
    uint8_t high[3]
    uint8_t inverted[3]
    uint8_t any_channel  # 255 if one channel that matches is enough.


cdef struct Sampler:
    # ARGB8888, as chip/texture_cache.pxd lays it out.
    const uint32_t* texels
    const uint32_t* palette  # If not null, each texel holds an index into this in place of its colour.
    int32_t stride
    int32_t last_level
    int32_t columns_left_out  # The columns that `first_column` counts before the smallest level, which are not stored.
    Axis s
    Axis t

    bint perspective
    bint zero_behind_eye
    bint bilinear_minified
    bint bilinear_magnified
    uint16_t weight_bits  # The bits that count of a weight with 15 fraction bits.

    # If not, every pixel's LOD is `lod_max`.
    bint lod_varies
    bint uses_footprint
    uint8_t lod_dither  # The bits that count of a dither threshold, or 0 for no dither.
    int16_t lod_bias
    int16_t lod_min
    int16_t lod_max
    uint16_t takes_one_parity  # 1 if only the even or only the odd levels are sampled.
    uint16_t odd

    int16_t detail_bias
    int16_t detail_max
    int16_t detail_shift


cdef enum Stippling:
    NO_STIPPLE, PATTERN_STIPPLE, ROTATING_STIPPLE


cdef enum Fogging:
    NO_FOG, CONSTANT_FOG, ITERATED_FOG, TABLE_FOG
    OVERFLOWING_TABLE_FOG  # Some density passes 255.


cdef enum Blending:
    NO_BLEND
    ADD_BLEND  # Both factors are 1.
    ADD_SCALED_BLEND  # The source's factor is the same for all three channels, and the destination's is 1.
    MULTIPLY_BLEND  # The source's factor is the destination, and the destination's is 0.
    ALPHA_BLEND  # One pair of factors serves all three channels.
    COLOR_BLEND
    DESTINATION_ALPHA_BLEND


# A blend factor less one is `operand ^ flip ^ destination & destination_bits`.
cdef struct BlendFactor:
    Operand operand
    uint8_t flip
    uint8_t destination_bits
    uint8_t code
    uint8_t saturates


# Where pixels land. Rows and columns are limited to those that pass the clip test and are not negative.
cdef struct Target:
    uint16_t* color
    uint16_t* aux  # This is null if there is no aux buffer.
    int32_t stride
    int32_t y_origin  # row = y_origin + y_direction · y
    int32_t y_direction
    int32_t left
    int32_t right
    int32_t top
    int32_t bottom
    int32_t band_shift  # log2 of the rows in a band.


cdef struct Pipeline:
    Target target

    # Bit n is set if something after the depth test reads plane n.
    uint64_t needs
    uint32_t shortcuts  # Those of hw.shortcuts that lowering took.

    # Whether a triangle's pixels must be stored before the next triangle's meet the depth test.
    bint flush_each_triangle

    # Whether a pixel that passes the depth test always replaces the stored colour, without reading it.
    bint is_opaque

    # Whether its pixels may be shaded after later triangles have met the depth test.
    bint can_defer

    bint takes_small_triangles  # See pixels/small_triangles.pxd.

    Stippling stippling
    uint32_t stipple

    uint8_t unbiased_depth
    uint8_t depth
    int16_t depth_bias
    bint tests_depth
    bint tests_constant_depth
    uint16_t constant_depth
    uint8_t depth_function
    bint writes_depth_early
    bint tests_z_directly  # Z comes straight from its iterator, with no plane.
    bint tests_w_directly  # So can W, which fills its plane on the way.
    uint64_t depth_needs  # Otherwise the test and the early write read these planes.
    bint drops_hidden_quads

    bint maps_tmu[2]  # Whether its coordinates are worked out.
    bint shares_coordinates  # TMU 1 samples at TMU 0's coordinates and LOD.
    bint blends_levels  # TMU 0's output is the trilinear blend of both samples, and no combiner step makes it.
    bint reverses_level_blend
    Sampler samplers[2]

    int32_t step_count
    CombinerStep steps[MAX_STEPS]

    bint tests_chroma_key
    bint tests_chroma_range
    bint tests_alpha_mask
    bint tests_alpha
    Operand other
    uint8_t other_alpha
    uint8_t tested_alpha
    ChromaRange chroma
    uint8_t alpha_reference
    uint8_t alpha_function

    Fogging fogging
    Operand unfogged
    Operand fog_input
    bint dithers_fog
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
