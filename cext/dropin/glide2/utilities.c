/* Glide 2's helpers that never touch the card. */

#include <stdlib.h>

#include "calls.h"
#include "utilities/pixel_helpers.h"

FxU16 FX_CALL guEndianSwapBytes(FxU16 value)
{
    return __builtin_bswap16(value);
}

FxU32 FX_CALL guEndianSwapWords(FxU32 value)
{
    return value << 16 | value >> 16;
}

FxI32 FX_CALL guEncodeRLE16(void *destination, void *source, FxU32 width, FxU32 height)
{
    return encode_rle16(destination, source, source ? (uint64_t)width * height : 0);
}

FxU16 *FX_CALL guTexCreateColorMipMap(void)
{
    FxU16 *texels = malloc(COLOR_MIPMAP_TEXELS * sizeof *texels);
    if (texels)
        fill_color_mipmap(texels);
    return texels;
}

static void refuse_movies(void)
{
    errors_deliver(&(struct error){.message = "guMovie does nothing. Record with `glide run --out DIR` instead."});
}

void FX_CALL guMovieSetName(const char *name)
{
    (void)name;
    refuse_movies();
}

void FX_CALL guMovieStart(void)
{
    refuse_movies();
}

void FX_CALL guMovieStop(void)
{
    refuse_movies();
}
