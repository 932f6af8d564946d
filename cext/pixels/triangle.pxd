# cython: infer_types=True
# A triangle after setup, as it waits for the threads that draw it.

from libc.stdint cimport int16_t, int32_t, uint32_t, uint64_t

from vector.lanes cimport Int4


# A parameter's three terms.
cdef enum:
    START, STEP_X, STEP_Y


# Arithmetic on parameters wraps, so they are unsigned here.
cdef struct Wide:
    uint64_t terms[3]


cdef struct TmuParameters:
    Wide s
    Wide t
    Wide w


# In the order in which states come to need them: a queued triangle holds only as much as its state reads.
cdef struct Parameters:
    Int4 rgba[3]
    uint32_t z[4]
    Wide w
    TmuParameters tmus[2]


# The upper two vertices, and each edge's run for one row.
cdef struct Edges:
    float x0
    float y0
    float x1
    float y1
    float slope02
    float slope01
    float slope12


cdef struct Triangle:
    Edges edges
    int16_t origin_x  # The pixel at which parameters have their start values.
    int16_t origin_y
    Parameters parameters


cdef inline uint64_t wide_at(const Wide* parameter, int32_t x, int32_t y) noexcept nogil:
    return parameter.terms[START] + x * parameter.terms[STEP_X] + y * parameter.terms[STEP_Y]
