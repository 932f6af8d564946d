# module: glide.traces._scan
"""Steps over a command stream's records, so that Python sees only the few that it cares about."""

from glide_constants cimport EXPECT, HEADER_BYTES
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef enum:  # These describe a packed record of triangle_runs.pyx.
    TRIANGLE_RUN = 0
    RUN_COUNT_MASK = 0xFFFFFF


cdef inline int read_header(const uint8_t[::1] records, Py_ssize_t at, uint32_t* header) except -1 nogil:
    if records.shape[0] - at < HEADER_BYTES:
        raise ValueError("the stream ends inside a record's header")
    memcpy(header, &records[at], HEADER_BYTES)
    if header[1] % 4 or header[1] > records.shape[0] - at - HEADER_BYTES:
        with gil:
            raise ValueError(f"a record cannot have {header[1]} bytes")
    return 0


cdef Py_ssize_t search(
    const uint8_t[::1] records, Py_ssize_t at, Py_ssize_t stop, const uint8_t[::1] wanted, Py_ssize_t* calls
) except -1 nogil:
    cdef uint32_t header[2]
    cdef Py_ssize_t limit = calls[0]
    calls[0] = 0
    while at < records.shape[0]:
        read_header(records, at, header)
        if header[0] != EXPECT:
            if at >= stop or calls[0] == limit or header[0] < wanted.shape[0] and wanted[header[0]]:
                break
            calls[0] += 1
        at += HEADER_BYTES + header[1]
    return at


def find(
    const uint8_t[::1] records, Py_ssize_t start, Py_ssize_t stop, const uint8_t[::1] wanted, Py_ssize_t limit=-1
):
    if not 0 <= start <= records.shape[0]:
        raise ValueError("the search starts outside the stream")
    # Taking the GIL back can mean a wait, and a search for a wanted call is often over at once.
    if wanted.shape[0] or stop - start < 1 << 16:
        start = search(records, start, stop, wanted, &limit)
    else:
        with nogil:
            start = search(records, start, stop, wanted, &limit)
    return start, limit


def count_opcodes(const uint8_t[::1] records, int64_t[::1] counts):
    cdef uint32_t header[2]
    cdef Py_ssize_t at = 0, calls = 0
    while at < records.shape[0]:
        read_header(records, at, header)
        if header[0] != EXPECT and header[0] < counts.shape[0]:
            counts[header[0]] += 1
            calls += 1
        at += HEADER_BYTES + header[1]
    return calls


def find_last(const uint8_t[::1] records, const uint8_t[::1] units, uint32_t swap, int64_t[:, :, ::1] found):
    cdef uint32_t header[2]
    cdef uint32_t unit
    cdef Py_ssize_t at = 0, calls = 0, swaps = 0
    if found.shape[0] != units.shape[0] or found.shape[2] != 3:
        raise ValueError("the table needs a row for each opcode, of three numbers for each unit")
    while at < records.shape[0]:
        read_header(records, at, header)
        if header[0] < units.shape[0] and units[header[0]]:
            unit = 0
            if units[header[0]] > 1 and header[1]:
                memcpy(&unit, &records[at + HEADER_BYTES], 4)
            if unit < found.shape[1]:
                found[header[0], unit, 0], found[header[0], unit, 1], found[header[0], unit, 2] = at, calls, swaps
        if header[0] == TRIANGLE_RUN and header[1]:
            memcpy(&unit, &records[at + HEADER_BYTES], 4)
            calls += unit & RUN_COUNT_MASK
        else:
            calls += header[0] != EXPECT
        swaps += header[0] == swap
        at += HEADER_BYTES + header[1]
    return calls, swaps


cdef uint64_t quick_hash(const uint8_t* data, Py_ssize_t size) noexcept nogil:
    cdef uint64_t[8] sums = [0] * 8  # With so many independent sums, this is as quick as a copy.
    cdef uint64_t word, result = size
    cdef Py_ssize_t block, at, lane
    for block in range(size // 64):
        for lane in range(8):
            memcpy(&word, data + 64 * block + 8 * lane, 8)
            sums[lane] += word + (sums[lane] << 5 ^ sums[lane] >> 31)
    for lane in range(8):
        result = (result ^ result >> 29) * 0x9E3779B97F4A7C15ULL + sums[lane]
    for at in range(size & ~63, size):
        result = result * 257 + data[at]
    return result


def find_blobs(const uint8_t[::1] records, const uint8_t[::1] fixed_words, Py_ssize_t least, Py_ssize_t most):
    cdef uint32_t header[2]
    cdef Py_ssize_t at = 0, start, end
    found = []
    while at < records.shape[0]:
        read_header(records, at, header)
        end = at + HEADER_BYTES + header[1]
        if header[0] < fixed_words.shape[0] and fixed_words[header[0]]:
            start = at + HEADER_BYTES + 4 * fixed_words[header[0]]
            if least <= end - start <= most:
                found.append((start, end, quick_hash(&records[start], end - start)))
        at = end
    return found
