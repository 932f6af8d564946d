/* Glide 2 hosts that print what they find out about the card. */
#include <sys/wait.h>
#include <unistd.h>

#include "screen.h"

SCENARIO(describes_the_card)
{
    char version[80];
    GrHwConfiguration config;
    grGlideGetVersion(version);
    grGlideInit();
    CHECK(grSstQueryBoards(&config) && config.num_sst == 1 && grSstQueryHardware(&config));
    GrVoodooConfig_t *board = &config.SSTs[0].sstBoard.VoodooConfig;
    printf("%s %d %d %d\n", version, board->nTexelfx, board->fbRam, board->tmuConfig[0].tmuRam);
    open_screen();
    show(0x808080);
}

SCENARIO(only_asks_for_the_version)
{
    char version[80];
    grGlideGetVersion(version);
    CHECK(strcmp(version, "2.46") == 0);
}

/* Stores to the last pixel of the screen that RESOLUTION names, and prints the screen's size and the two strides. */
SCENARIO(stores_to_the_last_pixel)
{
    grGlideInit();
    CHECK(grSstWinOpen(0, atoi(getenv("RESOLUTION")), GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 0));
    grDitherMode(GR_DITHER_DISABLE);
    int x = grSstScreenWidth() - 1, y = grSstScreenHeight() - 1;
    GrLfbInfo_t narrow = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    AT(FxU16, narrow, x, y) = RED;
    grLfbUnlock(WRITE, BACK);
    GrLfbInfo_t wide = lock(WRITE, BACK, GR_LFBWRITEMODE_8888, TOP, FXFALSE);
    AT(FxU32, wide, x - 1, y) = 0xFF00FF00;
    grLfbUnlock(WRITE, BACK);
    GrLfbInfo_t read = lock(READ, BACK, GR_LFBWRITEMODE_ANY, TOP, FXFALSE);
    CHECK(AT(FxU16, read, x, y) == RED && AT(FxU16, read, x - 1, y) == GREEN && AT(FxU16, read, x, y - 1) == 0);
    CHECK(grLfbUnlock(READ, BACK) && pixel(BACK, x, y) == RED);
    printf("%d %d %u %u\n", x + 1, y + 1, narrow.strideInBytes, wide.strideInBytes);
}

/* Noise does not compress, so the snapshot is larger than the channel can pass at once. */
SCENARIO(forks_with_memory_full_of_noise)
{
    static FxU16 noise[256 * 256];
    open_screen();
    for (int tmu = 0; tmu < 2; tmu++)
        for (FxU32 address = 0; address + sizeof noise <= grTexMaxAddress(tmu) + 8; address += sizeof noise) {
            for (int i = 0; i < 256 * 256; i++)
                noise[i] = rand() >> 8;
            grTexDownloadMipMapLevel(tmu, address, 0, 0, GR_ASPECT_1x1, GR_TEXFMT_RGB_565, 3, noise);
        }
    CHECK(grLfbWriteRegion(BACK, 0, 0, GR_LFB_SRC_FMT_565, 256, 256, 512, noise));
    int status;
    pid_t child = fork();
    CHECK(pixel(BACK, 255, 255) == noise[256 * 256 - 1] && error_count == 0);
    CHECK(!child || (wait(&status) == child && status == 0));
}
