# module: glide.traces.gtrace._triangle_runs
"""Packs runs of grDrawTriangle for a .gtrace (docs/formats/gtrace.md).

They are most of a stream, and their vertices are mostly repeats. Finding those a vertex at a time is several times
quicker than zstd's search, and leaves it a fraction of the bytes.
"""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize, PyByteArray_Resize
from glide_constants cimport HEADER_BYTES, VERTEX_BYTES, VERTEX_WORDS, grDrawTriangle
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    RUN = 0  # No call has this opcode.
    RUN_HEADER_BYTES = HEADER_BYTES + 4
    COUNT_BITS = 24  # The bits above a run's count have the words of a Glide 3 vertex, or 0 for Glide 2.
    MAX_TRIANGLES = (1 << COUNT_BITS) - 1
    SIZES_BYTES = 12  # A Glide 3 triangle gives the size of each vertex before the vertices.
    MIN_VERTEX_WORDS = 2  # These are x and y.
    REPEAT = 0x8000
    TABLE_BITS = 12

cdef uint8_t[VERTEX_BYTES] ZERO_VERTEX


cdef struct Shape:
    # All the triangle records of a run have the same shape.
    Py_ssize_t words  # Each vertex has this many.
    Py_ssize_t first  # The first vertex starts at this byte of the record.
    Py_ssize_t size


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


cdef inline Shape shape_for(uint32_t glide3_words) noexcept nogil:
    cdef Shape shape
    shape.words = glide3_words if glide3_words else VERTEX_WORDS
    shape.first = HEADER_BYTES + (SIZES_BYTES if glide3_words else 0)
    shape.size = shape.first + 12 * shape.words
    return shape


cdef inline Py_ssize_t vertex_offset(Shape shape, uint32_t number) noexcept nogil:
    """Where a vertex lies in a run of triangle records."""
    return <Py_ssize_t>number * 4 * shape.words + (<Py_ssize_t>(number // 3) + 1) * shape.first


cdef Py_ssize_t record_bytes(const uint8_t* record, const uint8_t* end) except -1 nogil:
    if end - record < HEADER_BYTES or word_at(record + 4) > end - record - HEADER_BYTES:
        raise ValueError("the stream ends inside a record")
    return HEADER_BYTES + <Py_ssize_t>word_at(record + 4)


cdef inline bint is_triangle(const uint8_t* record, const uint8_t* end, Shape shape) noexcept nogil:
    if end - record < shape.size or word_at(record) != grDrawTriangle:
        return False
    if word_at(record + 4) != shape.size - HEADER_BYTES:
        return False
    cdef const uint8_t* sizes = record + HEADER_BYTES
    return shape.first == HEADER_BYTES or word_at(sizes) == word_at(sizes + 4) == word_at(sizes + 8) == 4 * shape.words


cdef inline uint32_t glide3_words_of(const uint8_t* record, const uint8_t* end) noexcept nogil:
    """The words of each vertex if this is a Glide 3 triangle that can be packed, and otherwise 0."""
    if end - record < HEADER_BYTES + SIZES_BYTES:
        return 0
    cdef uint32_t words = word_at(record + HEADER_BYTES) // 4
    return words if MIN_VERTEX_WORDS <= words <= VERTEX_WORDS and is_triangle(record, end, shape_for(words)) else 0


cdef inline uint64_t pair_at(const uint8_t* place) noexcept nogil:
    cdef uint64_t pair
    memcpy(&pair, place, 8)
    return pair


cdef inline uint32_t table_slot(uint64_t x_and_y) noexcept nogil:
    return (x_and_y ^ x_and_y >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - TABLE_BITS)


cdef inline bint is_same_vertex(const uint8_t* a, const uint8_t* b, Py_ssize_t words) noexcept nogil:
    """x and y are known to be equal. A call to memcmp for each vertex would take as long as the rest of the packing."""
    cdef uint64_t differences = word_at(a + 4 * words - 4) ^ word_at(b + 4 * words - 4)
    cdef Py_ssize_t pair
    for pair in range(1, words // 2):
        differences |= pair_at(a + 8 * pair) ^ pair_at(b + 8 * pair)
    return differences == 0


cdef inline uint8_t* pack_changes(
    const uint8_t* vertex, const uint8_t* previous, Py_ssize_t words, uint8_t* out
) noexcept nogil:
    cdef uint8_t* place = out + 2
    cdef uint16_t changed = 0
    cdef uint32_t word, differs
    cdef Py_ssize_t field
    for field in range(words):
        word = word_at(vertex + 4 * field)
        differs = word != word_at(previous + 4 * field)
        put_word(place, word)
        place += 4 * differs
        changed |= differs << field
    put_code(out, changed)
    return place


cdef inline uint8_t* pack_vertices(
    const uint8_t* run, uint32_t triangles, Shape shape, uint32_t* last_seen, uint8_t* out
) noexcept nogil:
    """`last_seen` has the latest vertex at each slot. What earlier runs left there merely fails the comparison."""
    cdef const uint8_t* previous = ZERO_VERTEX
    cdef const uint8_t* vertex
    cdef const uint8_t* candidate
    cdef uint32_t number, slot, earlier
    for number in range(3 * triangles):
        vertex = run + vertex_offset(shape, number)
        slot = table_slot(pair_at(vertex))
        earlier, last_seen[slot] = last_seen[slot], number
        candidate = run + vertex_offset(shape, earlier if earlier < number else number)
        if not (earlier < number < earlier + REPEAT and pair_at(vertex) == pair_at(candidate)):
            out = pack_changes(vertex, previous, shape.words, out)
        elif is_same_vertex(vertex, candidate, shape.words):
            out = put_code(out, REPEAT | (number - earlier))
        else:  # This is another vertex at the same place, as where two textures meet.
            out = put_code(put_code(out, REPEAT), number - earlier)
            out = pack_changes(vertex, candidate, shape.words, out)
        previous = vertex
    return out


cdef uint8_t* pack_run(
    const uint8_t* run, uint32_t triangles, uint32_t glide3_words, uint32_t* last_seen, uint8_t* start
) noexcept nogil:
    cdef uint8_t* out = start + RUN_HEADER_BYTES
    if glide3_words:
        out = pack_vertices(run, triangles, shape_for(glide3_words), last_seen, out)
    else:  # With a constant shape, the compiler unrolls the loops over a vertex.
        out = pack_vertices(run, triangles, shape_for(0), last_seen, out)
    if (out - start) % 4:
        out = put_code(out, 0)
    put_word(start, RUN)
    put_word(start + 4, out - start - HEADER_BYTES)
    put_word(start + 8, triangles | glide3_words << COUNT_BITS)
    return out


cdef uint8_t* pack_records(const uint8_t* record, const uint8_t* end, uint8_t* out) except NULL nogil:
    cdef uint32_t[1 << TABLE_BITS] last_seen
    cdef uint32_t triangles, glide3_words
    cdef Py_ssize_t size
    cdef Shape shape
    memset(last_seen, 0, sizeof(last_seen))
    while record < end:
        glide3_words, triangles = glide3_words_of(record, end), 0
        shape = shape_for(glide3_words)
        while triangles < MAX_TRIANGLES and is_triangle(record + triangles * shape.size, end, shape):
            triangles += 1
        if triangles:
            out = pack_run(record, triangles, glide3_words, last_seen, out)
            record += triangles * shape.size
        else:
            size = record_bytes(record, end)
            memcpy(out, record, size)
            out, record = out + size, record + size
    return out


def pack(const uint8_t[::1] records):
    cdef Py_ssize_t size = records.shape[0]
    if size == 0:
        return bytearray()
    # A lone Glide 2 triangle with nothing to save grows by 12 bytes. A Glide 3 one never grows.
    packed = PyByteArray_FromStringAndSize(NULL, size + size // 8 + 4)
    cdef uint8_t* start = <uint8_t*>PyByteArray_AS_STRING(packed)
    cdef uint8_t* end
    with nogil:
        end = pack_records(&records[0], &records[0] + size, start)
    PyByteArray_Resize(packed, end - start)
    return packed


cdef inline void put_headers(uint8_t* run, uint32_t triangles, Shape shape) noexcept nogil:
    cdef Py_ssize_t number, at
    for number in range(triangles):
        put_word(run + number * shape.size, grDrawTriangle)
        put_word(run + number * shape.size + 4, shape.size - HEADER_BYTES)
        for at in range(HEADER_BYTES, shape.first, 4):
            put_word(run + number * shape.size + at, 4 * shape.words)


cdef inline bint unpack_run(
    const uint8_t* data, const uint8_t* end, uint32_t triangles, Shape shape, uint8_t* run
) noexcept nogil:
    """Returns False if the data is not exactly that many triangles."""
    cdef const uint8_t* previous = ZERO_VERTEX
    cdef uint8_t* vertex
    cdef uint32_t number, back
    cdef Py_ssize_t field
    cdef uint16_t code
    put_headers(run, triangles, shape)
    for number in range(3 * triangles):
        if end - data < 2:
            return False
        code, data = code_at(data), data + 2
        if code & REPEAT:
            back, code = code - REPEAT, 0
            if back == 0 and end - data >= 4:
                back, code, data = code_at(data), code_at(data + 2), data + 4
            if not 0 < back <= number:
                return False
            previous = run + vertex_offset(shape, number - back)
        if code >> shape.words:
            return False
        vertex = run + vertex_offset(shape, number)
        memcpy(vertex, previous, 4 * shape.words)
        for field in range(shape.words if code else 0):
            if code >> field & 1:
                if end - data < 4:
                    return False
                memcpy(vertex + 4 * field, data, 4)
                data += 4
        previous = vertex
    return end - data < 4


cdef Py_ssize_t unpacked_bytes(const uint8_t* record, const uint8_t* end, uint32_t limit) except -1:
    cdef uint64_t total = 0
    cdef uint32_t glide3_words
    cdef Py_ssize_t size
    while record < end:
        size = record_bytes(record, end)
        if word_at(record) != RUN:
            total += size
        elif size < RUN_HEADER_BYTES:
            raise ValueError("a run of triangles has no count")
        else:
            glide3_words = word_at(record + 8) >> COUNT_BITS
            total += <uint64_t>(word_at(record + 8) & MAX_TRIANGLES) * shape_for(glide3_words).size
            if total <= limit and glide3_words and not MIN_VERTEX_WORDS <= glide3_words <= VERTEX_WORDS:
                raise ValueError("a run of triangles is malformed")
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
    cdef uint32_t triangles, glide3_words
    cdef bint is_whole
    while record < end:
        size = record_bytes(record, end)
        if word_at(record) == RUN:
            triangles, glide3_words = word_at(record + 8) & MAX_TRIANGLES, word_at(record + 8) >> COUNT_BITS
            if glide3_words:
                is_whole = unpack_run(record + RUN_HEADER_BYTES, record + size, triangles, shape_for(glide3_words), out)
            else:
                is_whole = unpack_run(record + RUN_HEADER_BYTES, record + size, triangles, shape_for(0), out)
            if not is_whole:
                raise ValueError("a run of triangles is malformed")
            out += triangles * shape_for(glide3_words).size
        else:
            memcpy(out, record, size)
            out += size
        record += size
    return records
