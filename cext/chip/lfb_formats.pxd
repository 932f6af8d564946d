# cython: infer_types=True
# What a word written to the linear frame buffer means (chip reference, 9.1).
#
# Here a pixel is always a whole word. A 16-bit pixel fills both halves, so its colour is low and its depth high.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from chip.state cimport Chip, fbi
from fields cimport field
from pixels.batch cimport Batch, blocks_in, chunk_of, depth_plane
from pixels.pipeline cimport ALPHA, ITERATED, W_FLOAT, Z16, Z_FLOAT
cimport register_map as r
from vector.lanes cimport high_halves, load_u32, low_halves, splat_u16, splat_u8, store_bytes, u16x8


cdef enum:
    CARRIES_COLOR = 1
    CARRIES_ALPHA = 2
    CARRIES_DEPTH = 4


cdef inline bint has_two_pixels(int lfb_format) noexcept nogil:
    return lfb_format <= r.LFB_FORMAT_ARGB1555 or lfb_format == r.LFB_FORMAT_DEPTH


cdef inline int contents_of(int lfb_format) noexcept nogil:
    """What a pixel of this format carries. A reserved format carries nothing."""
    cdef int depth = CARRIES_DEPTH if lfb_format >= r.LFB_FORMAT_DEPTH_RGB565 else 0
    if lfb_format in (r.LFB_FORMAT_ARGB1555, r.LFB_FORMAT_ARGB8888, r.LFB_FORMAT_DEPTH_ARGB1555):
        return CARRIES_COLOR | CARRIES_ALPHA | depth
    if lfb_format in (r.LFB_FORMAT_RGB565, r.LFB_FORMAT_RGB555, r.LFB_FORMAT_RGB888):
        return CARRIES_COLOR
    if lfb_format in (r.LFB_FORMAT_DEPTH_RGB565, r.LFB_FORMAT_DEPTH_RGB555):
        return CARRIES_COLOR | depth
    return depth


cdef inline int low_half_contents(int lfb_format) noexcept nogil:
    """What the low half carries, in a format with one pixel in a word."""
    return contents_of(lfb_format) & ~CARRIES_DEPTH


cdef inline int field_width(int lfb_format, int channel) noexcept nogil:
    if lfb_format in (r.LFB_FORMAT_RGB888, r.LFB_FORMAT_ARGB8888):
        return 8
    if lfb_format in (r.LFB_FORMAT_RGB565, r.LFB_FORMAT_DEPTH_RGB565):
        return 0 if channel == ALPHA else 6 if channel == 1 else 5
    return 1 if channel == ALPHA else 5


cdef inline int channel_in_place(int order, int place) noexcept nogil:
    """Places count from the least significant field."""
    cdef bint alpha_is_lowest = order >= r.CHANNEL_ORDER_RGBA
    if place == (0 if alpha_is_lowest else 3):
        return ALPHA
    place -= alpha_is_lowest
    return place if order in (r.CHANNEL_ORDER_ABGR, r.CHANNEL_ORDER_BGRA) else 2 - place


cdef inline void fill_plane(Batch* batch, int plane, uint8_t value) noexcept nogil:
    for block in range(blocks_in(batch)):
        batch.planes[plane][block] = splat_u8(value)


cdef inline void decode_field(Batch* batch, int plane, const uint32_t* pixels, int bit, int width) noexcept nogil:
    # Multiplying repeats the field's bits down from bit 15.
    cdef uint16_t repeater = 0xFF00 if width == 1 else 0x100 if width == 8 else (1 + (1 << width)) << (16 - 2 * width)
    for i in range(batch.count):
        value: u16x8 = low_halves(load_u32(pixels + 8 * i) >> bit) & (1 << width) - 1
        store_bytes(chunk_of(batch, plane, i), value * repeater >> 8)


cdef inline void decode_pixels(const Chip* chip, Batch* batch, const uint32_t* pixels) noexcept nogil:
    """Fill the iterators' planes. What the format lacks comes from registers."""
    cdef int lfb_format = field(fbi(chip, r.LFB_MODE), r.LFB_MODE_FORMAT), contents = contents_of(lfb_format)
    cdef int order = field(fbi(chip, r.LFB_MODE), r.LFB_MODE_CHANNEL_ORDER), bit = 0
    cdef uint32_t za = fbi(chip, r.ZA_COLOR)
    depth: u16x8 = splat_u16(field(za, r.ZA_COLOR_DEPTH))
    for place in range(4):
        channel = channel_in_place(order, place)
        if contents & (CARRIES_ALPHA if channel == ALPHA else CARRIES_COLOR):
            decode_field(batch, ITERATED + channel, pixels, bit, field_width(lfb_format, channel))
        elif channel == ALPHA:
            fill_plane(batch, ITERATED + ALPHA, field(za, r.ZA_COLOR_ALPHA))
        else:
            fill_plane(batch, ITERATED + channel, fbi(chip, r.COLOR1) >> (16 - 8 * channel) & 255)
        bit += field_width(lfb_format, channel)
    for i in range(batch.count):
        if contents & CARRIES_DEPTH:
            depth = high_halves(load_u32(pixels + 8 * i))
        depth_plane(batch, Z16)[i] = depth_plane(batch, W_FLOAT)[i] = depth_plane(batch, Z_FLOAT)[i] = depth
