# module: glide.dropin._channel
"""The device's end of the channel that channel.h describes.

A host with a wild pointer can overwrite that memory. Anything that no library would write raises StreamError.
"""

import os

from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport int32_t, intptr_t, uint16_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, strncpy

from glide.api.stream import StreamError

cdef extern from "dropin/channel.h" nogil:
    const char* CHANNEL_VERSION
    enum:
        HEADER_BYTES, MAX_PAYLOAD_BYTES, RING_BYTES, OUTPUT_BYTES, BUFFER_COUNT, BUFFER_PIXELS
        QUESTION_WORDS, ERROR_SLOTS, ERROR_BYTES

    cpdef enum Topic "topic":
        NOTHING "ASK_NOTHING"
        RESULT "ASK_RESULT"
        STATE_SLOT "ASK_STATE_SLOT"
        LAYOUT_SLOT "ASK_LAYOUT_SLOT"
        TEXTURE "ASK_TEXTURE"
        SNAPSHOT "ASK_SNAPSHOT"
        VERSION "ASK_VERSION"
        EXTENSIONS "ASK_EXTENSIONS"
        MODES "ASK_MODES"
        MODE_SIZE "ASK_MODE_SIZE"

    cpdef enum Use "use":
        FOR_LOADS, FOR_STORES

    ctypedef uint32_t atomic_uint
    uint32_t atomic_load(atomic_uint*)
    void atomic_store(atomic_uint*, uint32_t)

    struct os_link:
        void* memory
        intptr_t wakeup

    os_link CLOSED_CHANNEL_LINK
    int os_link_join_host(os_link*)
    void os_link_close(os_link*)

    struct question:
        uint32_t topic, uses
        int32_t[QUESTION_WORDS] arguments

    struct card_status:
        uint32_t width

    struct answer:
        uint64_t[BUFFER_COUNT] new_strips
        uint32_t result, output_bytes
        card_status card

    struct error:
        uint32_t fatal
        char* message

    struct wakeup:
        atomic_uint count

    struct channel:
        wakeup device_wakeup, host_wakeup
        atomic_uint complete, overflow, awaited, asked, errors_taken, closed_cleanly, is_recorder
        atomic_uint consumed, answered, errors_posted
        question question
        answer answer
        error* errors
        uint16_t* pixels
        uint8_t* output

    uint8_t* channel_ring(channel*)
    bint is_past(uint32_t position, uint32_t other)
    void wakeup_send(wakeup*, os_link*)
    bint wakeup_wait(wakeup*, os_link*, uint32_t seen, int spin_microseconds, int timeout_ms)

# A host that has just asked something, as for a lock, tends to ask again at once.
cdef int NEXT_QUESTION_MICROSECONDS = 200

LIBRARY_VERSION = CHANNEL_VERSION.decode()
MAX_OUTPUT_BYTES = OUTPUT_BYTES


cdef class Channel:
    cdef os_link link
    cdef channel* shared
    cdef uint32_t wakeups_seen
    cdef bint has_just_answered
    cdef bytearray long_call  # This is the start of a call that the ring cannot hold whole.
    cdef Py_ssize_t taken_from_long_call
    cdef readonly object pixels

    def __init__(self):
        self.link = CLOSED_CHANNEL_LINK
        failure = os_link_join_host(&self.link)
        if failure:
            raise OSError(failure, os.strerror(failure))
        self.shared = <channel*>self.link.memory
        self.long_call = bytearray()
        memory = PyMemoryView_FromMemory(<char*>self.shared.pixels, sizeof(self.shared.pixels), PyBUF_WRITE)
        self.pixels = memory.cast("H", (BUFFER_COUNT, BUFFER_PIXELS))

    def __dealloc__(self):
        os_link_close(&self.link)

    @property
    def wakeup_handle(self):
        return self.link.wakeup

    @property
    def host_closed_cleanly(self):
        return atomic_load(&self.shared.closed_cleanly) != 0

    @property
    def is_recorder(self):
        return atomic_load(&self.shared.is_recorder) != 0

    def wait(self, int timeout_ms):
        cdef int spin = NEXT_QUESTION_MICROSECONDS if self.has_just_answered else 0
        cdef bint is_alive
        with nogil:
            is_alive = wakeup_wait(&self.shared.device_wakeup, &self.link, self.wakeups_seen, spin, timeout_ms)
        self.wakeups_seen = atomic_load(&self.shared.device_wakeup.count)
        self.has_just_answered = False
        return is_alive

    def question(self):
        if atomic_load(&self.shared.asked) == atomic_load(&self.shared.answered):
            return None
        cdef question asked = self.shared.question
        return asked.topic, asked.arguments, asked.uses

    cdef object stream_up_to(self, uint32_t end):
        cdef uint32_t start = atomic_load(&self.shared.consumed)
        cdef uint32_t size = end - start
        if size > RING_BYTES:
            raise StreamError(f"the ring cannot hold {size} bytes")
        return PyMemoryView_FromMemory(<char*>channel_ring(self.shared) + start % RING_BYTES, size, PyBUF_READ)

    def take(self):
        cdef uint32_t overflow = atomic_load(&self.shared.overflow)  # Read this first, or it could hide a whole call.
        cdef uint32_t complete = atomic_load(&self.shared.complete)
        cdef uint32_t consumed = atomic_load(&self.shared.consumed)
        if is_past(complete, consumed):
            if is_past(overflow, complete):
                self.wakeups_seen -= 1  # The host is waiting for more than these calls, and will not wake us again.
            if not self.long_call:
                if consumed % 4:
                    raise StreamError("a record starts in the middle of a word")
                return self.stream_up_to(complete)
            self.taken_from_long_call = len(self.long_call)
            whole, self.long_call = self.long_call, bytearray()
            whole += self.stream_up_to(complete)
            return memoryview(whole)
        if is_past(overflow, consumed):
            self.long_call += self.stream_up_to(overflow)
            if len(self.long_call) > HEADER_BYTES + MAX_PAYLOAD_BYTES:
                raise StreamError("a record has no end")
            self.release(<uint32_t>(overflow - consumed))
        return memoryview(b"")

    def release(self, Py_ssize_t size):
        cdef Py_ssize_t released_already = min(size, self.taken_from_long_call)
        self.taken_from_long_call -= released_already
        cdef uint32_t consumed = atomic_load(&self.shared.consumed) + <uint32_t>(size - released_already)
        atomic_store(&self.shared.consumed, consumed)
        if not is_past(atomic_load(&self.shared.awaited), consumed):
            wakeup_send(&self.shared.host_wakeup, &self.link)

    def answer(self, uint32_t result, bytes output not None, list new_strips not None, tuple card not None):
        """`card` has the words of a `struct card_status`."""
        for word in range(sizeof(card_status) // 4):
            (<uint32_t*>&self.shared.answer.card)[<int>word] = card[word]
        self.shared.answer.new_strips = new_strips
        self.shared.answer.result = result
        self.shared.answer.output_bytes = min(len(output), OUTPUT_BYTES)
        memcpy(self.shared.output, <const char*>output, self.shared.answer.output_bytes)
        atomic_store(&self.shared.answered, atomic_load(&self.shared.asked))
        wakeup_send(&self.shared.host_wakeup, &self.link)
        self.has_just_answered = True

    def post_error(self, str message, bint fatal):
        cdef uint32_t posted = atomic_load(&self.shared.errors_posted)
        if posted - atomic_load(&self.shared.errors_taken) == ERROR_SLOTS:
            return
        cdef error* slot = &self.shared.errors[posted % ERROR_SLOTS]
        text = message.encode()
        slot.fatal = fatal
        strncpy(slot.message, text, ERROR_BYTES - 1)
        atomic_store(&self.shared.errors_posted, posted + 1)
