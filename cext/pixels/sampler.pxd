# cython: infer_types=True
# Texel addressing and filtering (chip reference, 7.5), on textures as chip/texture_cache.pxd lays them out.
#
# Every level has a border that already wraps or clamps, so the four texels of a sample are always two pairs, one row
# apart. Point sampling is the same with no fraction.

from libc.stdint cimport int32_t, uint16_t, uint32_t

from pixels.batch cimport PIXELS, Batch, TmuLanes, blocks_in
from pixels.lod cimport clamped
from pixels.pipeline cimport ALPHA, SAMPLE, Sampler, is_needed, tmu_plane
from vector.lanes cimport (
    Rgba, average, gather_mixed_texels, gather_texels, joined, minimum, offsets_in, packed, select, shifted_right,
    signed16, splat_i16, splat_u16, u16x8, unsigned16, void_inline, void_noinline, weighted, wide_product
)


cdef enum:
    # Rows from one level's height to its first row: room for both borders of a level of any height.
    LEVEL_GAP = 3


cdef inline int32_t first_row(int32_t height0, int32_t level, int32_t last_level) noexcept nogil:
    """Levels lie one below another, smallest first. This is the row of a level's upper border."""
    return (height0 >> level) + LEVEL_GAP * (last_level - level)


cdef inline u16x8 first_texel(u16x8 position, u16x8 is_point) noexcept nogil:
    """The first column or row of a sample, counted from the border. Filtering starts half a texel earlier."""
    return average(position, (is_point & 128) + 127) >> 7


cdef inline u16x8 weight_at(u16x8 position, u16x8 weight_bits) noexcept nogil:
    return (position << 7 ^ 0x4000) & weight_bits


cdef inline void place_sample(
    Batch* batch, TmuLanes* lanes, Py_ssize_t i, u16x8 u, u16x8 v, u16x8 top_row, u16x8 is_point, const Sampler* sampler
) noexcept nogil:
    """`u` and `v` are in 256ths of a texel of the level whose upper border is `top_row`."""
    column: u16x8 = first_texel(u, is_point)
    row: u16x8 = first_texel(v, is_point) + top_row
    weight_bits: u16x8 = ~is_point & sampler.weight_bits
    batch.texel_offsets[i] = wide_product(row, splat_u16(4 * sampler.stride)) + wide_product(column, splat_u16(4))
    lanes.s[i], lanes.t[i] = weight_at(u, weight_bits), weight_at(v, weight_bits)


cdef inline void address_one_level(Batch* batch, int tmu) noexcept nogil:
    """Turn coordinates into each sample's first texel and its two weights. Any coordinate lands in the texture."""
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    for i in range(2 * blocks_in(batch)):
        u: u16x8 = (lanes.s[i] & sampler.s.limit) >> sampler.last_level
        v: u16x8 = (lanes.t[i] & sampler.t.limit) >> sampler.last_level
        place_sample(batch, lanes, i, u, v, splat_u16(0), splat_u16(sampler.bilinear_magnified - 1), &sampler)


cdef inline void_inline address_mip_levels(Batch* batch, int tmu, bint is_general) noexcept nogil:
    """Do the same where the level varies. Only the general form serves one parity of levels, and two filters."""
    cdef Sampler sampler = batch.pipeline.samplers[tmu]
    cdef TmuLanes* lanes = &batch.tmus[tmu]
    cdef uint16_t level0_gap = LEVEL_GAP * sampler.last_level - sampler.rows_left_out
    point_magnified = splat_u16(sampler.bilinear_magnified - 1)
    point_minified = splat_u16(sampler.bilinear_minified - 1)
    for i in range(2 * blocks_in(batch)):
        lod: u16x8 = unsigned16(clamped(signed16(lanes.lod[i]), splat_i16(sampler.lod_min), splat_i16(sampler.lod_max)))
        level: u16x8 = lod >> 8
        is_point: u16x8 = point_minified
        if is_general:
            level = minimum(level + ((level ^ sampler.odd) & sampler.takes_one_parity), splat_u16(8))
            is_point = select(lod == sampler.lod_min, point_magnified, point_minified)
        u: u16x8 = shifted_right(lanes.s[i] & sampler.s.limit, level)
        v: u16x8 = shifted_right(lanes.t[i] & sampler.t.limit, level)
        top_row: u16x8 = shifted_right(splat_u16(1 << sampler.t.size_log2), level) + level0_gap - level * LEVEL_GAP
        place_sample(batch, lanes, i, u, v, top_row, is_point, &sampler)


cdef inline void_noinline look_up_palette(Batch* batch, const Sampler* sampler) noexcept nogil:
    """Copy each sample's four texels, with their colours, into a texture of two rows, and address that instead."""
    cdef uint32_t* offsets = <uint32_t*>batch.texel_offsets
    cdef const uint32_t* texels = sampler.texels
    cdef const uint32_t* palette = sampler.palette
    cdef uint32_t stride = sampler.stride, texel
    for pixel in range(16 * blocks_in(batch)):
        first = texels + (offsets[pixel] >> 2)
        for corner in range(4):
            texel = first[(corner >> 1) * stride + (corner & 1)]
            batch.looked_up[corner >> 1][2 * pixel + (corner & 1)] = texel & <uint32_t>0xFF000000 | palette[texel & 255]
        offsets[pixel] = 8 * pixel


cdef inline Rgba sample_chunk(
    const Batch* batch, const TmuLanes* lanes, Py_ssize_t i, const uint32_t* texels, uint32_t stride, bint filters
) noexcept nogil:
    index = offsets_in(batch.texel_offsets + i)
    if not filters:
        return gather_texels(texels, index)
    upper: Rgba = gather_mixed_texels(texels, index, lanes.s[i])
    lower: Rgba = gather_mixed_texels(texels + stride, index, lanes.s[i])
    upper.r += weighted(lower.r - upper.r, lanes.t[i])
    upper.g += weighted(lower.g - upper.g, lanes.t[i])
    upper.b += weighted(lower.b - upper.b, lanes.t[i])
    upper.a += weighted(lower.a - upper.a, lanes.t[i])
    return upper


cdef inline void_inline sample_blocks(Batch* batch, int tmu, bint filters, bint with_alpha) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    cdef const uint32_t* texels = sampler.texels if sampler.palette == NULL else &batch.looked_up[0][0]
    cdef uint32_t stride = sampler.stride if sampler.palette == NULL else 2 * PIXELS
    sample = &batch.planes[tmu_plane(tmu, SAMPLE)]
    for block in range(blocks_in(batch)):
        first: Rgba = sample_chunk(batch, &batch.tmus[tmu], 2 * block, texels, stride, filters)
        second: Rgba = sample_chunk(batch, &batch.tmus[tmu], 2 * block + 1, texels, stride, filters)
        sample[0][block] = packed(joined(first.r, second.r))
        sample[1][block] = packed(joined(first.g, second.g))
        sample[2][block] = packed(joined(first.b, second.b))
        if with_alpha:
            sample[ALPHA][block] = packed(joined(first.a, second.a))


cdef inline void_noinline sample_texture(Batch* batch, int tmu) noexcept nogil:
    cdef const Sampler* sampler = &batch.pipeline.samplers[tmu]
    if not sampler.lod_varies:
        address_one_level(batch, tmu)
    elif sampler.takes_one_parity or sampler.bilinear_magnified != sampler.bilinear_minified:
        address_mip_levels(batch, tmu, True)
    else:
        address_mip_levels(batch, tmu, False)
    if sampler.palette != NULL:
        look_up_palette(batch, sampler)

    if not (sampler.bilinear_magnified or sampler.bilinear_minified):
        sample_blocks(batch, tmu, False, True)
    elif is_needed(batch.pipeline, tmu_plane(tmu, SAMPLE + ALPHA)):
        sample_blocks(batch, tmu, True, True)
    else:
        sample_blocks(batch, tmu, True, False)
