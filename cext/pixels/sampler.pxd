# cython: infer_types=True
# Texel addressing and filtering (chip reference, 7.5), on textures as chip/texture_cache.pxd lays them out.
#
# Every level has a border that already wraps or clamps, so the four texels of a sample are always two pairs, one row
# apart. Point sampling is the same with no fraction.

from libc.stdint cimport int32_t, uint32_t

from pixels.batch cimport Batch
from pixels.lod cimport clamped
from pixels.pipeline cimport LOD, S_SIXTEENTHS, SAMPLE, T_SIXTEENTHS, Sampler, is_needed, tmu_plane
from vector.lanes cimport (
    U16, gather_mixed_texels, gather_texels, i16, minimum, select, shifted_right, signed16, u16, unsigned16, weight_of,
    weighted, wide_product, widened
)


cdef enum:
    # Rows from one level's height to its first row: room for both borders of a level of any height.
    LEVEL_GAP = 3


cdef inline int32_t first_row(int32_t height0, int32_t level, int32_t last_level) noexcept nogil:
    """Levels lie one below another, smallest first. This is the row of a level's upper border."""
    return (height0 >> level) + LEVEL_GAP * (last_level - level)


cdef inline void place(Batch* batch, int tmu, Py_ssize_t i, U16 u, U16 v, U16 stride) noexcept nogil:
    batch.index[i] = wide_product(v >> 4, stride) + widened(u >> 4)
    batch.planes[tmu_plane(tmu, S_SIXTEENTHS)][i] = weight_of(u)
    batch.planes[tmu_plane(tmu, T_SIXTEENTHS)][i] = weight_of(v)


cdef inline void address_one_level(Batch* batch, int tmu) noexcept nogil:
    """Turn coordinates into each sample's first texel and its two weights."""
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    s, t = batch.planes[tmu_plane(tmu, S_SIXTEENTHS)], batch.planes[tmu_plane(tmu, T_SIXTEENTHS)]
    # One texel for the border, less half a texel if filtering.
    offset: U16 = u16(8 if sampler.bilinear_magnified else 16)
    for i in range(batch.count):
        u: U16 = (s[i] >> sampler.last_level) + offset
        v: U16 = (t[i] >> sampler.last_level) + offset
        place(batch, tmu, i, u, v, u16(sampler.stride))


cdef inline void address_mip_levels(Batch* batch, int tmu, bint is_general) noexcept nogil:
    """The same where the level varies. Only the general form serves split textures and two different filters."""
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    planes = &batch.planes[tmu_plane(tmu, 0)]
    point_magnified, point_minified = u16(sampler.bilinear_magnified - 1), u16(sampler.bilinear_minified - 1)
    for i in range(batch.count):
        lod = unsigned16(clamped(signed16(planes[LOD][i]), i16(sampler.lod_min), i16(sampler.lod_max)))
        level: U16 = lod >> 8
        is_point: U16 = point_minified
        if is_general:
            level = minimum(level + ((level ^ sampler.odd) & sampler.split), u16(8))
            is_point = select(lod == sampler.lod_min, point_magnified, point_minified)
        offset: U16 = (is_point & 8) + 8
        # Adding the height before the shift makes first_row's first term.
        u: U16 = shifted_right(planes[S_SIXTEENTHS][i], level) + offset
        v: U16 = shifted_right(planes[T_SIXTEENTHS][i] + (sampler.t.limit + 1), level) + offset
        v += u16(16 * (LEVEL_GAP * sampler.last_level - sampler.rows_left_out)) - level * (16 * LEVEL_GAP)
        if is_general:
            u &= ~(is_point & 15)
            v &= ~(is_point & 15)
        place(batch, tmu, i, u, v, u16(sampler.stride))


cdef inline void sample_points(Batch* batch, int tmu) noexcept nogil:
    cdef const uint32_t* texels = batch.pipeline.samplers[tmu].texels
    sample = &batch.planes[tmu_plane(tmu, SAMPLE)]
    for i in range(batch.count):
        texel = gather_texels(texels, <const uint32_t*>&batch.index[i])
        sample[0][i], sample[1][i], sample[2][i], sample[3][i] = texel.r, texel.g, texel.b, texel.a


cdef inline void sample_bilinearly(Batch* batch, int tmu, bint with_alpha) noexcept nogil:
    cdef const uint32_t* upper_texels = batch.pipeline.samplers[tmu].texels
    cdef const uint32_t* lower_texels = upper_texels + batch.pipeline.samplers[tmu].stride
    planes = &batch.planes[tmu_plane(tmu, 0)]
    for i in range(batch.count):
        across, down = planes[S_SIXTEENTHS][i], planes[T_SIXTEENTHS][i]
        upper = gather_mixed_texels(upper_texels, <const uint32_t*>&batch.index[i], across)
        lower = gather_mixed_texels(lower_texels, <const uint32_t*>&batch.index[i], across)
        planes[SAMPLE][i] = upper.r + weighted(lower.r - upper.r, down)
        planes[SAMPLE + 1][i] = upper.g + weighted(lower.g - upper.g, down)
        planes[SAMPLE + 2][i] = upper.b + weighted(lower.b - upper.b, down)
        if with_alpha:
            planes[SAMPLE + 3][i] = upper.a + weighted(lower.a - upper.a, down)


cdef inline void sample_texture(Batch* batch, int tmu) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    if not sampler.lod_varies:
        address_one_level(batch, tmu)
    elif sampler.split or sampler.bilinear_magnified != sampler.bilinear_minified:
        address_mip_levels(batch, tmu, True)
    else:
        address_mip_levels(batch, tmu, False)

    if not (sampler.bilinear_magnified or sampler.bilinear_minified):
        sample_points(batch, tmu)
    elif is_needed(batch.pipeline, tmu_plane(tmu, SAMPLE + 3)):
        sample_bilinearly(batch, tmu, True)
    else:
        sample_bilinearly(batch, tmu, False)
