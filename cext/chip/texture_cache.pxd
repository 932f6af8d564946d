# cython: infer_types=True
# Textures decoded to ARGB8888, so that one sampler serves every format.
#
# All levels share one stride and lie one below another, each inside a border of one texel that wraps or clamps.
# Drawing threads read only these copies, so a download waits for nobody. A copy is brought up to date, row by row, when
# it is next asked for.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from chip.scheduler cimport Scheduler, draw_through, finish
from chip.texel_formats cimport NCC_WORDS, PALETTE_WORDS, decode_row, expand_ncc, uses_ncc, uses_palette
from chip.texture_memory cimport Level, TextureMemory, has_changed, is_stored, level_shape, locate_level
from fields cimport field
from pixels.sampler cimport first_row
from register_map cimport (
    NCC_TABLE0, T_LOD, T_LOD_ASPECT, T_LOD_MULTIBASE, T_LOD_ODD, T_LOD_S_IS_WIDER, T_LOD_SPLIT, TEX_BASE, TEXTURE_MODE,
    TEXTURE_MODE_CLAMP_S, TEXTURE_MODE_CLAMP_T, TEXTURE_MODE_FORMAT, TEXTURE_MODE_NCC_TABLE
)


cdef enum:
    SET_BITS = 10
    # A texture may be in use with this many palettes at once.
    WAYS = 8
    # Twice what a memory full of one-byte textures decodes to. Only what is used becomes resident.
    POOL_WORDS = 12 << 20


cdef struct TextureKey:
    uint32_t bases[4]
    uint32_t mode
    uint32_t shape
    int32_t first_level
    int32_t last_level


cdef struct CachedTexture:
    TextureKey key
    uint32_t* table  # The palette or NCC table that it was decoded with. The texels follow.
    uint32_t capacity
    int32_t stride
    uint64_t decoded_at  # By the memory's clock.
    uint64_t asked_at  # By the cache's.
    uint64_t parcels_needed  # How many parcels must be drawn before it may change.


cdef struct TextureCache:
    CachedTexture sets[1 << SET_BITS][WAYS]
    uint32_t* pool
    Py_ssize_t used_words
    uint64_t clock


# What a TMU is asked to sample.
cdef struct TextureSource:
    const uint32_t* registers
    const uint32_t* palette
    const TextureMemory* memory
    int32_t first_level
    int32_t last_level


cdef inline void empty_cache(TextureCache* cache) noexcept nogil:
    if cache.used_words:
        memset(cache.sets, 0, sizeof(cache.sets))
        cache.used_words = 0


cdef inline TextureKey key_of(const TextureSource* source) noexcept nogil:
    cdef TextureKey key
    cdef uint32_t t_lod = source.registers[T_LOD >> 2]
    for n in range(4):
        key.bases[n] = source.registers[(TEX_BASE >> 2) + (n if t_lod & T_LOD_MULTIBASE else 0)]
    key.mode = source.registers[TEXTURE_MODE >> 2] & (TEXTURE_MODE_FORMAT | TEXTURE_MODE_CLAMP_S | TEXTURE_MODE_CLAMP_T)
    key.shape = t_lod & (T_LOD_ODD | T_LOD_SPLIT | T_LOD_S_IS_WIDER | T_LOD_ASPECT)
    key.first_level, key.last_level = source.first_level, source.last_level
    return key


cdef inline int format_of(const TextureSource* source) noexcept nogil:
    return field(source.registers[TEXTURE_MODE >> 2], TEXTURE_MODE_FORMAT)


cdef inline int table_words(const TextureSource* source) noexcept nogil:
    return PALETTE_WORDS * uses_palette(format_of(source)) + NCC_WORDS * uses_ncc(format_of(source))


cdef inline const uint32_t* table_of(const TextureSource* source) noexcept nogil:
    if uses_palette(format_of(source)):
        return source.palette
    cdef int number = field(source.registers[TEXTURE_MODE >> 2], TEXTURE_MODE_NCC_TABLE)
    return source.registers + (NCC_TABLE0 >> 2) + NCC_WORDS * number


cdef inline int32_t row_of_level(const TextureSource* source, int level) noexcept nogil:
    """A level's upper border, counted from the smallest level's."""
    cdef int32_t height = level_shape(source.registers, 0).height
    return first_row(height, level, source.last_level) - first_row(height, source.last_level, source.last_level)


cdef inline uint32_t* texels_of(const CachedTexture* texture, const TextureSource* source) noexcept nogil:
    return texture.table + table_words(source)


cdef inline bint is_sampled(const TextureSource* source, int level) noexcept nogil:
    return level == source.last_level or is_stored(source.registers[T_LOD >> 2], level)


cdef inline const uint8_t* unwrapped(const TextureMemory* memory, uint32_t start, uint32_t size, uint8_t* spare) noexcept nogil:
    start &= memory.size - 1
    if start + size <= memory.size:
        return memory.data + start
    for i in range(size):
        spare[i] = memory.data[(start + i) & (memory.size - 1)]
    return spare


cdef inline void decode_level(
    CachedTexture* texture, const TextureSource* source, int n, const uint32_t* colors, bint only_changes
) noexcept nogil:
    cdef Level level = locate_level(source.registers, n)
    cdef uint32_t row_bytes = level.texel_bytes * level.width, start
    cdef Py_ssize_t stride = texture.stride, width = level.width, height = level.height
    cdef uint32_t* top = texels_of(texture, source) + row_of_level(source, n) * stride
    cdef bint clamps_s = texture.key.mode & TEXTURE_MODE_CLAMP_S, clamps_t = texture.key.mode & TEXTURE_MODE_CLAMP_T
    cdef uint8_t spare[512]
    for j in range(height):
        start = level.start + j * row_bytes
        if only_changes and not has_changed(source.memory, start, row_bytes, texture.decoded_at):
            continue
        row = top + (1 + j) * stride
        decode_row(format_of(source), unwrapped(source.memory, start, row_bytes, spare), width, colors, row + 1)
        row[0], row[width + 1] = row[1 if clamps_s else width], row[width if clamps_s else 1]
    memcpy(top, top + (1 if clamps_t else height) * stride, 4 * (width + 2))
    memcpy(top + (height + 1) * stride, top + (height if clamps_t else 1) * stride, 4 * (width + 2))


cdef inline void decode(CachedTexture* texture, const TextureSource* source, bint only_changes) noexcept nogil:
    cdef uint32_t expanded[PALETTE_WORDS]
    cdef const uint32_t* colors = texture.table
    if uses_ncc(format_of(source)):
        expand_ncc(texture.table, expanded)
        colors = expanded
    for level in range(source.first_level, source.last_level + 1):
        if is_sampled(source, level):
            decode_level(texture, source, level, colors, only_changes)


cdef inline bint is_stale(const CachedTexture* texture, const TextureSource* source) noexcept nogil:
    if texture.decoded_at == source.memory.clock:
        return False
    for n in range(source.first_level, source.last_level + 1):
        if is_sampled(source, n):
            level = locate_level(source.registers, n)
            if has_changed(source.memory, level.start, level.texel_bytes * level.width * level.height, texture.decoded_at):
                return True
    return False


cdef inline void await_last_use(const CachedTexture* texture, Scheduler* scheduler) noexcept nogil:
    if texture.parcels_needed:
        draw_through(scheduler, texture.parcels_needed - 1)


cdef inline void replace(
    TextureCache* cache, CachedTexture* texture, const TextureSource* source, Scheduler* scheduler
) noexcept nogil:
    cdef Level largest = level_shape(source.registers, source.first_level)
    cdef int32_t stride = largest.width + 2
    cdef uint32_t words = table_words(source) + stride * (row_of_level(source, source.first_level) + largest.height + 2)
    words += 1  # Point sampling reads a neighbour that it does not use.
    if words <= texture.capacity:
        await_last_use(texture, scheduler)
    else:
        if cache.used_words + words > POOL_WORDS:
            finish(scheduler)
            empty_cache(cache)
        texture.table, texture.capacity = cache.pool + cache.used_words, words
        cache.used_words += words
    texture.key, texture.stride, texture.parcels_needed = key_of(source), stride, 0
    memcpy(texture.table, table_of(source), 4 * table_words(source))
    decode(texture, source, False)


cdef inline CachedTexture* decoded_texture(
    TextureCache* cache, const TextureSource* source, Scheduler* scheduler
) noexcept nogil:
    cdef TextureKey key = key_of(source)
    cdef uint32_t mixed = (key.bases[0] + key.bases[3] * 3 + (key.first_level << 24) + (key.mode << 14)) * 0x61C88647
    cdef CachedTexture* ways = cache.sets[mixed >> (32 - SET_BITS)]
    cdef CachedTexture* texture = ways
    for way in range(WAYS):
        if (
            ways[way].capacity
            and not memcmp(&ways[way].key, &key, sizeof(key))
            and not memcmp(ways[way].table, table_of(source), 4 * table_words(source))
        ):
            texture = &ways[way]
            if is_stale(texture, source):
                await_last_use(texture, scheduler)
                decode(texture, source, True)
            break
        if ways[way].asked_at < texture.asked_at:
            texture = &ways[way]
    else:
        replace(cache, texture, source, scheduler)
    cache.clock += 1
    texture.asked_at, texture.decoded_at = cache.clock, source.memory.clock
    return texture
