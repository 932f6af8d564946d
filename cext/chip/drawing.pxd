# cython: infer_types=True
# Keeps the pipeline that triangles use in step with the registers.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from chip.combiners cimport passes_upstream, reads_upstream
from chip.layout cimport banded_range, color_buffer_named, target_in
from chip.lowering cimport TEXTURED, UNTEXTURED, lower_pipeline
from chip.command_buffer cimport PALETTE_BYTES, CommandBuffer, reserve
from chip.samplers cimport can_share_coordinates, lower_sampler
from chip.state cimport (
    ALL_PARAMETERS, OPAQUE_VERTICES, SAME_COORDINATES, UP_TO_TMU0, UP_TO_W, UP_TO_Z, WHITE_VERTICES, Chip, DrawingState,
    ParametersRead, Variant, fbi, sends_configuration, texture_mode
)
from chip.texture_pool cimport note_use
from fields cimport field
from pixels.pipeline cimport ROTATING_STIPPLE, TMU_PLANES, W8, W_FLOAT, Pipeline, Target, plane_bits, tmu_plane
from pixels.small_triangles cimport takes_small_triangles
from pixels.triangle cimport START, STEP_X, STEP_Y, Parameter64, Parameters, TmuParameters, Triangle
cimport register_map as r
from vector.lanes cimport i32x4, void_noinline


cdef inline Target drawing_target(const Chip* chip) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE)
    color = color_buffer_named(chip, field(mode, r.FBZ_MODE_DRAW_BUFFER))
    return target_in(chip, color, mode & r.FBZ_MODE_FLIP_Y, mode & r.FBZ_MODE_CLIP)


cdef inline void_noinline lower_for_triangles(
    const Chip* chip, Pipeline* pipeline, Target target, uint32_t traits, bint may_alias
) noexcept nogil:
    lower_pipeline(chip, pipeline, target, TEXTURED if chip.drawing.is_textured else UNTEXTURED, traits, may_alias)
    for tmu in range(2):
        if pipeline.needs & plane_bits(tmu_plane(0 if pipeline.blends_levels else tmu, 0), TMU_PLANES):
            pipeline.maps_tmu[tmu], pipeline.samplers[tmu] = True, chip.drawing.samplers[tmu]
            pipeline.drops_hidden_quads = pipeline.tests_depth
    if traits & SAME_COORDINATES and pipeline.maps_tmu[0] and pipeline.maps_tmu[1]:
        pipeline.shares_coordinates, pipeline.maps_tmu[1] = True, False
    pipeline.takes_small_triangles = takes_small_triangles(pipeline)


cdef inline ParametersRead parameters_read_by(const Pipeline* pipeline) noexcept nogil:
    if pipeline.maps_tmu[1]:
        return ALL_PARAMETERS
    if pipeline.maps_tmu[0]:
        return UP_TO_TMU0
    if (pipeline.needs | pipeline.depth_needs) & (plane_bits(W_FLOAT, 1) | plane_bits(W8, 1)):
        return UP_TO_W
    return UP_TO_Z


cdef inline Py_ssize_t triangle_bytes(ParametersRead read) noexcept nogil:
    cdef int tmus_left_out = (read < ALL_PARAMETERS) + (read < UP_TO_TMU0)
    return sizeof(Triangle) - tmus_left_out * sizeof(TmuParameters) - (read < UP_TO_W) * sizeof(Parameter64)


cdef inline bint touches_aux(const Pipeline* pipeline) noexcept nogil:
    cdef bint writes = pipeline.writes_depth_early or pipeline.writes_aux_late
    return writes or pipeline.tests_depth or pipeline.reads_destination_alpha


cdef inline void find_textures(Chip* chip) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    drawing.textures[0] = drawing.textures[1] = NULL
    if not drawing.is_textured or sends_configuration(chip):
        return
    if not passes_upstream(texture_mode(chip, 0)):
        drawing.textures[0] = lower_sampler(chip, 0, &drawing.samplers[0])
    if chip.tmus == 2 and reads_upstream(texture_mode(chip, 0)):
        drawing.textures[1] = lower_sampler(chip, 1, &drawing.samplers[1])


cdef inline void_noinline update_drawing_state(Chip* chip) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    drawing.is_textured = fbi(chip, r.FBZ_COLOR_PATH) & r.FBZ_COLOR_PATH_TEXTURING and not (
        fbi(chip, r.FBI_INIT3) & r.FBI_INIT3_NO_TEXTURING
    )
    drawing.has_buffer = field(fbi(chip, r.FBZ_MODE), r.FBZ_MODE_DRAW_BUFFER) <= r.BUFFER_BACK
    drawing.target = drawing_target(chip)
    find_textures(chip)
    drawing.useful_traits = 0
    if drawing.is_textured or fbi(chip, r.ALPHA_MODE) & r.ALPHA_MODE_BLEND:
        drawing.useful_traits = WHITE_VERTICES | OPAQUE_VERTICES
    if drawing.textures[0] != NULL and drawing.textures[1] != NULL:
        drawing.useful_traits |= SAME_COORDINATES * can_share_coordinates(&drawing.samplers[0], &drawing.samplers[1])
    drawing.traits, drawing.lowered, drawing.is_current = drawing.useful_traits, 0, True
    drawing.variant = NULL


cdef inline void_noinline lower_variant(Chip* chip, uint32_t traits) noexcept nogil:
    cdef Variant* variant = &chip.drawing.variants[traits]
    cdef Pipeline* pipeline = &variant.pipeline
    lower_for_triangles(chip, pipeline, chip.drawing.target, traits, False)
    variant.parameters_read = parameters_read_by(pipeline)
    variant.triangle_bytes = triangle_bytes(variant.parameters_read)

    cdef Target touched = pipeline.target
    if not touches_aux(pipeline):
        touched.aux = NULL
    variant.banded_top, variant.banded_bottom = banded_range(chip, &touched)
    if touched.color == NULL or pipeline.stippling == ROTATING_STIPPLE:
        variant.banded_bottom = variant.banded_top
    variant.queued = NULL
    chip.drawing.lowered |= 1 << traits
    chip.shortcuts |= pipeline.shortcuts | r.SHORTCUT_SHARED_COORDINATES * pipeline.shares_coordinates
    chip.shortcuts |= r.SHORTCUT_WHITE_VERTICES * (traits & WHITE_VERTICES != 0)
    chip.shortcuts |= r.SHORTCUT_OPAQUE_VERTICES * (traits & OPAQUE_VERTICES != 0)


cdef inline uint32_t traits_of(const Parameters* parameters, uint32_t wanted) noexcept nogil:
    # Each lane is 0 if its channel is 255 all over the triangle.
    not_full: i32x4 = parameters.rgba[STEP_X] | parameters.rgba[STEP_Y] | (parameters.rgba[START] >> 12 ^ 255)
    cdef uint32_t traits = WHITE_VERTICES * (not not_full[0] | not_full[1] | not_full[2])
    traits |= OPAQUE_VERTICES * (not not_full[3])
    cdef const uint64_t* first = <const uint64_t*>&parameters.tmus[0]
    cdef const uint64_t* second = <const uint64_t*>&parameters.tmus[1]
    cdef uint64_t difference = 0
    if wanted & SAME_COORDINATES:
        for n in range(9):
            difference |= first[n] ^ second[n]
    return (traits | SAME_COORDINATES * (not difference)) & wanted


cdef inline Variant* choose_variant(Chip* chip, bint is_large) noexcept nogil:
    """A change of pipeline ends a batch, so a small triangle takes on no trait that the one before it lacked."""
    cdef DrawingState* drawing = &chip.drawing
    cdef uint32_t wanted = drawing.useful_traits if is_large else drawing.traits
    cdef uint32_t traits = traits_of(&chip.parameters, wanted) if wanted else 0
    if drawing.variant == NULL or traits != drawing.traits:
        if not drawing.lowered >> traits & 1:
            lower_variant(chip, traits)
        drawing.traits, drawing.variant = traits, &drawing.variants[traits]
    return drawing.variant


cdef inline const Pipeline* queued_pipeline(Chip* chip, Variant* variant, CommandBuffer* buffer) noexcept nogil:
    """The pipeline's copy in the open command buffer."""
    cdef Pipeline* copy
    if variant.queued == NULL or variant.queued_in != chip.scheduler.open_number:
        copy = <Pipeline*>reserve(buffer, sizeof(Pipeline))
        copy[0] = variant.pipeline
        variant.queued, variant.queued_in = copy, chip.scheduler.open_number
        for tmu in range(2):
            if chip.drawing.textures[tmu] != NULL:
                note_use(&chip.drawing.textures[tmu].block, variant.queued_in)
            sampler = &copy.samplers[tmu]
            if sampler.palette != NULL:
                sampler.palette = <uint32_t*>memcpy(reserve(buffer, PALETTE_BYTES), sampler.palette, PALETTE_BYTES)
    return variant.queued
