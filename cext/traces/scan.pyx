# module: glide.traces._scan
"""Steps over a command stream's records, so that Python sees only the few that it cares about."""

from glide_constants cimport EXPECT, HEADER_BYTES
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy


def find(const uint8_t[::1] records, Py_ssize_t start, Py_ssize_t stop, const uint8_t[::1] wanted):
    cdef uint32_t header[2]
    cdef Py_ssize_t at = start, calls = 0, size = records.shape[0]
    if not 0 <= start <= size:
        raise ValueError("the search starts outside the stream")
    while at < size:
        if size - at < HEADER_BYTES:
            raise ValueError("the stream ends inside a record's header")
        memcpy(header, &records[at], HEADER_BYTES)
        if header[1] % 4 or header[1] > size - at - HEADER_BYTES:
            raise ValueError(f"a record cannot have {header[1]} bytes")
        if header[0] != EXPECT:
            if at >= stop or header[0] < wanted.shape[0] and wanted[header[0]]:
                break
            calls += 1
        at += HEADER_BYTES + header[1]
    return at, calls
