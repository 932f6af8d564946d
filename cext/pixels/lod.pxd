# cython: infer_types=True
# A TMU's final level of detail, and the combiner factors that follow from it (chip reference, 7.4 and 7.7).

from pixels.batch cimport MATRIX_4X4, Batch, blocks_in, chunk_of
from pixels.dither cimport thresholds_of
from pixels.pipeline cimport DETAIL_FACTOR, LOD_FRACTION, ODD_LEVEL, Sampler, plane_bits, tmu_plane
from vector.lanes cimport (
    i16x8, maximum, minimum, signed16, splat_i16, splat_u8, split, store_bytes, u8x16, unsigned16, void_noinline,
    widened
)


cdef inline i16x8 clamped(i16x8 value, i16x8 low, i16x8 high) noexcept nogil:
    return minimum(maximum(value, low), high)


cdef inline void_noinline dither_lod(Batch* batch, int tmu) noexcept nogil:
    lod = batch.tmus[tmu].lod
    kept_bits = splat_u8(batch.pipeline.samplers[tmu].lod_dither)
    for block in range(blocks_in(batch)):
        thresholds: u8x16 = thresholds_of(batch, MATRIX_4X4, block) & kept_bits
        offsets = split(widened(thresholds) << 4)
        lod[2 * block] += offsets.first
        lod[2 * block + 1] += offsets.second


cdef inline bint needs_lod_factors(const Batch* batch, int tmu) noexcept nogil:
    return batch.pipeline.needs & plane_bits(tmu_plane(tmu, LOD_FRACTION), 3) != 0


cdef inline void_noinline derive_lod_factors(Batch* batch, int tmu) noexcept nogil:
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    for i in range(batch.count):
        lod: i16x8 = clamped(signed16(batch.tmus[tmu].lod[i]), splat_i16(sampler.lod_min), splat_i16(sampler.lod_max))
        detail: i16x8 = (splat_i16(sampler.detail_bias) - lod) >> (8 - sampler.detail_shift)
        detail = clamped(detail, splat_i16(0), splat_i16(sampler.detail_max))
        store_bytes(chunk_of(batch, tmu_plane(tmu, LOD_FRACTION), i), unsigned16(lod))
        store_bytes(chunk_of(batch, tmu_plane(tmu, DETAIL_FACTOR), i), unsigned16(detail))
        store_bytes(chunk_of(batch, tmu_plane(tmu, ODD_LEVEL), i), unsigned16(lod << 7 >> 15))
