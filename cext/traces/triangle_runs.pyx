# module: glide.traces.gtrace._triangle_runs
# cython: infer_types=True
"""Packs runs of grDrawTriangle for a .gtrace (docs/formats/gtrace.md).

They are most of a stream, and their vertices are mostly repeats. Finding those a vertex at a time is several times
quicker than zstd's search, and leaves it a fraction of the bytes.
"""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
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


cdef inline Py_ssize_t run_length(const uint8_t* record, const uint8_t* end, int api, Shape* shape) noexcept nogil:
    """How many triangles can be packed as one run from here. If there are any, `shape` is theirs."""
    cdef Py_ssize_t triangles = 0
    cdef uint32_t glide3_words = 0
    if end - record < HEADER_BYTES + SIZES_BYTES or word_at(record) != grDrawTriangle:
        return 0
    if api == 3:
        glide3_words = word_at(record + HEADER_BYTES) // 4
        if not MIN_VERTEX_WORDS <= glide3_words <= VERTEX_WORDS:
            return 0
    cdef Shape found = shape_for(glide3_words)
    while triangles < MAX_TRIANGLES and is_triangle(record + triangles * found.size, end, found):
        triangles += 1
    shape[0] = found
    return triangles


cdef inline uint64_t pair_at(const uint8_t* place) noexcept nogil:
    cdef uint64_t pair
    memcpy(&pair, place, 8)
    return pair


cdef struct Kept:
    # These are the bits of a vertex that are stored. The others read back as zeros.
    Py_ssize_t word_count, pair_count
    uint32_t[VERTEX_WORDS] words, word_masks  # Only words with a bit that is kept are listed.
    uint32_t[VERTEX_WORDS] pair_offsets  # These pairs of words cover all but x and y.
    uint64_t[VERTEX_WORDS] pair_masks


cdef void find_kept(const uint8_t* mask, Py_ssize_t words, Kept* kept) noexcept nogil:
    cdef Py_ssize_t word, covered = MIN_VERTEX_WORDS
    kept.word_count = kept.pair_count = 0
    for word in range(words):
        if word_at(mask + 4 * word):
            kept.words[kept.word_count], kept.word_masks[kept.word_count] = word, word_at(mask + 4 * word)
            kept.word_count += 1
            if word >= covered:
                covered = min(word + 2, words)
                kept.pair_offsets[kept.pair_count] = 4 * (covered - 2)
                kept.pair_masks[kept.pair_count] = pair_at(mask + 4 * (covered - 2))
                kept.pair_count += 1


cdef inline bint is_same_vertex(const uint8_t* a, const uint8_t* b, const Kept* kept) noexcept nogil:
    """x and y are known to be equal."""
    cdef uint64_t differences = 0
    cdef Py_ssize_t pair
    for pair in range(kept.pair_count):
        at = kept.pair_offsets[pair]
        differences |= (pair_at(a + at) ^ pair_at(b + at)) & kept.pair_masks[pair]
    return differences == 0


cdef inline uint8_t* pack_changes(
    const uint8_t* vertex, const uint8_t* previous, const Kept* kept, uint8_t* out
) noexcept nogil:
    cdef uint8_t* place = out + 2
    cdef uint32_t changed = 0, field, mask, word, differs
    cdef Py_ssize_t listed
    for listed in range(kept.word_count):
        field, mask = kept.words[listed], kept.word_masks[listed]
        word = word_at(vertex + 4 * field) & mask
        differs = word != word_at(previous + 4 * field) & mask
        put_word(place, word)
        place += 4 * differs
        changed |= differs << field
    put_code(out, changed)
    return place


cdef struct Sighting:
    # This is the latest vertex whose position has a slot's hash. Vertices are numbered through all runs.
    uint32_t number, offset


cdef struct Sightings:
    uint32_t next_number
    Sighting[1 << TABLE_BITS] slots


cdef uint8_t* pack_run(
    const uint8_t* run, uint32_t triangles, Shape shape, const uint8_t* mask, Sightings* seen, uint8_t* start
) noexcept nogil:
    """`mask` is a vertex in which the bits to keep are set."""
    cdef Kept kept
    find_kept(mask, shape.words, &kept)
    cdef uint8_t* out = start + RUN_HEADER_BYTES
    cdef const uint8_t* previous = ZERO_VERTEX
    cdef const uint8_t* vertex = run
    cdef Sighting* slot
    cdef uint64_t position, position_mask = pair_at(mask)
    cdef uint32_t first = seen.next_number, number = first, back, _triangle, _corner
    for _triangle in range(triangles):
        vertex += shape.first
        for _corner in range(3):
            position = pair_at(vertex) & position_mask
            slot = &seen.slots[(position ^ position >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - TABLE_BITS)]
            back = number - slot.number
            if slot.number < first or back >= REPEAT or pair_at(run + slot.offset) & position_mask != position:
                out = pack_changes(vertex, previous, &kept, out)
            elif is_same_vertex(vertex, run + slot.offset, &kept):
                out = put_code(out, REPEAT | back)
            else:  # This is another vertex at the same place, as where two textures meet.
                out = pack_changes(vertex, run + slot.offset, &kept, put_code(put_code(out, REPEAT), back))
            slot.number, slot.offset = number, vertex - run
            previous = vertex
            vertex += 4 * shape.words
            number += 1
    seen.next_number = number
    if (out - start) % 4:
        out = put_code(out, 0)
    put_word(start, RUN)
    put_word(start + 4, out - start - HEADER_BYTES)
    put_word(start + 8, triangles | (shape.words if shape.first > HEADER_BYTES else 0) << COUNT_BITS)
    return out


cdef struct Run:
    const uint8_t* start
    uint32_t triangles


cdef class Packer:
    """Gathers packed records. Its owner must keep other threads out."""

    cdef int api
    cdef Sightings seen
    cdef bytearray buffer, sample, runs
    cdef readonly Py_ssize_t packed_bytes, stream_bytes

    def __init__(self, int api):
        self.api, self.buffer, self.sample, self.runs = api, bytearray(), bytearray(), bytearray()
        self.seen.next_number = 1

    def take(self):
        packed = memoryview(self.buffer)[:self.packed_bytes]
        self.packed_bytes = self.stream_bytes = 0
        return packed

    def add(self, const uint8_t[::1] records, scrub=None):
        """Scrubbing only clears bits, and the same ones in every vertex of a run.

        So `scrub` is shown a sample: the records with one triangle of all ones in place of each run. What is left of
        that triangle is the run's mask. This spares a recording from writing and reading every vertex once more.
        """
        cdef Py_ssize_t size = records.shape[0]
        if size == 0:
            return
        cdef const uint8_t* source = &records[0]
        cdef Py_ssize_t run_bytes = 0, sample_bytes = self.take_sample(source, source + size, &run_bytes)
        shown = memoryview(self.sample)[:sample_bytes] if run_bytes else records.base
        cdef const uint8_t[::1] sample = scrub(shown) if scrub else shown
        # A lone Glide 2 triangle with nothing to save grows by 12 bytes. A Glide 3 one never grows.
        self.buffer = with_room(self.buffer, self.packed_bytes, sample.shape[0] + run_bytes + run_bytes // 8 + 4)
        if self.seen.next_number > 1 << 31:
            memset(&self.seen, 0, sizeof(self.seen))
            self.seen.next_number = 1
        cdef uint8_t* start = <uint8_t*>PyByteArray_AS_STRING(self.buffer)
        cdef const Run* runs = <Run*>PyByteArray_AS_STRING(self.runs)
        cdef uint8_t* out = start + self.packed_bytes
        if run_bytes:
            with nogil:
                out = self.expand_sample(&sample[0], &sample[0] + sample.shape[0], runs, out)
        else:
            memcpy(out, &sample[0], sample.shape[0])
            out += sample.shape[0]
        self.packed_bytes = out - start
        self.stream_bytes += size + sample.shape[0] - sample_bytes

    cdef Py_ssize_t take_sample(self, const uint8_t* record, const uint8_t* end, Py_ssize_t* run_bytes) except -1:
        """Fill `runs`, and `sample` if there are any. Returns the sample's size."""
        if end - record >= 1 << 31:
            raise ValueError("so many records cannot be packed at once")
        self.sample = with_room(self.sample, 0, end - record)
        self.runs = with_room(self.runs, 0, (end - record) // shape_for(MIN_VERTEX_WORDS).size * sizeof(Run))
        cdef uint8_t* start = <uint8_t*>PyByteArray_AS_STRING(self.sample)
        cdef uint8_t* out = start
        cdef Run* run = <Run*>PyByteArray_AS_STRING(self.runs)
        cdef const uint8_t* copied = record
        cdef Shape shape
        while record < end:
            triangles = run_length(record, end, self.api, &shape)
            if not triangles:
                record += record_bytes(record, end)
                continue
            run.start, run.triangles = record, triangles
            run += 1
            memcpy(out, copied, record + shape.first - copied)
            out += record + shape.first - copied
            memset(out, 0xFF, shape.size - shape.first)
            out += shape.size - shape.first
            run_bytes[0] += triangles * shape.size
            record = copied = record + triangles * shape.size
        if run_bytes[0]:
            memcpy(out, copied, end - copied)
        return out - start + (end - copied)

    cdef uint8_t* expand_sample(
        self, const uint8_t* record, const uint8_t* end, const Run* run, uint8_t* out
    ) except NULL nogil:
        cdef Py_ssize_t size
        cdef Shape shape
        while record < end:
            size = record_bytes(record, end)
            if run_length(record, record + size, self.api, &shape):
                out = pack_run(run.start, run.triangles, shape, record + shape.first, &self.seen, out)
                run += 1
            else:
                memcpy(out, record, size)
                out += size
            record += size
        return out


cdef bytearray with_room(bytearray buffer, Py_ssize_t used, Py_ssize_t more):
    """The buffer, or a larger one with its first bytes. One that a caller may be viewing is never resized."""
    if used + more <= len(buffer):
        return buffer
    cdef bytearray larger = PyByteArray_FromStringAndSize(NULL, (used + more) * 3 // 2)
    memcpy(PyByteArray_AS_STRING(larger), PyByteArray_AS_STRING(buffer), used)
    return larger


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
