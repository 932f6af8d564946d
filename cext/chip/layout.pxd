# cython: infer_types=True
# Where buffers and pixels lie in frame-buffer memory (chip reference, section 4).

from libc.stdint cimport int32_t, uint16_t, uint32_t

from chip.command_buffer cimport BANDS, LEAST_BAND_SHIFT, MAX_STRIDE
from chip.state cimport Chip, fbi, has
from fields cimport field
from pixels.pipeline cimport Target
cimport register_map as r


cdef enum:
    # No coordinate is further from 0.
    FARTHEST = 2065


# Distances are in words.
cdef struct BufferLayout:
    int32_t stride
    int32_t distance
    int32_t y_origin
    int32_t color_buffers
    bint has_aux


cdef inline BufferLayout buffer_layout(const Chip* chip) noexcept nogil:
    cdef uint32_t wide = fbi(chip, r.BUFFER_LAYOUT), init2 = fbi(chip, r.FBI_INIT2)
    if has(chip, r.FEATURE_WIDE_SCREENS):
        return BufferLayout(
            min(64 * <int32_t>field(wide, r.BUFFER_LAYOUT_STRIDE), <int32_t>MAX_STRIDE),
            2048 * field(wide, r.BUFFER_LAYOUT_BUFFER_PAGES), field(wide, r.BUFFER_LAYOUT_Y_ORIGIN),
            1 if wide & r.BUFFER_LAYOUT_SINGLE_BUFFER else 2 + field(wide, r.BUFFER_LAYOUT_TRIPLE_BUFFER),
            field(wide, r.BUFFER_LAYOUT_AUX),
        )
    return BufferLayout(
        64 * field(fbi(chip, r.FBI_INIT1), r.FBI_INIT1_STRIDE), 2048 * field(init2, r.FBI_INIT2_BUFFER_PAGES),
        field(fbi(chip, r.FBI_INIT3), r.FBI_INIT3_Y_ORIGIN), 2 + field(init2, r.FBI_INIT2_TRIPLE_BUFFER),
        not init2 & r.FBI_INIT2_TRIPLE_BUFFER,
    )


cdef inline int32_t screen_coordinate(const Chip* chip, uint32_t register, uint32_t mask) noexcept nogil:
    """A field of a clip register or of videoDimensions."""
    cdef int32_t value = field(fbi(chip, register), mask)
    return min(value, <int32_t>MAX_STRIDE) if has(chip, r.FEATURE_WIDE_SCREENS) else value & 1023


cdef inline uint16_t* buffer_named(const Chip* chip, int name) noexcept nogil:
    """Gives null for a buffer that has no pixel."""
    cdef BufferLayout layout = buffer_layout(chip)
    cdef int number = layout.color_buffers
    if name == r.BUFFER_FRONT:
        number = chip.registers.front
    elif name == r.BUFFER_BACK:
        number = chip.registers.back
    elif name != r.BUFFER_AUX or not layout.has_aux:
        return NULL
    cdef int32_t start = number * layout.distance
    return chip.frame_memory + start if start < chip.frame_words else NULL


cdef inline uint16_t* color_buffer_named(const Chip* chip, int name) noexcept nogil:
    return buffer_named(chip, name) if name < r.BUFFER_AUX else NULL


cdef inline int32_t words_from(const Chip* chip, const uint16_t* buffer) noexcept nogil:
    return chip.frame_memory + chip.frame_words - buffer if buffer != NULL else 0


cdef inline int32_t end_of_row(
    const Chip* chip, const Target* target, const uint16_t* buffer, int32_t y
) noexcept nogil:
    """The first x at which a row's pixels no longer exist."""
    return words_from(chip, buffer) - (target.y_origin + target.y_direction * y) * target.stride


cdef inline Target target_in(const Chip* chip, uint16_t* color, uint32_t flips, uint32_t clips) noexcept nogil:
    cdef BufferLayout layout = buffer_layout(chip)
    # A screen with more rows than the bands can cover has bands twice as tall.
    cdef int32_t band_shift = LEAST_BAND_SHIFT + (layout.distance > (BANDS << LEAST_BAND_SHIFT) * layout.stride)
    cdef Target target = Target(
        color, buffer_named(chip, r.BUFFER_AUX), layout.stride, 0, 1, 0, MAX_STRIDE, 0, FARTHEST, band_shift
    )
    if flips:
        target.y_origin, target.y_direction = layout.y_origin, -1
        target.top, target.bottom = -FARTHEST, target.y_origin + 1
    if clips:
        target.left = screen_coordinate(chip, r.CLIP_LEFT_RIGHT, r.CLIP_LEFT_RIGHT_LEFT)
        target.right = screen_coordinate(chip, r.CLIP_LEFT_RIGHT, r.CLIP_LEFT_RIGHT_RIGHT)
        target.top = screen_coordinate(chip, r.CLIP_LOW_HIGH, r.CLIP_LOW_HIGH_LOW)
        target.bottom = min(target.bottom, screen_coordinate(chip, r.CLIP_LOW_HIGH, r.CLIP_LOW_HIGH_HIGH))
    return target


cdef inline (int32_t, int32_t) banded_range(const Chip* chip, const Target* target) noexcept nogil:
    """The range of y whose rows exist whole in the target's buffers, and share no word with any other row."""
    cdef int32_t words = buffer_layout(chip).distance
    if target.color != NULL:
        words = min(words, words_from(chip, target.color))
    if target.aux != NULL:
        words = min(words, words_from(chip, target.aux))
    cdef int32_t rows = min(words // target.stride, <int32_t>BANDS << target.band_shift) if target.stride else 0
    if target.y_direction > 0:
        return 0, rows
    return target.y_origin + 1 - rows, target.y_origin + 1
