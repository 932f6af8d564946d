/* Stores and loads through the pointer of grLfbLock. */
#include "screen.h"

SCENARIO(sparse_stores_arrive_in_every_mode)
{
    static const struct { int mode; FxU32 green; } MODES[] = {
        {GR_LFBWRITEMODE_565, GREEN},         {GR_LFBWRITEMODE_555, 0x03E0},
        {GR_LFBWRITEMODE_1555, 0x83E0},       {GR_LFBWRITEMODE_888, 0x00FF00},
        {GR_LFBWRITEMODE_8888, 0xFF00FF00},   {GR_LFBWRITEMODE_565_DEPTH, GREEN},
        {GR_LFBWRITEMODE_555_DEPTH, 0x03E0},  {GR_LFBWRITEMODE_1555_DEPTH, 0x83E0},
    };
    open_screen();
    for (int pipeline = 0; pipeline < 2; pipeline++)
        for (int i = 0; i < 8; i++) {
            grBufferClear(0x0000FF, 0, 0);
            GrLfbInfo_t info = lock(WRITE, BACK, MODES[i].mode, i % 2 ? BOTTOM : TOP, pipeline);
            if (info.strideInBytes == 2048)
                AT(FxU16, info, 639, 7) = MODES[i].green;
            else
                AT(FxU32, info, 639, 7) = MODES[i].green;
            CHECK(grLfbUnlock(WRITE, BACK));
            int y = i % 2 ? 472 : 7;
            CHECK(pixel(BACK, 639, y) == GREEN && pixel(BACK, 638, y) == BLUE && pixel(BACK, 639, 479 - y) == BLUE);
        }
}

SCENARIO(a_flat_fill_in_a_markers_colour_arrives_whole)
{
    open_screen();
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXTRUE);
    for (int x = 10; x < 15; x++)
        AT(FxU16, info, x, 0) = 0xE876;
    grLfbUnlock(WRITE, BACK);
    for (int x = 9; x < 16; x++)
        CHECK(pixel(BACK, x, 0) == (x >= 10 && x < 15 ? 0xE876 : 0));
}

SCENARIO(a_store_goes_through_the_pipeline_once)
{
    open_screen();
    grAlphaBlendFunction(GR_BLEND_ONE, GR_BLEND_ONE, GR_BLEND_ONE, GR_BLEND_ZERO);
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXTRUE);
    for (int times = 1; times <= 2; times++) {
        AT(FxU16, info, 3, 4) = 2;
        grSstIdle();
        grSstIdle();
        CHECK(pixel(BACK, 3, 4) == 2 * times);
    }
}

SCENARIO(a_read_lock_sees_stores_beside_it)
{
    open_screen();
    grBufferClear(0xFF0000, 0, 0);
    GrLfbInfo_t from = lock(READ, BACK, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    GrLfbInfo_t to = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    AT(FxU16, to, 5, 5) = AT(FxU16, from, 5, 5) | GREEN;
    AT(FxU16, to, 5, 5) = AT(FxU16, from, 5, 5) | BLUE;
    CHECK(grLfbUnlock(READ, BACK) && grLfbUnlock(WRITE, BACK) && !grLfbUnlock(WRITE, BACK));
    CHECK(pixel(BACK, 5, 5) == WHITE && pixel(BACK, 6, 5) == RED);
}

SCENARIO(a_read_lock_keeps_its_pixels_when_the_channel_order_changes)
{
    open_screen();
    grBufferClear(0x00FF00, 0, 0);
    GrLfbInfo_t from = lock(READ, BACK, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    GrLfbInfo_t to = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    grLfbWriteColorFormat(GR_COLORFORMAT_ABGR);
    CHECK(AT(FxU16, from, 5, 5) == GREEN);
    AT(FxU16, to, 5, 5) = RED;
    grSstIdle();
    CHECK(AT(FxU16, from, 5, 5) == BLUE && AT(FxU16, from, 6, 5) == GREEN);
}

SCENARIO(a_write_lock_leaves_alone_the_memory_that_a_read_lock_inherited)
{
    open_screen();
    grBufferClear(0x00FF00, 0, 0);
    grLfbWriteColorFormat(GR_COLORFORMAT_ABGR);
    lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    grLfbWriteColorFormat(GR_COLORFORMAT_ARGB);
    GrLfbInfo_t from = lock(READ, BACK, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    CHECK(grLfbUnlock(WRITE, BACK));
    GrLfbInfo_t to = lock(WRITE, FRONT, GR_LFBWRITEMODE_555, TOP, FXFALSE);
    AT(FxU16, to, 5, 5) = BLUE;
    CHECK(AT(FxU16, from, 5, 5) == GREEN);
    CHECK(grLfbUnlock(READ, BACK) && pixel(FRONT, 5, 5) == BLUE);
}

SCENARIO(a_lock_lasts_across_swaps_and_drawing)
{
    open_screen();
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    AT(FxU16, info, 1, 1) = RED;
    grBufferSwap(0);
    CHECK(AT(FxU16, info, 1, 1) == 0 && pixel(FRONT, 1, 1) == RED);
    grBufferClear(0x00FF00, 0, 0);
    CHECK(AT(FxU16, info, 1, 1) == GREEN);
    AT(FxU16, info, 1, 1) = 0;
    grBufferSwap(0);
    CHECK(AT(FxU16, info, 1, 1) == RED && pixel(FRONT, 1, 1) == 0);
}

SCENARIO(each_span_is_read_as_the_last_left_it)
{
    open_screen();
    for (int n = 0; n < 12; n++) {
        int origin = n % 2 ? BOTTOM : TOP, y = n % 2 ? 479 - 20 : 20;
        GrLfbInfo_t from = lock(READ, BACK, GR_LFBWRITEMODE_ANY, n % 3 ? TOP : BOTTOM, FXFALSE);
        CHECK(AT(FxU16, from, 9, n % 3 ? 20 : 479 - 20) == n);
        grLfbUnlock(READ, BACK);
        GrLfbInfo_t to = lock(WRITE, BACK, GR_LFBWRITEMODE_8888, origin, n % 4 < 2);
        AT(FxU32, to, 9, y) = (n + 1) << 3;
        grLfbUnlock(WRITE, BACK);
    }
}

SCENARIO(depths_are_stored_and_loaded)
{
    open_screen();
    GrLfbInfo_t info = lock(READ, AUX, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    GrLfbInfo_t both = lock(WRITE, BACK, GR_LFBWRITEMODE_565_DEPTH, TOP, FXFALSE);
    AT(FxU32, both, 2, 2) = 0x1234 << 16;
    grLfbUnlock(WRITE, BACK);
    CHECK(AT(FxU16, info, 2, 2) == 0x1234);
    grLfbUnlock(READ, AUX);
    info = lock(WRITE, AUX, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    CHECK(info.writeMode == GR_LFBWRITEMODE_ZA16);
    AT(FxU16, info, 2, 2) += 1;
    grLfbUnlock(WRITE, AUX);
    CHECK(pixel(AUX, 2, 2) == 0x1235);
}

SCENARIO(a_store_under_a_read_lock_has_the_last_write_mode)
{
    open_screen();
    GrLfbInfo_t info = lock(READ, BACK, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    AT(FxU16, info, 0, 0) = RED;
    grLfbUnlock(READ, BACK);
    CHECK(pixel(FRONT, 0, 0) == RED && pixel(BACK, 0, 0) == 0); /* A new screen has 565, for the front buffer. */
}

SCENARIO(stores_off_the_screen_are_dropped)
{
    open_screen();
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, BOTTOM, FXTRUE);
    for (int y = -1024; y < 1024; y++)
        ((FxU16 *)info.lfbPtr)[1024 * y + 5] = GREEN;
    CHECK(grLfbUnlock(WRITE, BACK) && pixel(BACK, 5, 0) == GREEN && pixel(FRONT, 5, 0) == 0 && pixel(AUX, 5, 0) == 0);
}

SCENARIO(reopening_ends_a_lock)
{
    open_screen();
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    CHECK(grSstWinOpen(0, GR_RESOLUTION_800x600, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
    CHECK(!grLfbUnlock(WRITE, BACK));
    info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    AT(FxU16, info, 799, 599) = WHITE;
    CHECK(grLfbUnlock(WRITE, BACK) && pixel(BACK, 799, 599) == WHITE);
}

SCENARIO(a_region_larger_than_the_ring_arrives)
{
    static FxU32 colors[720][3072];
    open_screen();
    CHECK(grSstWinOpen(0, GR_RESOLUTION_960x720, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
    grDitherMode(GR_DITHER_DISABLE);
    for (int round = 0; round < 3; round++) {
        for (int y = 0; y < 720; y++)
            colors[y][959] = ((y + round) % 32) << 3;
        grCullMode(GR_CULL_DISABLE);
        CHECK(grLfbWriteRegion(BACK, 0, 0, GR_LFB_SRC_FMT_888, 960, 720, sizeof *colors, colors));
        for (int y = 0; y < 720; y += 7)
            CHECK(pixel(BACK, 959, y) == (y + round) % 32);
    }
}
