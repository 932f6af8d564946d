# cython: infer_types=True
# Copying a card's memory. Most of it is zeros, and a page of them that is never written takes no room.

from libc.string cimport memcmp, memcpy, memset


cdef enum:
    PAGE_BYTES = 4096


cdef inline void copy_changed_pages(void* target, const void* source, Py_ssize_t size) noexcept nogil:
    """A null source stands for zeros."""
    cdef char zeros[PAGE_BYTES]
    cdef const char* page
    memset(zeros, 0, PAGE_BYTES)
    for number in range(size // PAGE_BYTES):
        page = &zeros[0] if source == NULL else <char*>source + number * PAGE_BYTES
        if memcmp(<char*>target + number * PAGE_BYTES, page, PAGE_BYTES):
            memcpy(<char*>target + number * PAGE_BYTES, page, PAGE_BYTES)
