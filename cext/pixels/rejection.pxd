# cython: infer_types=True
# The tests that need a pixel's colour: chroma key, alpha mask and alpha test (chip reference, 6.4 and 6.6).

from libc.stdint cimport uint8_t

from pixels.batch cimport Batch, blocks_in, channel_of, count_rejected, keep_only
from pixels.pipeline cimport ChromaRange, Operand
from register_map cimport COMPARE_EQUAL, COMPARE_GREATER, COMPARE_LESS
from vector.lanes cimport interleaved, select, splat_u16, splat_u8, split, u16x8, u8x16, void_noinline


cdef inline void keep(Batch* batch, Py_ssize_t block, u8x16 passing, u16x8& tally) noexcept nogil:
    masks = split(interleaved(passing, passing))
    keep_only(batch, 2 * block, masks.first, tally)
    keep_only(batch, 2 * block + 1, masks.second, tally)


cdef inline void_noinline reject_chroma_key(Batch* batch) noexcept nogil:
    # The key meets the colour before the combiner, so lighting a texel never saves it.
    cdef Operand other = batch.pipeline.other
    cdef const uint8_t* key = &batch.pipeline.chroma.low[0]
    red, green, blue = channel_of(batch, other, 0), channel_of(batch, other, 1), channel_of(batch, other, 2)
    key_red, key_green, key_blue = splat_u8(key[0]), splat_u8(key[1]), splat_u8(key[2])
    tally: u16x8 = splat_u16(0)
    for block in range(blocks_in(batch)):
        keep(batch, block, ~((red[block] == key_red) & (green[block] == key_green) & (blue[block] == key_blue)), tally)
    count_rejected(batch, &batch.counters.chroma_fail, tally)


cdef inline void_noinline reject_chroma_range(Batch* batch) noexcept nogil:
    cdef Operand other = batch.pipeline.other
    cdef ChromaRange chroma = batch.pipeline.chroma
    tally: u16x8 = splat_u16(0)
    for block in range(blocks_in(batch)):
        # To ask whether any channel matches is to ask whether all of them miss, and invert the answer.
        passing: u8x16 = splat_u8(0)
        for channel in range(3):
            value: u8x16 = channel_of(batch, other, channel)[block]
            outside: u8x16 = (value < chroma.low[channel]) | (value > chroma.high[channel])
            passing |= outside ^ <uint8_t>(chroma.inverted[channel] ^ chroma.any_channel)
        keep(batch, block, passing ^ chroma.any_channel, tally)
    count_rejected(batch, &batch.counters.chroma_fail, tally)


cdef inline void_noinline reject_even_alpha(Batch* batch) noexcept nogil:
    alpha = batch.planes[batch.pipeline.other_alpha]
    tally: u16x8 = splat_u16(0)
    for block in range(blocks_in(batch)):
        keep(batch, block, (alpha[block] & 1) == 1, tally)
    count_rejected(batch, &batch.counters.alpha_fail, tally)


cdef inline u8x16 mask_if(int function, int relation) noexcept nogil:
    return splat_u8(255 if function & relation else 0)


cdef inline void_noinline test_alpha(Batch* batch) noexcept nogil:
    cdef int function = batch.pipeline.alpha_function
    alpha = batch.planes[batch.pipeline.tested_alpha]
    reference = splat_u8(batch.pipeline.alpha_reference)
    if_less, if_greater = mask_if(function, COMPARE_LESS), mask_if(function, COMPARE_GREATER)
    tally: u16x8 = splat_u16(0)
    for block in range(blocks_in(batch)):
        if_not_less: u8x16 = select(alpha[block] > reference, if_greater, mask_if(function, COMPARE_EQUAL))
        keep(batch, block, select(alpha[block] < reference, if_less, if_not_less), tally)
    count_rejected(batch, &batch.counters.alpha_fail, tally)
