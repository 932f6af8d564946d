# Counts of zero bits. None may be asked of a word that is all zeros.

from libc.stdint cimport uint32_t, uint64_t


cdef extern from * nogil:
    int trailing_zeros "__builtin_ctz"(uint32_t)
    int leading_zeros "__builtin_clz"(uint32_t)
    int trailing_zeros64 "__builtin_ctzll"(uint64_t)
    int leading_zeros64 "__builtin_clzll"(uint64_t)
