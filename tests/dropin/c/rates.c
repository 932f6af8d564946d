/* Counts the stores that markers lose or invent.
 *
 *     rates PATTERN MODE FRAMES
 *
 * It prints the pixels stored, those lost, the pixels left alone, and those invented. */
#include <glide.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 640, HEIGHT = 480, NOT_STORED = -1 };

static const char *pattern;
static unsigned frame;

static unsigned noise(void)
{
    static unsigned long long state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 48;
}

/* Gives the 565 colour to store, which is never the background's. */
static int color_at(int x, int y)
{
    int color = NOT_STORED, tile = (frame * 120 + y / 4) * 160 + x / 4;
    if (strcmp(pattern, "noise") == 0)
        color = noise();
    else if (strcmp(pattern, "gradient") == 0)
        color = (x + WIDTH * y + frame) & 0xFFFF;
    else if (strcmp(pattern, "rectangles") == 0 && x % 4 < 2 && y % 4 < 3)
        color = tile & 0xFFFF;
    else if (strcmp(pattern, "dots") == 0 && x % 2 && y % 2)
        color = tile & 0xFFFF;
    else if (strcmp(pattern, "checkerboard") == 0 && (x + y) % 2)
        color = (frame * 120 + y / 4) * 40503 & 0xFFFF;
    return color ? color : NOT_STORED;
}

static FxU32 as_8888(int color)
{
    return 0xFF000000 | (color >> 11) << 19 | (color >> 5 & 63) << 10 | (color & 31) << 3;
}

int main(int argc, char **argv)
{
    static int wanted[HEIGHT][WIDTH];
    static FxU16 got[HEIGHT][WIDTH];
    long stored = 0, lost = 0, spared = 0, invented = 0;
    if (argc < 4)
        return 2;
    pattern = argv[1];
    int mode = atoi(argv[2]);
    grGlideInit();
    grSstWinOpen(0, GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, GR_ORIGIN_UPPER_LEFT, 2, 1);
    grDitherMode(GR_DITHER_DISABLE);
    for (frame = 0; frame < (unsigned)atoi(argv[3]); frame++) {
        GrLfbInfo_t info;
        grBufferClear(0, 0, 0);
        grLfbLock(GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER, mode, GR_ORIGIN_UPPER_LEFT, FXTRUE, &info);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                char *row = (char *)info.lfbPtr + y * info.strideInBytes;
                int color = wanted[y][x] = color_at(x, y);
                if (color != NOT_STORED && mode == GR_LFBWRITEMODE_8888)
                    ((FxU32 *)row)[x] = as_8888(color);
                else if (color != NOT_STORED)
                    ((FxU16 *)row)[x] = color;
            }
        grLfbUnlock(GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER);
        grLfbReadRegion(GR_BUFFER_BACKBUFFER, 0, 0, WIDTH, HEIGHT, sizeof *got, got);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                if (wanted[y][x] == NOT_STORED)
                    spared++, invented += got[y][x] != 0;
                else
                    stored++, lost += got[y][x] != wanted[y][x];
        grBufferSwap(0);
    }
    printf("%ld %ld %ld %ld\n", stored, lost, spared, invented);
    return 0;
}
