/* These functions say how many bytes a call reads through a pointer. The API table's expressions use them.
 *
 * The drop-in libraries copy that many, and the driver reads no more. Arguments that make the driver ignore the call
 * give 0. Four more functions depend on earlier calls, so whoever evaluates the expressions supplies them:
 *
 *   vertex_bytes()                    the end of the last Glide 3 parameter that is read: those enabled, XY always,
 *                                     and W in clip space
 *   mipmap_bytes(handle)              chain_bytes of a texture manager's record, or 0 without one
 *   mipmap_level_bytes(handle, lod)   the same for one level
 *   mipmap_table_bytes(handle)        NCC_TABLE_BYTES if its format is YIQ_422 or AYIQ_8422, else 0
 */
#pragma once

#include <stdint.h>

enum {
    NCC_TABLE_BYTES = 112,
    SMALLEST_LEVEL = 8,
    SQUARE_ASPECT = 3,
    MAX_LFB_SIDE = 2048,      /* No card's linear frame buffer has more rows or columns than this. */
    MAX_VERTEX_OFFSET = 65535 /* grVertexLayout records no offset above this or below 0. */
};

static inline int64_t array_bytes(int64_t count, int64_t each) { return count > 0 ? count * each : 0; }

static inline int64_t strided_bytes(uint32_t count, uint32_t stride, int64_t each) {
    uint64_t before_last = (uint64_t)(count - 1) * stride;
    return !count ? 0 : before_last > UINT32_MAX ? UINT32_MAX : (int64_t)before_last + each;
}

/* A polygon's array of GrVertex is read up to the highest index. */
static inline int64_t indexed_bytes(int32_t count, const int32_t *indices) {
    int64_t highest = -1;
    for (int32_t i = 0; indices && i < count; i++) {
        if (indices[i] < 0) return 0;
        if (indices[i] > highest) highest = indices[i];
    }
    return 60 * (highest + 1);
}

/* Glide 3 numbers levels and aspects backwards. The functions without an `api` take Glide 2's numbers. */
static inline uint32_t glide2_level(int api, uint32_t level) { return api == 2 ? level : SMALLEST_LEVEL - level; }
static inline uint32_t glide2_aspect(int api, uint32_t aspect) { return api == 2 ? aspect : SQUARE_ASPECT - aspect; }

static inline int is_level(uint32_t level, uint32_t aspect, uint32_t format) {
    return level <= SMALLEST_LEVEL && aspect <= 2 * SQUARE_ASPECT && format < 16;
}

static inline uint32_t texel_bytes(uint32_t format) { return format < 8 ? 1 : 2; }

static inline uint32_t level_width(uint32_t level, uint32_t aspect) {
    uint32_t width = 256u >> level >> (aspect > SQUARE_ASPECT ? aspect - SQUARE_ASPECT : 0);
    return width ? width : 1;
}

static inline uint32_t level_height(uint32_t level, uint32_t aspect) {
    return level_width(level, 2 * SQUARE_ASPECT - aspect);
}

static inline int64_t chain_bytes(int api, uint32_t small, uint32_t large, uint32_t aspect, uint32_t format) {
    int64_t texels = 0;
    small = glide2_level(api, small), large = glide2_level(api, large), aspect = glide2_aspect(api, aspect);
    if (!is_level(small, aspect, format)) return 0;
    for (uint32_t level = large; level <= small; level++)
        texels += level_width(level, aspect) * level_height(level, aspect);
    return texels * texel_bytes(format);
}

static inline int64_t rows_bytes(
    int api, uint32_t level, uint32_t aspect, uint32_t format, uint32_t first, uint32_t last
) {
    level = glide2_level(api, level), aspect = glide2_aspect(api, aspect);
    if (!is_level(level, aspect, format) || first > last || last >= level_height(level, aspect)) return 0;
    return (last - first + 1) * level_width(level, aspect) * texel_bytes(format);
}

/* The table is an NCC table, or a palette that is read up to entry `last`. */
static inline int64_t table_bytes(uint32_t type, uint32_t last) {
    return type < 2 ? NCC_TABLE_BYTES : type <= 3 && last < 256 ? 4 * (last + 1) : 0;
}

/* A bitmap has four unused bytes, then each row's coded length, and then the rows. */
static inline int64_t rle_bytes(const uint8_t *bitmap, int32_t rows) {
    int64_t bytes = 4 + (int64_t)rows;
    if (!bitmap || rows < 0) return 0;
    for (int32_t row = 0; row < rows; row++) bytes += bitmap[4 + (int64_t)row];
    return bytes;
}

/* A reserved write mode gives 0. ANY, which is 255, stands for 565 or ZA16. */
static inline uint32_t lfb_pixel_bytes(uint32_t mode) {
    return mode <= 2 || mode == 15 || mode == 255 ? 2 : mode == 4 || mode == 5 || (mode >= 12 && mode <= 14) ? 4 : 0;
}

/* A screen is cut into at most 64 strips of this many rows, so that one word can say which of them have changed. */
static inline uint32_t strip_rows(uint32_t height) { return (height + 63) / 64; }

/* With a negative stride, a region's lowest byte is in its last row. */
static inline int64_t region_start(uint32_t height, int32_t stride) {
    return height && stride < 0 ? (int64_t)(height - 1) * stride : 0;
}

static inline int64_t region_bytes(uint32_t format, uint32_t width, uint32_t height, int32_t stride) {
    if (!lfb_pixel_bytes(format) || !width || width > MAX_LFB_SIDE || height > MAX_LFB_SIDE) return 0;
    return strided_bytes(height, stride < 0 ? 0u - (uint32_t)stride : (uint32_t)stride, width * lfb_pixel_bytes(format));
}
