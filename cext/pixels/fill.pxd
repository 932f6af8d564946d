# cython: infer_types=True
# fastfillCMD's rectangle (chip reference, 8.1).

from libc.stdint cimport int32_t, uint16_t

from pixels.pipeline cimport Target
from vector.lanes cimport splat_u16, store, u16x8


cdef struct Fill:
    # The colour from the left edge on, for each y mod 4.
    u16x8 colors[4]
    Target target  # A buffer that is not filled is null.
    uint16_t aux_value

    # The words from the start of each buffer to the end of memory.
    int32_t color_words
    int32_t aux_words


cdef inline void fill_span(uint16_t* row, int32_t left, int32_t right, u16x8 pattern) noexcept nogil:
    cdef int32_t x = left
    while x + 32 <= right:
        for part in range(4):
            store(row + x + 8 * part, pattern)
        x += 32
    while x < right:
        row[x] = pattern[(x - left) & 7]
        x += 1


cdef inline void fill_rows(const Fill* fill, int32_t top, int32_t bottom) noexcept nogil:
    cdef Target target = fill.target
    cdef int32_t word
    aux = splat_u16(fill.aux_value)
    for y in range(top, bottom):
        word = (target.y_origin + target.y_direction * y) * target.stride
        if target.color != NULL:
            fill_span(target.color + word, target.left, min(target.right, fill.color_words - word), fill.colors[y & 3])
        if target.aux != NULL:
            fill_span(target.aux + word, target.left, min(target.right, fill.aux_words - word), aux)
