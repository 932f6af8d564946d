# cython: infer_types=True
# The chroma registers of the FBI and of a TMU (chip reference, 14.5 and 14.6).

from libc.stdint cimport uint8_t, uint32_t

from pixels.pipeline cimport ChromaRange
from register_map cimport CHROMA_RANGE_ANY_CHANNEL, CHROMA_RANGE_INVERT_RED


cdef inline void unpack_rgb(uint32_t rgb, uint8_t* channels) noexcept nogil:
    channels[0], channels[1], channels[2] = rgb >> 16, rgb >> 8, rgb


cdef inline ChromaRange chroma_range(uint32_t key, uint32_t limits) noexcept nogil:
    cdef ChromaRange chroma
    unpack_rgb(key, chroma.low)
    unpack_rgb(limits, chroma.high)
    for channel in range(3):
        chroma.inverted[channel] = 255 if limits & CHROMA_RANGE_INVERT_RED >> channel else 0
    chroma.any_channel = 255 if limits & CHROMA_RANGE_ANY_CHANNEL else 0
    return chroma


cdef inline void clear_matching_texels(uint32_t* texels, Py_ssize_t count, ChromaRange chroma) noexcept nogil:
    cdef uint8_t value
    cdef int matches, needed = 1 if chroma.any_channel else 3
    for i in range(count):
        matches = 0
        for channel in range(3):
            value = texels[i] >> (16 - 8 * channel)
            matches += ((chroma.low[channel] <= value) & (value <= chroma.high[channel])) ^ chroma.inverted[channel] & 1
        texels[i] = 0 if matches >= needed else texels[i]
