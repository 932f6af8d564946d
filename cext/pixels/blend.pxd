# cython: infer_types=True
# The blender's arithmetic (chip reference, 6.8).

from pixels.combine cimport modulated
from register_map cimport (
    BLEND_COLOR, BLEND_DESTINATION_ALPHA, BLEND_ONE_MINUS_COLOR, BLEND_ONE_MINUS_DESTINATION_ALPHA,
    BLEND_SATURATE_OR_UNFOGGED
)
from vector.lanes cimport I32, U8, U16, add_saturated, i32, minimum, saturated_halves, signed32, u16, widened


cdef inline U8 blended(U8 source, U8 source_factor, U8 destination, U8 destination_factor) noexcept nogil:
    """Both factors are given less one."""
    return add_saturated(modulated(source, source_factor), modulated(destination, destination_factor))


cdef inline bint uses_other_color(int code) noexcept nogil:
    return code == BLEND_COLOR or code == BLEND_ONE_MINUS_COLOR


cdef inline bint uses_destination_alpha(int code) noexcept nogil:
    return code == BLEND_DESTINATION_ALPHA or code == BLEND_ONE_MINUS_DESTINATION_ALPHA


cdef inline I32 wide(U16 value) noexcept nogil:
    return signed32(widened(value))


cdef inline I32 wide_factor(int code, U16 narrow_less_one, U16 destination_alpha) noexcept nogil:
    """A destination alpha has 16 bits, so a factor made from it can be huge or negative."""
    if code == BLEND_DESTINATION_ALPHA:
        return wide(destination_alpha) + 1
    if code == BLEND_ONE_MINUS_DESTINATION_ALPHA:
        return i32(256) - wide(destination_alpha)
    return wide(narrow_less_one) + 1


cdef inline I32 wide_source_factor(int code, U16 narrow_less_one, U16 destination_alpha) noexcept nogil:
    if code == BLEND_SATURATE_OR_UNFOGGED:
        return minimum(wide(narrow_less_one), i32(256) - wide(destination_alpha)) + 1
    return wide_factor(code, narrow_less_one, destination_alpha)


cdef inline U16 blended_widely(U16 source, I32 source_factor, U16 destination, I32 destination_factor) noexcept nogil:
    result: I32 = (wide(source) * source_factor >> 8) + (wide(destination) * destination_factor >> 8)
    return minimum(saturated_halves(result), u16(255))
