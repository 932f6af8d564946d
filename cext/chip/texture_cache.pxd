# cython: infer_types=True
# Keeps decoded textures, and knows when they are out of date.
#
# Drawing threads read only these copies, so a download never waits for them. A copy is brought up to date, row by row,
# when it is next asked for.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from chip.color_range cimport ColorRange, no_color
from chip.decoded_texture cimport (
    TextureSource, chroma_key, chroma_limits, decode, has_source_changed, table_of, table_words, texel_words
)
from chip.scheduler cimport Scheduler, draw_through, finish
from pixels.pipeline cimport WRAP
from red_zones cimport RED_ZONE_BYTES, allow, forbid
cimport register_map as r


cdef enum:
    SET_BITS = 10
    WAYS = 8

    # A texture that has met this many palettes is not decoded for another until it is asked for with that one so many
    # times in a row. Until then the sampler looks colours up itself, which costs more for each pixel but nothing in
    # advance.
    FREE_PALETTES = 4
    STABLE_USES = 8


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
    uint32_t stable_uses
    ColorRange bounds  # Every texel lies within them.
    uint64_t decoded_at  # This is a time on the memory's clock.
    uint64_t used_at  # This is a time on the cache's clock.
    uint64_t buffers_needed  # How many command buffers must be drawn before its texels may change.


cdef struct TextureCache:
    CachedTexture sets[1 << SET_BITS][WAYS]
    uint32_t* pool
    Py_ssize_t pool_words
    Py_ssize_t used_words
    uint64_t clock


cdef inline void empty_cache(TextureCache* cache) noexcept nogil:
    if cache.used_words:
        memset(cache.sets, 0, sizeof(cache.sets))
        forbid(cache.pool, 4 * cache.used_words)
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


cdef inline void wait_for_last_use(const CachedTexture* texture, Scheduler* scheduler) noexcept nogil:
    if texture.buffers_needed:
        draw_through(scheduler, texture.buffers_needed - 1)


cdef inline CachedTexture* add(TextureCache* cache, const TextureSource* source, Scheduler* scheduler) noexcept nogil:
    """Decode a texture in place of the one in its set that was asked for longest ago."""
    cdef TextureKey key = key_of(source)
    cdef CachedTexture* ways = set_for(cache, &key)
    cdef CachedTexture* texture = ways
    cdef uint32_t words = table_words(source) + texel_words(source)
    for way in range(WAYS):
        if ways[way].used_at < texture.used_at:
            texture = &ways[way]
    if words <= texture.capacity:
        wait_for_last_use(texture, scheduler)
    else:
        if cache.used_words + words + RED_ZONE_BYTES // 4 > cache.pool_words:
            finish(scheduler)
            empty_cache(cache)
        texture.table, texture.capacity = cache.pool + cache.used_words, words
        cache.used_words += words + RED_ZONE_BYTES // 4
    forbid(texture.table, 4 * texture.capacity + RED_ZONE_BYTES)
    allow(texture.table, 4 * words)
    texture.key, texture.buffers_needed, texture.stable_uses, texture.decoded_at = key, 0, 0, source.memory.clock
    memcpy(texture.table, table_of(source), 4 * table_words(source))
    texture.bounds = no_color()
    decode(source, texels_of(texture, source), NULL, &texture.bounds)
    return texture


cdef inline bint is_palette_stable(CachedTexture* with_indices, const TextureSource* source) noexcept nogil:
    """Count this use, and say whether the palette has now stayed the same for long enough."""
    if has_table(with_indices, source):
        with_indices.stable_uses += 1
    else:
        with_indices.stable_uses = 0
        memcpy(with_indices.table, table_of(source), 4 * table_words(source))
    return with_indices.stable_uses >= STABLE_USES


cdef inline bint can_keep_indices(const TextureSource* source) noexcept nogil:
    """The sampler's own look-up takes only a colour from the palette, and tests no chroma range."""
    return source.texel_format in (r.TEXEL_FORMAT_P8, r.TEXEL_FORMAT_AP88) and not chroma_limits(source)


cdef inline CachedTexture* best_texture(
    TextureCache* cache, TextureSource* source, Scheduler* scheduler
) noexcept nogil:
    """Give an up-to-date decoded copy. Sets `source.keeps_indices` if the copy holds palette indices."""
    cdef int other_tables = 0
    cdef CachedTexture* texture = find(cache, source, &other_tables)
    if texture == NULL and other_tables >= FREE_PALETTES and can_keep_indices(source):
        source.keeps_indices = True
        texture = find(cache, source, &other_tables)
        if texture != NULL and is_palette_stable(texture, source):
            source.keeps_indices = False
            texture = NULL
    if texture == NULL:
        texture = add(cache, source, scheduler)
    elif has_source_changed(source, texture.decoded_at):
        wait_for_last_use(texture, scheduler)
        decode(source, texels_of(texture, source), &texture.decoded_at, &texture.bounds)
    cache.clock += 1
    texture.used_at, texture.decoded_at = cache.clock, source.memory.clock
    return texture
