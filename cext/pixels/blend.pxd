# cython: infer_types=True
# The blender's arithmetic (chip reference, 6.8).
#
# Factors are held less one, which makes them bytes. Only a destination alpha above 255 spoils that: the aux buffer's
# 16 bits all count, so its factors can be huge or negative.

from pixels.batch cimport Batch, Rgb, rgb_at
from pixels.combine cimport modulated
from pixels.pipeline cimport ADD_BLEND, ADD_SCALED_BLEND, MULTIPLY_BLEND, BlendFactor
from register_map cimport BLEND_COLOR, BLEND_DESTINATION_ALPHA, BLEND_ONE_MINUS_COLOR, BLEND_ONE_MINUS_DESTINATION_ALPHA
from vector.lanes cimport (
    add_saturated, i32x8, joined, minimum, packed, saturated_halves, signed32, splat_i32, splat_u16, splat_u8, split,
    u16x16, u16x8, u8x16, widened
)


cdef inline bint uses_other_color(int code) noexcept nogil:
    return code == BLEND_COLOR or code == BLEND_ONE_MINUS_COLOR


cdef inline bint uses_destination_alpha(int code) noexcept nogil:
    return code == BLEND_DESTINATION_ALPHA or code == BLEND_ONE_MINUS_DESTINATION_ALPHA


cdef inline Rgb all_three(u8x16 value) noexcept nogil:
    return Rgb(value, value, value)


cdef inline Rgb factors_at(
    Batch* batch, BlendFactor factor, Py_ssize_t block, Rgb destination, bint by_channel
) noexcept nogil:
    cdef Rgb factors = rgb_at(batch, factor.operand, block)
    if not by_channel:
        return all_three(factors.r ^ factor.flip)
    return Rgb(
        factors.r ^ destination.r & factor.destination_bits ^ factor.flip,
        factors.g ^ destination.g & factor.destination_bits ^ factor.flip,
        factors.b ^ destination.b & factor.destination_bits ^ factor.flip,
    )


cdef inline Rgb with_destination_alpha(Rgb factors, BlendFactor factor, u8x16 alpha) noexcept nogil:
    if factor.saturates:
        return all_three(minimum(factors.r, add_saturated(~alpha, splat_u8(1))))
    return all_three(alpha ^ factor.flip) if uses_destination_alpha(factor.code) else factors


cdef inline Rgb product(Rgb color, Rgb factors) noexcept nogil:
    return Rgb(modulated(color.r, factors.r), modulated(color.g, factors.g), modulated(color.b, factors.b))


cdef inline Rgb saturated_sum(Rgb a, Rgb b) noexcept nogil:
    return Rgb(add_saturated(a.r, b.r), add_saturated(a.g, b.g), add_saturated(a.b, b.b))


cdef inline Rgb blended(Rgb source, Rgb fs, Rgb destination, Rgb fd) noexcept nogil:
    return saturated_sum(product(source, fs), product(destination, fd))


cdef inline Rgb blended_as(int kind, Rgb source, Rgb fs, Rgb destination, Rgb fd) noexcept nogil:
    if kind == ADD_BLEND:
        return saturated_sum(source, destination)
    if kind == ADD_SCALED_BLEND:
        return saturated_sum(product(source, fs), destination)
    if kind == MULTIPLY_BLEND:
        return product(source, destination)
    return blended(source, fs, destination, fd)


cdef inline u16x8 half_of(u16x16 block, int half) noexcept nogil:
    return split(block).second if half else split(block).first


cdef inline i32x8 wide(u16x16 block, int half) noexcept nogil:
    return signed32(widened(half_of(block, half)))


cdef inline i32x8 wide_term(u8x16 value, u8x16 byte_factor, BlendFactor factor, u16x16 alpha, int half) noexcept nogil:
    whole: i32x8 = wide(widened(byte_factor), half) + 1
    if factor.saturates:
        whole = minimum(whole, splat_i32(257) - wide(alpha, half))
    elif factor.code == BLEND_DESTINATION_ALPHA:
        whole = wide(alpha, half) + 1
    elif factor.code == BLEND_ONE_MINUS_DESTINATION_ALPHA:
        whole = splat_i32(256) - wide(alpha, half)
    return wide(widened(value), half) * whole >> 8


cdef inline u8x16 blended_widely(
    const Batch* batch, u8x16 source, u8x16 fs, u8x16 destination, u8x16 fd, u16x16 alpha
) noexcept nogil:
    cdef u16x8 results[2]
    for half in range(2):
        from_source: i32x8 = wide_term(source, fs, batch.pipeline.source_factor, alpha, half)
        from_destination: i32x8 = wide_term(destination, fd, batch.pipeline.destination_factor, alpha, half)
        results[half] = minimum(saturated_halves(from_source + from_destination), splat_u16(255))
    return packed(joined(results[0], results[1]))
