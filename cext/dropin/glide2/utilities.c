/* Glide 2's helpers that never touch the card. */

#include <stdlib.h>

#include "calls.h"

enum { LONGEST_RUN = 32767 };

FxU16 guEndianSwapBytes(FxU16 value)
{
    return __builtin_bswap16(value);
}

FxU32 guEndianSwapWords(FxU32 value)
{
    return value << 16 | value >> 16;
}

FxI32 guEncodeRLE16(void *destination, void *source, FxU32 width, FxU32 height)
{
    const uint16_t *pixels = source;
    const uint64_t count = pixels ? (uint64_t)width * height : 0;
    FxI32 bytes = 0;
    for (uint64_t at = 0, length; at < count; at += length, bytes += 4) {
        for (length = 1; at + length < count && length < LONGEST_RUN && pixels[at + length] == pixels[at];)
            length++;
        if (destination)
            put_word((uint8_t *)destination + bytes, length << 16 | pixels[at]);
    }
    return bytes;
}

FxU16 *guTexCreateColorMipMap(void)
{
    static const FxU16 COLORS[] = {0xF800, 0x07E0, 0x001F, 0xFFFF, 0x0000, 0xF800, 0x07E0, 0x001F, 0xFFFF};
    FxU16 *chain = malloc(chain_bytes(2, GR_LOD_1, GR_LOD_256, GR_ASPECT_1x1, GR_TEXFMT_RGB_565)), *texel = chain;
    for (int level = GR_LOD_256; chain && level <= GR_LOD_1; level++)
        for (int left = (256 >> level) * (256 >> level); left; left--)
            *texel++ = COLORS[level];
    return chain;
}

static void refuse_movies(void)
{
    errors_deliver(&(struct error){.message = "guMovie does nothing. Record with `glide run --out DIR` instead."});
}

void guMovieSetName(const char *name)
{
    (void)name;
    refuse_movies();
}

void guMovieStart(void)
{
    refuse_movies();
}

void guMovieStop(void)
{
    refuse_movies();
}
