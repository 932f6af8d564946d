# cython: infer_types=True
# Keeps the pipeline that triangles use in step with the registers.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from chip.layout cimport banded_range, color_buffer_named, target_in
from chip.lowering cimport TEXTURED, UNTEXTURED, lower_pipeline
from chip.command_buffer cimport PALETTE_BYTES, CommandBuffer, reserve
from chip.samplers cimport lower_sampler
from chip.state cimport ALL_PARAMETERS, UP_TO_TMU0, UP_TO_W, UP_TO_Z, Chip, DrawingState, ParametersRead, fbi
from fields cimport field
from pixels.pipeline cimport ROTATING_STIPPLE, TMU_PLANES, W8, W_FLOAT, Pipeline, Target, plane_bits, tmu_plane
from pixels.triangle cimport Parameter64, TmuParameters, Triangle
cimport register_map as r
from vector.lanes cimport void_noinline


cdef inline Target drawing_target(const Chip* chip) noexcept nogil:
    cdef uint32_t mode = fbi(chip, r.FBZ_MODE)
    color = color_buffer_named(chip, field(mode, r.FBZ_MODE_DRAW_BUFFER))
    return target_in(chip, color, mode & r.FBZ_MODE_FLIP_Y, mode & r.FBZ_MODE_CLIP)


cdef inline void_noinline lower_for_triangles(
    Chip* chip, Pipeline* pipeline, Target target, bint may_alias
) noexcept nogil:
    lower_pipeline(chip, pipeline, target, TEXTURED if chip.drawing.is_textured else UNTEXTURED, may_alias)
    for tmu in range(2):
        pipeline.uses_tmu[tmu] = pipeline.needs & plane_bits(tmu_plane(tmu, 0), TMU_PLANES) != 0
        chip.drawing.textures[tmu] = NULL
        if pipeline.uses_tmu[tmu]:
            chip.drawing.textures[tmu] = lower_sampler(chip, tmu, &pipeline.samplers[tmu])
            pipeline.drops_hidden_quads = pipeline.tests_depth


cdef inline ParametersRead parameters_read_by(const Pipeline* pipeline) noexcept nogil:
    if pipeline.uses_tmu[1]:
        return ALL_PARAMETERS
    if pipeline.uses_tmu[0]:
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


cdef inline void_noinline update_drawing_state(Chip* chip) noexcept nogil:
    cdef DrawingState* drawing = &chip.drawing
    cdef Pipeline* pipeline = &drawing.pipeline
    drawing.is_textured = fbi(chip, r.FBZ_COLOR_PATH) & r.FBZ_COLOR_PATH_TEXTURING and not (
        fbi(chip, r.FBI_INIT3) & r.FBI_INIT3_NO_TEXTURING
    )
    drawing.has_buffer = field(fbi(chip, r.FBZ_MODE), r.FBZ_MODE_DRAW_BUFFER) <= r.BUFFER_BACK
    lower_for_triangles(chip, pipeline, drawing_target(chip), False)
    drawing.parameters_read = parameters_read_by(pipeline)
    drawing.triangle_bytes = triangle_bytes(drawing.parameters_read)

    cdef Target touched = pipeline.target
    if not touches_aux(pipeline):
        touched.aux = NULL
    drawing.banded_top, drawing.banded_bottom = banded_range(chip, &touched)
    if touched.color == NULL or pipeline.stippling == ROTATING_STIPPLE:
        drawing.banded_bottom = drawing.banded_top
    drawing.queued = NULL
    drawing.is_current = True


cdef inline const Pipeline* queued_pipeline(Chip* chip, CommandBuffer* buffer) noexcept nogil:
    """The pipeline's copy in the open command buffer."""
    cdef DrawingState* drawing = &chip.drawing
    cdef Pipeline* copy
    if drawing.queued == NULL or drawing.queued_in != chip.scheduler.open_number:
        copy = <Pipeline*>reserve(buffer, sizeof(Pipeline))
        copy[0] = drawing.pipeline
        drawing.queued, drawing.queued_in = copy, chip.scheduler.open_number
        for tmu in range(2):
            if drawing.textures[tmu] != NULL:
                drawing.textures[tmu].buffers_needed = drawing.queued_in + 1
            sampler = &copy.samplers[tmu]
            if sampler.palette != NULL:
                sampler.palette = <uint32_t*>memcpy(reserve(buffer, PALETTE_BYTES), sampler.palette, PALETTE_BYTES)
    return drawing.queued
