# module: glide.dropin._channel
"""The device's end of the channel that channel.h describes.

A host with a wild pointer can leave anything there. What no library would write raises StreamError.
"""

from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE
from cpython.exc cimport PyErr_SetFromErrno
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport uint16_t, uint32_t, uint8_t
from libc.string cimport memcpy, strncpy

from glide.api.stream import HEADER, MAX_PAYLOAD_BYTES, StreamError

cdef extern from "dropin/channel.h" nogil:
    enum:
        DEVICE_SOCKET_FD, DEVICE_MEMORY_FD, RING_BYTES, OUTPUT_BYTES
        BUFFER_COUNT, BUFFER_ROWS, BUFFER_COLUMNS, ERROR_SLOTS, ERROR_BYTES

    cpdef enum Topic "topic":
        NOTHING "ASK_NOTHING"
        RESULT "ASK_RESULT"
        STATE_SLOT "ASK_STATE_SLOT"
        LAYOUT_SLOT "ASK_LAYOUT_SLOT"
        TEXTURE "ASK_TEXTURE"
        SNAPSHOT "ASK_SNAPSHOT"

    ctypedef uint32_t atomic_uint
    uint32_t atomic_load(atomic_uint*)
    void atomic_store(atomic_uint*, uint32_t)

    struct rows:
        uint32_t first, end

    struct question:
        uint32_t topic, subject, buffer
        rows rows

    struct screen:
        uint32_t width, height, lfb_mode, fbz_mode, has_read_lock, has_write_lock

    struct answer:
        uint32_t result, output_bytes
        screen screen

    struct error:
        uint32_t fatal
        char* message

    struct bell:
        atomic_uint rings

    struct channel:
        bell device_bell, host_bell
        atomic_uint complete, overflow, awaited, asked, errors_taken, has_said_goodbye
        atomic_uint consumed, answered, errors_posted
        question question
        answer answer
        error* errors
        uint16_t* pixels
        uint8_t* output

    channel* channel_map(int memory)
    uint8_t* channel_ring(channel*)
    void channel_unmap(channel*)
    bint is_past(uint32_t position, uint32_t other)
    void bell_ring(bell*, int socket)
    bint bell_await(bell*, int socket, uint32_t heard, int awake_microseconds, int timeout_ms)

# A host that has just asked something, as for a lock, tends to ask again at once.
cdef int NEXT_QUESTION_MICROSECONDS = 200

SOCKET_FD = DEVICE_SOCKET_FD
FIRST_FREE_FD = DEVICE_MEMORY_FD + 1


cdef class Channel:
    cdef channel* shared
    cdef uint32_t heard
    cdef bint has_just_answered
    cdef bytearray long_call  # The start of a call that the ring cannot hold whole.
    cdef Py_ssize_t taken_from_long_call
    cdef readonly object pixels

    def __init__(self):
        self.shared = channel_map(DEVICE_MEMORY_FD)
        if not self.shared:
            PyErr_SetFromErrno(OSError)
        self.long_call = bytearray()
        memory = PyMemoryView_FromMemory(<char*>self.shared.pixels, sizeof(self.shared.pixels), PyBUF_WRITE)
        self.pixels = memory.cast("H", (BUFFER_COUNT, BUFFER_ROWS, BUFFER_COLUMNS))

    def __dealloc__(self):
        if self.shared:
            channel_unmap(self.shared)

    @property
    def host_said_goodbye(self):
        return atomic_load(&self.shared.has_said_goodbye) != 0

    def wait(self, int timeout_ms):
        cdef int awake = NEXT_QUESTION_MICROSECONDS if self.has_just_answered else 0
        cdef bint is_alive
        with nogil:
            is_alive = bell_await(&self.shared.device_bell, DEVICE_SOCKET_FD, self.heard, awake, timeout_ms)
        self.heard = atomic_load(&self.shared.device_bell.rings)
        self.has_just_answered = False
        return is_alive

    def question(self):
        if atomic_load(&self.shared.asked) == atomic_load(&self.shared.answered):
            return None
        cdef question asked = self.shared.question
        if asked.buffer >= BUFFER_COUNT:
            raise StreamError(f"there is no buffer {asked.buffer}")
        return asked.topic, asked.subject, asked.buffer, asked.rows.first, asked.rows.end

    cdef object stream_up_to(self, uint32_t end):
        cdef uint32_t start = atomic_load(&self.shared.consumed)
        cdef uint32_t size = end - start
        if size > RING_BYTES:
            raise StreamError(f"the ring cannot hold {size} bytes")
        return PyMemoryView_FromMemory(<char*>channel_ring(self.shared) + start % RING_BYTES, size, PyBUF_READ)

    def take(self):
        cdef uint32_t overflow = atomic_load(&self.shared.overflow)  # First, so that it hides no whole call.
        cdef uint32_t complete = atomic_load(&self.shared.complete)
        cdef uint32_t consumed = atomic_load(&self.shared.consumed)
        if is_past(complete, consumed):
            if is_past(overflow, complete):
                self.heard -= 1  # The host is waiting for more than these calls, and will not ring again.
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
            if len(self.long_call) > HEADER.size + MAX_PAYLOAD_BYTES:
                raise StreamError("a record has no end")
            self.release(<uint32_t>(overflow - consumed))
        return memoryview(b"")

    def release(self, Py_ssize_t size):
        cdef Py_ssize_t released_already = min(size, self.taken_from_long_call)
        self.taken_from_long_call -= released_already
        cdef uint32_t consumed = atomic_load(&self.shared.consumed) + <uint32_t>(size - released_already)
        atomic_store(&self.shared.consumed, consumed)
        if not is_past(atomic_load(&self.shared.awaited), consumed):
            bell_ring(&self.shared.host_bell, DEVICE_SOCKET_FD)

    def answer(self, uint32_t result, bytes output not None, tuple card):
        cdef screen* state = &self.shared.answer.screen
        state.width, state.height, state.lfb_mode, state.fbz_mode, state.has_read_lock, state.has_write_lock = card
        self.shared.answer.result = result
        self.shared.answer.output_bytes = min(len(output), OUTPUT_BYTES)
        memcpy(self.shared.output, <const char*>output, self.shared.answer.output_bytes)
        atomic_store(&self.shared.answered, atomic_load(&self.shared.asked))
        bell_ring(&self.shared.host_bell, DEVICE_SOCKET_FD)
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
