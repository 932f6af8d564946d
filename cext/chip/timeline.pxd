# A record of when the scheduler published, drew and waited. The benchmarks predict from it what more cores would give.

from libc.stdint cimport int64_t


cdef extern from "chip/waiting.hpp" nogil:
    int64_t nanoseconds_now()


# What an entry holds in place of a band. See hw/timeline.py.
cdef enum:
    PUBLISHED = -1
    AWAITED = -2
    AWAITED_FROM = -3


cdef struct TimelineEntry:
    int64_t nanoseconds
    int64_t buffer
    int64_t band


cdef struct Timeline:
    TimelineEntry* entries  # It is null unless a timeline is being kept.
    Py_ssize_t capacity
    Py_ssize_t count  # This goes on past the capacity.


cdef inline void note(Timeline* timeline, int64_t buffer, int band) noexcept nogil:
    if timeline.entries != NULL:
        if timeline.count < timeline.capacity:
            timeline.entries[timeline.count] = TimelineEntry(nanoseconds_now(), buffer, band)
        timeline.count += 1
