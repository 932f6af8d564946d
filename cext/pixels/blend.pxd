# cython: infer_types=True
# The blender's arithmetic (chip reference, 6.8).
#
# Factors are held less one, which makes them bytes. Only a destination alpha above 255 spoils that: the aux buffer's
# 16 bits all count, so its factors can be huge or negative.

from pixels.batch cimport Batch, Rgb, rgb_at
from pixels.combine cimport modulated
from pixels.pipeline cimport BlendFactor
from register_map cimport BLEND_COLOR, BLEND_DESTINATION_ALPHA, BLEND_ONE_MINUS_COLOR, BLEND_ONE_MINUS_DESTINATION_ALPHA
from vector.lanes cimport (
    I32, U8, U16, W16, add_saturated, i32, joined, minimum, packed, saturated_halves, signed32, split, u8, u16, widened
)


cdef inline bint uses_other_color(int code) noexcept nogil:
    return code == BLEND_COLOR or code == BLEND_ONE_MINUS_COLOR


cdef inline bint uses_destination_alpha(int code) noexcept nogil:
    return code == BLEND_DESTINATION_ALPHA or code == BLEND_ONE_MINUS_DESTINATION_ALPHA


cdef inline Rgb all_three(U8 value) noexcept nogil:
    return Rgb(value, value, value)


cdef inline Rgb factors_at(
    Batch* batch, BlendFactor factor, Py_ssize_t block, Rgb under, bint by_channel
) noexcept nogil:
    cdef Rgb factors = rgb_at(batch, factor.operand, block)
    if not by_channel:
        return all_three(factors.r ^ factor.flip)
    return Rgb(
        factors.r ^ under.r & factor.destination_bits ^ factor.flip,
        factors.g ^ under.g & factor.destination_bits ^ factor.flip,
        factors.b ^ under.b & factor.destination_bits ^ factor.flip,
    )


cdef inline Rgb with_destination_alpha(Rgb factors, BlendFactor factor, U8 alpha) noexcept nogil:
    if factor.saturates:
        return all_three(minimum(factors.r, add_saturated(~alpha, u8(1))))
    return all_three(alpha ^ factor.flip) if uses_destination_alpha(factor.code) else factors


cdef inline U8 blended_channel(U8 source, U8 source_factor, U8 under, U8 under_factor) noexcept nogil:
    return add_saturated(modulated(source, source_factor), modulated(under, under_factor))


cdef inline Rgb blended(Rgb source, Rgb fs, Rgb under, Rgb fd) noexcept nogil:
    return Rgb(
        blended_channel(source.r, fs.r, under.r, fd.r),
        blended_channel(source.g, fs.g, under.g, fd.g),
        blended_channel(source.b, fs.b, under.b, fd.b),
    )


cdef inline U16 half_of(W16 block, int half) noexcept nogil:
    return split(block).second if half else split(block).first


cdef inline I32 wide(W16 block, int half) noexcept nogil:
    return signed32(widened(half_of(block, half)))


cdef inline I32 wide_term(U8 value, U8 byte_factor, BlendFactor factor, W16 alpha, int half) noexcept nogil:
    whole: I32 = wide(widened(byte_factor), half) + 1
    if factor.saturates:
        whole = minimum(whole, i32(257) - wide(alpha, half))
    elif factor.code == BLEND_DESTINATION_ALPHA:
        whole = wide(alpha, half) + 1
    elif factor.code == BLEND_ONE_MINUS_DESTINATION_ALPHA:
        whole = i32(256) - wide(alpha, half)
    return wide(widened(value), half) * whole >> 8


cdef inline U8 blended_widely(const Batch* batch, U8 source, U8 fs, U8 under, U8 fd, W16 alpha) noexcept nogil:
    cdef U16 results[2]
    for half in range(2):
        from_source: I32 = wide_term(source, fs, batch.pipeline.source_factor, alpha, half)
        from_under: I32 = wide_term(under, fd, batch.pipeline.destination_factor, alpha, half)
        results[half] = minimum(saturated_halves(from_source + from_under), u16(255))
    return packed(joined(results[0], results[1]))
