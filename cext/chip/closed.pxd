# The port's entries once the card's memory is freed. A driver may still hold the port, so they do nothing.

from libc.stdint cimport uint32_t
from libc.string cimport memset

from port cimport Port, TrianglePacket


cdef inline void write(Port* port, uint32_t address, uint32_t value) noexcept nogil:
    pass


cdef inline uint32_t read(Port* port, uint32_t address) noexcept nogil:
    return ~<uint32_t>0


cdef inline void triangle(Port* port, const TrianglePacket* packet) noexcept nogil:
    pass


cdef inline void write_run(Port* port, uint32_t address, const void* data, Py_ssize_t count) noexcept nogil:
    pass


cdef inline void write_rows(
    Port* port, uint32_t address, const void* words, Py_ssize_t row_words, Py_ssize_t rows
) noexcept nogil:
    pass


cdef inline void read_words(Port* port, uint32_t address, void* words, Py_ssize_t count) noexcept nogil:
    memset(words, 0xFF, 4 * count)


cdef inline void set_init_enable(Port* port, uint32_t value) noexcept nogil:
    pass


cdef inline void command(Port* port) noexcept nogil:
    pass


cdef inline void connect(Port* port) noexcept nogil:
    port[0] = Port(
        port.tag, write, read, triangle, write_run, write_run, write_rows, read_words, set_init_enable, command, command
    )
