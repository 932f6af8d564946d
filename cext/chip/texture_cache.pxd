# cython: infer_types=True
# Keeps decoded textures, and knows when they are out of date.
#
# Drawing threads read only these copies, so a download never waits for them. A copy is brought up to date, strip by
# strip, when it is next asked for.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from chip.color_range cimport ColorRange, no_color
from chip.decoded_texture cimport (
    Changes, TextureSource, changes_since, chroma_key, chroma_limits, decode, table_of, table_words, texel_words
)
from chip.scheduler cimport WORTH_SHARING_EARLY, Scheduler, finish, publish, share_open_buffer, undrawn_cost
from chip.texture_pool cimport TextureBlock, TexturePool, empty_pool, no_block, retire, take_block, wait_for_last_use
from pixels.pipeline cimport WRAP
cimport register_map as r


cdef enum:
    SET_BITS = 10
    WAYS = 8

    # A texture that has met this many palettes is not decoded for another until it is asked for with that one so many
    # times in a row. Until then the sampler looks colours up itself, which costs more for each pixel but nothing in
    # advance.
    FREE_PALETTES = 4
    STABLE_USES = 8

    # So many words are copied in the time that one pixel takes to draw.
    WORDS_COPIED_A_PIXEL = 16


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
    TextureBlock block  # It holds the palette or NCC table that the texture was last asked for with, then the texels.
    uint32_t stable_uses
    ColorRange bounds  # Every texel lies within them.
    uint64_t decoded_at  # This is a time on the memory's clock.
    uint64_t used_at  # This is a time on the cache's clock.


cdef struct TextureCache:
    CachedTexture sets[1 << SET_BITS][WAYS]
    TexturePool pool
    uint64_t clock
    bint has_moved_a_texture


cdef inline void empty_cache(TextureCache* cache) noexcept nogil:
    if cache.pool.used:
        memset(cache.sets, 0, sizeof(cache.sets))
        empty_pool(&cache.pool)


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
    return texture.block.words + table_words(source)


cdef inline bint has_table(const CachedTexture* texture, const TextureSource* source) noexcept nogil:
    return not memcmp(texture.block.words, table_of(source), 4 * table_words(source))


cdef inline CachedTexture* find(TextureCache* cache, const TextureSource* source, int* other_tables) noexcept nogil:
    cdef TextureKey key = key_of(source)
    cdef CachedTexture* ways = set_for(cache, &key)
    for way in range(WAYS):
        if ways[way].block.capacity and not memcmp(&ways[way].key, &key, sizeof(key)):
            if source.keeps_indices or has_table(&ways[way], source):
                return &ways[way]
            other_tables[0] += 1
    return NULL


cdef inline void decode_whole(CachedTexture* texture, const TextureSource* source) noexcept nogil:
    memcpy(texture.block.words, table_of(source), 4 * table_words(source))
    texture.bounds = no_color()
    decode(source, texels_of(texture, source), NULL, &texture.bounds)


cdef inline CachedTexture* add(TextureCache* cache, const TextureSource* source, Scheduler* scheduler) noexcept nogil:
    """Decode a texture in place of the one in its set that was asked for longest ago."""
    cdef TextureKey key = key_of(source)
    cdef CachedTexture* ways = set_for(cache, &key)
    cdef CachedTexture* texture = ways
    cdef uint32_t words = table_words(source) + texel_words(source)
    for way in range(WAYS):
        if ways[way].used_at < texture.used_at:
            texture = &ways[way]
    retire(&cache.pool, texture.block)
    texture.block = take_block(&cache.pool, words, scheduler)
    if not texture.block.capacity:
        finish(scheduler)
        empty_cache(cache)
        texture.block = take_block(&cache.pool, words, scheduler)
    texture.key, texture.stable_uses = key, 0
    decode_whole(texture, source)
    return texture


cdef inline void update(
    TextureCache* cache, CachedTexture* texture, const TextureSource* source, bint is_mostly_new, Scheduler* scheduler
) noexcept nogil:
    """Bring a copy up to date. It moves first, if that is quicker than drawing the commands that still read it."""
    cdef uint32_t words = table_words(source) + texel_words(source)
    cdef TextureBlock old = texture.block, moved = no_block()
    if scheduler.threads > 1 and undrawn_cost(scheduler, old.first_use, old.end_of_use) > (
        0 if is_mostly_new else words // WORDS_COPIED_A_PIXEL
    ):
        moved = take_block(&cache.pool, words, scheduler)
    if moved.capacity:
        retire(&cache.pool, old)
        texture.block, cache.has_moved_a_texture = moved, True
        if not is_mostly_new:
            # The next small change need not move it again for the sake of other textures' commands.
            if scheduler.open.cost >= WORTH_SHARING_EARLY:
                publish(scheduler)
            memcpy(moved.words, old.words, 4 * words)
    else:
        wait_for_last_use(&texture.block, scheduler)
    # Only decoding all of it can narrow its bounds again.
    if is_mostly_new:
        decode_whole(texture, source)
    else:
        decode(source, texels_of(texture, source), &texture.decoded_at, &texture.bounds)


cdef inline bint is_palette_stable(CachedTexture* with_indices, const TextureSource* source) noexcept nogil:
    """Count this use, and say whether the palette has now stayed the same for long enough."""
    if has_table(with_indices, source):
        with_indices.stable_uses += 1
    else:
        with_indices.stable_uses = 0
        memcpy(with_indices.block.words, table_of(source), 4 * table_words(source))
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
    cdef Changes changes = Changes(1, 1) if texture == NULL else changes_since(source, texture.decoded_at)
    if changes.changed_pages:
        share_open_buffer(scheduler)
    if texture == NULL:
        texture = add(cache, source, scheduler)
    elif changes.changed_pages:
        update(cache, texture, source, 4 * changes.changed_pages >= 3 * changes.pages, scheduler)
    cache.clock += 1
    texture.used_at, texture.decoded_at = cache.clock, source.memory.clock
    return texture
