# cython: infer_types=True
# The order of the pixel pipeline (chip reference, section 6), for triangles and frame-buffer writes alike.

from libc.stdint cimport uint32_t

from pixels.batch cimport Batch, count_alive
from pixels.combine cimport run_combiners
from pixels.coordinates cimport map_texture
from pixels.depth cimport bias_depth, drop_dead_chunks, test_constant_depth, test_depth
from pixels.fog cimport add_constant_fog, look_up_fog_density, mix_fog
from pixels.iterators cimport iterate_color, iterate_w8, iterate_w_float, iterate_z
from pixels.lod cimport derive_lod_factors, dither_lod, needs_lod_factors
from pixels.output cimport blend_color, blend_with_alpha_planes, write_aux, write_color
from pixels.pipeline cimport (
    ALPHA, ALPHA_BLEND, COLOR_BLEND, CONSTANT_FOG, ITERATED, NO_FOG, TABLE_FOG, W8, W_FLOAT, WIDE_BLEND, Z16, Pipeline,
    is_needed, plane_bits
)
from pixels.rejection cimport reject_chroma_key, reject_even_alpha, test_alpha
from pixels.sampler cimport sample_texture
from pixels.stipple cimport reject_stippled
from pixels.triangle cimport Wide


cdef inline void run_depth_stages(Batch* batch) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    if pipeline.depth_bias:
        bias_depth(batch)
    if pipeline.writes_depth_early:
        test_depth(batch, True)
    elif pipeline.tests_constant_depth:
        test_constant_depth(batch)
    elif pipeline.tests_depth:
        test_depth(batch, False)


cdef inline void iterate_depth(Batch* batch, int plane) noexcept nogil:
    if not is_needed(batch.pipeline, plane):
        return
    if plane == Z16:
        iterate_z(batch)
    else:
        iterate_w_float(batch)


cdef inline void run_triangle_stages(Batch* batch) noexcept nogil:
    """The stages that read the triangle, on the chunks that it has just added."""
    cdef const Pipeline* pipeline = batch.pipeline
    cdef const Wide* inverted = NULL
    if pipeline.stippling:
        reject_stippled(batch, batch.triangle.origin_x, batch.triangle.origin_y)
    iterate_depth(batch, pipeline.unbiased_depth)
    run_depth_stages(batch)
    if pipeline.tests_depth and (pipeline.uses_tmu[0] or pipeline.uses_tmu[1]):
        drop_dead_chunks(batch)
        if batch.count == batch.first:
            return
    iterate_depth(batch, Z16 + W_FLOAT - pipeline.unbiased_depth)
    if is_needed(pipeline, W8):
        iterate_w8(batch)
    if is_needed(pipeline, ITERATED + ALPHA):
        iterate_color(batch, 4)
    elif pipeline.needs & plane_bits(ITERATED, 3):
        iterate_color(batch, 3)
    for tmu in range(2):
        if pipeline.uses_tmu[tmu]:
            inverted = map_texture(batch, tmu, inverted)
    batch.first = batch.count


cdef inline void run_texture_stages(Batch* batch, int tmu) noexcept nogil:
    if batch.pipeline.samplers[tmu].lod_dither:
        dither_lod(batch, tmu)
    if needs_lod_factors(batch, tmu):
        derive_lod_factors(batch, tmu)
    sample_texture(batch, tmu)


cdef inline uint32_t count_rejected(Batch* batch, uint32_t* alive) noexcept nogil:
    cdef uint32_t before = alive[0]
    alive[0] = count_alive(batch)
    return before - alive[0]


cdef inline void run_color_tests(Batch* batch) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint32_t alive = count_alive(batch)
    # A pixel counts as failing the depth test from when it joins the batch until it turns up here.
    batch.counters.depth_fail -= alive
    if pipeline.tests_chroma_key:
        reject_chroma_key(batch)
        batch.counters.chroma_fail += count_rejected(batch, &alive)
    if pipeline.tests_alpha_mask:
        reject_even_alpha(batch)
    if pipeline.tests_alpha:
        test_alpha(batch)
    if pipeline.tests_alpha_mask or pipeline.tests_alpha:
        batch.counters.alpha_fail += count_rejected(batch, &alive)
    batch.counters.pixels_out += alive


cdef inline void run_fog_stages(Batch* batch) noexcept nogil:
    if batch.pipeline.fogging == TABLE_FOG:
        look_up_fog_density(batch)
    if batch.pipeline.fogging == CONSTANT_FOG:
        add_constant_fog(batch)
    elif batch.pipeline.fogging != NO_FOG:
        mix_fog(batch)


cdef inline void run_output_stages(Batch* batch) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    if pipeline.blending == WIDE_BLEND:
        blend_with_alpha_planes(batch)
    elif pipeline.blending == COLOR_BLEND:
        blend_color(batch, True)
    elif pipeline.blending == ALPHA_BLEND:
        blend_color(batch, False)
    elif pipeline.writes_color and pipeline.dithers:
        write_color(batch, True)
    elif pipeline.writes_color:
        write_color(batch, False)
    if pipeline.writes_aux_late and not pipeline.reads_destination_alpha:
        write_aux(batch)


cdef inline void flush(Batch* batch) noexcept nogil:
    """The stages that read only the state, on the whole batch. They leave it empty."""
    if batch.count == 0:
        return
    for tmu in range(2):
        if batch.pipeline.uses_tmu[tmu]:
            run_texture_stages(batch, tmu)
    run_combiners(batch)
    run_color_tests(batch)
    run_fog_stages(batch)
    run_output_stages(batch)
    batch.first = batch.count = 0
