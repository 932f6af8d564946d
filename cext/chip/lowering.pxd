# cython: infer_types=True
# Turns the FBI's registers into a Pipeline (chip reference, sections 6 and 9.3), leaving out whatever cannot matter.

from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from chip.chroma cimport chroma_range, unpack_rgb
from chip.color_range cimport ColorRange, any_color, can_be_rgb, either_of, one_color
from chip.combiners cimport (
    Color, Inputs, add_combiner, add_fill, add_step, add_tmu, bounded_color, color_at, grey, is_level_blend, one_plane,
    passes_sample, planes_of, prune_steps, word_from
)
from chip.state cimport OPAQUE_VERTICES, WHITE_VERTICES, Chip, fbi, has, sends_configuration, texture_mode
from fields cimport field
from pixels.blend cimport uses_destination_alpha, uses_other_color
from pixels.pipeline cimport (
    ADD_BLEND, ADD_SCALED_BLEND, ALPHA, ALPHA_BLEND, BIASED_DEPTH, CHOOSE, CHOSEN_LOCAL, COLOR_BLEND, COMBINED,
    CONSTANT0, CONSTANT1, CONSTANT_FOG, DESTINATION_ALPHA_BLEND, FOGGED, FOG_DENSITY, FULL_PLANE, ITERATED,
    ITERATED_FOG, MULTIPLY_BLEND, NO_BLEND, OVERFLOWING_TABLE_FOG, PATTERN_STIPPLE, ROTATING_STIPPLE, SAMPLE, TABLE_FOG,
    TMU_OUTPUT, W8, W_FLOAT, Z16, ZA_ALPHA, ZERO_PLANE, Z_FLOAT, Z_HIGH, BlendFactor, Blending, CombinerStep, Operand,
    Pipeline, Target, is_needed, plane_bits, tmu_plane
)
cimport register_map as r


cdef enum PixelSource:
    UNTEXTURED, TEXTURED, FRAME_BUFFER_WRITE


cdef inline void start_pipeline(const Chip* chip, Pipeline* pipeline, Target target) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE)
    memset(pipeline, 0, sizeof(Pipeline))
    pipeline.target = target
    pipeline.dithers = field(mode, r.FBZ_MODE_DITHER)
    pipeline.dither_matrix = field(mode, r.FBZ_MODE_DITHER_2X2)


cdef inline ColorRange texel_range(const Chip* chip, int tmu) noexcept nogil:
    texture = chip.drawing.textures[tmu]
    return any_color() if texture == NULL or texture.key.keeps_indices else texture.bounds


cdef inline bint can_blend_levels(const Chip* chip) noexcept nogil:
    """Whether the TMUs do plain trilinear filtering, which has a loop of its own."""
    for tmu in range(2):
        if chip.drawing.textures[tmu] == NULL or chip.drawing.textures[tmu].key.keeps_indices:
            return False
    return is_level_blend(texture_mode(chip, 0)) and passes_sample(texture_mode(chip, 1))


cdef inline Color lower_tmus(const Chip* chip, Pipeline* pipeline) noexcept nogil:
    cdef int output = tmu_plane(0, TMU_OUTPUT)
    if sends_configuration(chip):
        return bounded_color(pipeline, output, one_color(0xD1 if chip.tmus == 2 else 0x11))
    if can_blend_levels(chip):
        pipeline.blends_levels = True
        pipeline.reverses_level_blend = field(texture_mode(chip, 0), r.TEXTURE_MODE_RGB_REVERSE_BLEND)
        return bounded_color(pipeline, output, either_of(texel_range(chip, 0), texel_range(chip, 1)))
    cdef Color texture = grey(ZERO_PLANE)
    for tmu in range(chip.tmus - 1, -1, -1):
        texture = add_tmu(pipeline, tmu, texture_mode(chip, tmu), texel_range(chip, tmu), texture)
    return texture


cdef inline void lower_color_path(
    const Chip* chip, Pipeline* pipeline, PixelSource source, uint32_t traits
) noexcept nogil:
    cdef uint32_t path = fbi(chip, r.FBZ_COLOR_PATH)
    cdef Color iterated = color_at(ITERATED)
    cdef Color texture = grey(ZERO_PLANE)
    if traits & WHITE_VERTICES:
        iterated.rgb = one_plane(FULL_PLANE)
    if traits & OPAQUE_VERTICES:
        iterated.alpha = FULL_PLANE
    if source == TEXTURED:
        texture = lower_tmus(chip, pipeline)
    cdef Color color0 = bounded_color(pipeline, CONSTANT0, one_color(fbi(chip, r.COLOR0)))
    cdef Color color1 = bounded_color(pipeline, CONSTANT1, one_color(fbi(chip, r.COLOR1)))
    cdef Color others[4]
    others[0], others[1], others[2], others[3] = iterated, texture, color1, grey(ZERO_PLANE)
    cdef uint8_t[4] local_alphas = [iterated.alpha, color0.alpha, Z_HIGH, W8]
    cdef CombinerStep* step
    cdef Inputs inputs
    inputs.other, inputs.local, inputs.odd_level = iterated, iterated, ZERO_PLANE
    inputs.factor4, inputs.factor5.rgb, inputs.factor5.alpha = texture.alpha, texture.rgb, ZERO_PLANE

    if source == FRAME_BUFFER_WRITE:
        add_fill(pipeline, W8, 0)
        add_fill(pipeline, ZA_ALPHA, field(fbi(chip, r.ZA_COLOR), r.ZA_COLOR_ALPHA))
    else:
        inputs.other.rgb = others[field(path, r.FBZ_COLOR_PATH_OTHER_RGB)].rgb
        inputs.other.alpha = others[field(path, r.FBZ_COLOR_PATH_OTHER_ALPHA)].alpha
    inputs.local.alpha = local_alphas[field(path, r.FBZ_COLOR_PATH_LOCAL_ALPHA)]
    if path & r.FBZ_COLOR_PATH_LOCAL_OVERRIDE:
        step = add_step(pipeline, CHOOSE, CHOSEN_LOCAL, 3)
        step.factor, step.other, step.local = one_plane(texture.alpha), color0.rgb, iterated.rgb
        inputs.local.rgb = Operand(CHOSEN_LOCAL, 1)
    elif path & r.FBZ_COLOR_PATH_LOCAL_RGB:
        inputs.local.rgb = color0.rgb

    cdef Color combined = add_combiner(
        pipeline, word_from(path, r.FBZ_COLOR_PATH_RGB_ZERO_OTHER), word_from(path, r.FBZ_COLOR_PATH_ALPHA_ZERO_OTHER),
        &inputs, COMBINED,
    )
    pipeline.other, pipeline.other_alpha = inputs.other.rgb, inputs.other.alpha
    pipeline.color = pipeline.unfogged = combined.rgb
    pipeline.alpha = combined.alpha
    pipeline.tested_alpha = iterated.alpha if source == FRAME_BUFFER_WRITE else combined.alpha


cdef inline void lower_stipple(const Chip* chip, Pipeline* pipeline) noexcept nogil:
    if fbi(chip, r.FBZ_MODE) & r.FBZ_MODE_STIPPLE:
        pipeline.stippling = PATTERN_STIPPLE if fbi(chip, r.FBZ_MODE) & r.FBZ_MODE_STIPPLE_PATTERN else ROTATING_STIPPLE
        pipeline.stipple = fbi(chip, r.STIPPLE)


cdef inline bint can_match_chroma_key(const Chip* chip, const Pipeline* pipeline) noexcept nogil:
    """A filtered sample lies within its texture's bounds."""
    if fbi(chip, r.CHROMA_RANGE) & r.CHROMA_RANGE_ENABLE or pipeline.other.plane != tmu_plane(0, SAMPLE):
        return True
    return can_be_rgb(texel_range(chip, 0), fbi(chip, r.CHROMA_KEY))


cdef inline void lower_color_tests(const Chip* chip, Pipeline* pipeline) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE), alpha_mode = fbi(chip, r.ALPHA_MODE)
    cdef uint32_t function = field(alpha_mode, r.ALPHA_MODE_FUNCTION)
    cdef uint32_t reference = field(alpha_mode, r.ALPHA_MODE_REFERENCE)
    if mode & r.FBZ_MODE_CHROMA_KEY and not can_match_chroma_key(chip, pipeline):
        pipeline.shortcuts |= r.SHORTCUT_NO_CHROMA_TEST
    elif mode & r.FBZ_MODE_CHROMA_KEY:
        pipeline.tests_chroma_key = True
        pipeline.tests_chroma_range = field(fbi(chip, r.CHROMA_RANGE), r.CHROMA_RANGE_ENABLE)
        pipeline.chroma = chroma_range(fbi(chip, r.CHROMA_KEY), fbi(chip, r.CHROMA_RANGE))
        pipeline.needs |= planes_of(pipeline.other, 3)
    if mode & r.FBZ_MODE_ALPHA_MASK:
        pipeline.tests_alpha_mask = True
        pipeline.needs |= plane_bits(pipeline.other_alpha, 1)
    if not alpha_mode & r.ALPHA_MODE_TEST or function == r.COMPARE_ALWAYS:
        return
    if pipeline.tested_alpha == FULL_PLANE and function & (r.COMPARE_EQUAL if reference == 255 else r.COMPARE_GREATER):
        pipeline.shortcuts |= r.SHORTCUT_NO_ALPHA_TEST
    else:
        pipeline.tests_alpha = True
        pipeline.alpha_function = function
        pipeline.alpha_reference = reference
        pipeline.needs |= plane_bits(pipeline.tested_alpha, 1)


cdef inline void lower_depth(const Chip* chip, Pipeline* pipeline, bint may_alias) noexcept nogil:
    """Choose the depth test, what is written to the aux buffer, and when."""
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE)
    cdef int function = field(mode, r.FBZ_MODE_DEPTH_FUNCTION) if mode & r.FBZ_MODE_DEPTH_TEST else r.COMPARE_ALWAYS
    cdef bint has_aux = pipeline.target.aux != NULL
    cdef bint writes_aux = has_aux and mode & r.FBZ_MODE_WRITE_AUX != 0
    cdef bint writes_depth = writes_aux and not mode & r.FBZ_MODE_ALPHA_PLANES
    cdef bint rejects_later = pipeline.tests_chroma_key or pipeline.tests_alpha_mask or pipeline.tests_alpha

    pipeline.tests_depth = function == r.COMPARE_NEVER or has_aux and function != r.COMPARE_ALWAYS
    pipeline.tests_constant_depth = pipeline.tests_depth and mode & r.FBZ_MODE_CONSTANT_DEPTH != 0
    pipeline.constant_depth = field(fbi(chip, r.ZA_COLOR), r.ZA_COLOR_DEPTH)
    pipeline.depth_function = function
    if pipeline.tests_depth and not has_aux:
        pipeline.target.aux = pipeline.target.color  # Any words will do for a test that never passes.

    cdef int floating = Z_FLOAT if mode & r.FBZ_MODE_FLOAT_Z and has(chip, r.FEATURE_FLOAT_Z) else W_FLOAT
    pipeline.depth = pipeline.unbiased_depth = floating if mode & r.FBZ_MODE_W_BUFFER else Z16
    if mode & r.FBZ_MODE_DEPTH_BIAS and pipeline.constant_depth:
        pipeline.depth, pipeline.depth_bias = BIASED_DEPTH, <int16_t>pipeline.constant_depth

    pipeline.writes_depth_early = writes_depth and not (rejects_later or pipeline.tests_constant_depth or may_alias)
    pipeline.writes_aux_late = writes_aux and not pipeline.writes_depth_early
    pipeline.aux_source = pipeline.depth if writes_depth else pipeline.alpha
    pipeline.flush_each_triangle = pipeline.tests_depth and pipeline.writes_aux_late
    pipeline.is_opaque = pipeline.writes_color and not (rejects_later or pipeline.writes_aux_late or pipeline.stippling)
    if pipeline.writes_depth_early or pipeline.tests_depth and not pipeline.tests_constant_depth:
        pipeline.depth_needs = plane_bits(pipeline.depth, 1) | plane_bits(pipeline.unbiased_depth, 1)
        pipeline.tests_z_directly, pipeline.tests_w_directly = pipeline.depth == Z16, pipeline.depth == W_FLOAT


cdef inline void lower_fog_table(const Chip* chip, Pipeline* pipeline) noexcept nogil:
    cdef const uint8_t* table = <const uint8_t*>&chip.registers.fbi[r.FOG_TABLE >> 2]
    cdef uint16_t densest = 0
    pipeline.dithers_fog = fbi(chip, r.FOG_MODE) & r.FOG_MODE_DITHER and has(chip, r.FEATURE_FOG_DITHER)
    cdef uint8_t slope_bits = 0xFC if pipeline.dithers_fog else 0xFF
    cdef uint16_t largest_dither = 15 * 64 * pipeline.dithers_fog, rise
    for entry in range(64):
        pipeline.fog_slopes[entry] = table[2 * entry] & slope_bits
    for entry in range(64):
        pipeline.fog_levels[entry] = table[2 * entry + 1]
    for entry in range(64):
        rise = pipeline.fog_slopes[entry] * 255 + largest_dither
        densest = max(densest, <uint16_t>(pipeline.fog_levels[entry] + (rise >> 10)))
    pipeline.fogging = TABLE_FOG if densest <= 255 else OVERFLOWING_TABLE_FOG
    pipeline.needs |= plane_bits(W_FLOAT, 1)


cdef inline void lower_fog(const Chip* chip, Pipeline* pipeline, PixelSource source) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FOG_MODE)
    cdef uint8_t iterated_alpha = ZA_ALPHA if source == FRAME_BUFFER_WRITE else ITERATED + ALPHA
    cdef uint8_t[4] densities = [FOG_DENSITY, iterated_alpha, Z_HIGH, W8]
    if not mode & r.FOG_MODE_ENABLE:
        return
    pipeline.fog_input = one_plane(ZERO_PLANE) if mode & r.FOG_MODE_ZERO_COLOR else pipeline.unfogged
    pipeline.color = Operand(FOGGED, 1)
    pipeline.needs |= planes_of(pipeline.fog_input, 3)
    if mode & r.FOG_MODE_CONSTANT or not mode & r.FOG_MODE_ZERO_FOG:
        unpack_rgb(fbi(chip, r.FOG_COLOR), pipeline.fog_color)
    if mode & r.FOG_MODE_CONSTANT:
        pipeline.fogging = CONSTANT_FOG
        return
    pipeline.fog_density = densities[field(mode, r.FOG_MODE_SOURCE)]
    if pipeline.fog_density == FOG_DENSITY:
        lower_fog_table(chip, pipeline)
    else:
        pipeline.fogging = ITERATED_FOG
        pipeline.needs |= plane_bits(pipeline.fog_density, 1)


cdef inline BlendFactor blend_factor(const Pipeline* pipeline, int code, Operand color, Operand last) noexcept nogil:
    """`color` and `last` are the planes for the colour codes and for code 15. A destination alpha is taken as 255."""
    cdef uint8_t flip = 255 if r.BLEND_ONE_MINUS_SOURCE_ALPHA <= code <= r.BLEND_ONE_MINUS_DESTINATION_ALPHA else 0
    if code == r.BLEND_SOURCE_ALPHA or code == r.BLEND_ONE_MINUS_SOURCE_ALPHA:
        return BlendFactor(one_plane(pipeline.alpha), flip, 0, code, False)
    if uses_other_color(code):
        return BlendFactor(color, flip, 0, code, False)
    if code == r.BLEND_SATURATE_OR_UNFOGGED:
        return BlendFactor(last, flip, 0, code, False)
    # A factor of 1 in 256 gives the same product as one of 0.
    cdef bint is_one = code == r.BLEND_ONE or uses_destination_alpha(code)
    return BlendFactor(one_plane(FULL_PLANE if is_one else ZERO_PLANE), flip, 0, code, False)


cdef inline bint is_constant_factor(BlendFactor factor, bint one) noexcept nogil:
    """Whether the factor is 1 at every pixel, or else 0."""
    cdef bint is_full = factor.operand.plane == FULL_PLANE
    if factor.destination_bits or not (is_full or factor.operand.plane == ZERO_PLANE):
        return False
    return (is_full != (factor.flip != 0)) == one


cdef inline int simplest_blend(BlendFactor source, BlendFactor destination) noexcept nogil:
    if is_constant_factor(destination, False):
        if is_constant_factor(source, True):
            return NO_BLEND
        if source.code == r.BLEND_COLOR:
            return MULTIPLY_BLEND
    if source.destination_bits or destination.operand.stride:
        return COLOR_BLEND
    if is_constant_factor(destination, True):
        return ADD_BLEND if is_constant_factor(source, True) else ADD_SCALED_BLEND
    return ALPHA_BLEND


cdef inline void lower_blend(const Chip* chip, Pipeline* pipeline) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE), alpha_mode = fbi(chip, r.ALPHA_MODE)
    cdef int source = field(alpha_mode, r.ALPHA_MODE_SOURCE_RGB)
    cdef int destination = field(alpha_mode, r.ALPHA_MODE_DESTINATION_RGB)
    cdef bint has_alpha_planes = mode & r.FBZ_MODE_ALPHA_PLANES and pipeline.target.aux != NULL
    cdef bint writes_alpha = has_alpha_planes and pipeline.writes_aux_late
    cdef bint saturates = source == r.BLEND_SATURATE_OR_UNFOGGED
    if not alpha_mode & r.ALPHA_MODE_BLEND:
        return
    pipeline.source_factor = blend_factor(pipeline, source, one_plane(ZERO_PLANE), one_plane(pipeline.alpha))
    pipeline.source_factor.destination_bits = 255 * uses_other_color(source)
    pipeline.source_factor.saturates = saturates
    pipeline.destination_factor = blend_factor(pipeline, destination, pipeline.color, pipeline.unfogged)
    pipeline.subtracts_dither = pipeline.dithers and mode & r.FBZ_MODE_DITHER_SUBTRACT != 0
    pipeline.keeps_source_alpha = field(alpha_mode, r.ALPHA_MODE_SOURCE_ALPHA) == r.BLEND_ONE
    pipeline.keeps_destination_alpha = field(alpha_mode, r.ALPHA_MODE_DESTINATION_ALPHA) == r.BLEND_ONE
    pipeline.reads_destination_alpha = has_alpha_planes and (
        saturates or uses_destination_alpha(source) or uses_destination_alpha(destination)
        or writes_alpha and pipeline.keeps_destination_alpha
    )
    if writes_alpha and not pipeline.keeps_source_alpha:
        pipeline.aux_source = ZERO_PLANE

    if pipeline.reads_destination_alpha or saturates and pipeline.writes_color:
        pipeline.blending = DESTINATION_ALPHA_BLEND
    elif not pipeline.writes_color:
        return
    else:
        pipeline.blending = <Blending>simplest_blend(pipeline.source_factor, pipeline.destination_factor)
        if pipeline.blending < ALPHA_BLEND:
            pipeline.shortcuts |= r.SHORTCUT_SIMPLE_BLEND if pipeline.blending else r.SHORTCUT_NO_BLEND
    pipeline.needs |= planes_of(pipeline.source_factor.operand, 3) | planes_of(pipeline.destination_factor.operand, 3)


cdef inline void lower_pipeline(
    const Chip* chip, Pipeline* pipeline, Target target, PixelSource source, uint32_t traits, bint may_alias
) noexcept nogil:
    """Fill in all but the samplers. `may_alias` says that a pixel's colour and aux words may be the same word."""
    start_pipeline(chip, pipeline, target)
    pipeline.writes_color = field(fbi(chip, r.FBZ_MODE), r.FBZ_MODE_WRITE_COLOR)
    lower_stipple(chip, pipeline)
    lower_color_path(chip, pipeline, source, traits)
    lower_color_tests(chip, pipeline)
    lower_depth(chip, pipeline, may_alias)
    if pipeline.writes_color:
        lower_fog(chip, pipeline, source)
        pipeline.needs |= planes_of(pipeline.color, 3)
    lower_blend(chip, pipeline)
    if pipeline.writes_aux_late:
        pipeline.needs |= plane_bits(pipeline.aux_source, 1)
    prune_steps(pipeline)
    if is_needed(pipeline, Z_HIGH):
        pipeline.needs |= plane_bits(Z16, 1)
    if is_needed(pipeline, BIASED_DEPTH):
        pipeline.needs |= plane_bits(pipeline.unbiased_depth, 1)
    pipeline.is_opaque &= not pipeline.blending
    pipeline.can_defer = not (pipeline.writes_aux_late or pipeline.reads_destination_alpha)
