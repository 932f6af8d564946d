# cython: infer_types=True
# Where buffers and pixels lie in frame-buffer memory (chip reference, section 4).

from libc.stdint cimport int32_t, uint16_t, uint32_t

from chip.parcel cimport BANDED_ROWS
from chip.state cimport Chip, fbi
from fields cimport field
from pixels.pipeline cimport Target
from register_map cimport (
    BUFFER_AUX, BUFFER_BACK, BUFFER_FRONT, CLIP_LEFT_RIGHT, CLIP_LEFT_RIGHT_LEFT, CLIP_LEFT_RIGHT_RIGHT, CLIP_LOW_HIGH,
    CLIP_LOW_HIGH_HIGH, CLIP_LOW_HIGH_LOW, FBI_INIT1, FBI_INIT1_STRIDE, FBI_INIT2, FBI_INIT2_BUFFER_PAGES,
    FBI_INIT2_TRIPLE_BUFFER, FBI_INIT3, FBI_INIT3_Y_ORIGIN
)


cdef enum:
    # No coordinate is further from 0.
    FARTHEST = 2049


cdef inline int32_t buffer_distance(const Chip* chip) noexcept nogil:
    return 2048 * field(fbi(chip, FBI_INIT2), FBI_INIT2_BUFFER_PAGES)


cdef inline int32_t row_stride(const Chip* chip) noexcept nogil:
    return 64 * field(fbi(chip, FBI_INIT1), FBI_INIT1_STRIDE)


cdef inline uint16_t* buffer_named(const Chip* chip, int name) noexcept nogil:
    """Null for a buffer that has no pixel."""
    cdef int number = 2
    if name == BUFFER_FRONT:
        number = chip.registers.front
    elif name == BUFFER_BACK:
        number = chip.registers.back
    elif name != BUFFER_AUX or fbi(chip, FBI_INIT2) & FBI_INIT2_TRIPLE_BUFFER:
        return NULL
    cdef int32_t start = number * buffer_distance(chip)
    return chip.frame_memory + start if start < chip.frame_words else NULL


cdef inline uint16_t* color_buffer_named(const Chip* chip, int name) noexcept nogil:
    return buffer_named(chip, name) if name < BUFFER_AUX else NULL


cdef inline int32_t words_from(const Chip* chip, const uint16_t* buffer) noexcept nogil:
    return chip.frame_memory + chip.frame_words - buffer if buffer != NULL else 0


cdef inline int32_t end_of_row(
    const Chip* chip, const Target* target, const uint16_t* buffer, int32_t y
) noexcept nogil:
    """The first x at which a row's pixels no longer exist."""
    return words_from(chip, buffer) - (target.y_origin + target.y_direction * y) * target.stride


cdef inline Target target_in(const Chip* chip, uint16_t* color, uint32_t flips, uint32_t clips) noexcept nogil:
    cdef Target target = Target(color, buffer_named(chip, BUFFER_AUX), row_stride(chip), 0, 1, 0, FARTHEST, 0, FARTHEST)
    if flips:
        target.y_origin, target.y_direction = field(fbi(chip, FBI_INIT3), FBI_INIT3_Y_ORIGIN), -1
        target.top, target.bottom = -FARTHEST, target.y_origin + 1
    if clips:
        target.left = field(fbi(chip, CLIP_LEFT_RIGHT), CLIP_LEFT_RIGHT_LEFT)
        target.right = field(fbi(chip, CLIP_LEFT_RIGHT), CLIP_LEFT_RIGHT_RIGHT)
        target.top = field(fbi(chip, CLIP_LOW_HIGH), CLIP_LOW_HIGH_LOW)
        target.bottom = min(target.bottom, <int32_t>field(fbi(chip, CLIP_LOW_HIGH), CLIP_LOW_HIGH_HIGH))
    return target


cdef inline (int32_t, int32_t) banded_range(const Chip* chip, const Target* target) noexcept nogil:
    """The range of y whose rows exist whole in the target's buffers, and share no word with any other row."""
    cdef int32_t words = buffer_distance(chip)
    if target.color != NULL:
        words = min(words, words_from(chip, target.color))
    if target.aux != NULL:
        words = min(words, words_from(chip, target.aux))
    cdef int32_t rows = min(words // target.stride, <int32_t>BANDED_ROWS) if target.stride else 0
    if target.y_direction > 0:
        return 0, rows
    return target.y_origin + 1 - rows, target.y_origin + 1
