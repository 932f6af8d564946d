# module: glide.traces.gtrace._triangle_runs
"""Packs runs of Glide 2 triangles for a .gtrace (docs/formats/gtrace.md).

They are most of a stream, and their vertices are mostly repeats. Finding those a vertex at a time is several times
quicker than zstd's search, and leaves it a fraction of the bytes.
"""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize, PyByteArray_Resize
from glide_constants cimport HEADER_BYTES, VERTEX_BYTES, VERTEX_WORDS, grDrawTriangle
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

cdef enum:
    RUN = 0  # No call has this opcode.
    RUN_HEADER_BYTES = HEADER_BYTES + 4
    TRIANGLE_BYTES = HEADER_BYTES + 3 * VERTEX_BYTES
    REPEAT = 0x8000
    TABLE_BITS = 12

cdef uint8_t[VERTEX_BYTES] ZERO_VERTEX


cdef inline uint32_t word_at(const uint8_t* place) noexcept nogil:
    cdef uint32_t word
    memcpy(&word, place, 4)
    return word


cdef inline void put_word(uint8_t* place, uint32_t word) noexcept nogil:
    memcpy(place, &word, 4)


cdef inline uint8_t* put_code(uint8_t* place, uint16_t code) noexcept nogil:
    memcpy(place, &code, 2)
    return place + 2


cdef inline uint16_t code_at(const uint8_t* place) noexcept nogil:
    cdef uint16_t code
    memcpy(&code, place, 2)
    return code


cdef inline Py_ssize_t vertex_offset(uint32_t number) noexcept nogil:
    """Where a vertex lies in a run of triangle records."""
    return <Py_ssize_t>number * VERTEX_BYTES + (<Py_ssize_t>(number // 3) + 1) * HEADER_BYTES


cdef Py_ssize_t record_bytes(const uint8_t* record, const uint8_t* end) except -1:
    if end - record < HEADER_BYTES or word_at(record + 4) > end - record - HEADER_BYTES:
        raise ValueError("the stream ends inside a record")
    return HEADER_BYTES + <Py_ssize_t>word_at(record + 4)


cdef inline bint is_triangle(const uint8_t* record, const uint8_t* end) noexcept nogil:
    if end - record < TRIANGLE_BYTES:
        return False
    return word_at(record) == grDrawTriangle and word_at(record + 4) == 3 * VERTEX_BYTES


cdef inline uint32_t table_slot(const uint8_t* vertex) noexcept nogil:
    cdef uint64_t x_and_y
    memcpy(&x_and_y, vertex, 8)
    return (x_and_y ^ x_and_y >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - TABLE_BITS)


cdef inline bint is_same_vertex(const uint8_t* a, const uint8_t* b) noexcept nogil:
    """A call to memcmp for each vertex would take as long as the rest of the packing."""
    cdef uint64_t differences = word_at(a + VERTEX_BYTES - 4) ^ word_at(b + VERTEX_BYTES - 4), from_a, from_b
    cdef int pair
    for pair in range(VERTEX_WORDS // 2):
        memcpy(&from_a, a + 8 * pair, 8)
        memcpy(&from_b, b + 8 * pair, 8)
        differences |= from_a ^ from_b
    return differences == 0


cdef inline uint8_t* pack_changes(const uint8_t* vertex, const uint8_t* previous, uint8_t* out) noexcept nogil:
    cdef uint8_t* words = out + 2
    cdef uint16_t changed = 0
    cdef uint32_t word, differs
    cdef int field
    for field in range(VERTEX_WORDS):
        word = word_at(vertex + 4 * field)
        differs = word != word_at(previous + 4 * field)
        put_word(words, word)
        words += 4 * differs
        changed |= differs << field
    put_code(out, changed)
    return words


cdef uint8_t* pack_run(const uint8_t* run, uint32_t triangles, uint32_t* last_seen, uint8_t* start) noexcept nogil:
    """`last_seen` has the latest vertex at each slot. What earlier runs left there merely fails the comparison."""
    cdef uint8_t* out = start + RUN_HEADER_BYTES
    cdef const uint8_t* previous = ZERO_VERTEX
    cdef const uint8_t* vertex
    cdef uint32_t number, slot, earlier
    for number in range(3 * triangles):
        vertex = run + vertex_offset(number)
        slot = table_slot(vertex)
        earlier, last_seen[slot] = last_seen[slot], number
        if not (earlier < number < earlier + REPEAT and memcmp(vertex, run + vertex_offset(earlier), 8) == 0):
            out = pack_changes(vertex, previous, out)
        elif is_same_vertex(vertex, run + vertex_offset(earlier)):
            out = put_code(out, REPEAT | (number - earlier))
        else:  # This is another vertex at the same place, as where two textures meet.
            out = put_code(put_code(out, REPEAT), number - earlier)
            out = pack_changes(vertex, run + vertex_offset(earlier), out)
        previous = vertex
    if (out - start) % 4:
        out = put_code(out, 0)
    put_word(start, RUN)
    put_word(start + 4, out - start - HEADER_BYTES)
    put_word(start + 8, triangles)
    return out


def pack(const uint8_t[::1] records):
    cdef Py_ssize_t size = records.shape[0]
    # A lone triangle with nothing to save grows by 12 bytes.
    packed = PyByteArray_FromStringAndSize(NULL, size + size // 8 + 4)
    cdef uint8_t* start = <uint8_t*>PyByteArray_AS_STRING(packed)
    cdef uint8_t* out = start
    cdef const uint8_t* record = &records[0] if size else NULL
    cdef const uint8_t* end = record + size
    cdef uint32_t[1 << TABLE_BITS] last_seen
    cdef Py_ssize_t triangles
    memset(last_seen, 0, sizeof(last_seen))
    while record < end:
        triangles = 0
        while is_triangle(record + triangles * TRIANGLE_BYTES, end):
            triangles += 1
        if triangles:
            out = pack_run(record, triangles, last_seen, out)
            record += triangles * TRIANGLE_BYTES
        else:
            size = record_bytes(record, end)
            memcpy(out, record, size)
            out, record = out + size, record + size
    PyByteArray_Resize(packed, out - start)
    return packed


cdef bint unpack_run(const uint8_t* data, const uint8_t* end, uint32_t triangles, uint8_t* run) noexcept nogil:
    """Returns False if the data is not exactly that many triangles."""
    cdef const uint8_t* previous = ZERO_VERTEX
    cdef uint8_t* vertex
    cdef uint32_t number, back
    cdef int field
    cdef uint16_t code
    for number in range(triangles):
        put_word(run + number * TRIANGLE_BYTES, grDrawTriangle)
        put_word(run + number * TRIANGLE_BYTES + 4, 3 * VERTEX_BYTES)
    for number in range(3 * triangles):
        if end - data < 2:
            return False
        code, data = code_at(data), data + 2
        if code & REPEAT:
            back, code = code - REPEAT, 0
            if back == 0 and end - data >= 4:
                back, code, data = code_at(data), code_at(data + 2), data + 4
            if not 0 < back <= number or code & REPEAT:
                return False
            previous = run + vertex_offset(number - back)
        vertex = run + vertex_offset(number)
        memcpy(vertex, previous, VERTEX_BYTES)
        for field in range(VERTEX_WORDS if code else 0):
            if code >> field & 1:
                if end - data < 4:
                    return False
                memcpy(vertex + 4 * field, data, 4)
                data += 4
        previous = vertex
    return end - data < 4


cdef Py_ssize_t unpacked_bytes(const uint8_t* record, const uint8_t* end, uint32_t limit) except -1:
    cdef uint64_t total = 0
    cdef Py_ssize_t size
    while record < end:
        size = record_bytes(record, end)
        if word_at(record) == RUN and size < RUN_HEADER_BYTES:
            raise ValueError("a run of triangles has no count")
        total += <uint64_t>word_at(record + 8) * TRIANGLE_BYTES if word_at(record) == RUN else <uint64_t>size
        if total > limit:
            raise ValueError(f"with its triangles, a chunk passes the limit of {limit} bytes")
        record += size
    return total


def unpack(const uint8_t[::1] packed, uint32_t limit):
    cdef const uint8_t* record = &packed[0] if packed.shape[0] else NULL
    cdef const uint8_t* end = record + packed.shape[0]
    records = PyByteArray_FromStringAndSize(NULL, unpacked_bytes(record, end, limit))
    cdef uint8_t* out = <uint8_t*>PyByteArray_AS_STRING(records)
    cdef Py_ssize_t size
    cdef uint32_t triangles
    while record < end:
        size = record_bytes(record, end)
        if word_at(record) == RUN:
            triangles = word_at(record + 8)
            if not unpack_run(record + RUN_HEADER_BYTES, record + size, triangles, out):
                raise ValueError("a run of triangles is malformed")
            out += triangles * TRIANGLE_BYTES
        else:
            memcpy(out, record, size)
            out += size
        record += size
    return records
