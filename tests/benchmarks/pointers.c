/* Ways in which programs use a frame-buffer pointer.
 *
 *     pointers HABIT MODE PIPELINE RESOLUTION
 *
 * For each line of input it draws that many frames, and prints "done". */
#include <glide.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../dropin/c/no_page_watch.h"

static int mode, pipeline, frame;
static GrLfbInfo_t info;

static void lock(void)
{
    grLfbLock(GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER, mode, GR_ORIGIN_UPPER_LEFT, pipeline, &info);
}

static void unlock(void)
{
    grLfbUnlock(GR_LFB_WRITE_ONLY, GR_BUFFER_BACKBUFFER);
}

static void store(int left, int top, int width, int height)
{
    const int size = mode == GR_LFBWRITEMODE_8888 ? 4 : 2;
    for (int y = top; y < top + height; y++)
        memset((char *)info.lfbPtr + y * info.strideInBytes + left * size, 1 + (frame + y) % 250, width * size);
}

static void triangles(int count)
{
    for (int n = 0; n < count; n++) {
        GrVertex a = {n % 600, n % 400, .r = frame % 256}, b = {a.x + 12, a.y}, c = {a.x, a.y + 12};
        grDrawTriangle(&a, &b, &c);
    }
}

static void draw_frame(const char *habit)
{
    grBufferClear(frame, 0, 0);
    if (strcmp(habit, "small-locks") == 0) {
        for (int n = 0; n < 100; n++) {
            triangles(1);
            lock();
            store(6 * n, 100, 8, 8);
            unlock();
        }
    } else if (strcmp(habit, "short-lock") == 0) {
        lock();
        triangles(1000);
        store(0, 100, 200, 16);
        unlock();
    } else if (strcmp(habit, "film") == 0) {
        store(0, 0, grSstScreenWidth(), grSstScreenHeight());
    } else {
        triangles(1000);
        store(0, 100, 200, 16);
    }
    grBufferSwap(0);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    mode = atoi(argv[2]), pipeline = atoi(argv[3]);
    grGlideInit();
    if (!grSstWinOpen(0, atoi(argv[4]), GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, GR_ORIGIN_UPPER_LEFT, 2, 1))
        return 1;
    lock();
    if (strcmp(argv[1], "held-lock") != 0)
        unlock();
    for (int frames; scanf("%d", &frames) == 1; fflush(stdout)) {
        for (; frames--; frame++)
            draw_frame(argv[1]);
        grSstIdle();
        puts("done");
    }
    return 0;
}
