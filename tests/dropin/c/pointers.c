/* Pointers that are kept, and stores that are made with no lock. */
#include <sys/wait.h>
#include <unistd.h>

#include "no_page_watch.h"
#include "screen.h"

void FX_CALL guFbReadRegion(int x, int y, int width, int height, void *pixels, int stride);
void FX_CALL guFbWriteRegion(int x, int y, int width, int height, void *pixels, int stride);

static GrLfbInfo_t kept_pointer(int buffer, int mode, FxBool pipeline)
{
    GrLfbInfo_t info = lock(WRITE, buffer, mode, TOP, pipeline);
    CHECK(grLfbUnlock(WRITE, buffer));
    return info;
}

static void triangles(int count, GrColor_t color)
{
    GrVertex a = {0, 0}, b = {40, 0}, c = {0, 40};
    guColorCombineFunction(GR_COLORCOMBINE_CCRGB);
    grConstantColorValue(color);
    while (count--)
        grDrawTriangle(&a, &b, &c);
}

SCENARIO(every_lock_gives_one_address)
{
    open_screen();
    void *first = kept_pointer(FRONT, GR_LFBWRITEMODE_565, FXFALSE).lfbPtr;
    CHECK(kept_pointer(BACK, GR_LFBWRITEMODE_8888, FXTRUE).lfbPtr == first);
    CHECK(kept_pointer(AUX, GR_LFBWRITEMODE_ZA16, FXFALSE).lfbPtr == first);
    CHECK(lock(READ, FRONT, GR_LFBWRITEMODE_ANY, TOP, FXFALSE).lfbPtr == first);
}

SCENARIO(a_film_of_every_colour_is_exact_with_no_lock)
{
    static FxU16 shown[256][256];
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    for (int frame = 0; frame < 6; frame++) {
        grBufferClear(0x123456, 0, 0); /* The same picture was here two frames ago. */
        for (int n = 0; n < 65536; n++)
            AT(FxU16, info, n % 256, n / 256) = n;
        grBufferSwap(0);
        CHECK(grLfbReadRegion(FRONT, 0, 0, 256, 256, 512, shown));
        for (int n = 0; n < 65536; n++)
            CHECK(shown[n / 256][n % 256] == n);
    }
}

SCENARIO(a_caption_after_many_triangles_arrives_in_every_frame)
{
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    for (int frame = 0; frame < 4; frame++) {
        triangles(2000, 0x00FF00);
        AT(FxU16, info, 2, 2) = RED;
        AT(FxU16, info, 3, 2) = 0;
        grBufferSwap(0);
        CHECK(pixel(FRONT, 2, 2) == RED && pixel(FRONT, 3, 2) == 0 && pixel(FRONT, 4, 2) == GREEN);
    }
}

SCENARIO(a_pointer_that_was_long_unused_still_works)
{
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    for (int frame = 0; frame < 130; frame++)
        show(0xFF0000);
    grBufferClear(0x0000FF, 0, 0);
    AT(FxU16, info, 2, 2) = AT(FxU16, info, 50, 2) = RED;
    triangles(1, 0x00FF00);
    grBufferSwap(0);
    CHECK(pixel(FRONT, 2, 2) == GREEN && pixel(FRONT, 50, 2) == RED && pixel(FRONT, 51, 2) == BLUE);
}

SCENARIO(a_short_lock_keeps_the_order_of_any_number_of_draws)
{
    open_screen();
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    triangles(1500, 0x00FF00);
    AT(FxU16, info, 2, 2) = AT(FxU16, info, 3, 2) = RED;
    triangles(1, 0x0000FF);
    AT(FxU16, info, 3, 2) = RED;
    CHECK(grLfbUnlock(WRITE, BACK) && pixel(BACK, 2, 2) == BLUE && pixel(BACK, 3, 2) == RED);
}

SCENARIO(a_store_has_the_mode_of_its_moment)
{
    GrState state;
    open_screen();
    GrLfbInfo_t narrow = kept_pointer(BACK, GR_LFBWRITEMODE_1555, FXFALSE);
    grGlideGetState(&state);
    AT(FxU16, narrow, 0, 1) = 0x7C00;
    grLfbWriteColorFormat(GR_COLORFORMAT_ABGR);
    AT(FxU16, narrow, 1, 1) = 0x7C00;
    GrLfbInfo_t wide = kept_pointer(FRONT, GR_LFBWRITEMODE_8888, FXFALSE);
    AT(FxU32, wide, 2, 1) = 0x00FF00;
    grGlideSetState(&state);
    AT(FxU16, narrow, 3, 1) = 0x7C00;
    CHECK(pixel(BACK, 0, 1) == RED && pixel(BACK, 1, 1) == BLUE);
    CHECK(pixel(FRONT, 2, 1) == GREEN && pixel(BACK, 3, 1) == RED);
}

SCENARIO(a_read_lock_of_another_buffer_does_not_hide_later_stores)
{
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    AT(FxU16, info, 2, 2) = RED;
    grBufferSwap(0);
    GrLfbInfo_t front = lock(READ, FRONT, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    CHECK(AT(FxU16, front, 2, 2) == RED && grLfbUnlock(READ, FRONT));
    AT(FxU16, info, 2, 2) = RED;
    CHECK(pixel(BACK, 2, 2) == RED);
}

SCENARIO(a_kept_read_pointer_catches_up_at_an_idle)
{
    open_screen();
    GrLfbInfo_t info = lock(READ, BACK, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    CHECK(grLfbUnlock(READ, BACK));
    triangles(100, 0x00FF00);
    grSstIdle();
    CHECK(AT(FxU16, info, 2, 2) == GREEN);
}

SCENARIO(a_pointer_outlasts_its_screen)
{
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    grSstWinClose();
    AT(FxU16, info, 1, 1) = RED;
    CHECK(grSstWinOpen(0, GR_RESOLUTION_800x600, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
    AT(FxU16, info, 799, 599) = WHITE;
    CHECK(pixel(FRONT, 799, 599) == WHITE && pixel(FRONT, 1, 1) == 0 && pixel(BACK, 1, 1) == 0);
}

SCENARIO(the_kernel_can_store_through_a_pointer)
{
    int ends[2];
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    for (int n = 0; n < 40; n++)
        grSstIdle();
    CHECK(pipe(ends) == 0 && write(ends[1], "\xFF\xFF", 2) == 2);
    CHECK(read(ends[0], (void *)&AT(FxU16, info, 5, 300), 2) == 2 && pixel(BACK, 5, 300) == WHITE);
}

SCENARIO(a_forked_child_and_its_parent_each_see_their_own_stores)
{
    open_screen();
    GrLfbInfo_t info = kept_pointer(BACK, GR_LFBWRITEMODE_565, FXFALSE);
    for (int n = 0; n < 40; n++)
        grSstIdle();
    AT(FxU16, info, 1, 100) = RED;
    int status;
    pid_t child = fork();
    if (child)
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    for (int y = 200; y < 240; y++) {
        AT(FxU16, info, 1, y) = child ? GREEN : BLUE;
        CHECK(pixel(BACK, 1, y) == (child ? GREEN : BLUE));
    }
    CHECK(pixel(BACK, 1, 100) == RED);
}

SCENARIO(glide_2_1_loads_and_stores_at_once)
{
    grGlideInit();
    CHECK(grSstOpen(GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, GR_SMOOTHING_ENABLE, 2));
    const int side = getenv("GLIDE_CARD") ? 2048 : 1024;
    const volatile FxU16 *from = (const FxU16 *)grLfbGetReadPtr(FRONT);
    FxU32 *to = grLfbGetWritePtr(BACK);
    show(0xFF0000);
    grLfbBegin();
    to[side + 2] = from[side + 2] == RED ? 0xFF00FF00 : 0;
    grLfbEnd();
    to[side + 3] = 0xFF0000FF;
    grBufferSwap(0);
    CHECK(from[side + 2] == GREEN && from[side + 3] == BLUE && from[side + 4] == 0);
    CHECK(grLfbGetWritePtr(FRONT) == to && grLfbGetWritePtr(AUX) == to);
}

SCENARIO(glide_2_1_has_one_address_for_plain_pixels)
{
    grGlideInit();
    CHECK(grSstOpen(GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, GR_SMOOTHING_ENABLE, 2));
    grLfbBypassMode(GR_LFBBYPASS_ENABLE);
    grLfbWriteMode(GR_LFBWRITEMODE_565);
    grLfbOrigin(BOTTOM);
    FxU16 *to = grLfbGetWritePtr(BACK);
    CHECK((const void *)grLfbGetReadPtr(BACK) == to);
    to[7] = WHITE;
    CHECK(pixel(BACK, 7, 479) == WHITE);
}

SCENARIO(regions_are_copied_only_for_glide_2_1)
{
    FxU32 colors[2][3] = {{0xFFFF0000, 0xFF00FF00}, {0xFF0000FF, 0xFFFFFFFF}};
    FxU16 got[2][3] = {{0}};
    open_screen();
    guFbWriteRegion(4, 4, 2, 2, colors, sizeof *colors);
    CHECK(pixel(FRONT, 4, 4) == 0);
    CHECK(grSstOpen(GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, GR_SMOOTHING_ENABLE, 2));
    guFbWriteRegion(4, 4, 2, 2, colors, sizeof *colors);
    guFbReadRegion(4, 4, 2, 2, got, sizeof *got);
    CHECK(got[0][0] == RED && got[0][1] == GREEN && got[0][2] == 0 && got[1][0] == BLUE && got[1][1] == WHITE);
    guFbWriteRegion(4, 4, 2, 5000, colors, 0);
    CHECK(error_count == 1);
}
