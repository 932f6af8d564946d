# cython: infer_types=True
# The order of the texture stages that run on a whole batch (chip reference, 7.1).

from pixels.addressing cimport address_texels
from pixels.batch cimport Batch, TmuLanes
from pixels.lod cimport (
    LodRange, clamped_range, derive_level_weights, derive_lod_factors, dither_lod, lod_range, needs_lod_factors,
    takes_only_upstream
)
from pixels.pipeline cimport SAMPLE, TMU_OUTPUT, Pipeline, Sampler, plane_bits, tmu_plane
from pixels.sampler cimport sample_texture, sample_two_levels
from register_map cimport SHORTCUT_FUSED_TRILINEAR, SHORTCUT_ONE_TMU_TRILINEAR


cdef inline const TmuLanes* lanes_of(const Batch* batch, int tmu) noexcept nogil:
    return &batch.tmus[0 if batch.pipeline.shares_coordinates else tmu]


cdef inline void address_for(Batch* batch, int tmu, LodRange lods, int samples) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    address_texels(batch, sampler, lanes_of(batch, tmu), clamped_range(lods, sampler), &batch.samples[samples])


cdef inline void run_trilinear_stages(Batch* batch, const LodRange* lods) noexcept nogil:
    """TMU 0's combiner blends its sample with TMU 1's by the LOD's fraction, so both are filtered in one loop."""
    cdef LodRange blending_lods = clamped_range(lods[0], &batch.pipeline.samplers[0])
    if takes_only_upstream(blending_lods, batch.pipeline.reverses_level_blend):
        batch.shortcuts |= SHORTCUT_ONE_TMU_TRILINEAR
        address_for(batch, 1, lods[1], 0)
        sample_texture(batch, tmu_plane(0, TMU_OUTPUT))
        return
    batch.shortcuts |= SHORTCUT_FUSED_TRILINEAR
    derive_level_weights(batch, blending_lods)
    for tmu in range(2):
        address_for(batch, tmu, lods[tmu], tmu)
    sample_two_levels(batch, tmu_plane(0, TMU_OUTPUT))


cdef inline void run_texture_stages(Batch* batch) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    cdef LodRange lods[2]
    for tmu in range(2):
        lods[tmu] = lods[0] if tmu and pipeline.shares_coordinates else LodRange(0, 0)
        if pipeline.maps_tmu[tmu] and pipeline.samplers[tmu].lod_varies:
            if pipeline.samplers[tmu].lod_dither:
                dither_lod(batch, tmu)
            lods[tmu] = lod_range(batch, tmu)
    if pipeline.blends_levels:
        run_trilinear_stages(batch, lods)
        return
    for tmu in range(2):
        if needs_lod_factors(batch, tmu):
            derive_lod_factors(batch, tmu, lanes_of(batch, tmu))
        if pipeline.needs & plane_bits(tmu_plane(tmu, SAMPLE), 4):
            address_for(batch, tmu, lods[tmu], 0)
            sample_texture(batch, tmu_plane(tmu, SAMPLE))
