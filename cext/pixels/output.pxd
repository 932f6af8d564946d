# cython: infer_types=True
# The last stages: blend, dither and store (chip reference, 6.8 and 6.9).
#
# Each chunk is stored before the next one's destination is read, so triangles that overlap may share a batch.

from libc.stdint cimport uint16_t

from pixels.batch cimport Batch, channel_of, load_chunk, store_chunk
from pixels.blend cimport blended, blended_widely, uses_other_color, wide_factor, wide_source_factor
from pixels.dither cimport Rgb, dithered_565, expanded_565, thresholds_of, truncated_565
from pixels.pipeline cimport BlendFactor, Operand, Pipeline
from vector.lanes cimport U16, add_saturated, minimum, u16


cdef inline Rgb rgb_at(Batch* batch, Operand operand, Py_ssize_t i) noexcept nogil:
    cdef Rgb color
    for channel in range(3):
        color.channels[channel] = channel_of(batch, operand, channel)[i]
    return color


cdef inline U16 factor_at(Batch* batch, BlendFactor factor, int channel, Py_ssize_t i) noexcept nogil:
    return channel_of(batch, factor.operand, channel)[i] ^ factor.flip


cdef inline void write_color(Batch* batch, bint dithers) noexcept nogil:
    cdef uint16_t* buffer = batch.pipeline.target.color
    cdef Operand source = batch.pipeline.color
    cdef int matrix = batch.pipeline.dither_matrix
    for i in range(batch.count):
        color = rgb_at(batch, source, i)
        pixels: U16 = dithered_565(color, thresholds_of(batch, matrix, i)) if dithers else truncated_565(color)
        quads = &batch.quads[2 * i]
        store_chunk(buffer, quads, batch.alive[i], pixels, load_chunk(buffer, quads))


cdef inline void blend_color(Batch* batch, bint by_channel) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint16_t* buffer = pipeline.target.color
    cdef Operand source = pipeline.color
    cdef BlendFactor source_factor = pipeline.source_factor, destination_factor = pipeline.destination_factor
    cdef bint dithers = pipeline.dithers
    cdef int matrix = pipeline.dither_matrix
    subtraction = u16(15 * pipeline.subtracts_dither)
    by_destination = u16(255 * uses_other_color(source_factor.code))
    for i in range(batch.count):
        quads = &batch.quads[2 * i]
        old = load_chunk(buffer, quads)
        threshold = thresholds_of(batch, matrix, i)
        under = expanded_565(old, ~threshold & subtraction)
        color = rgb_at(batch, source, i)
        for channel in range(3):
            fs: U16 = factor_at(batch, source_factor, channel * by_channel, i)
            fd = factor_at(batch, destination_factor, channel * by_channel, i)
            if by_channel:
                fs = fs ^ under.channels[channel] & by_destination
            color.channels[channel] = blended(color.channels[channel], fs, under.channels[channel], fd)
        pixels: U16 = dithered_565(color, threshold) if dithers else truncated_565(color)
        store_chunk(buffer, quads, batch.alive[i], pixels, old)


cdef inline void blend_with_alpha_planes(Batch* batch) noexcept nogil:
    """Any blend at all, with the aux write that follows it."""
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint16_t* aux = pipeline.target.aux
    cdef BlendFactor source_factor = pipeline.source_factor, destination_factor = pipeline.destination_factor
    by_destination = u16(255 * uses_other_color(source_factor.code))
    for i in range(batch.count):
        quads = &batch.quads[2 * i]
        old = load_chunk(pipeline.target.color, quads)
        old_alpha: U16 = load_chunk(aux, quads) if pipeline.reads_destination_alpha else u16(255)
        threshold = thresholds_of(batch, pipeline.dither_matrix, i)
        under = expanded_565(old, ~threshold & 15 * pipeline.subtracts_dither)
        color = rgb_at(batch, pipeline.color, i)
        for channel in range(3):
            fs: U16 = factor_at(batch, source_factor, channel, i) ^ under.channels[channel] & by_destination
            fd = factor_at(batch, destination_factor, channel, i)
            color.channels[channel] = blended_widely(
                color.channels[channel], wide_source_factor(source_factor.code, fs, old_alpha),
                under.channels[channel], wide_factor(destination_factor.code, fd, old_alpha),
            )
        if pipeline.writes_color:
            pixels: U16 = dithered_565(color, threshold) if pipeline.dithers else truncated_565(color)
            store_chunk(pipeline.target.color, quads, batch.alive[i], pixels, old)
        if pipeline.reads_destination_alpha and pipeline.writes_aux_late:
            alpha = add_saturated(
                batch.planes[pipeline.alpha][i] & -pipeline.keeps_source_alpha,
                old_alpha & -pipeline.keeps_destination_alpha,
            )
            store_chunk(aux, quads, batch.alive[i], minimum(alpha, u16(255)), load_chunk(aux, quads))


cdef inline void write_aux(Batch* batch) noexcept nogil:
    cdef uint16_t* aux = batch.pipeline.target.aux
    source = batch.planes[batch.pipeline.aux_source]
    for i in range(batch.count):
        quads = &batch.quads[2 * i]
        store_chunk(aux, quads, batch.alive[i], source[i], load_chunk(aux, quads))
