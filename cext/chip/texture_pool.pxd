# cython: infer_types=True
# The memory of decoded textures.
#
# A block that queued commands still read is retired and not overwritten, so a download never has to wait for them.

from libc.stdint cimport uint32_t, uint64_t

from chip.scheduler cimport Scheduler, await_buffers, is_drawn
from red_zones cimport RED_ZONE_BYTES, allow, forbid


cdef enum:
    MAX_RETIRED = 256


cdef struct TextureBlock:
    uint32_t* words
    uint32_t capacity  # 0 means that there is no block.

    # The command buffers from the first number up to the second must be drawn before the block may change.
    uint64_t first_use
    uint64_t end_of_use


cdef struct TexturePool:
    uint32_t* words
    Py_ssize_t capacity
    Py_ssize_t used

    # A queue, oldest first.
    TextureBlock retired[MAX_RETIRED]
    uint64_t first_retired
    uint64_t end_retired


cdef inline void empty_pool(TexturePool* pool) noexcept nogil:
    forbid(pool.words, 4 * pool.used)
    pool.used = pool.first_retired = pool.end_retired = 0


cdef inline TextureBlock no_block() noexcept nogil:
    return TextureBlock(NULL, 0, 0, 0)


cdef inline void note_use(TextureBlock* block, uint64_t buffer_number) noexcept nogil:
    if not block.end_of_use:
        block.first_use = buffer_number
    block.end_of_use = buffer_number + 1


cdef inline void wait_for_last_use(TextureBlock* block, Scheduler* scheduler) noexcept nogil:
    if block.end_of_use:
        await_buffers(scheduler, block.first_use, block.end_of_use)
        block.end_of_use = 0


cdef inline void retire(TexturePool* pool, TextureBlock block) noexcept nogil:
    """A full queue forgets its oldest block, whose memory then stays unused until the pool is emptied."""
    if block.capacity:
        pool.first_retired += pool.end_retired - pool.first_retired == MAX_RETIRED
        pool.retired[pool.end_retired % MAX_RETIRED] = block
        pool.end_retired += 1


cdef inline TextureBlock take_block(TexturePool* pool, uint32_t words, Scheduler* scheduler) noexcept nogil:
    """A retired block that is free again and fits, or else a new one. It has no capacity if the pool is full."""
    cdef TextureBlock block = no_block()
    cdef TextureBlock* candidate
    for n in range(pool.first_retired, pool.end_retired):
        candidate = &pool.retired[n % MAX_RETIRED]
        if words <= candidate.capacity <= 2 * words and is_drawn(scheduler, candidate.end_of_use):
            block, candidate[0] = candidate[0], pool.retired[pool.first_retired % MAX_RETIRED]
            block.end_of_use = 0
            pool.first_retired += 1
            break
    if not block.capacity and pool.used + words + RED_ZONE_BYTES // 4 <= pool.capacity:
        block = TextureBlock(pool.words + pool.used, words, 0, 0)
        pool.used += words + RED_ZONE_BYTES // 4
    if block.capacity:
        forbid(block.words, 4 * block.capacity + RED_ZONE_BYTES)
        allow(block.words, 4 * words)
    return block
