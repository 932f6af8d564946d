# module: glide.card._triangle_records
"""Turning indexed vertices into records of the command stream, in one pass over them (docs/formats/stream.md)."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

cdef enum:
    FIELDS = 15
    VERTEX_BYTES = 4 * FIELDS
    HEADER_BYTES = 8
    RECORD_BYTES = HEADER_BYTES + 3 * VERTEX_BYTES


def are_below(const int32_t[:, ::1] triangles, Py_ssize_t count):
    """Whether every index names one of `count` vertices."""
    cdef Py_ssize_t i, size = triangles.shape[0] * triangles.shape[1]
    cdef uint32_t highest = 0
    cdef const uint32_t* indices = <const uint32_t*>&triangles[0, 0] if size else NULL
    for i in range(size):
        highest = max(highest, indices[i])
    return not size or highest < count


def encode(uint32_t opcode, const float[:, ::1] vertices, const int32_t[:, ::1] triangles):
    """A record with that opcode for each triangle, which holds its three vertices."""
    if vertices.shape[1] != FIELDS or triangles.shape[1] != 3:
        raise ValueError("a vertex has 15 fields, and a triangle three corners")
    records = PyBytes_FromStringAndSize(NULL, triangles.shape[0] * RECORD_BYTES)
    cdef char* out = PyBytes_AS_STRING(records)
    cdef uint32_t[2] header = [opcode, 3 * VERTEX_BYTES]
    cdef Py_ssize_t i, corner, index
    for i in range(triangles.shape[0]):
        memcpy(out, header, HEADER_BYTES)
        for corner in range(3):
            index = triangles[i, corner]
            if not 0 <= index < vertices.shape[0]:
                raise ValueError("a triangle names a vertex that does not exist")
            memcpy(out + HEADER_BYTES + corner * VERTEX_BYTES, &vertices[index, 0], VERTEX_BYTES)
        out += RECORD_BYTES
    return records
