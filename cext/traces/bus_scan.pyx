# module: glide.traces._bus_scan
"""Follows bus accesses without a chip. Each function takes those of a full tap, a brief tap or a register trace."""

from libc.math cimport NAN, fabs
from libc.stdint cimport int16_t, int64_t, uint32_t
from libc.string cimport memcpy

cimport register_map as r

# hw.bus.AccessKind.
cdef enum:
    WRITE, WRITE_16, INIT_ENABLE, RESET, RUN, RUN_16

cdef enum:
    UNITS = 3  # The FBI and two TMUs.
    SPACE = r.WIDE_LFB_SPACE | r.TEXTURE_SPACE | r.LFB_SPACE
    ALL_CHIPS = 15 * r.TO_FBI

cdef struct Access:
    uint32_t kind
    uint32_t address
    uint32_t value
    uint32_t tag


cdef inline const Access* accesses_in(const uint32_t[::1] words) noexcept nogil:
    return <const Access*>&words[0] if words.shape[0] else NULL


cdef inline bint is_register_write(const Access* access) noexcept nogil:
    return access.kind == WRITE and not access.address & SPACE


cdef inline bint is_triangle(uint32_t offset) noexcept nogil:
    return offset == r.TRIANGLE_CMD or offset == r.FTRIANGLE_CMD


cdef inline bint reaches(const Access* access, int unit) noexcept nogil:
    """Whether the unit has the register, and the write is addressed to it."""
    cdef uint32_t number = access.address >> 2 & 0xFF
    if not (r.IS_STORED_IN_TMU[number] if unit else r.IS_STORED_IN_FBI[number]):
        return False
    return not access.address & ALL_CHIPS or access.address & r.TO_FBI << unit != 0


cdef inline bint is_lfb(uint32_t address) noexcept nogil:
    return address & SPACE == r.LFB_SPACE or address & r.WIDE_LFB_SPACE != 0


def last_writes(const uint32_t[::1] words, int64_t[:, ::1] tags):
    cdef const Access* accesses = accesses_in(words)
    cdef Py_ssize_t n
    cdef int unit
    if tags.shape[0] != 256 or tags.shape[1] != UNITS:
        raise ValueError("the table needs a row for each register, and a column for each unit")
    for n in range(words.shape[0] // 4):
        if is_register_write(&accesses[n]) and accesses[n].address & 0x3FC > r.FTRIANGLE_CMD:
            for unit in range(UNITS):
                if reaches(&accesses[n], unit):
                    tags[accesses[n].address >> 2 & 0xFF, unit] = accesses[n].tag


def survey(const uint32_t[::1] words, const uint32_t[::1] columns, uint32_t[:, ::1] held, set seen not None):
    cdef const Access* accesses = accesses_in(words)
    cdef const Access* access
    cdef Py_ssize_t n, count, triangles = 0, fills = 0, stores = 0, texture_words = 0
    cdef uint32_t offset, column
    cdef bint has_changed = True
    cdef int unit
    if columns.shape[0] != 256 or held.shape[0] != UNITS or not held.shape[1]:
        raise ValueError("the tables have the wrong shape")
    for n in range(words.shape[0] // 4):
        access = &accesses[n]
        if is_register_write(access):
            offset = access.address & 0x3FC
            column = columns[offset >> 2]
            if is_triangle(offset):
                triangles += 1
                if has_changed:
                    seen.add((<char*>&held[0, 0])[:4 * UNITS * held.shape[1]])
                    has_changed = False
            elif offset == r.FASTFILL_CMD:
                fills += 1
            elif column < held.shape[1]:
                for unit in range(UNITS):
                    if reaches(access, unit) and held[unit, column] != access.value:
                        held[unit, column], has_changed = access.value, True
        elif access.kind == RESET:
            held[:, :] = 0
            has_changed = True
        elif access.kind != INIT_ENABLE:
            count = access.value if access.kind >= RUN else 1
            if is_lfb(access.address):
                stores += count
            elif access.address & SPACE and (access.kind == WRITE or access.kind == RUN):
                texture_words += count
    return triangles, fills, stores, texture_words


cdef inline double coordinate(const Access* access, int shift) noexcept nogil:
    """In pixels. It is NaN for a float that overflows the chip's fixed point."""
    cdef int64_t sixteenths = access.value
    cdef float value
    if access.address & r.FLOAT_TWIN:
        memcpy(&value, &access.value, 4)
        if not fabs(value) < 1 << 26:
            return NAN
        sixteenths = <int64_t>(16 * value)
    return (<int16_t>(sixteenths - shift) + shift) / 16.0


cdef inline bint may_cover(const double* corners, double x, double y) noexcept nogil:
    """Whether the triangle comes within a quarter of a pixel of that point. With a NaN, the answer is yes."""
    cdef bint is_left = False, is_right = False
    cdef double across, down, side, margin
    cdef int n, after
    for n in range(2):
        side = y if n else x
        if corners[n] < side - 0.25 and corners[n + 2] < side - 0.25 and corners[n + 4] < side - 0.25:
            return False
        if corners[n] > side + 0.25 and corners[n + 2] > side + 0.25 and corners[n + 4] > side + 0.25:
            return False
    for n in range(0, 6, 2):
        after = (n + 2) % 6
        across, down = corners[after] - corners[n], corners[after + 1] - corners[n + 1]
        side = across * (y - corners[n + 1]) - down * (x - corners[n])
        margin = 0.25 * (fabs(across) + fabs(down))
        is_left |= side > margin
        is_right |= side < -margin
    return not (is_left and is_right)


def triangles_near(const uint32_t[::1] words, const double[:, ::1] points, int shift):
    cdef const Access* accesses = accesses_in(words)
    cdef const Access* access
    cdef Py_ssize_t n, point
    cdef uint32_t offset
    cdef double[6] corners = [NAN, NAN, NAN, NAN, NAN, NAN]
    if points.shape[1] != 2:
        raise ValueError("a point has two coordinates")
    found = []
    for n in range(words.shape[0] // 4):
        access = &accesses[n]
        if access.kind == RESET:
            corners = [0, 0, 0, 0, 0, 0]
        if not is_register_write(access):
            continue
        offset = access.address & 0x3FC
        if is_triangle(offset):
            for point in range(points.shape[0]):
                if may_cover(corners, points[point, 0], points[point, 1]):
                    found.append(n)
                    break
        elif r.VERTICES <= offset & ~r.FLOAT_TWIN < r.STARTS:
            if not access.address & ALL_CHIPS or access.address & r.TO_FBI:
                corners[((offset & ~r.FLOAT_TWIN) - r.VERTICES) >> 2] = coordinate(access, shift)
    return found
