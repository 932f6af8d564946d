# cython: infer_types=True
# Texel addressing (chip reference, 7.5), on textures as chip/decoded_texture.pxd lays them out.
#
# Every level has a border that already wraps or clamps, so the four texels of a sample are always two pairs, one column
# apart. Point sampling is the same with no weights. Any coordinate lands inside the texture, so dead lanes are safe.

from libc.stdint cimport int32_t, uint16_t, uint32_t

from pixels.batch cimport PIXELS, Batch, Samples, TmuLanes, blocks_in
from pixels.lod cimport LodRange, clamped_lod, level_at
from pixels.pipeline cimport Sampler
from register_map cimport SHORTCUT_ONE_LEVEL
from vector.lanes cimport (
    fraction_part, minimum, rounded_whole_part, select, shifted_right, splat_u16, u16x8, void_inline, void_noinline,
    wide_product
)


cdef enum:
    # Columns from one level's width to its first column: room for both borders of a level of any width.
    LEVEL_GAP = 3


cdef inline int32_t first_column(int32_t width0, int32_t level, int32_t last_level) noexcept nogil:
    """Levels lie side by side, smallest first. This is the column of a level's left border."""
    return (width0 >> level) + LEVEL_GAP * (last_level - level)


cdef inline void store_offsets(Samples* samples, Py_ssize_t i, u16x8 column, u16x8 row, int32_t stride) noexcept nogil:
    samples.offsets[i] = wide_product(column, splat_u16(4 * stride)) + wide_product(row, splat_u16(4))


cdef inline u16x8 weight_of(u16x8 fraction, u16x8 weight_bits) noexcept nogil:
    """Filtering starts half a texel before the coordinate."""
    return (fraction ^ 0x4000) & weight_bits


cdef inline void_inline address_one_level(
    Batch* batch, Sampler sampler, const TmuLanes* lanes, Samples* samples, int level, bint filters
) noexcept nogil:
    weight_bits = splat_u16(sampler.weight_bits if filters else 0)
    border = first_column(1 << sampler.s.size_log2, level, sampler.last_level) - sampler.columns_left_out
    samples.texels += border * sampler.stride
    for i in range(2 * blocks_in(batch)):
        s: u16x8 = lanes.s[i] & sampler.s.limit
        t: u16x8 = lanes.t[i] & sampler.t.limit
        column: u16x8 = rounded_whole_part(s, level) if filters else (s >> 8 >> level) + 1
        row: u16x8 = rounded_whole_part(t, level) if filters else (t >> 8 >> level) + 1
        store_offsets(samples, i, column, row, sampler.stride)
        samples.across[i] = weight_of(fraction_part(s, level), weight_bits)
        samples.down[i] = weight_of(fraction_part(t, level), weight_bits)


cdef inline void_inline address_mip_levels(
    Batch* batch, Sampler sampler, const TmuLanes* lanes, Samples* samples, bint adjusts_level, bint always_filters
) noexcept nogil:
    cdef uint16_t level0_gap = LEVEL_GAP * sampler.last_level - sampler.columns_left_out
    point_magnified = splat_u16(sampler.bilinear_magnified - 1)
    point_minified = splat_u16(sampler.bilinear_minified - 1)
    for i in range(2 * blocks_in(batch)):
        lod: u16x8 = clamped_lod(lanes.lod[i], &sampler)
        level: u16x8 = lod >> 8
        if adjusts_level:
            level = minimum(level + ((level ^ sampler.odd) & sampler.takes_one_parity), splat_u16(sampler.last_level))
        s: u16x8 = lanes.s[i] & sampler.s.limit
        t: u16x8 = lanes.t[i] & sampler.t.limit
        column: u16x8 = rounded_whole_part(s, level)
        row: u16x8 = rounded_whole_part(t, level)
        weight_bits: u16x8 = splat_u16(sampler.weight_bits)
        if not always_filters:
            is_point: u16x8 = select(lod == sampler.lod_min, point_magnified, point_minified)
            column = select(is_point, shifted_right(s >> 8, level) + 1, column)
            row = select(is_point, shifted_right(t >> 8, level) + 1, row)
            weight_bits &= ~is_point
        column += shifted_right(splat_u16(1 << sampler.s.size_log2), level) + level0_gap - level * LEVEL_GAP
        store_offsets(samples, i, column, row, sampler.stride)
        samples.across[i] = weight_of(fraction_part(s, level), weight_bits)
        samples.down[i] = weight_of(fraction_part(t, level), weight_bits)


cdef inline void_noinline look_up_palette(Batch* batch, const uint32_t* palette, Samples* samples) noexcept nogil:
    """Copy each sample's four texels, with their colours, into a texture of two columns, and address that instead."""
    cdef uint32_t* offsets = <uint32_t*>samples.offsets
    cdef const uint32_t* texels = samples.texels
    cdef uint32_t stride = samples.stride, texel
    for pixel in range(16 * blocks_in(batch)):
        first = texels + (offsets[pixel] >> 2)
        for corner in range(4):
            texel = first[(corner >> 1) * stride + (corner & 1)]
            batch.looked_up[corner >> 1][2 * pixel + (corner & 1)] = texel & <uint32_t>0xFF000000 | palette[texel & 255]
        offsets[pixel] = 8 * pixel
    samples.texels, samples.stride = &batch.looked_up[0][0], 2 * PIXELS


cdef inline bint filters_at(const Sampler* sampler, int32_t lod) noexcept nogil:
    return sampler.bilinear_magnified if lod == sampler.lod_min else sampler.bilinear_minified


cdef inline void_noinline address_texels(
    Batch* batch, const Sampler* sampler, const TmuLanes* lanes, LodRange lods, Samples* samples
) noexcept nogil:
    """Turn coordinates into each sample's first texel and its two weights. `lods` bounds the live pixels' LOD."""
    cdef bint filters_lowest = filters_at(sampler, lods.low), filters_highest = filters_at(sampler, lods.high)
    cdef int level = level_at(sampler, lods.low)
    samples.texels, samples.stride, samples.filters = sampler.texels, sampler.stride, filters_lowest | filters_highest
    if level == level_at(sampler, lods.high) and filters_lowest == filters_highest:
        batch.shortcuts |= SHORTCUT_ONE_LEVEL * sampler.lod_varies
        if filters_lowest:
            address_one_level(batch, sampler[0], lanes, samples, level, True)
        else:
            address_one_level(batch, sampler[0], lanes, samples, level, False)
    elif not (filters_lowest and filters_highest):
        address_mip_levels(batch, sampler[0], lanes, samples, True, False)
    elif sampler.takes_one_parity or lods.high >> 8 > sampler.last_level:
        address_mip_levels(batch, sampler[0], lanes, samples, True, True)
    else:
        address_mip_levels(batch, sampler[0], lanes, samples, False, True)
    if sampler.palette != NULL:
        look_up_palette(batch, sampler.palette, samples)
