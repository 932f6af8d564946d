# cython: infer_types=True
# Lets threads wait for one another. A thread spins briefly, since waking costs more than most gaps, and then sleeps.

from libc.stdint cimport uint32_t
from libcpp.atomic cimport atomic


cdef extern from "chip/waiting.hpp" nogil:
    cdef cppclass Condition:
        void construct()
        void wake_all()
        void sleep_while_equal(atomic[uint32_t]& value, uint32_t seen)

    bint spin_while_equal(atomic[uint32_t]& value, uint32_t seen, int microseconds)


cdef enum:
    SPIN_MICROSECONDS = 200


cdef struct Event:
    atomic[uint32_t] sequence  # It goes up at each notification.
    atomic[uint32_t] sleepers
    Condition condition


cdef inline void notify(Event* event) noexcept nogil:
    event.sequence.fetch_add(1)
    if event.sleepers.load():
        event.condition.wake_all()


cdef inline void wait_for(Event* event, uint32_t seen) noexcept nogil:
    """Returns once `sequence` is no longer `seen`. Read `seen` before looking at the state that the event is about."""
    if spin_while_equal(event.sequence, seen, SPIN_MICROSECONDS):
        event.sleepers.fetch_add(1)
        event.condition.sleep_while_equal(event.sequence, seen)
        event.sleepers.fetch_sub(1)
