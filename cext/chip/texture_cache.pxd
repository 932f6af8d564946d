# cython: infer_types=True
# Keeps decoded textures, and knows when they are out of date.
#
# Drawing threads read only these copies, so a download waits for nobody. A copy is brought up to date, row by row, when
# it is next asked for.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from chip.decoded_texture cimport (
    TextureSource, chroma_key, chroma_limits, decode, has_source_changed, table_of, table_words, texel_words
)
from chip.scheduler cimport Scheduler, draw_through, finish
from pixels.pipeline cimport WRAP
cimport register_map as r


cdef enum:
    SET_BITS = 10
    WAYS = 8

    # A texture that has met this many palettes is not decoded for another until it is asked for with that one so many
    # times running. Until then the sampler looks colours up itself, which costs more for each pixel but nothing ahead.
    FREE_PALETTES = 4
    SETTLED = 8


cdef struct TextureKey:
    uint32_t bases[4]
    uint32_t mode
    uint32_t shape
    uint32_t chroma_key
    uint32_t chroma_limits
    int32_t first_level
    int32_t last_level
    bint keeps_indices


cdef struct CachedTexture:
    TextureKey key
    uint32_t capacity  # In words. 0 for an empty place.
    uint32_t* table  # The palette or NCC table that it was last asked for with. The texels follow.
    uint32_t times_running
    uint64_t decoded_at  # By the memory's clock.
    uint64_t asked_at  # By the cache's.
    uint64_t parcels_needed  # How many parcels must be drawn before its texels may change.


cdef struct TextureCache:
    CachedTexture sets[1 << SET_BITS][WAYS]
    uint32_t* pool
    Py_ssize_t pool_words
    Py_ssize_t used_words
    uint64_t clock


cdef inline void empty_cache(TextureCache* cache) noexcept nogil:
    if cache.used_words:
        memset(cache.sets, 0, sizeof(cache.sets))
        cache.used_words = 0


cdef inline TextureKey key_of(const TextureSource* source) noexcept nogil:
    cdef TextureKey key
    cdef uint32_t t_lod = source.registers[r.T_LOD >> 2]
    for n in range(4):
        key.bases[n] = source.registers[(r.TEX_BASE >> 2) + (n if t_lod & r.T_LOD_MULTIBASE else 0)]
    cdef uint32_t borders = (source.sampler.s.mode != WRAP) | (source.sampler.t.mode != WRAP) << 1
    key.mode = source.texel_format << 8 | borders << 6 | source.sampler.takes_one_parity
    key.chroma_key, key.chroma_limits = chroma_key(source), chroma_limits(source)
    key.shape = t_lod & (r.T_LOD_ODD | r.T_LOD_SPLIT | r.T_LOD_S_IS_WIDER | r.T_LOD_ASPECT)
    key.first_level, key.last_level, key.keeps_indices = source.first_level, source.last_level, source.keeps_indices
    return key


cdef inline CachedTexture* set_for(TextureCache* cache, const TextureKey* key) noexcept nogil:
    cdef uint32_t mixed = (key.bases[0] + 3 * key.bases[3] + (key.first_level << 24) + (key.mode << 14)) * 0x61C88647
    return cache.sets[mixed >> (32 - SET_BITS)]


cdef inline uint32_t* texels_of(const CachedTexture* texture, const TextureSource* source) noexcept nogil:
    return texture.table + table_words(source)


cdef inline bint has_table(const CachedTexture* texture, const TextureSource* source) noexcept nogil:
    return not memcmp(texture.table, table_of(source), 4 * table_words(source))


cdef inline CachedTexture* find(TextureCache* cache, const TextureSource* source, int* other_tables) noexcept nogil:
    cdef TextureKey key = key_of(source)
    cdef CachedTexture* ways = set_for(cache, &key)
    for way in range(WAYS):
        if ways[way].capacity and not memcmp(&ways[way].key, &key, sizeof(key)):
            if source.keeps_indices or has_table(&ways[way], source):
                return &ways[way]
            other_tables[0] += 1
    return NULL


cdef inline void await_last_use(const CachedTexture* texture, Scheduler* scheduler) noexcept nogil:
    if texture.parcels_needed:
        draw_through(scheduler, texture.parcels_needed - 1)


cdef inline CachedTexture* add(TextureCache* cache, const TextureSource* source, Scheduler* scheduler) noexcept nogil:
    """Decode a texture in place of the one in its set that was asked for longest ago."""
    cdef TextureKey key = key_of(source)
    cdef CachedTexture* ways = set_for(cache, &key)
    cdef CachedTexture* texture = ways
    cdef uint32_t words = table_words(source) + texel_words(source)
    for way in range(WAYS):
        if ways[way].asked_at < texture.asked_at:
            texture = &ways[way]
    if words <= texture.capacity:
        await_last_use(texture, scheduler)
    else:
        if cache.used_words + words > cache.pool_words:
            finish(scheduler)
            empty_cache(cache)
        texture.table, texture.capacity = cache.pool + cache.used_words, words
        cache.used_words += words
    texture.key, texture.parcels_needed, texture.times_running, texture.decoded_at = key, 0, 0, source.memory.clock
    memcpy(texture.table, table_of(source), 4 * table_words(source))
    decode(source, texels_of(texture, source), NULL)
    return texture


cdef inline bint has_settled(CachedTexture* with_indices, const TextureSource* source) noexcept nogil:
    """Notes that it is asked for with this palette."""
    if has_table(with_indices, source):
        with_indices.times_running += 1
    else:
        with_indices.times_running = 0
        memcpy(with_indices.table, table_of(source), 4 * table_words(source))
    return with_indices.times_running >= SETTLED


cdef inline bint can_keep_indices(const TextureSource* source) noexcept nogil:
    """The sampler's own look-up takes only a colour from the palette, and tests no chroma range."""
    return source.texel_format in (r.TEXEL_FORMAT_P8, r.TEXEL_FORMAT_AP88) and not chroma_limits(source)


cdef inline CachedTexture* best_texture(
    TextureCache* cache, TextureSource* source, Scheduler* scheduler
) noexcept nogil:
    """An up-to-date copy. Sets `source.keeps_indices` to say of which kind."""
    cdef int other_tables = 0
    cdef CachedTexture* texture = find(cache, source, &other_tables)
    if texture == NULL and other_tables >= FREE_PALETTES and can_keep_indices(source):
        source.keeps_indices = True
        texture = find(cache, source, &other_tables)
        if texture != NULL and has_settled(texture, source):
            source.keeps_indices = False
            texture = NULL
    if texture == NULL:
        texture = add(cache, source, scheduler)
    elif has_source_changed(source, texture.decoded_at):
        await_last_use(texture, scheduler)
        decode(source, texels_of(texture, source), &texture.decoded_at)
    cache.clock += 1
    texture.asked_at, texture.decoded_at = cache.clock, source.memory.clock
    return texture
