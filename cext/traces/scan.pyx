# module: glide.traces._scan
"""Steps over a command stream's records, so that Python sees only the few that it cares about."""

from glide_constants cimport EXPECT, HEADER_BYTES
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy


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
        calls += header[0] != EXPECT
        swaps += header[0] == swap
        at += HEADER_BYTES + header[1]
    return calls, swaps
