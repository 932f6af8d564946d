/* Hosts that fork, crash, wait or lose their device. The test checks the result from outside. */
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "screen.h"

static void wait_for_the_test(void)
{
    puts("ready");
    getchar();
}

SCENARIO(three_frames)
{
    open_screen();
    show(0xFF0000);
    show(0x00FF00);
    show(0x0000FF);
}

SCENARIO(killed_in_the_third_frame)
{
    open_screen();
    show(0xFF0000);
    show(0x00FF00);
    grBufferClear(0x0000FF, 0, 0);
    raise(SIGKILL);
}

SCENARIO(leaves_through_underscore_exit)
{
    three_frames();
    _exit(0);
}

SCENARIO(forks)
{
    open_screen();
    show(0xFF0000);
    grBufferClear(0x00FF00, 0, 0);
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    int status;
    if (fork() == 0)
        exit(0); /* A child that makes no call has no trace. */
    wait(&status);
    pid_t child = fork();
    AT(FxU16, info, 0, 0) = child ? WHITE : BLUE;
    CHECK(grLfbUnlock(WRITE, BACK));
    grBufferSwap(1);
    CHECK(!child || (wait(&status) == child && status == 0));
}

SCENARIO(outlived_by_a_child)
{
    open_screen();
    show(0xFF0000);
    if (fork() == 0)
        wait_for_the_test();
    else
        wait(NULL);
}

SCENARIO(waits_after_two_frames)
{
    open_screen();
    show(0xFF0000);
    show(0x00FF00);
    grSstIdle();
    wait_for_the_test();
}

SCENARIO(loses_its_device)
{
    waits_after_two_frames();
    for (int frame = 0; frame < 3; frame++) {
        for (int n = 0; n < 50000; n++)
            grDrawPoint(&(GrVertex){0});
        show(0);
    }
    CHECK(fatal_count == 1 && error_count == 1);
    while (grBufferNumPending() || grSstIsBusy() || !grSstVRetraceOn()) {}
    while (!(grSstStatus() & 0x40)) {}
    GrLfbInfo_t info = lock(WRITE, BACK, GR_LFBWRITEMODE_565, TOP, FXFALSE);
    AT(FxU16, info, 639, 479) = WHITE;
    grLfbUnlock(WRITE, BACK);
    grGlideShutdown();
    CHECK(!grSstWinOpen(0, GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
}

SCENARIO(draws_to_the_front)
{
    open_screen();
    show(0xFF0000);
    wait_for_the_test();
    grRenderBuffer(FRONT);
    grBufferClear(0x00FF00, 0, 0);
    wait_for_the_test();
    CHECK(grSstWinOpen(0, GR_RESOLUTION_512x384, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, TOP, 2, 1));
    show(0x0000FF);
    wait_for_the_test();
}

SCENARIO(waits_thirty_retraces)
{
    struct timespec start, end;
    open_screen();
    clock_gettime(CLOCK_MONOTONIC, &start);
    grBufferSwap(1);
    for (int frame = 0; frame < 10; frame++)
        grBufferSwap(3);
    grSstIdle();
    clock_gettime(CLOCK_MONOTONIC, &end);
    CHECK(end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9 >= 0.499);
}
