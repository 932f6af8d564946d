/* Glide 2's helpers that only make pixels, for the C library and for Python (glide2.md, section 11). */
#pragma once

#include <stdint.h>
#include <string.h>

enum { LONGEST_RLE16_RUN = 32767, COLOR_MIPMAP_TEXELS = (4 * 256 * 256 - 1) / 3 };

/* Writes a word for each run of equal pixels, with the run's length in the upper half. `words` may be null.
 * Returns the bytes that the words take. */
static inline int64_t encode_rle16(uint8_t *words, const uint16_t *pixels, uint64_t count)
{
    int64_t bytes = 0;
    for (uint64_t at = 0, length; at < count; at += length, bytes += 4) {
        for (length = 1; at + length < count && length < LONGEST_RLE16_RUN && pixels[at + length] == pixels[at];)
            length++;
        uint32_t word = length << 16 | pixels[at];
        if (words)
            memcpy(words + bytes, &word, sizeof word);
    }
    return bytes;
}

/* Fills a square RGB565 chain from 256 texels down, with one colour in each level. */
static inline void fill_color_mipmap(uint16_t *texels)
{
    static const uint16_t COLORS[] = {0xF800, 0x07E0, 0x001F, 0xFFFF, 0x0000, 0xF800, 0x07E0, 0x001F, 0xFFFF};
    for (int level = 0, side = 256; side; level++, side /= 2)
        for (int left = side * side; left; left--)
            *texels++ = COLORS[level];
}
