# cython: infer_types=True
# Shares drawing among threads (chip reference, section 13).
#
# The caller's thread fills parcels and publishes them in a ring. Any thread may then claim a band of rows and draw it
# from every published parcel, oldest first. A band has one thread at a time and sees its commands in order, so the
# frame cannot depend on how many threads there are. The caller draws too whenever it would otherwise wait.

from libc.stdint cimport uint32_t, uint64_t
from libcpp.atomic cimport atomic

from bits cimport leading_zeros64, trailing_zeros64
from chip.bands cimport Painter, draw_band
from chip.parcel cimport BANDS, Parcel, empty_parcel, is_full
from chip.signal cimport Signal, announce, await_news, prepare_signal
from pixels.raster cimport prepare_batch
from vector.lanes cimport apart


cdef enum:
    MAX_THREADS = 64
    RING_PARCELS = 8
    CALLER = 0

    # Less than this many pixels are drawn sooner than another thread wakes.
    WORTH_SHARING = 8192


cdef struct Scheduler:
    Parcel* ring
    Painter* painters  # One for each thread.
    int threads
    uint64_t ring_mask

    # The caller's own: the parcel being filled, its number, and how many are known to be drawn.
    Parcel* open
    uint64_t open_number
    uint64_t drawn

    char apart[128]  # What follows changes under other cores, so it must not share a cache line with the above.
    atomic[uint64_t] published
    atomic[uint64_t] claimed_bands
    # The bands that each thread drew last, whose pixels are likely to be in its cache.
    atomic[uint64_t] home_bands[MAX_THREADS]
    atomic[int] stopping
    Signal work
    Signal progress


cdef inline void prepare_scheduler(Scheduler* scheduler, Parcel* ring, Painter* painters, int threads) noexcept nogil:
    """Everything starts as zeros."""
    scheduler.ring, scheduler.painters, scheduler.threads, scheduler.open = ring, painters, threads, ring
    scheduler.ring_mask = RING_PARCELS - 1 if threads > 1 else 0
    prepare_signal(&scheduler.work)
    prepare_signal(&scheduler.progress)
    for thread in range(threads):
        prepare_batch(&painters[thread].batch)
    for band in range(BANDS):
        scheduler.home_bands[band % threads].fetch_or(<uint64_t>1 << band)


cdef inline Parcel* parcel_numbered(Scheduler* scheduler, uint64_t number) noexcept nogil:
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
        home = free & scheduler.home_bands[thread].load()
        # Another thread's bands are taken from the end that it will reach last.
        band = trailing_zeros64(home) if home else 63 - leading_zeros64(free)
        bit = <uint64_t>1 << band
        if not scheduler.claimed_bands.fetch_or(bit) & bit:
            break
    if not home:
        for other in range(scheduler.threads):
            scheduler.home_bands[other].fetch_and(~bit)
        scheduler.home_bands[thread].fetch_or(bit)
    return band


cdef inline bint draw_a_band(Scheduler* scheduler, int thread, uint64_t wanted) noexcept nogil:
    """False if none of the wanted bands was free."""
    cdef int band = claim_band(scheduler, thread, wanted)
    if band < 0:
        return False
    cdef uint64_t bit = <uint64_t>1 << band
    cdef uint64_t published = scheduler.published.load()
    for number in range(oldest_in_ring(scheduler, published), published):
        parcel = parcel_numbered(scheduler, number)
        # The place may hold a newer parcel by now, whose turn has not come.
        if parcel.undrawn_bands.load() & bit and parcel.number.load() == number:
            draw_band(&scheduler.painters[thread], parcel, band)
            parcel.undrawn_bands.fetch_and(~bit)
    scheduler.claimed_bands.fetch_and(~bit)
    if thread != CALLER:
        announce(&scheduler.progress)
    return True


cdef inline uint64_t undrawn_bands(Scheduler* scheduler, uint64_t first, uint64_t end) noexcept nogil:
    cdef uint64_t bands = 0
    for number in range(first, end):
        bands |= parcel_numbered(scheduler, number).undrawn_bands.load()
    return bands


cdef inline void work(Scheduler* scheduler, int thread) noexcept nogil:
    """The life of every thread but the caller's."""
    cdef uint32_t seen
    while True:
        seen = scheduler.work.news.load()
        if scheduler.stopping.load():
            return
        if not draw_a_band(scheduler, thread, undrawn_bands(scheduler, 0, scheduler.ring_mask + 1)):
            await_news(&scheduler.work, seen)


cdef inline void set_stopping(Scheduler* scheduler, bint stopping) noexcept nogil:
    scheduler.stopping.store(stopping)
    announce(&scheduler.work)


cdef inline apart draw_published(Scheduler* scheduler, uint64_t end) noexcept nogil:
    """Help until every parcel before number `end` is drawn."""
    cdef uint32_t seen
    while scheduler.drawn < end:
        seen = scheduler.progress.news.load()
        wanted = undrawn_bands(scheduler, scheduler.drawn, end)
        if not wanted:
            scheduler.drawn = end
        elif not draw_a_band(scheduler, CALLER, wanted):
            # Another thread has all that is wanted. Newer parcels are better than waiting.
            if not draw_a_band(scheduler, CALLER, undrawn_bands(scheduler, end, scheduler.open_number)):
                await_news(&scheduler.progress, seen)


cdef inline apart publish(Scheduler* scheduler) noexcept nogil:
    """Hand over the open parcel, and open the next."""
    cdef Parcel* parcel = scheduler.open
    parcel.number.store(scheduler.open_number)
    parcel.undrawn_bands.store(parcel.touched_bands)
    scheduler.open_number += 1
    scheduler.published.store(scheduler.open_number)
    if parcel.cost >= WORTH_SHARING:
        announce(&scheduler.work)
    draw_published(scheduler, oldest_in_ring(scheduler, scheduler.open_number + 1))
    scheduler.open = parcel_numbered(scheduler, scheduler.open_number)
    empty_parcel(scheduler.open)


cdef inline Parcel* parcel_with_room(Scheduler* scheduler) noexcept nogil:
    if is_full(scheduler.open):
        publish(scheduler)
    return scheduler.open


cdef inline void draw_through(Scheduler* scheduler, uint64_t number) noexcept nogil:
    """Return when the parcel of this number, which may be the open one, and all before it are drawn."""
    if number == scheduler.open_number and scheduler.open.command_count:
        publish(scheduler)
    draw_published(scheduler, min(number + 1, scheduler.open_number))


cdef inline void finish(Scheduler* scheduler) noexcept nogil:
    draw_through(scheduler, scheduler.open_number)
