# cython: infer_types=True
# A triangle after setup, as it waits for the threads that draw it.

from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from vector.lanes cimport f32x4, i32x4


# A parameter's three terms.
cdef enum:
    START, STEP_X, STEP_Y


# Arithmetic on parameters wraps, so they are unsigned here.
cdef struct Parameter64:
    uint64_t terms[3]


cdef struct TmuParameters:
    Parameter64 s
    Parameter64 t
    Parameter64 w


# In the order in which states come to need them: a queued triangle holds only as much as its state reads.
cdef struct Parameters:
    i32x4 rgba[3]
    uint32_t z[4]
    Parameter64 w
    TmuParameters tmus[2]


# With the vertices by rising y: from the first to the third, the first to the second, and the second to the third.
cdef enum:
    LONG_EDGE, UPPER_EDGE, LOWER_EDGE


# Where each edge starts, and its run for one row.
cdef struct Edges:
    f32x4 x
    f32x4 y
    f32x4 slope


cdef struct Triangle:
    Edges edges
    int16_t origin_x  # The pixel at which parameters have their start values.
    int16_t origin_y
    int16_t left  # From the origin. No drawn pixel lies outside these columns. They are set only along with W.
    int16_t right

    # These say what setup could prove. False is always safe.
    uint8_t z_is_in_range  # No pixel's Z needs folding.
    uint8_t is_inside  # Every span and every quad lies between the clip bounds and within the stride.
    uint8_t is_narrow  # It is inside, and no span is longer than a quad.

    Parameters parameters


cdef inline uint64_t parameter_at(const Parameter64* parameter, int32_t x, int32_t y) noexcept nogil:
    return parameter.terms[START] + x * parameter.terms[STEP_X] + y * parameter.terms[STEP_Y]
