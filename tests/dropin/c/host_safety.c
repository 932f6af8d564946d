/* What the library does, and does not do, to the process that it is in. Each of these passes by itself. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "screen.h"

static volatile sig_atomic_t signal_count;

static void count_signal(int number)
{
    signal_count += number > 0;
}

SCENARIO(the_host_has_no_new_child_signal_or_rounding_mode)
{
    signal(SIGCHLD, count_signal);
    fesetround(FE_TOWARDZERO);
    feclearexcept(FE_ALL_EXCEPT);
    open_screen();
    show(0xFFFFFF);
    grGlideShutdown();
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD && signal_count == 0);
    CHECK(fegetround() == FE_TOWARDZERO && !fetestexcept(FE_ALL_EXCEPT));
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    CHECK(sigisemptyset(&blocked) && signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

SCENARIO(the_device_holds_none_of_the_hosts_files)
{
    int ends[2];
    char byte;
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[1], 40) == 40);
    close(STDIN_FILENO);
    open_screen();
    close(ends[1]);
    close(40);
    CHECK(read(ends[0], &byte, 1) == 0);
    CHECK(open("/dev/null", O_RDONLY) == STDIN_FILENO);
}

static void *draw_a_column(void *argument)
{
    float x = (long)argument;
    for (int y = 0; y < 480; y++) {
        grDrawPoint(&(GrVertex){.x = x, .y = y, .g = 255});
        if (y % 16 == 0)
            CHECK(pixel(BACK, x, y) == GREEN);
    }
    return NULL;
}

SCENARIO(threads_may_call_at_once)
{
    pthread_t threads[4];
    open_screen();
    for (long i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, draw_a_column, (void *)i);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    for (int x = 0; x < 4; x++)
        CHECK(pixel(BACK, x, 479) == GREEN);
}

static void call_glide(int number)
{
    count_signal(number);
    grSstIsBusy();
}

SCENARIO(a_signal_handler_may_call_glide)
{
    open_screen();
    signal(SIGALRM, call_glide);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (signal_count < 50)
        CHECK(grSstScreenWidth() == 640);
    signal(SIGALRM, SIG_IGN);
}

SCENARIO(polls_end)
{
    open_screen();
    show(0);
    while (grBufferNumPending() || grSstIsBusy() || !grSstVRetraceOn()) {}
    while (!(grSstStatus() & 0x40)) {}
    while (grSstVideoLine() != 100) {}
}

SCENARIO(an_error_reaches_the_callback_before_its_call_returns)
{
    open_screen();
    grSstSelect(1);
    CHECK(error_count == 1 && fatal_count == 1);
    grTexMipMapMode(GR_TMU0, 77, FXFALSE);
    CHECK(error_count == 2 && fatal_count == 1);
    static FxU16 texels[256 * 256];
    grTexDownloadMipMapLevel(GR_TMU0, (2 << 20) - 8, 0, 0, GR_ASPECT_1x1, GR_TEXFMT_RGB_565, 3, texels);
    CHECK(error_count == 3 && fatal_count == 2);
}

SCENARIO(bad_arguments_are_ignored)
{
    GrVertex vertex = {0};
    GrState never_filled = {0};
    open_screen();
    grDrawTriangle(&vertex, NULL, &vertex);
    grDrawPolygonVertexList(-5, &vertex);
    grDrawPolygon(3, NULL, &vertex);
    grDrawPolygon(3, (int[]){0, -1, 0}, &vertex);
    grTexDownloadMipMap(GR_TMU0, 0, 3, &(GrTexInfo){99, -4, 12, 300, &vertex});
    grTexDownloadTable(GR_TMU0, GR_TEXTABLE_PALETTE, NULL);
    guTexDownloadMipMap(5, &vertex, NULL);
    CHECK(!grLfbLock(WRITE, 7, GR_LFBWRITEMODE_565, TOP, FXFALSE, &(GrLfbInfo_t){0}));
    CHECK(!grLfbReadRegion(BACK, 0, 0, -1, -1, 2, &vertex) && error_count == 0);
    grDrawPolygonVertexList(1 << 30, &vertex);
    grGlideSetState(&never_filled);
    CHECK(error_count == 2 && fatal_count == 0);
    show(0xFF0000);
    CHECK(pixel(FRONT, 0, 0) == RED);
}

SCENARIO(a_saved_state_is_known_by_its_content)
{
    GrState states[3], copy;
    open_screen();
    for (int i = 0; i < 3; i++) {
        grColorMask(i == 1, FXFALSE);
        grGlideGetState(&states[i]);
    }
    CHECK(memcmp(&states[0], &states[2], sizeof copy) == 0);
    copy = states[1];
    grGlideGetState(&states[1]);
    grGlideSetState(&copy);
    show(0xFF0000);
    CHECK(pixel(FRONT, 0, 0) == RED);
}

SCENARIO(a_state_in_use_outlasts_any_number_of_others)
{
    GrState kept, passing;
    open_screen();
    grGlideGetState(&kept);
    for (int color = 0; color < 34000; color++) {
        grColorMask(FXFALSE, FXFALSE);
        grConstantColorValue(color);
        grGlideGetState(&passing);
        grGlideSetState(&kept);
    }
    show(0xFF0000);
    CHECK(pixel(FRONT, 0, 0) == RED && error_count == 0);
}

SCENARIO(a_textures_record_is_zeroed_by_a_new_screen)
{
    open_screen();
    GrMipMapId_t handle = guTexAllocateMemory(GR_TMU0, GR_MIPMAPLEVELMASK_BOTH, 1, 1, GR_TEXFMT_RGB_565, 0, GR_LOD_1,
                                              GR_LOD_1, GR_ASPECT_1x1, 0, 0, 0, 0, 0, FXFALSE);
    const GrMipMapInfo *record = guTexGetMipMapInfo(handle);
    CHECK(record->valid);
    open_screen();
    CHECK(!record->valid);
}
