#include <glide.h>

#include "check.h"

enum { FRONT = GR_BUFFER_FRONTBUFFER, BACK = GR_BUFFER_BACKBUFFER, AUX = GR_BUFFER_AUXBUFFER };
enum { READ = GR_LFB_READ_ONLY, WRITE = GR_LFB_WRITE_ONLY, TOP = GR_ORIGIN_UPPER_LEFT, BOTTOM = GR_ORIGIN_LOWER_LEFT };
enum { RED = 0xF800, GREEN = 0x07E0, BLUE = 0x001F, WHITE = 0xFFFF };

static int error_count, fatal_count;

static void count_error(const char *message, FxBool fatal)
{
    CHECK(*message);
    error_count++;
    fatal_count += fatal;
}

static inline void open_screen(void)
{
    grErrorSetCallback(count_error);
    grGlideInit();
    CHECK(grSstWinOpen(0, GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
    grDitherMode(GR_DITHER_DISABLE);
}

static inline void show(GrColor_t color)
{
    grBufferClear(color, 0, 0);
    grBufferSwap(1);
}

static inline FxU16 pixel(int buffer, int x, int y)
{
    FxU16 value;
    CHECK(grLfbReadRegion(buffer, x, y, 1, 1, 2, &value));
    return value;
}

static inline GrLfbInfo_t lock(int type, int buffer, int mode, int origin, FxBool pipeline)
{
    GrLfbInfo_t info = {0}; /* Some programs leave `size` unset. */
    CHECK(grLfbLock(type, buffer, mode, origin, pipeline, &info));
    return info;
}

#define AT(type, info, x, y) ((volatile type *)((char *)(info).lfbPtr + (y) * (info).strideInBytes))[x]
