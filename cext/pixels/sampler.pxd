# cython: infer_types=True
# Texture filtering (chip reference, 7.5), within one level or between the levels of two TMUs.

from libc.stdint cimport uint32_t, uint64_t

from pixels.batch cimport Batch, Samples, blocks_in
from pixels.pipeline cimport ALPHA, plane_bits
from vector.lanes cimport (
    Rgba, gather_filtered, gather_texels, joined, offsets_in, packed, u16x8, void_inline, void_noinline, weighted
)


cdef enum Filter:
    POINT, BILINEAR, TRILINEAR


# The channels that a loop works out. Red and alpha serve a grey texture, and one of which only the alpha is read.
cdef enum Channels:
    RED_ALPHA, RGB, RGBA


cdef struct Texture:
    const uint32_t* left
    const uint32_t* right


cdef inline Texture texture_of(const Samples* samples) noexcept nogil:
    return Texture(samples.texels, samples.texels + samples.stride)


cdef inline Rgba moved(Rgba start, Rgba plus, Rgba minus, u16x8 weight) noexcept nogil:
    """start + (plus - minus) · weight."""
    start.r += weighted(plus.r - minus.r, weight)
    start.g += weighted(plus.g - minus.g, weight)
    start.b += weighted(plus.b - minus.b, weight)
    start.a += weighted(plus.a - minus.a, weight)
    return start


cdef inline Rgba filtered(Texture texture, const Samples* samples, Py_ssize_t i) noexcept nogil:
    index = offsets_in(samples.offsets + i)
    return gather_filtered(texture.left, texture.right, index, samples.across[i], samples.down[i])


cdef inline Rgba sample_chunk(const Batch* batch, const Texture* textures, Py_ssize_t i, Filter kind) noexcept nogil:
    if kind == POINT:
        return gather_texels(textures[0].left, offsets_in(batch.samples[0].offsets + i))
    local: Rgba = filtered(textures[0], &batch.samples[0], i)
    if kind == BILINEAR:
        return local
    return moved(local, local, filtered(textures[1], &batch.samples[1], i), batch.level_weights[i])


cdef inline void_inline sample_blocks(Batch* batch, int plane, Filter kind, Channels channels) noexcept nogil:
    cdef Texture textures[2]
    textures[0], textures[1] = texture_of(&batch.samples[0]), texture_of(&batch.samples[1])
    output = &batch.planes[plane]
    for block in range(blocks_in(batch)):
        first: Rgba = sample_chunk(batch, textures, 2 * block, kind)
        second: Rgba = sample_chunk(batch, textures, 2 * block + 1, kind)
        output[0][block] = packed(joined(first.r, second.r))
        if channels != RED_ALPHA:
            output[1][block] = packed(joined(first.g, second.g))
            output[2][block] = packed(joined(first.b, second.b))
        if channels != RGB:
            output[ALPHA][block] = packed(joined(first.a, second.a))


cdef inline void_inline sample_needed_channels(Batch* batch, int plane, Filter kind) noexcept nogil:
    cdef uint64_t needs = batch.pipeline.needs
    if not needs & plane_bits(plane + 1, 2):
        sample_blocks(batch, plane, kind, RED_ALPHA)
    elif needs & plane_bits(plane + ALPHA, 1):
        sample_blocks(batch, plane, kind, RGBA)
    else:
        sample_blocks(batch, plane, kind, RGB)


cdef inline void_noinline sample_texture(Batch* batch, int plane) noexcept nogil:
    """Fill the four planes from `plane` on from the first of the batch's `samples`."""
    if batch.samples[0].filters:
        sample_needed_channels(batch, plane, BILINEAR)
    else:
        sample_blocks(batch, plane, POINT, RGBA)


cdef inline void_noinline sample_two_levels(Batch* batch, int plane) noexcept nogil:
    """Do the same from both of its `samples`, blended by its `level_weights`."""
    sample_needed_channels(batch, plane, TRILINEAR)
