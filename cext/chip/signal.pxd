# cython: infer_types=True
# Lets threads wait for news from one another: briefly awake, since waking costs more than most gaps, and then asleep.

from libc.stdint cimport int64_t, uint32_t
from libcpp.atomic cimport atomic
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec


cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_mutex_t:
        pass
    ctypedef struct pthread_cond_t:
        pass
    int pthread_mutex_init(pthread_mutex_t*, const void*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)
    int pthread_cond_init(pthread_cond_t*, const void*)
    int pthread_cond_wait(pthread_cond_t*, pthread_mutex_t*)
    int pthread_cond_broadcast(pthread_cond_t*)

cdef extern from "<sched.h>" nogil:
    int sched_yield()


cdef enum:
    AWAKE_NANOSECONDS = 200_000


cdef struct Signal:
    atomic[uint32_t] news
    atomic[uint32_t] sleepers
    pthread_mutex_t lock
    pthread_cond_t wake


cdef inline void prepare_signal(Signal* signal) noexcept nogil:
    pthread_mutex_init(&signal.lock, NULL)
    pthread_cond_init(&signal.wake, NULL)


cdef inline int64_t nanoseconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec * <int64_t>1_000_000_000 + now.tv_nsec


cdef inline void announce(Signal* signal) noexcept nogil:
    signal.news.fetch_add(1)
    if signal.sleepers.load():
        pthread_mutex_lock(&signal.lock)
        pthread_cond_broadcast(&signal.wake)
        pthread_mutex_unlock(&signal.lock)


cdef inline void await_news(Signal* signal, uint32_t seen) noexcept nogil:
    """Returns once `news` is no longer `seen`. Read it before looking at what the news would be about."""
    cdef int64_t bedtime = nanoseconds() + AWAKE_NANOSECONDS
    while nanoseconds() < bedtime:
        if signal.news.load() != seen:
            return
        sched_yield()
    pthread_mutex_lock(&signal.lock)
    signal.sleepers.fetch_add(1)
    while signal.news.load() == seen:
        pthread_cond_wait(&signal.wake, &signal.lock)
    signal.sleepers.fetch_sub(1)
    pthread_mutex_unlock(&signal.lock)
