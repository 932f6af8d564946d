# cython: infer_types=True
# Bounds on each channel of a colour. Lowering uses them to fold constants, and to drop tests that cannot fail.

from libc.stdint cimport uint8_t, uint32_t

from vector.lanes cimport bytes_of, four_ints, load_u8, maximum, minimum, store, u8x16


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


cdef inline void widen_range(ColorRange* bounds, const uint32_t* colors, Py_ssize_t count) noexcept nogil:
    """Make the bounds include a power of two of colours."""
    cdef uint8_t lows[16]
    cdef uint8_t highs[16]
    low: u8x16 = bytes_of(four_ints(bounds.low, colors[0], colors[count - 1], bounds.low))
    high: u8x16 = bytes_of(four_ints(bounds.high, colors[0], colors[count - 1], bounds.high))
    for quad in range(count >> 2):
        low, high = minimum(low, load_u8(colors + 4 * quad)), maximum(high, load_u8(colors + 4 * quad))
    store(lows, low)
    store(highs, high)
    for n in range(4):
        (<uint8_t*>&bounds.low)[n] = min(lows[n], lows[4 + n], lows[8 + n], lows[12 + n])
        (<uint8_t*>&bounds.high)[n] = max(highs[n], highs[4 + n], highs[8 + n], highs[12 + n])


cdef inline ColorRange either_of(ColorRange a, ColorRange b) noexcept nogil:
    """This also bounds any blend of the two."""
    widen_range(&a, &b.low, 1)
    widen_range(&a, &b.high, 1)
    a.is_grey &= b.is_grey
    return a


cdef inline bint can_be_rgb(ColorRange bounds, uint32_t rgb) noexcept nogil:
    for shift in range(0, 24, 8):
        if not bounds.low >> shift & 255 <= rgb >> shift & 255 <= bounds.high >> shift & 255:
            return False
    return True
