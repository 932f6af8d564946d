# cython: infer_types=True
# A TMU's memory: where levels lie in it (chip reference, 7.2), and downloads (section 10).

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from fields cimport field
from register_map cimport (
    TEXTURE_MODE, TEXTURE_MODE_FORMAT, TEXTURE_MODE_PACKED_DOWNLOADS, TEX_BASE, TEX_BASE_ADDRESS, T_LOD, T_LOD_ASPECT,
    T_LOD_MULTIBASE, T_LOD_ODD, T_LOD_REVERSE_BYTES, T_LOD_SPLIT, T_LOD_SWAP_HALVES, T_LOD_S_IS_WIDER
)
from chip.words cimport swizzled, word_at


cdef enum:
    LEVELS = 9
    PAGE_SHIFT = 9
    MAX_PAGES = (16 << 20) >> PAGE_SHIFT
    # A download's address holds the row from this bit up.
    ROW_SHIFT = 9


cdef struct TextureMemory:
    uint8_t* data
    uint32_t size
    int32_t least_side  # A level is padded to this many texels each way.

    # The clock ticks at each change, and each page keeps the time of its last.
    uint64_t clock
    uint64_t changed_at[MAX_PAGES]


cdef struct Level:
    uint32_t start
    int32_t width
    int32_t height
    int32_t texel_bytes


cdef inline bint is_stored(uint32_t t_lod, int level) noexcept nogil:
    return not t_lod & T_LOD_SPLIT or level & 1 == <int>field(t_lod, T_LOD_ODD)


cdef inline Level level_shape(const uint32_t* registers, int n) noexcept nogil:
    cdef uint32_t t_lod = registers[T_LOD >> 2]
    cdef int32_t long_side = 256 >> n, short_side = max(1, long_side >> field(t_lod, T_LOD_ASPECT))
    cdef int32_t texel_bytes = 1 + (field(registers[TEXTURE_MODE >> 2], TEXTURE_MODE_FORMAT) >> 3)
    if t_lod & T_LOD_S_IS_WIDER:
        return Level(0, long_side, short_side, texel_bytes)
    return Level(0, short_side, long_side, texel_bytes)


cdef inline Level locate_level(const TextureMemory* memory, const uint32_t* registers, int n) noexcept nogil:
    cdef uint32_t t_lod = registers[T_LOD >> 2]
    cdef int base = min(n, 3) if t_lod & T_LOD_MULTIBASE else 0
    cdef Level level = level_shape(registers, n)
    level.start = 8 * field(registers[(TEX_BASE >> 2) + base], TEX_BASE_ADDRESS)
    for larger in range(n):
        if is_stored(t_lod, larger):
            shape = level_shape(registers, larger)
            texels = max(shape.width, memory.least_side) * max(shape.height, memory.least_side)
            level.start += shape.texel_bytes * texels
    return level


cdef inline uint32_t changed_pages(
    const TextureMemory* memory, uint32_t start, uint32_t size, uint64_t since
) noexcept nogil:
    cdef uint32_t page_mask = (memory.size >> PAGE_SHIFT) - 1, count = 0
    for page in range(start >> PAGE_SHIFT, ((start + size - 1) >> PAGE_SHIFT) + 1):
        count += memory.changed_at[page & page_mask] > since
    return count


cdef inline void store_bytes(TextureMemory* memory, uint32_t address, const void* data, uint32_t size) noexcept nogil:
    """Store at most a page. Programs often download what is there already, which leaves decoded copies valid."""
    address &= memory.size - 1
    cdef uint32_t before_end = min(size, memory.size - address)
    if memcmp(memory.data + address, data, before_end):
        memcpy(memory.data + address, data, before_end)
        memory.clock += 1
        memory.changed_at[address >> PAGE_SHIFT] = memory.clock
        memory.changed_at[(address + before_end - 1) >> PAGE_SHIFT] = memory.clock
    if size > before_end:
        store_bytes(memory, 0, <const uint8_t*>data + before_end, size - before_end)


cdef inline bint is_stored_as_sent(const uint32_t* registers, Level level) noexcept nogil:
    cdef bint is_spread = level.texel_bytes == 1 and not registers[TEXTURE_MODE >> 2] & TEXTURE_MODE_PACKED_DOWNLOADS
    return not (is_spread or registers[T_LOD >> 2] & (T_LOD_REVERSE_BYTES | T_LOD_SWAP_HALVES))


cdef inline bint download_whole_rows(
    TextureMemory* memory, const uint32_t* registers, Level level, uint32_t address, const void* words,
    Py_ssize_t row_words, Py_ssize_t rows,
) noexcept nogil:
    """Store rows that follow one another in memory as one run. False, with nothing stored, if these do not."""
    cdef Py_ssize_t row_bytes = level.texel_bytes * level.width, first_row = address >> ROW_SHIFT & 255
    cdef Py_ssize_t size = rows * row_bytes, page = 1 << PAGE_SHIFT, done = 0
    cdef uint32_t start = level.start + first_row * row_bytes
    if 4 * row_words != row_bytes or address & (1 << ROW_SHIFT) - 1 or first_row + rows > 256:
        return False
    if not is_stored_as_sent(registers, level):
        return False
    while done < size:
        store_bytes(memory, start + done, <const uint8_t*>words + done, min(page, size - done))
        done += page
    return True


cdef inline void download(
    TextureMemory* memory, const uint32_t* registers, Level level, uint32_t address, const void* words, Py_ssize_t count
) noexcept nogil:
    """Store words that have rising addresses within one row's part of the window."""
    cdef uint32_t t_lod = registers[T_LOD >> 2], column, word
    cdef uint32_t row_bytes = level.texel_bytes * level.width
    cdef uint32_t row_start = level.start + (address >> ROW_SHIFT & 255) * row_bytes
    cdef bint is_packed = registers[TEXTURE_MODE >> 2] & TEXTURE_MODE_PACKED_DOWNLOADS != 0
    cdef uint32_t columns = 512 if level.texel_bytes == 2 else 256
    cdef bint is_spread = level.texel_bytes == 1 and not is_packed

    column = address & (columns - 1)
    if row_bytes >= 4 and is_stored_as_sent(registers, level) and column + 4 * count <= columns:
        store_bytes(memory, row_start + column, words, 4 * count)
        return
    for n in range(count):
        column = ((address + 4 * n) >> is_spread) & (columns - 4)
        word = swizzled(word_at(words, n), t_lod & T_LOD_REVERSE_BYTES, t_lod & T_LOD_SWAP_HALVES)
        store_bytes(memory, row_start + column, &word, min(<uint32_t>4, row_bytes))
