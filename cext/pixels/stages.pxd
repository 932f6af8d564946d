# cython: infer_types=True
# The order of the pixel pipeline (chip reference, section 6), for triangles and frame-buffer writes alike.

from libc.stdint cimport uint64_t

from pixels.batch cimport SHADING_PASS, VISIBILITY_PASS, Batch, close_blocks, overlaps_within_block, start_new_block
from pixels.combine cimport run_combiners
from pixels.coordinates cimport map_texture
from pixels.depth cimport (
    FROM_CONSTANT, FROM_PLANE, FROM_SHORT_W, FROM_Z, FROM_Z_IN_RANGE, bias_depth, drop_dead_quads, is_much_hidden,
    test_depth
)
from pixels.fog cimport run_fog_stages
from pixels.iterators cimport (
    fill_flat_color, fold_z, has_flat_color, has_flat_z, iterate_color, iterate_w8, iterate_z, take_top_of_z
)
from pixels.output cimport blend_color, blend_with_alpha_planes, write_aux, write_color
from pixels.pipeline cimport (
    ADD_BLEND, ADD_SCALED_BLEND, ALPHA, ALPHA_BLEND, BIASED_DEPTH, COLOR_BLEND, DEPTH_PLANES, DESTINATION_ALPHA_BLEND,
    ITERATED, MULTIPLY_BLEND, W8, W_FLOAT, Z16, Z_FLOAT, Z_HIGH, Pipeline, is_needed, plane_bits
)
from pixels.reciprocal cimport is_short_w, iterate_w_float, iterate_z_float, note_short_w
from pixels.rejection cimport reject_chroma_key, reject_chroma_range, reject_even_alpha, test_alpha
from pixels.stipple cimport reject_stippled
from pixels.texturing cimport run_texture_stages
from pixels.triangle cimport START
from pixels.visibility cimport record_visibility
from vector.lanes cimport splat_u16, splat_u32, void_inline, void_noinline


cdef inline void_noinline iterate_depths(Batch* batch, uint64_t planes) noexcept nogil:
    if planes & plane_bits(Z16, 1):
        iterate_z(batch)
    if planes & plane_bits(W_FLOAT, 1):
        iterate_w_float(batch)
    if planes & plane_bits(Z_FLOAT, 1):
        iterate_z_float(batch)
    if planes & plane_bits(BIASED_DEPTH, 1):
        bias_depth(batch)


cdef inline void_noinline test_depth_plane(Batch* batch) noexcept nogil:
    if batch.pipeline.tests_constant_depth:
        test_depth(batch, FROM_CONSTANT, splat_u16(batch.pipeline.constant_depth))
    else:
        test_depth(batch, FROM_PLANE, splat_u16(0))


cdef inline uint64_t run_depth_stages(Batch* batch) noexcept nogil:
    """Returns the planes that it filled."""
    cdef const Pipeline* pipeline = batch.pipeline
    if pipeline.stippling:
        reject_stippled(batch, batch.triangle.origin_x, batch.triangle.origin_y)
    if pipeline.tests_z_directly:
        if has_flat_z(batch):
            test_depth(batch, FROM_CONSTANT, fold_z(splat_u32(batch.triangle.parameters.z[START])))
        elif batch.triangle.z_is_in_range:
            test_depth(batch, FROM_Z_IN_RANGE, splat_u16(0))
        else:
            test_depth(batch, FROM_Z, splat_u16(0))
        return 0
    if pipeline.tests_w_directly and is_short_w(batch, &batch.triangle.parameters.w):
        test_depth(batch, FROM_SHORT_W, splat_u16(0))
        note_short_w(batch, &batch.triangle.parameters.w)
    elif pipeline.tests_depth or pipeline.writes_depth_early:
        iterate_depths(batch, pipeline.depth_needs)
        test_depth_plane(batch)
    return pipeline.depth_needs


cdef inline void_inline run_iterator_stages(Batch* batch, uint64_t filled) noexcept nogil:
    """Run the rest of the stages that read the triangle."""
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint64_t needs = pipeline.needs & ~filled
    if needs & plane_bits(Z16, DEPTH_PLANES):
        iterate_depths(batch, needs)
    if needs & plane_bits(W8, 1):
        iterate_w8(batch)
    if needs & plane_bits(ITERATED, 4):
        if has_flat_color(batch):
            fill_flat_color(batch)
        elif needs & plane_bits(ITERATED + ALPHA, 1):
            iterate_color(batch, 4)
        else:
            iterate_color(batch, 3)
    for tmu in range(2):
        if pipeline.maps_tmu[tmu]:
            map_texture(batch, tmu)


cdef inline void_inline run_triangle_stages(Batch* batch) noexcept nogil:
    """Run the stages that read the triangle, on the chunks that it has just added."""
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint64_t filled = 0
    batch.normalized = batch.inverted = NULL
    if batch.drawing_pass != SHADING_PASS:
        filled = run_depth_stages(batch)
        if batch.drawing_pass == VISIBILITY_PASS:
            record_visibility(batch)
            return
        if pipeline.drops_hidden_quads and is_much_hidden(batch, filled != 0) and drop_dead_quads(batch):
            batch.normalized = NULL
            filled = 0
            if batch.count == batch.first:
                return
    if pipeline.blending and overlaps_within_block(batch):
        start_new_block(batch)
        batch.normalized = NULL
        filled = 0
    run_iterator_stages(batch, filled)
    batch.first = batch.count


cdef inline void run_color_tests(Batch* batch) noexcept nogil:
    if batch.pipeline.tests_chroma_range:
        reject_chroma_range(batch)
    elif batch.pipeline.tests_chroma_key:
        reject_chroma_key(batch)
    if batch.pipeline.tests_alpha_mask:
        reject_even_alpha(batch)
    if batch.pipeline.tests_alpha:
        test_alpha(batch)


cdef inline void_inline run_output_stages(Batch* batch, bint dithers) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    if pipeline.blending == DESTINATION_ALPHA_BLEND:
        blend_with_alpha_planes(batch)
    elif pipeline.blending == COLOR_BLEND:
        blend_color(batch, COLOR_BLEND, dithers)
    elif pipeline.blending == ALPHA_BLEND:
        blend_color(batch, ALPHA_BLEND, dithers)
    elif pipeline.blending == MULTIPLY_BLEND:
        blend_color(batch, MULTIPLY_BLEND, dithers)
    elif pipeline.blending == ADD_SCALED_BLEND:
        blend_color(batch, ADD_SCALED_BLEND, dithers)
    elif pipeline.blending == ADD_BLEND:
        blend_color(batch, ADD_BLEND, dithers)
    elif pipeline.writes_color:
        write_color(batch, dithers)
    if pipeline.writes_aux_late and not pipeline.reads_destination_alpha:
        write_aux(batch)


cdef inline void_noinline run_batch_stages(Batch* batch) noexcept nogil:
    """Run the stages that read only the state, on the whole batch."""
    cdef const Pipeline* pipeline = batch.pipeline
    close_blocks(batch)
    if pipeline.maps_tmu[0] | pipeline.maps_tmu[1]:
        run_texture_stages(batch)
    if is_needed(pipeline, Z_HIGH):
        take_top_of_z(batch)
    if pipeline.step_count:
        run_combiners(batch)
    run_color_tests(batch)
    run_fog_stages(batch)
    if pipeline.dithers:
        run_output_stages(batch, True)
    else:
        run_output_stages(batch, False)


cdef inline void flush(Batch* batch) noexcept nogil:
    if batch.count:
        run_batch_stages(batch)
        batch.first = batch.count = 0
