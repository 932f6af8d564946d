# cython: infer_types=True
# The last stages: blend, dither and store (chip reference, 6.8 and 6.9).
#
# Triangles that overlap may share a batch, because each block is stored before the next one's destination is read.
# They may share a block too, unless they blend.

from libc.stdint cimport uint16_t

from pixels.batch cimport (
    Batch, blocks_in, channel_of, depth_plane, load_chunk, place_of, store_chunk, update_chunk
)
from pixels.blend cimport blended, blended_widely, wide_factor, wide_source_factor
from pixels.dither cimport Rgb, dithered_565, expanded_565, thresholds_of, truncated_565
from pixels.pipeline cimport BYTE_PLANES, BlendFactor, Operand, Pipeline
from vector.lanes cimport (
    U8, U16, W16, add_saturated, apart, joined, minimum, packed, specialised, split, u8, u16, widened
)


cdef inline Rgb rgb_at(Batch* batch, Operand operand, Py_ssize_t block) noexcept nogil:
    return Rgb(channel_of(batch, operand, 0)[block], channel_of(batch, operand, 1)[block], channel_of(batch, operand, 2)[block])


cdef inline Rgb factors_at(Batch* batch, BlendFactor factor, Py_ssize_t block, Rgb under, bint by_channel) noexcept nogil:
    """Each less one. The source's are made from the colour `under` it if its code says so."""
    cdef Rgb factors = rgb_at(batch, factor.operand, block)
    if not by_channel:
        return Rgb(factors.r ^ factor.flip, factors.r ^ factor.flip, factors.r ^ factor.flip)
    return Rgb(
        factors.r ^ under.r & factor.destination_bits ^ factor.flip,
        factors.g ^ under.g & factor.destination_bits ^ factor.flip,
        factors.b ^ under.b & factor.destination_bits ^ factor.flip,
    )


cdef inline W16 load_block(const Batch* batch, uint16_t* buffer, Py_ssize_t block) noexcept nogil:
    return joined(load_chunk(place_of(batch, buffer, 2 * block)), load_chunk(place_of(batch, buffer, 2 * block + 1)))


cdef inline void store_block(const Batch* batch, uint16_t* buffer, Py_ssize_t block, W16 pixels, W16 old) noexcept nogil:
    """For a block of one triangle. The second chunk goes first, since it may be a dead copy."""
    first, second = place_of(batch, buffer, 2 * block), place_of(batch, buffer, 2 * block + 1)
    store_chunk(second, batch.alive[2 * block + 1], split(pixels).second, split(old).second)
    store_chunk(first, batch.alive[2 * block], split(pixels).first, split(old).first)


cdef inline void update_block(const Batch* batch, uint16_t* buffer, Py_ssize_t block, W16 pixels) noexcept nogil:
    update_chunk(batch, buffer, 2 * block, split(pixels).first)
    update_chunk(batch, buffer, 2 * block + 1, split(pixels).second)


cdef inline specialised write_color(Batch* batch, bint dithers) noexcept nogil:
    cdef uint16_t* buffer = batch.pipeline.target.color
    cdef Operand source = batch.pipeline.color
    cdef int matrix = batch.pipeline.dither_matrix
    for block in range(blocks_in(batch)):
        color = rgb_at(batch, source, block)
        pixels: W16 = dithered_565(color, thresholds_of(batch, matrix, block)) if dithers else truncated_565(color)
        update_block(batch, buffer, block, pixels)


cdef inline specialised blend_color(Batch* batch, bint by_channel, bint dithers) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint16_t* buffer = pipeline.target.color
    cdef Operand source = pipeline.color
    cdef BlendFactor source_factor = pipeline.source_factor, destination_factor = pipeline.destination_factor
    cdef int matrix = pipeline.dither_matrix
    subtraction = u8(15 * pipeline.subtracts_dither)
    destination_factor.destination_bits = 0  # As it always is, but this way the compiler knows.
    for block in range(blocks_in(batch)):
        old: W16 = load_block(batch, buffer, block)
        threshold: U8 = thresholds_of(batch, matrix, block) if dithers else u8(15)
        under = expanded_565(old, ~threshold & subtraction)
        color = rgb_at(batch, source, block)
        fs = factors_at(batch, source_factor, block, under, by_channel)
        fd = factors_at(batch, destination_factor, block, under, by_channel)
        color = Rgb(blended(color.r, fs.r, under.r, fd.r), blended(color.g, fs.g, under.g, fd.g), blended(color.b, fs.b, under.b, fd.b))
        store_block(batch, buffer, block, dithered_565(color, threshold) if dithers else truncated_565(color), old)


cdef inline U16 half_of(W16 block, int half) noexcept nogil:
    return split(block).second if half else split(block).first


cdef inline U8 blended_with_alpha(const Pipeline* pipeline, U8 source, U8 fs, U8 under, U8 fd, W16 old_alpha) noexcept nogil:
    cdef U16 results[2]
    for half in range(2):
        alpha: U16 = half_of(old_alpha, half)
        results[half] = blended_widely(
            half_of(widened(source), half), wide_source_factor(pipeline.source_factor.code, half_of(widened(fs), half), alpha),
            half_of(widened(under), half), wide_factor(pipeline.destination_factor.code, half_of(widened(fd), half), alpha),
        )
    return packed(joined(results[0], results[1]))


cdef inline W16 blended_alpha(const Pipeline* pipeline, U8 source, W16 old_alpha) noexcept nogil:
    cdef U16 results[2]
    for half in range(2):
        kept_source: U16 = half_of(widened(source), half) & -pipeline.keeps_source_alpha
        kept_destination: U16 = half_of(old_alpha, half) & -pipeline.keeps_destination_alpha
        results[half] = minimum(add_saturated(kept_source, kept_destination), u16(255))
    return joined(results[0], results[1])


cdef inline apart blend_with_alpha_planes(Batch* batch) noexcept nogil:
    """Any blend at all, with the aux write that follows it."""
    cdef const Pipeline* pipeline = batch.pipeline
    for block in range(blocks_in(batch)):
        old: W16 = load_block(batch, pipeline.target.color, block)
        old_alpha: W16 = load_block(batch, pipeline.target.aux, block) if pipeline.reads_destination_alpha else widened(u8(255))
        threshold: U8 = thresholds_of(batch, pipeline.dither_matrix, block)
        under = expanded_565(old, ~threshold & 15 * pipeline.subtracts_dither)
        color = rgb_at(batch, pipeline.color, block)
        fs = factors_at(batch, pipeline.source_factor, block, under, True)
        fd = factors_at(batch, pipeline.destination_factor, block, under, True)
        color.r = blended_with_alpha(pipeline, color.r, fs.r, under.r, fd.r, old_alpha)
        color.g = blended_with_alpha(pipeline, color.g, fs.g, under.g, fd.g, old_alpha)
        color.b = blended_with_alpha(pipeline, color.b, fs.b, under.b, fd.b, old_alpha)
        if pipeline.writes_color:
            pixels: W16 = dithered_565(color, threshold) if pipeline.dithers else truncated_565(color)
            store_block(batch, pipeline.target.color, block, pixels, old)
        if pipeline.reads_destination_alpha and pipeline.writes_aux_late:
            alpha: W16 = blended_alpha(pipeline, batch.planes[pipeline.alpha][block], old_alpha)
            update_block(batch, pipeline.target.aux, block, alpha)


cdef inline apart write_aux(Batch* batch) noexcept nogil:
    cdef uint16_t* aux = batch.pipeline.target.aux
    cdef int source = batch.pipeline.aux_source
    if source < BYTE_PLANES:
        for block in range(blocks_in(batch)):
            update_block(batch, aux, block, widened(batch.planes[source][block]))
    else:
        for i in range(batch.count):
            update_chunk(batch, aux, i, depth_plane(batch, source)[i])
