# The one way from a driver to the chip. Every entry is callable without the GIL, from one thread at a time.
# `hw.Chip.port` is a capsule that holds a pointer to it, good for as long as that chip object lives.

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint32_t


# Each parameter register of each chip, in the order of a Glide 2 vertex's fields from `r` on.
cdef enum:
    SLOT_R, SLOT_G, SLOT_B, SLOT_Z, SLOT_A, SLOT_W
    SLOT_S0, SLOT_T0, SLOT_W0, SLOT_S1, SLOT_T1, SLOT_W1
    SLOT_COUNT


# Equal to these writes: the six floating-point vertex registers; the floating-point start, x step and y step of each
# slot whose bit is set in `slots`, to that slot's chip alone; then `command` to ftriangleCMD.
# Any NaN is written as 0x7FC00000. What the other slots hold is ignored.
cdef struct TrianglePacket:
    float start[SLOT_COUNT]
    float step_x[SLOT_COUNT]
    float step_y[SLOT_COUNT]
    float vertices[6]
    uint32_t slots
    uint32_t command


cdef struct Port:
    # Opaque to the chip. The tap copies it into each access, so that a pixel can be traced to the call behind it.
    uint32_t tag

    void (*write)(Port*, uint32_t address, uint32_t value) noexcept nogil
    uint32_t (*read)(Port*, uint32_t address) noexcept nogil
    void (*triangle)(Port*, const TrianglePacket*) noexcept nogil

    # `count` accesses of 32 or 16 bits at rising addresses. The data need not be aligned.
    void (*write_words)(Port*, uint32_t address, const void* words, Py_ssize_t count) noexcept nogil
    void (*write_halves)(Port*, uint32_t address, const void* halves, Py_ssize_t count) noexcept nogil

    # The same as write_words for each of so many packed rows of a texture level, whose addresses are a row apart.
    void (*write_rows)(Port*, uint32_t address, const void* words, Py_ssize_t row_words, Py_ssize_t rows) noexcept nogil

    void (*read_words)(Port*, uint32_t address, void* words, Py_ssize_t count) noexcept nogil

    void (*set_init_enable)(Port*, uint32_t value) noexcept nogil
    void (*reset)(Port*) noexcept nogil

    # Returns when every pixel has been drawn. Reads never need it: it is for idling and for timing.
    void (*finish)(Port*) noexcept nogil


cdef inline Port* port_in(object capsule) except NULL:
    return <Port*>PyCapsule_GetPointer(capsule, b"hw.Port")
