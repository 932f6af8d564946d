# cython: infer_types=True
# Reduces the combiners' control words (chip reference, 6.5 and 7.7) to the shortest program that gives their result.
#
# Steps are added for everything that the registers describe. Many reduce to nothing, because their result is one of
# their inputs, and `prune_steps` then drops those whose result nothing reads.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from chip.chroma cimport unpack_rgb
from chip.color_range cimport ColorRange
from fields cimport field, with_field
from pixels.pipeline cimport (
    ALPHA, COMBINE, DETAIL_FACTOR, EXCLUSIVE_OR, FILL, FIRST_TMU_PLANE, FLIPPED_FACTOR, FULL_PLANE, LOD_FRACTION,
    MODULATE, ODD_LEVEL, SAMPLE, TMU_OUTPUT, ZERO_PLANE, CombinerStep, Operand, Pipeline, plane_bits, tmu_plane
)
cimport register_map as r


cdef struct Color:
    Operand rgb
    uint8_t alpha


# One combiner's inputs.
cdef struct Inputs:
    Color other
    Color local
    uint8_t factor4
    Color factor5
    uint8_t odd_level  # Where this is 255, the blend is reversed.


cdef inline Operand one_plane(int plane) noexcept nogil:
    return Operand(plane, 0)


cdef inline Color color_at(int plane) noexcept nogil:
    return Color(Operand(plane, 1), plane + ALPHA)


cdef inline Color grey(int plane) noexcept nogil:
    return Color(one_plane(plane), plane)


cdef inline uint64_t planes_of(Operand operand, int channels) noexcept nogil:
    return plane_bits(operand.plane, channels if operand.stride else 1)


cdef inline CombinerStep* add_step(Pipeline* pipeline, int operation, int output, int channels) noexcept nogil:
    cdef CombinerStep* step = &pipeline.steps[pipeline.step_count]
    pipeline.step_count += 1
    step.operation, step.output, step.channels, step.flip, step.invert = operation, output, channels, 0, 0
    step.other = step.local = step.factor = step.addend = one_plane(ZERO_PLANE)
    return step


cdef inline void add_fill(Pipeline* pipeline, int plane, uint8_t value) noexcept nogil:
    add_step(pipeline, FILL, plane, 1).constant[0] = value


cdef inline Color bounded_color(Pipeline* pipeline, int plane, ColorRange bounds) noexcept nogil:
    """The colour in the four planes from `plane` on, with constants in place of the parts that `bounds` fixes."""
    cdef Color color = Color(Operand(plane, not bounds.is_grey), plane + ALPHA)
    cdef uint32_t rgb = bounds.low & 0xFFFFFF, alpha = bounds.low >> 24
    cdef bint is_texture = plane >= FIRST_TMU_PLANE
    pipeline.shortcuts |= r.SHORTCUT_GREY_TEXTURE * bounds.is_grey
    if rgb == bounds.high & 0xFFFFFF:
        pipeline.shortcuts |= r.SHORTCUT_CONSTANT_TEXTURE * is_texture
        if rgb in (0, 0xFFFFFF):
            color.rgb = one_plane(FULL_PLANE if rgb else ZERO_PLANE)
        else:
            color.rgb.stride = 1
            unpack_rgb(rgb, add_step(pipeline, FILL, plane, 3).constant)
    if alpha == bounds.high >> 24:
        pipeline.shortcuts |= r.SHORTCUT_CONSTANT_TEXTURE_ALPHA * is_texture
        if alpha in (0, 255):
            color.alpha = FULL_PLANE if alpha else ZERO_PLANE
        else:
            add_fill(pipeline, plane + ALPHA, alpha)
    return color


cdef inline Operand part_of(Color color, int channels) noexcept nogil:
    return color.rgb if channels == 3 else one_plane(color.alpha)


cdef inline Operand factor_of(uint32_t word, const Inputs* inputs, int channels) noexcept nogil:
    cdef Color factors[8]
    for code in range(8):
        factors[code] = grey(ZERO_PLANE)
    factors[r.FACTOR_LOCAL] = inputs.local
    factors[r.FACTOR_OTHER_ALPHA] = grey(inputs.other.alpha)
    factors[r.FACTOR_LOCAL_ALPHA] = grey(inputs.local.alpha)
    factors[r.FACTOR_TEXTURE_ALPHA_OR_DETAIL] = grey(inputs.factor4)
    factors[r.FACTOR_TEXTURE_RGB_OR_LOD] = inputs.factor5
    return part_of(factors[field(word, r.COMBINER_FACTOR)], channels)


cdef inline Operand addend_of(uint32_t word, Color local, int channels) noexcept nogil:
    cdef uint32_t choice = word & (r.COMBINER_ADD_LOCAL | r.COMBINER_ADD_LOCAL_ALPHA)
    if choice == r.COMBINER_ADD_LOCAL:
        return part_of(local, channels)
    if choice == r.COMBINER_ADD_LOCAL_ALPHA or choice and channels == 1:
        return one_plane(local.alpha)
    return one_plane(ZERO_PLANE)


cdef inline bint is_same_operand(Operand a, Operand b) noexcept nogil:
    return a.plane == b.plane and a.stride == b.stride


cdef inline Operand add_unit(
    Pipeline* pipeline, uint32_t word, const Inputs* inputs, int output, int channels
) noexcept nogil:
    """The RGB unit if `channels` is 3, and the alpha unit if it is 1. Returns where its result is."""
    cdef Operand zero = one_plane(ZERO_PLANE)
    cdef Operand other = zero if word & r.COMBINER_ZERO_OTHER else part_of(inputs.other, channels)
    cdef Operand local = part_of(inputs.local, channels) if word & r.COMBINER_SUBTRACT_LOCAL else zero
    cdef Operand factor = factor_of(word, inputs, channels), addend = addend_of(word, inputs.local, channels)
    cdef uint8_t flip = 0 if word & r.COMBINER_REVERSE_BLEND else 255, invert = 255 if word & r.COMBINER_INVERT else 0
    cdef CombinerStep* step
    if factor.plane == FULL_PLANE:
        factor, flip = zero, ~flip

    if is_same_operand(other, local):
        other = local = factor = zero
        if not invert:
            return addend
    elif inputs.odd_level != ZERO_PLANE:
        step = add_step(pipeline, EXCLUSIVE_OR, FLIPPED_FACTOR, 3 if factor.stride else 1)
        step.other, step.factor = factor, one_plane(inputs.odd_level)
        factor.plane = FLIPPED_FACTOR
    elif factor.plane == ZERO_PLANE and not invert:
        if flip and is_same_operand(local, addend):
            return other
        if not flip and local.plane == ZERO_PLANE:
            return addend

    cdef bint modulates = local.plane == ZERO_PLANE and addend.plane == ZERO_PLANE and not invert
    if modulates and other.plane == FULL_PLANE and not flip and factor.plane != FLIPPED_FACTOR:
        return factor
    # A result whose inputs are all grey is grey, and one channel is enough.
    channels = 3 if other.stride | local.stride | factor.stride | addend.stride else 1
    step = add_step(pipeline, MODULATE if modulates else COMBINE, output, channels)
    step.other, step.local, step.factor, step.addend = other, local, factor, addend
    step.flip, step.invert = flip, invert
    return Operand(output, channels == 3)


cdef inline Color add_combiner(
    Pipeline* pipeline, uint32_t rgb_word, uint32_t alpha_word, const Inputs* inputs, int output
) noexcept nogil:
    cdef Operand rgb = add_unit(pipeline, rgb_word, inputs, output, 3)
    return Color(rgb, add_unit(pipeline, alpha_word, inputs, output + ALPHA, 1).plane)


cdef inline uint32_t word_from(uint32_t register, uint32_t first_bit) noexcept nogil:
    return field(register, first_bit * 0x1FF)


cdef inline bint reads_upstream(uint32_t mode) noexcept nogil:
    """Whether a TMU's combiner may read the colour from the TMU before it."""
    cdef uint32_t zero_other = r.TEXTURE_MODE_RGB_ZERO_OTHER | r.TEXTURE_MODE_ALPHA_ZERO_OTHER
    cdef int rgb_factor = field(mode, r.TEXTURE_MODE_RGB_FACTOR)
    cdef int alpha_factor = field(mode, r.TEXTURE_MODE_ALPHA_FACTOR)
    return mode & zero_other != zero_other or r.FACTOR_OTHER_ALPHA in (rgb_factor, alpha_factor)


cdef inline bint passes_upstream(uint32_t mode) noexcept nogil:
    """Whether a TMU's output is the colour from the TMU before it, whatever its own texture holds."""
    return has_words(mode, 0) and not mode & (r.TEXTURE_MODE_TRILINEAR | r.TEXTURE_MODE_RGB_REVERSE_BLEND)


cdef inline bint has_words(uint32_t mode, uint32_t word) noexcept nogil:
    """Whether both units of a TMU have this word, but for a reversal that they share."""
    cdef uint32_t rgb_word = word_from(mode, r.TEXTURE_MODE_RGB_ZERO_OTHER)
    return rgb_word == word_from(mode, r.TEXTURE_MODE_ALPHA_ZERO_OTHER) and rgb_word & ~r.COMBINER_REVERSE_BLEND == word


cdef inline bint is_level_blend(uint32_t mode) noexcept nogil:
    """Whether a TMU blends its sample with the upstream colour by the LOD's fraction, as trilinear filtering does."""
    cdef uint32_t blend = with_field(0, r.COMBINER_FACTOR, r.FACTOR_TEXTURE_RGB_OR_LOD)
    blend |= r.COMBINER_SUBTRACT_LOCAL | r.COMBINER_ADD_LOCAL
    return mode & r.TEXTURE_MODE_TRILINEAR and has_words(mode, blend)


cdef inline bint passes_sample(uint32_t mode) noexcept nogil:
    return has_words(mode, r.COMBINER_ZERO_OTHER | r.COMBINER_ADD_LOCAL)


cdef inline Color add_tmu(Pipeline* pipeline, int tmu, uint32_t mode, ColorRange texels, Color upstream) noexcept nogil:
    cdef Inputs inputs
    inputs.other, inputs.local = upstream, bounded_color(pipeline, tmu_plane(tmu, SAMPLE), texels)
    inputs.factor4, inputs.factor5 = tmu_plane(tmu, DETAIL_FACTOR), grey(tmu_plane(tmu, LOD_FRACTION))
    inputs.odd_level = tmu_plane(tmu, ODD_LEVEL) if mode & r.TEXTURE_MODE_TRILINEAR else ZERO_PLANE
    cdef uint32_t rgb_word = word_from(mode, r.TEXTURE_MODE_RGB_ZERO_OTHER)
    cdef uint32_t alpha_word = word_from(mode, r.TEXTURE_MODE_ALPHA_ZERO_OTHER)
    return add_combiner(pipeline, rgb_word, alpha_word, &inputs, tmu_plane(tmu, TMU_OUTPUT))


cdef inline void prune_steps(Pipeline* pipeline) noexcept nogil:
    """`needs` goes in as what the later stages read, and comes out as what the earlier ones must supply."""
    cdef int kept = pipeline.step_count
    cdef uint64_t outputs
    for n in range(pipeline.step_count - 1, -1, -1):
        step = pipeline.steps[n]
        outputs = plane_bits(step.output, step.channels)
        if pipeline.needs & outputs:
            pipeline.needs &= ~outputs
            pipeline.needs |= planes_of(step.other, step.channels) | planes_of(step.local, step.channels)
            pipeline.needs |= planes_of(step.factor, step.channels) | planes_of(step.addend, step.channels)
            kept -= 1
            pipeline.steps[kept] = step
    pipeline.step_count -= kept
    for n in range(pipeline.step_count):
        pipeline.steps[n] = pipeline.steps[kept + n]
