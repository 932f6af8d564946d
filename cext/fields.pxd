# Reads and writes register fields, named by the masks of register_map.pxd. With a constant mask, each is trivial.

from libc.stdint cimport int32_t, uint32_t

from bits cimport leading_zeros, trailing_zeros


cdef inline uint32_t field(uint32_t word, uint32_t mask) noexcept nogil:
    return (word & mask) >> trailing_zeros(mask)


cdef inline int32_t signed_field(uint32_t word, uint32_t mask) noexcept nogil:
    return <int32_t>(word << leading_zeros(mask)) >> (leading_zeros(mask) + trailing_zeros(mask))


cdef inline uint32_t with_field(uint32_t word, uint32_t mask, uint32_t value) noexcept nogil:
    return word & ~mask | value << trailing_zeros(mask) & mask
