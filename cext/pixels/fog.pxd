# cython: infer_types=True
# Fog (chip reference, 6.7). It acts on the encoded channels, with no gamma.

from pixels.batch cimport MATRIX_4X4, Batch, blocks_in, channel_of, depth_plane
from pixels.combine cimport combined
from pixels.dither cimport thresholds_of
from pixels.pipeline cimport CONSTANT_FOG, FOGGED, ITERATED_FOG, OVERFLOWING_TABLE_FOG, TABLE_FOG, W_FLOAT, Pipeline
from vector.lanes cimport (
    add_saturated, high_bytes, high_bytes_of_sum, load_w16, look_up, low_bytes, splat_u8, u16x16, u8x16, void_inline,
    void_noinline, wide_product, widened
)


# A density from the table is the sum of these.
cdef struct Density:
    u8x16 level
    u8x16 rise


cdef inline Density table_density(Batch* batch, Py_ssize_t block, bint dithers) noexcept nogil:
    cdef Density density
    w_float: u16x16 = load_w16(depth_plane(batch, W_FLOAT) + 2 * block)
    entry: u8x16 = high_bytes(w_float) >> 2
    rise: u16x16 = wide_product(look_up(batch.pipeline.fog_slopes, entry), low_bytes(w_float >> 2))
    if dithers:
        rise += wide_product(thresholds_of(batch, MATRIX_4X4, block), splat_u8(64))
    density.level, density.rise = look_up(batch.pipeline.fog_levels, entry), high_bytes(rise) >> 2
    return density


cdef inline u8x16 byte_density(Batch* batch, Py_ssize_t block, bint dithers) noexcept nogil:
    density = table_density(batch, block, dithers)
    return density.level + density.rise


cdef inline void_inline mix_fog_by(Batch* batch, bint uses_table, bint dithers) noexcept nogil:
    """With a density that is a byte, c + ((F - c)(f + 1) >> 8) is (c (255 - f) + F f + F) >> 8: all unsigned."""
    cdef u8x16 fog[3]
    cdef const u8x16* colors[3]
    cdef u8x16 density, following
    for channel in range(3):
        fog[channel] = splat_u8(batch.pipeline.fog_color[channel])
        colors[channel] = channel_of(batch, batch.pipeline.fog_input, channel)
    densities = batch.planes[batch.pipeline.fog_density]
    # A look-up takes long, so each block's is made a step ahead.
    following = byte_density(batch, 0, dithers) if uses_table else densities[0]
    for block in range(blocks_in(batch)):
        density = following
        following = byte_density(batch, block + 1, dithers) if uses_table else densities[block + 1]
        for channel in range(3):
            mixed: u16x16 = wide_product(colors[channel][block], ~density) + wide_product(fog[channel], density)
            batch.planes[FOGGED + channel][block] = high_bytes_of_sum(mixed, widened(fog[channel]))


cdef inline void_noinline mix_fog(Batch* batch) noexcept nogil:
    if batch.pipeline.fogging == ITERATED_FOG:
        mix_fog_by(batch, False, False)
    elif batch.pipeline.dithers_fog:
        mix_fog_by(batch, True, True)
    else:
        mix_fog_by(batch, True, False)


cdef inline void_noinline mix_overflowing_fog(Batch* batch) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    for block in range(blocks_in(batch)):
        density = table_density(batch, block, pipeline.dithers_fog)
        factor: u16x16 = widened(density.level) + widened(density.rise) + 1
        for channel in range(3):
            color: u8x16 = channel_of(batch, pipeline.fog_input, channel)[block]
            fog = splat_u8(pipeline.fog_color[channel])
            batch.planes[FOGGED + channel][block] = combined(fog, color, factor, color)


cdef inline void_noinline add_constant_fog(Batch* batch) noexcept nogil:
    for channel in range(3):
        fog = splat_u8(batch.pipeline.fog_color[channel])
        color = channel_of(batch, batch.pipeline.fog_input, channel)
        for block in range(blocks_in(batch)):
            batch.planes[FOGGED + channel][block] = add_saturated(color[block], fog)


cdef inline void run_fog_stages(Batch* batch) noexcept nogil:
    cdef int fogging = batch.pipeline.fogging
    if fogging == TABLE_FOG or fogging == ITERATED_FOG:
        mix_fog(batch)
    elif fogging == OVERFLOWING_TABLE_FOG:
        mix_overflowing_fog(batch)
    elif fogging == CONSTANT_FOG:
        add_constant_fog(batch)
