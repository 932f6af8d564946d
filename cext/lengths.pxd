from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


cdef extern from "lengths.h" nogil:
    enum: NCC_TABLE_BYTES, SMALLEST_LEVEL, SQUARE_ASPECT, MAX_LFB_SIDE, MAX_VERTEX_OFFSET

    int64_t array_bytes(int64_t count, int64_t each)
    int64_t strided_bytes(uint32_t count, uint32_t stride, int64_t each)
    int64_t indexed_bytes(int32_t count, const int32_t* indices)

    uint32_t glide2_level(int api, uint32_t level)
    uint32_t glide2_aspect(int api, uint32_t aspect)
    bint is_level(uint32_t level, uint32_t aspect, uint32_t format)
    uint32_t texel_bytes(uint32_t format)
    uint32_t level_width(uint32_t level, uint32_t aspect)
    uint32_t level_height(uint32_t level, uint32_t aspect)
    int64_t chain_bytes(int api, uint32_t small, uint32_t large, uint32_t aspect, uint32_t format)
    int64_t rows_bytes(int api, uint32_t level, uint32_t aspect, uint32_t format, uint32_t first, uint32_t last)
    int64_t table_bytes(uint32_t type, uint32_t last)
    int64_t rle_bytes(const uint8_t* bitmap, int32_t rows)

    uint32_t lfb_pixel_bytes(uint32_t mode)
    uint32_t strip_rows(uint32_t height)
    int64_t region_start(uint32_t height, int32_t stride)
    int64_t region_bytes(uint32_t format, uint32_t width, uint32_t height, int32_t stride)
