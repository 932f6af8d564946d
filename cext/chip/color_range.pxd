# cython: infer_types=True
# Bounds on each channel of a colour. Lowering uses them to fold constants, and to drop tests that cannot fail.

from libc.stdint cimport uint8_t, uint32_t

from vector.lanes cimport bytes_of, four_ints, load_u8, maximum, minimum, splat_i32x4, store, u8x16


# Both bounds are ARGB8888.
cdef struct ColorRange:
    uint32_t low
    uint32_t high
    bint is_grey  # Red, green and blue are always equal.


cdef inline ColorRange any_color() noexcept nogil:
    return ColorRange(0, ~<uint32_t>0, False)


cdef inline ColorRange no_color() noexcept nogil:
    """The range to start from when widening."""
    return ColorRange(~<uint32_t>0, 0, True)


cdef inline ColorRange one_color(uint32_t argb) noexcept nogil:
    return ColorRange(argb, argb, False)


# A range for each of four lanes, which is cheap to widen.
cdef struct RangeLanes:
    u8x16 low
    u8x16 high


cdef inline RangeLanes in_lanes(ColorRange bounds) noexcept nogil:
    return RangeLanes(bytes_of(splat_i32x4(bounds.low)), bytes_of(splat_i32x4(bounds.high)))


cdef inline RangeLanes including(RangeLanes lanes, u8x16 colors) noexcept nogil:
    return RangeLanes(minimum(lanes.low, colors), maximum(lanes.high, colors))


cdef inline RangeLanes including_texels(RangeLanes lanes, const uint32_t* colors, Py_ssize_t count) noexcept nogil:
    """`count` is a power of two."""
    if count < 4:
        return including(lanes, bytes_of(four_ints(colors[0], colors[0], colors[0], colors[count - 1])))
    # Two chains of comparisons run side by side.
    cdef RangeLanes second = lanes
    cdef const uint32_t* middle = colors + (count >> 3 << 2)
    for quad in range(max(count >> 3, 1)):
        lanes, second = including(lanes, load_u8(colors + 4 * quad)), including(second, load_u8(middle + 4 * quad))
    lanes = RangeLanes(minimum(lanes.low, second.low), maximum(lanes.high, second.high))
    return lanes


cdef inline ColorRange whole_range(RangeLanes lanes, bint is_grey) noexcept nogil:
    cdef ColorRange bounds = ColorRange(0, 0, is_grey)
    cdef uint8_t lows[16]
    cdef uint8_t highs[16]
    store(lows, lanes.low)
    store(highs, lanes.high)
    for n in range(4):
        bounds.low |= <uint32_t>min(lows[n], lows[4 + n], lows[8 + n], lows[12 + n]) << 8 * n
        bounds.high |= <uint32_t>max(highs[n], highs[4 + n], highs[8 + n], highs[12 + n]) << 8 * n
    return bounds


cdef inline ColorRange either_of(ColorRange a, ColorRange b) noexcept nogil:
    """This also bounds any blend of the two."""
    return whole_range(including(in_lanes(a), bytes_of(four_ints(b.low, b.high, b.low, b.high))), a.is_grey & b.is_grey)


cdef inline bint can_be_rgb(ColorRange bounds, uint32_t rgb) noexcept nogil:
    for shift in range(0, 24, 8):
        if not bounds.low >> shift & 255 <= rgb >> shift & 255 <= bounds.high >> shift & 255:
            return False
    return True
