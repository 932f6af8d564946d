# cython: infer_types=True
# The tests that need a pixel's colour: chroma key, alpha mask and alpha test (chip reference, 6.4 and 6.6).

from libc.stdint cimport uint8_t

from pixels.batch cimport Batch, channel_of
from pixels.depth cimport passes
from pixels.pipeline cimport Comparison, Operand
from vector.lanes cimport u16


cdef inline void reject_chroma_key(Batch* batch) noexcept nogil:
    # The key meets the colour before the combiner, so lighting a texel never saves it.
    cdef Operand other = batch.pipeline.other
    cdef const uint8_t* key = &batch.pipeline.chroma_key[0]
    red, green, blue = channel_of(batch, other, 0), channel_of(batch, other, 1), channel_of(batch, other, 2)
    key_red, key_green, key_blue = u16(key[0]), u16(key[1]), u16(key[2])
    for i in range(batch.count):
        batch.alive[i] &= ~((red[i] == key_red) & (green[i] == key_green) & (blue[i] == key_blue))


cdef inline void reject_even_alpha(Batch* batch) noexcept nogil:
    alpha = batch.planes[batch.pipeline.other_alpha]
    for i in range(batch.count):
        batch.alive[i] &= (alpha[i] & 1) == 1


cdef inline void test_alpha(Batch* batch) noexcept nogil:
    cdef Comparison comparison = batch.pipeline.alpha_comparison
    alpha = batch.planes[batch.pipeline.tested_alpha]
    reference = u16(batch.pipeline.alpha_reference)
    for i in range(batch.count):
        batch.alive[i] &= passes(comparison, alpha[i], reference)
