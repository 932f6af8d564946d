# cython: infer_types=True
# Data as it crosses the bus: little-endian, and not always aligned.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy


cdef extern from * nogil:
    uint32_t reversed_bytes "__builtin_bswap32"(uint32_t)


cdef inline uint32_t word_at(const void* words, Py_ssize_t index) noexcept nogil:
    cdef uint32_t word = 0
    memcpy(&word, <const uint8_t*>words + 4 * index, 4)
    return word


cdef inline uint16_t half_at(const void* halves, Py_ssize_t index) noexcept nogil:
    cdef uint16_t half = 0
    memcpy(&half, <const uint8_t*>halves + 2 * index, 2)
    return half


cdef inline uint32_t swizzled(uint32_t word, uint32_t reverse_bytes, uint32_t swap_halves) noexcept nogil:
    if reverse_bytes:
        word = reversed_bytes(word)
    return word << 16 | word >> 16 if swap_halves else word
