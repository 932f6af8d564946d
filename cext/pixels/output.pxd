# cython: infer_types=True
# The last stages: blend, dither and store (chip reference, 6.8 and 6.9).
#
# Triangles that overlap may share a batch, because each block is stored before the next one's destination is read.
# They may share a block too, unless they blend and their quads overlap there.

from libc.stdint cimport uint16_t

from pixels.batch cimport Batch, Rgb, address_of, blocks_in, depth_plane, load_chunk, rgb_at, store_chunk, update_chunk
from pixels.blend cimport blended, blended_as, blended_widely, factors_at, with_destination_alpha
from pixels.dither cimport dithered_565, expanded_565, thresholds_of, truncated_565
from pixels.pipeline cimport BYTE_PLANES, COLOR_BLEND, BlendFactor, Operand, Pipeline
from vector.lanes cimport (
    add_saturated, any_lane, high_bytes, joined, low_bytes, select, splat_u8, split, u16x16, u8x16, void_inline,
    void_noinline, widened
)


cdef inline u16x16 load_block(const Batch* batch, uint16_t* buffer, Py_ssize_t block) noexcept nogil:
    first, second = address_of(batch, buffer, 2 * block), address_of(batch, buffer, 2 * block + 1)
    return joined(load_chunk(first), load_chunk(second))


cdef inline void store_block(
    const Batch* batch, uint16_t* buffer, Py_ssize_t block, u16x16 pixels, u16x16 old
) noexcept nogil:
    """Store a block whose two chunks do not overlap. The second chunk goes first, since it may be a dead copy."""
    first, second = address_of(batch, buffer, 2 * block), address_of(batch, buffer, 2 * block + 1)
    store_chunk(second, batch.alive[2 * block + 1], split(pixels).second, split(old).second)
    store_chunk(first, batch.alive[2 * block], split(pixels).first, split(old).first)


cdef inline void update_block(const Batch* batch, uint16_t* buffer, Py_ssize_t block, u16x16 pixels) noexcept nogil:
    update_chunk(batch, buffer, 2 * block, split(pixels).first)
    update_chunk(batch, buffer, 2 * block + 1, split(pixels).second)


cdef inline void_inline write_color(Batch* batch, bint dithers) noexcept nogil:
    cdef uint16_t* buffer = batch.pipeline.target.color
    cdef Operand source = batch.pipeline.color
    cdef int matrix = batch.pipeline.dither_matrix
    for block in range(blocks_in(batch)):
        color = rgb_at(batch, source, block)
        pixels: u16x16 = dithered_565(color, thresholds_of(batch, matrix, block)) if dithers else truncated_565(color)
        update_block(batch, buffer, block, pixels)


cdef inline void_inline blend_color(Batch* batch, int kind, bint dithers) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint16_t* buffer = pipeline.target.color
    cdef Operand source = pipeline.color
    cdef BlendFactor source_factor = pipeline.source_factor, destination_factor = pipeline.destination_factor
    cdef int matrix = pipeline.dither_matrix
    subtraction = splat_u8(15 * pipeline.subtracts_dither)
    destination_factor.destination_bits = 0  # It is always 0, and saying so lets the compiler drop the term.
    for block in range(blocks_in(batch)):
        old: u16x16 = load_block(batch, buffer, block)
        threshold: u8x16 = thresholds_of(batch, matrix, block) if dithers else splat_u8(15)
        destination = expanded_565(old, ~threshold & subtraction)
        fs = factors_at(batch, source_factor, block, destination, kind == COLOR_BLEND)
        fd = factors_at(batch, destination_factor, block, destination, kind == COLOR_BLEND)
        color = blended_as(kind, rgb_at(batch, source, block), fs, destination, fd)
        store_block(batch, buffer, block, dithered_565(color, threshold) if dithers else truncated_565(color), old)


cdef inline Rgb blended_over_alpha(Batch* batch, Py_ssize_t block, Rgb destination, u16x16 old_alpha) noexcept nogil:
    cdef const Pipeline* pipeline = batch.pipeline
    color = rgb_at(batch, pipeline.color, block)
    fs = factors_at(batch, pipeline.source_factor, block, destination, True)
    fd = factors_at(batch, pipeline.destination_factor, block, destination, True)
    if any_lane((split(old_alpha).first | split(old_alpha).second) >> 8):
        return Rgb(
            blended_widely(batch, color.r, fs.r, destination.r, fd.r, old_alpha),
            blended_widely(batch, color.g, fs.g, destination.g, fd.g, old_alpha),
            blended_widely(batch, color.b, fs.b, destination.b, fd.b, old_alpha),
        )
    fs = with_destination_alpha(fs, pipeline.source_factor, low_bytes(old_alpha))
    fd = with_destination_alpha(fd, pipeline.destination_factor, low_bytes(old_alpha))
    return blended(color, fs, destination, fd)


cdef inline u8x16 blended_alpha(const Pipeline* pipeline, u8x16 source, u16x16 old_alpha) noexcept nogil:
    destination: u8x16 = select(high_bytes(old_alpha) == 0, low_bytes(old_alpha), splat_u8(255))
    return add_saturated(source & -pipeline.keeps_source_alpha, destination & -pipeline.keeps_destination_alpha)


cdef inline void_noinline blend_with_alpha_planes(Batch* batch) noexcept nogil:
    """The general blend, with the aux write that follows it."""
    cdef const Pipeline* pipeline = batch.pipeline
    cdef uint16_t* aux = pipeline.target.aux
    opaque: u16x16 = widened(splat_u8(255))
    for block in range(blocks_in(batch)):
        old_alpha: u16x16 = load_block(batch, aux, block) if pipeline.reads_destination_alpha else opaque
        if pipeline.writes_color:
            old: u16x16 = load_block(batch, pipeline.target.color, block)
            threshold: u8x16 = thresholds_of(batch, pipeline.dither_matrix, block)
            destination = expanded_565(old, ~threshold & 15 * pipeline.subtracts_dither)
            color = blended_over_alpha(batch, block, destination, old_alpha)
            pixels: u16x16 = dithered_565(color, threshold) if pipeline.dithers else truncated_565(color)
            store_block(batch, pipeline.target.color, block, pixels, old)
        if pipeline.reads_destination_alpha and pipeline.writes_aux_late:
            alpha: u8x16 = blended_alpha(pipeline, batch.planes[pipeline.alpha][block], old_alpha)
            update_block(batch, aux, block, widened(alpha))


cdef inline void_noinline write_aux(Batch* batch) noexcept nogil:
    cdef uint16_t* aux = batch.pipeline.target.aux
    cdef int source = batch.pipeline.aux_source
    if source < BYTE_PLANES:
        for block in range(blocks_in(batch)):
            update_block(batch, aux, block, widened(batch.planes[source][block]))
    else:
        for i in range(batch.count):
            update_chunk(batch, aux, i, depth_plane(batch, source)[i])
