# cython: infer_types=True
# Shares drawing among threads (chip reference, section 13).
#
# The caller's thread fills command buffers and publishes them in a ring. Any thread may then claim a band of rows and
# draw it from every published command buffer, oldest first. A band has one thread at a time and sees its commands in
# order, so the frame cannot depend on how many threads there are. The caller draws too whenever it would otherwise
# wait.

from libc.stdint cimport UINT64_MAX, uint32_t, uint64_t
from libcpp.atomic cimport atomic

from bits cimport leading_zeros64, trailing_zeros64
from chip.bands cimport draw_band
from chip.command_buffer cimport BANDS, CommandBuffer, clear_buffer, is_full
from chip.event cimport Event, notify, wait_for
from chip.timeline cimport AWAITED, AWAITED_FROM, PUBLISHED, Timeline, note
from chip.two_passes cimport WorkerState, prepare_worker
from red_zones cimport guard
from vector.lanes cimport void_noinline


cdef enum:
    MAX_THREADS = 64
    RING_BUFFERS = 8
    CALLER = 0

    # The caller draws fewer pixels than this sooner than another thread can wake.
    WORTH_SHARING = 8192

    # A buffer with this many pixels is published before a download or the decoding of a texture.
    WORTH_SHARING_EARLY = 32768

    # Many threads lose more by idling while the caller fills a large buffer than they gain from its hidden pixels. A
    # buffer of few commands is filled quickly, however many pixels they have.
    MANY_THREADS = 4
    MOST_COST = 400000
    FEW_COMMANDS = 640


cdef struct Scheduler:
    CommandBuffer* ring
    WorkerState* workers  # One for each thread.
    int threads
    uint64_t ring_mask
    uint64_t most_cost
    Timeline timeline

    # Only the caller uses these: the buffer being filled, its number, and how many are known to be drawn.
    CommandBuffer* open
    uint64_t open_number
    uint64_t drawn

    char padding[128]  # What follows is written by other cores, so it must not share a cache line with the above.
    atomic[uint64_t] published
    atomic[uint64_t] claimed_bands
    # The bands that each thread drew last, whose pixels are likely to be in its cache.
    atomic[uint64_t] preferred_bands[MAX_THREADS]
    atomic[int] stopping
    Event work
    Event progress


cdef inline void prepare_scheduler(
    Scheduler* scheduler, CommandBuffer* ring, WorkerState* workers, int threads
) noexcept nogil:
    """All of the memory must start as zeros."""
    scheduler.ring, scheduler.workers, scheduler.threads, scheduler.open = ring, workers, threads, ring
    scheduler.ring_mask = RING_BUFFERS - 1 if threads > 1 else 0
    scheduler.most_cost = MOST_COST if threads >= MANY_THREADS else UINT64_MAX
    scheduler.work.condition.construct()
    scheduler.progress.condition.construct()
    for thread in range(threads):
        prepare_worker(&workers[thread])
    for number in range(<int>RING_BUFFERS):
        guard(&ring[number].after_data)
        guard(&ring[number].after_commands)
    for band in range(BANDS):
        scheduler.preferred_bands[band % threads].fetch_or(<uint64_t>1 << band)


cdef inline CommandBuffer* buffer_numbered(Scheduler* scheduler, uint64_t number) noexcept nogil:
    return &scheduler.ring[number & scheduler.ring_mask]


cdef inline uint64_t oldest_in_ring(Scheduler* scheduler, uint64_t published) noexcept nogil:
    return published - min(published, scheduler.ring_mask + 1)


cdef inline int claim_band(Scheduler* scheduler, int thread, uint64_t wanted) noexcept nogil:
    """One of the wanted bands that no other thread has, or -1."""
    cdef uint64_t free, bit
    cdef int band
    while True:
        free = wanted & ~scheduler.claimed_bands.load()
        if not free:
            return -1
        preferred = free & scheduler.preferred_bands[thread].load()
        # Another thread's bands are taken from the end that it will reach last.
        band = trailing_zeros64(preferred) if preferred else 63 - leading_zeros64(free)
        bit = <uint64_t>1 << band
        if not scheduler.claimed_bands.fetch_or(bit) & bit:
            break
    if not preferred:
        for other in range(scheduler.threads):
            scheduler.preferred_bands[other].fetch_and(~bit)
        scheduler.preferred_bands[thread].fetch_or(bit)
    return band


cdef inline bint draw_a_band(Scheduler* scheduler, int thread, uint64_t wanted) noexcept nogil:
    """False if none of the wanted bands was free."""
    cdef int band = claim_band(scheduler, thread, wanted)
    if band < 0:
        return False
    cdef uint64_t bit = <uint64_t>1 << band
    cdef uint64_t published = scheduler.published.load()
    for number in range(oldest_in_ring(scheduler, published), published):
        buffer = buffer_numbered(scheduler, number)
        # The place may hold a newer command buffer by now, whose turn has not come.
        if buffer.undrawn_bands.load() & bit and buffer.number.load() == number:
            draw_band(&scheduler.workers[thread], buffer, band)
            buffer.undrawn_bands.fetch_and(~bit)
            note(&scheduler.timeline, number, band)
    scheduler.claimed_bands.fetch_and(~bit)
    if thread != CALLER:
        notify(&scheduler.progress)
    return True


cdef inline uint64_t undrawn_bands(Scheduler* scheduler, uint64_t first, uint64_t end) noexcept nogil:
    cdef uint64_t bands = 0
    for number in range(first, end):
        bands |= buffer_numbered(scheduler, number).undrawn_bands.load()
    return bands


cdef inline void work(Scheduler* scheduler, int thread) noexcept nogil:
    """The main loop of a worker thread."""
    cdef uint32_t seen
    while True:
        seen = scheduler.work.sequence.load()
        if scheduler.stopping.load():
            return
        if not draw_a_band(scheduler, thread, undrawn_bands(scheduler, 0, scheduler.ring_mask + 1)):
            wait_for(&scheduler.work, seen)


cdef inline void set_stopping(Scheduler* scheduler, bint stopping) noexcept nogil:
    scheduler.stopping.store(stopping)
    notify(&scheduler.work)


cdef inline void_noinline draw_published(Scheduler* scheduler, uint64_t first, uint64_t end) noexcept nogil:
    """Draw or wait until the command buffers from number `first` up to `end` are drawn. Older ones need not be."""
    cdef uint32_t seen
    first = max(first, scheduler.drawn)
    while True:
        seen = scheduler.progress.sequence.load()
        wanted = undrawn_bands(scheduler, first, end)
        if not wanted:
            break
        # If other threads hold all the wanted bands, draw from newer buffers in place of waiting.
        if not draw_a_band(scheduler, CALLER, wanted):
            if not draw_a_band(scheduler, CALLER, undrawn_bands(scheduler, end, scheduler.open_number)):
                wait_for(&scheduler.progress, seen)
    if first == scheduler.drawn:
        scheduler.drawn = max(first, end)


cdef inline void_noinline publish(Scheduler* scheduler) noexcept nogil:
    """Hand over the open command buffer, and open the next."""
    cdef CommandBuffer* buffer = scheduler.open
    note(&scheduler.timeline, scheduler.open_number, PUBLISHED)
    buffer.number.store(scheduler.open_number)
    buffer.undrawn_bands.store(buffer.touched_bands)
    scheduler.open_number += 1
    scheduler.published.store(scheduler.open_number)
    if buffer.cost >= WORTH_SHARING:
        notify(&scheduler.work)
    if scheduler.timeline.entries != NULL:
        draw_published(scheduler, 0, scheduler.open_number)
    draw_published(scheduler, 0, oldest_in_ring(scheduler, scheduler.open_number + 1))
    scheduler.open = buffer_numbered(scheduler, scheduler.open_number)
    clear_buffer(scheduler.open)


cdef inline bint is_drawn(Scheduler* scheduler, uint64_t end) noexcept nogil:
    """Whether every command buffer before number `end` is drawn. This never waits."""
    while scheduler.drawn < min(end, scheduler.open_number):
        if buffer_numbered(scheduler, scheduler.drawn).undrawn_bands.load():
            break
        scheduler.drawn += 1
    return scheduler.drawn >= end


cdef inline uint64_t undrawn_cost(Scheduler* scheduler, uint64_t first, uint64_t end) noexcept nogil:
    """The cost of the command buffers from number `first` up to `end`, unless all are known to be drawn."""
    cdef uint64_t cost = 0, drawn = end if is_drawn(scheduler, end) else scheduler.drawn
    # A timeline draws each buffer at once, but stands for threads that may still be at work on any in the ring.
    if scheduler.timeline.entries != NULL:
        drawn = oldest_in_ring(scheduler, scheduler.open_number + 1)
    for number in range(max(first, drawn), end):
        cost += buffer_numbered(scheduler, number).cost
    return cost


cdef inline CommandBuffer* buffer_with_room(Scheduler* scheduler) noexcept nogil:
    cdef const CommandBuffer* buffer = scheduler.open
    if is_full(buffer) or buffer.cost >= scheduler.most_cost and buffer.command_count > FEW_COMMANDS:
        publish(scheduler)
    return scheduler.open


cdef inline void share_open_buffer(Scheduler* scheduler) noexcept nogil:
    """Give idle threads something to draw, before the caller does long work of its own."""
    if scheduler.threads > 1 and scheduler.open.cost >= WORTH_SHARING_EARLY:
        if is_drawn(scheduler, scheduler.open_number - min(scheduler.open_number, <uint64_t>1)):
            publish(scheduler)


cdef inline void await_buffers(Scheduler* scheduler, uint64_t first, uint64_t end) noexcept nogil:
    """Return when the command buffers from number `first` up to `end` are drawn. The last may be the open one."""
    if end > scheduler.open_number and scheduler.open.command_count:
        publish(scheduler)
    end = min(end, scheduler.open_number)
    note(&scheduler.timeline, first, AWAITED_FROM)
    note(&scheduler.timeline, end - 1, AWAITED)
    draw_published(scheduler, first, end)


cdef inline void finish(Scheduler* scheduler) noexcept nogil:
    await_buffers(scheduler, 0, scheduler.open_number + 1)
