# cython: infer_types=True
# A texture decoded to ARGB8888, so that one sampler serves every format.
#
# It is stored column by column. Filtering mixes left with right first, and can then do so for the upper and the lower
# texel at once. All levels share one stride and lie side by side, each inside a border of one texel that wraps or
# clamps.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from chip.chroma cimport chroma_range, clear_matching_texels
from chip.color_range cimport ColorRange, RangeLanes, in_lanes, including_texels, whole_range
from chip.texel_formats cimport NCC_WORDS, PALETTE_WORDS, decode_texels, expand_ncc, is_grey, uses_ncc, uses_palette
from chip.texture_memory cimport PAGE_SHIFT, Level, TextureMemory, changed_pages, level_shape, locate_level
from fields cimport field
from pixels.pipeline cimport WRAP, Sampler
from pixels.addressing cimport first_column
cimport register_map as r
from vector.lanes cimport copy_transposed, void_noinline


cdef enum:
    # Rows are decoded in strips, so that each column is written a cache line at a time. Thinner ones fit a change
    # better.
    STRIP_ROWS = 16
    CHANGED_STRIP_ROWS = 4
    STRIP_TEXELS = STRIP_ROWS * 256


# What a TMU is asked to sample.
cdef struct TextureSource:
    const uint32_t* registers
    const uint32_t* palette
    const TextureMemory* memory
    const Sampler* sampler
    int texel_format
    int32_t first_level
    int32_t last_level
    bint keeps_indices  # Leave the palette to the sampler.


cdef inline uint32_t mode_of(const TextureSource* source) noexcept nogil:
    return source.registers[r.TEXTURE_MODE >> 2]


cdef inline uint32_t chroma_limits(const TextureSource* source) noexcept nogil:
    """texChromaRange, or 0 if it is not enabled."""
    cdef uint32_t limits = source.registers[r.TEX_CHROMA_RANGE >> 2]
    return limits if limits & r.TEX_CHROMA_RANGE_ENABLE else 0


cdef inline uint32_t chroma_key(const TextureSource* source) noexcept nogil:
    return source.registers[r.TEX_CHROMA_KEY >> 2] if chroma_limits(source) else 0


cdef inline int table_words(const TextureSource* source) noexcept nogil:
    return PALETTE_WORDS * uses_palette(source.texel_format) + NCC_WORDS * uses_ncc(source.texel_format)


cdef inline const uint32_t* table_of(const TextureSource* source) noexcept nogil:
    if uses_palette(source.texel_format):
        return source.palette
    return source.registers + (r.NCC_TABLE0 >> 2) + NCC_WORDS * field(mode_of(source), r.TEXTURE_MODE_NCC_TABLE)


cdef inline int32_t stride_of(const TextureSource* source) noexcept nogil:
    return level_shape(source.registers, source.first_level).height + 2


cdef inline int32_t column_of_level(const TextureSource* source, int level) noexcept nogil:
    """A level's left border, counted from the smallest level's."""
    cdef int32_t width = level_shape(source.registers, 0).width, last = source.last_level
    return first_column(width, level, last) - first_column(width, last, last)


cdef inline uint32_t texel_words(const TextureSource* source) noexcept nogil:
    cdef Level largest = level_shape(source.registers, source.first_level)
    cdef int32_t columns = column_of_level(source, source.first_level) + largest.width + 2
    # Point sampling reads a neighbour that it does not use.
    return stride_of(source) * columns + 1


cdef inline bint is_sampled(const TextureSource* source, int level) noexcept nogil:
    return level == source.last_level or not (level ^ source.sampler.odd) & source.sampler.takes_one_parity


cdef struct Changes:
    uint32_t changed_pages
    uint32_t pages


cdef inline Changes changes_since(const TextureSource* source, uint64_t since) noexcept nogil:
    cdef Changes changes = Changes(0, 0)
    cdef uint32_t size
    if since == source.memory.clock:
        return changes
    for n in range(source.first_level, source.last_level + 1):
        if is_sampled(source, n):
            level = locate_level(source.memory, source.registers, n)
            size = level.texel_bytes * level.width * level.height
            changes.changed_pages += changed_pages(source.memory, level.start, size, since)
            changes.pages += 1 + (size - 1 >> PAGE_SHIFT)
    return changes


cdef inline const uint8_t* unwrapped(
    const TextureMemory* memory, uint32_t start, uint32_t size, uint8_t* scratch
) noexcept nogil:
    start &= memory.size - 1
    if start + size <= memory.size:
        return memory.data + start
    for i in range(size):
        scratch[i] = memory.data[(start + i) & (memory.size - 1)]
    return scratch


cdef inline void store_as_columns(
    const uint32_t* rows, Py_ssize_t width, Py_ssize_t height, uint32_t* columns, Py_ssize_t stride
) noexcept nogil:
    """The sizes are powers of two."""
    if width < 4 or height < 4:
        for x in range(width):
            for y in range(height):
                columns[x * stride + y] = rows[y * width + x]
        return
    for x in range(0, width, 4):
        for y in range(0, height, 4):
            copy_transposed(columns + x * stride + y, stride, rows + y * width + x, width)


cdef inline void copy_row(uint32_t* corner, Level level, Py_ssize_t stride, int32_t row, int32_t to) noexcept nogil:
    for x in range(1, level.width + 1):
        corner[x * stride + to] = corner[x * stride + row]


cdef inline void decode_level(
    const TextureSource* source, int n, const uint32_t* colors, uint32_t* texels, const uint64_t* changed_since,
    RangeLanes* bounds,
) noexcept nogil:
    cdef Level level = locate_level(source.memory, source.registers, n)
    cdef Py_ssize_t stride = stride_of(source), width = level.width, height = level.height
    cdef Py_ssize_t rows = min(height, <Py_ssize_t>(STRIP_ROWS if changed_since == NULL else CHANGED_STRIP_ROWS))
    cdef uint32_t row_bytes = level.texel_bytes * width, start
    cdef uint32_t* corner = texels + column_of_level(source, n) * stride
    cdef bint clamps_s = source.sampler.s.mode != WRAP, clamps_t = source.sampler.t.mode != WRAP
    cdef uint8_t scratch[2 * STRIP_TEXELS]
    cdef uint32_t strip[STRIP_TEXELS]
    for number in range(height // rows):
        top = number * rows
        start = level.start + top * row_bytes
        if changed_since != NULL and not changed_pages(source.memory, start, rows * row_bytes, changed_since[0]):
            continue
        stored = unwrapped(source.memory, start, rows * row_bytes, scratch)
        decode_texels(source.texel_format, stored, rows * width, colors, strip)
        if chroma_limits(source):
            clear_matching_texels(strip, rows * width, chroma_range(chroma_key(source), chroma_limits(source)))
        bounds[0] = including_texels(bounds[0], strip, rows * width)
        store_as_columns(strip, width, rows, corner + stride + 1 + top, stride)
        if top == 0:
            copy_row(corner, level, stride, 1, 0 if clamps_t else height + 1)
        if top + rows == height:
            copy_row(corner, level, stride, height, height + 1 if clamps_t else 0)
    memcpy(corner, corner + (1 if clamps_s else width) * stride, 4 * (height + 2))
    memcpy(corner + (width + 1) * stride, corner + (width if clamps_s else 1) * stride, 4 * (height + 2))


cdef inline void_noinline decode(
    const TextureSource* source, uint32_t* texels, const uint64_t* changed_since, ColorRange* bounds
) noexcept nogil:
    """Decode the strips that changed since a time on the memory's clock, or all of them if that is null.

    `bounds` grows to include them.
    """
    cdef uint32_t colors[PALETTE_WORDS]
    cdef RangeLanes lanes = in_lanes(bounds[0])
    if uses_ncc(source.texel_format):
        expand_ncc(table_of(source), colors)
    elif uses_palette(source.texel_format):
        for index in range(<int>PALETTE_WORDS):
            colors[index] = index if source.keeps_indices else source.palette[index]
    for level in range(source.first_level, source.last_level + 1):
        if is_sampled(source, level):
            decode_level(source, level, colors, texels, changed_since, &lanes)
    bounds[0] = whole_range(lanes, is_grey(source.texel_format))
