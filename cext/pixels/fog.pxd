# cython: infer_types=True
# Fog (chip reference, 6.7). It acts on the encoded channels, with no gamma.

from libc.stdint cimport uint8_t

from pixels.batch cimport Batch, channel_of
from pixels.combine cimport saturated
from pixels.pipeline cimport FOG_DENSITY, FOGGED, W_FLOAT
from vector.lanes cimport U16, look_up, scaled, u16


cdef inline void look_up_fog_density(Batch* batch) noexcept nogil:
    cdef const uint8_t* levels = &batch.pipeline.fog_levels[0]
    cdef const uint8_t* slopes = &batch.pipeline.fog_slopes[0]
    for i in range(batch.count):
        w = batch.planes[W_FLOAT][i]
        entry: U16 = w >> 10
        fraction: U16 = w >> 2 & 255
        batch.planes[FOG_DENSITY][i] = look_up(levels, entry) + (look_up(slopes, entry) * fraction >> 10)


cdef inline void mix_fog(Batch* batch) noexcept nogil:
    cdef U16 fog[3]
    cdef const U16* colors[3]
    for channel in range(3):
        fog[channel] = u16(batch.pipeline.fog_color[channel])
        colors[channel] = channel_of(batch, batch.pipeline.fog_input, channel)
    density = batch.planes[batch.pipeline.fog_density]
    for i in range(batch.count):
        factor: U16 = density[i] + 1
        for channel in range(3):
            color = colors[channel][i]
            batch.planes[FOGGED + channel][i] = saturated(color + scaled(fog[channel] - color, factor))


cdef inline void add_constant_fog(Batch* batch) noexcept nogil:
    for channel in range(3):
        fog = u16(batch.pipeline.fog_color[channel])
        color = channel_of(batch, batch.pipeline.fog_input, channel)
        for i in range(batch.count):
            batch.planes[FOGGED + channel][i] = saturated(color[i] + fog)
