# cython: infer_types=True
# The port's entries with a recorder in front. A chip that is not tapped pays nothing for it.

from libc.stdint cimport uint32_t
from libc.stdlib cimport realloc

from chip cimport bus
from chip.packet cimport float_word, write_packet
from chip.state cimport Chip, Tap
from chip.words cimport half_at, word_at
from port cimport Port, TrianglePacket
cimport register_map as r


# hw.bus.AccessKind, and the size of an ACCESS.
cdef enum:
    WRITE, WRITE_16, INIT_ENABLE, RESET, RUN, RUN_16
    ACCESS_WORDS = 4


cdef inline void record(Port* port, uint32_t kind, uint32_t address, uint32_t value) noexcept nogil:
    cdef Tap* tap = &(<Chip*>port).tap
    cdef Py_ssize_t capacity = 2 * tap.capacity + 1024
    if tap.count == tap.capacity:
        grown = <uint32_t*>realloc(tap.words, capacity * ACCESS_WORDS * sizeof(uint32_t))
        if grown == NULL:
            tap.ran_out_of_memory = True
            return
        tap.words, tap.capacity = grown, capacity
    cdef uint32_t* access = tap.words + ACCESS_WORDS * tap.count
    access[0], access[1], access[2], access[3] = kind, address, value, port.tag
    tap.count += 1


cdef inline void write(Port* port, uint32_t address, uint32_t value) noexcept nogil:
    record(port, WRITE, address, value)
    bus.write(port, address, value)


cdef inline void triangle(Port* port, const TrianglePacket* packet) noexcept nogil:
    write_packet(port, packet, write)


cdef inline void write_words(Port* port, uint32_t address, const void* words, Py_ssize_t count) noexcept nogil:
    for n in range(count):
        record(port, WRITE, address + 4 * n, word_at(words, n))
    bus.write_words(port, address, words, count)


cdef inline void write_halves(Port* port, uint32_t address, const void* halves, Py_ssize_t count) noexcept nogil:
    for n in range(count):
        record(port, WRITE_16, address + 2 * n, half_at(halves, n))
    bus.write_halves(port, address, halves, count)


cdef inline void set_init_enable(Port* port, uint32_t value) noexcept nogil:
    record(port, INIT_ENABLE, 0, value)
    bus.set_init_enable(port, value)


cdef inline void reset(Port* port) noexcept nogil:
    record(port, RESET, 0, 0)
    bus.reset(port)


cdef inline void connect(Port* port) noexcept nogil:
    port[0] = Port(
        port.tag, write, bus.read, triangle, write_words, write_halves, bus.write_each_row, bus.read_words,
        set_init_enable, reset, bus.finish_drawing,
    )


cdef inline void brief_triangle(Port* port, const TrianglePacket* packet) noexcept nogil:
    for n in range(6):
        record(port, WRITE, r.FLOAT_TWIN + r.VERTICES + 4 * n, float_word(packet.vertices, n))
    record(port, WRITE, r.FTRIANGLE_CMD, packet.command)
    bus.triangle(port, packet)


cdef inline void brief_words(Port* port, uint32_t address, const void* words, Py_ssize_t count) noexcept nogil:
    if address < r.LFB_SPACE:
        write_words(port, address, words, count)
    else:
        record(port, RUN, address, count)
        bus.write_words(port, address, words, count)


cdef inline void brief_halves(Port* port, uint32_t address, const void* halves, Py_ssize_t count) noexcept nogil:
    record(port, RUN_16, address, count)
    bus.write_halves(port, address, halves, count)


cdef inline void connect_brief(Port* port) noexcept nogil:
    """Leave out the parameters of triangles and the data of runs, which are nearly all of the traffic."""
    connect(port)
    port.triangle, port.write_words, port.write_halves = brief_triangle, brief_words, brief_halves


cdef inline void play(Port* port, const uint32_t* access) noexcept nogil:
    """Make a recorded access again."""
    port.tag = access[3]
    if access[0] == WRITE:
        port.write(port, access[1], access[2])
    elif access[0] == WRITE_16:
        port.write_halves(port, access[1], &access[2], 1)
    elif access[0] == INIT_ENABLE:
        port.set_init_enable(port, access[2])
    elif access[0] == RESET:
        port.reset(port)
