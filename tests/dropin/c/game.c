/* Programs for the tests of what `glide run` records and saves. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "screen.h"

/* Each frame adds a pixel to what its buffer held, and so depends on all the frames before it. */
static void draw_frame(int number)
{
    FxU16 color = number + 1;
    CHECK(grLfbWriteRegion(BACK, number % 640, number / 640, GR_LFB_SRC_FMT_565, 1, 1, 2, &color));
    grBufferSwap(0);
}

static void draw_frames(int count)
{
    open_screen();
    for (int number = 0; number < count; number++)
        draw_frame(number);
}

SCENARIO(draws_twelve_frames)
{
    draw_frames(12);
    grGlideShutdown();
}

SCENARIO(crashes_after_twelve_frames)
{
    draw_frames(12);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    raise(SIGSEGV);
}

/* Each line of the input says how many frames to draw. The answer comes once the device has played them. */
SCENARIO(draws_on_request)
{
    open_screen();
    for (int number = 0, count; scanf("%d", &count) == 1; puts("done")) {
        while (count--)
            draw_frame(number++);
        pixel(FRONT, 0, 0);
        pixel(FRONT, 0, 0);
    }
    grGlideShutdown();
}

SCENARIO(shows_a_film_in_strips)
{
    const FxU16 colors[] = {RED, GREEN, BLUE};
    open_screen();
    for (int picture = 0; picture < 3; picture++)
        for (int top = 0; top < 480; top += 120) {
            GrLfbInfo_t info = lock(WRITE, FRONT, GR_LFBWRITEMODE_565, TOP, FXFALSE);
            for (int at = 0; at < 640 * 120; at++)
                AT(FxU16, info, at % 640, top + at / 640) = colors[picture];
            grLfbUnlock(WRITE, FRONT);
        }
    grGlideShutdown();
}

SCENARIO(shows_a_film_of_clears)
{
    open_screen();
    grRenderBuffer(FRONT);
    for (int shift = 16; shift >= 0; shift -= 8)
        grBufferClear(0xFF << shift, 0, 0);
    grGlideShutdown();
}

SCENARIO(draws_on_a_screen_that_was_refused)
{
    grGlideInit();
    CHECK(!grSstWinOpen(0, GR_RESOLUTION_1024x768, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
    for (int frame = 0; frame < 50; frame++)
        show(frame);
    grGlideShutdown();
}
