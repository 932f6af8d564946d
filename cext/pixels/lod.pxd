# cython: infer_types=True
# A TMU's final level of detail, and the combiner factors that follow from it (chip reference, 7.4 and 7.7).

from pixels.batch cimport MATRIX_4X4, Batch
from pixels.dither cimport thresholds_of
from pixels.pipeline cimport DETAIL_FACTOR, LOD, LOD_FRACTION, ODD_LEVEL, Sampler, plane_bits, tmu_plane
from vector.lanes cimport I16, i16, maximum, minimum, signed16, unsigned16


cdef inline I16 clamped(I16 value, I16 low, I16 high) noexcept nogil:
    return minimum(maximum(value, low), high)


cdef inline void dither_lod(Batch* batch, int tmu) noexcept nogil:
    lod = batch.planes[tmu_plane(tmu, LOD)]
    for i in range(batch.count):
        lod[i] += thresholds_of(batch, MATRIX_4X4, i) << 4


cdef inline bint needs_lod_factors(const Batch* batch, int tmu) noexcept nogil:
    return batch.pipeline.needs & plane_bits(tmu_plane(tmu, LOD_FRACTION), 3) != 0


cdef inline void derive_lod_factors(Batch* batch, int tmu) noexcept nogil:
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    planes = &batch.planes[tmu_plane(tmu, 0)]
    for i in range(batch.count):
        lod = clamped(signed16(planes[LOD][i]), i16(sampler.lod_min), i16(sampler.lod_max))
        detail: I16 = (i16(sampler.detail_bias) - lod) >> (8 - sampler.detail_shift)
        planes[LOD_FRACTION][i] = unsigned16(lod) & 255
        planes[DETAIL_FACTOR][i] = unsigned16(clamped(detail, i16(0), i16(sampler.detail_max)))
        planes[ODD_LEVEL][i] = unsigned16(lod << 7 >> 15) & 255
