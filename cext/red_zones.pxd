# Red zones inside the chip's large allocations. They exist only in a build with AddressSanitizer.
#
# The sanitizer guards only the ends of an allocation from malloc. Without these it would miss a read of the next
# texture in the cache's pool, and a pointer that runs from one array of a structure into the next.

cdef extern from * nogil:
    """
    #ifndef __has_feature
    #define __has_feature(feature) 0
    #endif
    #if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    #include <sanitizer/asan_interface.h>
    #define RED_ZONE_BYTES 128
    #else
    #define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
    #define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
    #define RED_ZONE_BYTES 0
    #endif
    typedef struct { long long words[RED_ZONE_BYTES / 8]; } RedZone;
    #define guard(zone) ASAN_POISON_MEMORY_REGION(zone, sizeof(RedZone))
    """
    enum: RED_ZONE_BYTES

    ctypedef struct RedZone:
        pass

    void guard(RedZone*)
    void forbid "ASAN_POISON_MEMORY_REGION"(const void*, size_t)
    void allow "ASAN_UNPOISON_MEMORY_REGION"(const void*, size_t)
