# cython: infer_types=True
# A TMU's final level of detail, and the combiner factors that follow from it (chip reference, 7.4 and 7.7).

from libc.stdint cimport int32_t, uint16_t

from pixels.batch cimport MATRIX_4X4, Batch, TmuLanes, blocks_in, chunk_of
from pixels.dither cimport thresholds_of
from pixels.pipeline cimport DETAIL_FACTOR, LOD_FRACTION, ODD_LEVEL, Sampler, plane_bits, tmu_plane
from vector.lanes cimport (
    greatest_lane, i16x8, least_lane, maximum, minimum, signed16, splat_i16, splat_u8, split, store_bytes, u16x8, u8x16,
    unsigned16, void_noinline, widened
)


cdef struct LodRange:
    int32_t low
    int32_t high


cdef inline i16x8 clamped(i16x8 value, i16x8 low, i16x8 high) noexcept nogil:
    return minimum(maximum(value, low), high)


cdef inline u16x8 clamped_lod(u16x8 lod, const Sampler* sampler) noexcept nogil:
    return unsigned16(clamped(signed16(lod), splat_i16(sampler.lod_min), splat_i16(sampler.lod_max)))


cdef inline LodRange clamped_range(LodRange lods, const Sampler* sampler) noexcept nogil:
    cdef int32_t low = sampler.lod_min, high = sampler.lod_max
    return LodRange(min(max(lods.low, low), high), min(max(lods.high, low), high))


cdef inline int32_t level_at(const Sampler* sampler, int32_t lod) noexcept nogil:
    return min((lod >> 8) + ((lod >> 8 ^ sampler.odd) & sampler.takes_one_parity), sampler.last_level)


cdef inline LodRange lod_range(const Batch* batch, int tmu) noexcept nogil:
    """Dead lanes count too, since they seldom differ much. An LOD below 0 may count as 0."""
    low: i16x8 = splat_i16(2048)
    high: i16x8 = splat_i16(0)
    for i in range(batch.count):
        lod: i16x8 = signed16(batch.tmus[tmu].lod[i])
        low, high = minimum(low, lod), maximum(high, lod)
    return LodRange(least_lane(low), greatest_lane(high))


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


cdef inline void_noinline derive_lod_factors(Batch* batch, int tmu, const TmuLanes* lanes) noexcept nogil:
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    for i in range(batch.count):
        lod: i16x8 = signed16(clamped_lod(lanes.lod[i], &sampler))
        detail: i16x8 = (splat_i16(sampler.detail_bias) - lod) >> (8 - sampler.detail_shift)
        detail = clamped(detail, splat_i16(0), splat_i16(sampler.detail_max))
        store_bytes(chunk_of(batch, tmu_plane(tmu, LOD_FRACTION), i), unsigned16(lod))
        store_bytes(chunk_of(batch, tmu_plane(tmu, DETAIL_FACTOR), i), unsigned16(detail))
        store_bytes(chunk_of(batch, tmu_plane(tmu, ODD_LEVEL), i), unsigned16(lod << 7 >> 15))


cdef inline bint takes_only_upstream(LodRange lods, bint reverses) noexcept nogil:
    """Whether TMU 0's trilinear blend gives exactly TMU 1's sample over this range."""
    return lods.low == lods.high and lods.low & 511 == 256 * reverses


cdef inline u16x8 level_weight(u16x8 lod, uint16_t reverses) noexcept nogil:
    """The combiner's factor g, from 1 to 256, as -128 · g. That fits in a signed lane, which 128 · g does not."""
    parity_and_fraction: u16x8 = lod << 7 ^ reverses << 15
    rises: u16x8 = unsigned16(signed16(parity_and_fraction) >> 15)
    return (parity_and_fraction ^ rises & 0x7F80) | 0x8000


cdef inline void derive_level_weights(Batch* batch, LodRange lods) noexcept nogil:
    cdef uint16_t reverses = batch.pipeline.reverses_level_blend
    low, high = splat_i16(lods.low), splat_i16(lods.high)
    if lods.low == lods.high:
        weight: u16x8 = level_weight(unsigned16(low), reverses)
        for i in range(2 * blocks_in(batch)):
            batch.level_weights[i] = weight
        return
    for i in range(2 * blocks_in(batch)):
        batch.level_weights[i] = level_weight(unsigned16(clamped(signed16(batch.tmus[0].lod[i]), low, high)), reverses)
