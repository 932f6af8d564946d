# A port with no chip behind it. It drops each write, and reads give 0.

cdef void drop_write(Port* target, u32 address, u32 value) noexcept nogil:
    pass


cdef u32 read_zero(Port* target, u32 address) noexcept nogil:
    return 0


cdef void drop_triangle(Port* target, const TrianglePacket* packet) noexcept nogil:
    pass


cdef void drop_run(Port* target, u32 address, const void* data, Py_ssize_t count) noexcept nogil:
    pass


cdef void drop_rows(Port* target, u32 address, const void* words, Py_ssize_t row_words, Py_ssize_t rows) noexcept nogil:
    pass


cdef void read_zeros(Port* target, u32 address, void* words, Py_ssize_t count) noexcept nogil:
    libc.memset(words, 0, 4 * count)


cdef void drop_value(Port* target, u32 value) noexcept nogil:
    pass


cdef void do_nothing(Port* target) noexcept nogil:
    pass


cdef Port* make_null_port(Port* target) noexcept:
    target.write, target.read, target.triangle = drop_write, read_zero, drop_triangle
    target.write_words, target.write_halves, target.read_words = drop_run, drop_run, read_zeros
    target.write_rows = drop_rows
    target.set_init_enable, target.reset, target.finish = drop_value, do_nothing, do_nothing
    return target
