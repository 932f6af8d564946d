/* Glide 3 vertices with private or unmapped memory in their gaps. Each scenario passes by itself. */
#include <sys/wait.h>

#include "screen.h"

#include "guard.h"

/* The first three vertices make a green triangle. Each has its colour `color_offset` bytes after its position. */
static void fill_triangle(char *vertices, int stride, int color_offset)
{
    open_screen();
    grColorCombine(GR_COMBINE_FUNCTION_LOCAL, 0, GR_COMBINE_LOCAL_ITERATED, GR_COMBINE_OTHER_NONE, FXFALSE);
    grVertexLayout(GR_PARAM_XY, 0, GR_PARAM_ENABLE);
    grVertexLayout(GR_PARAM_RGB, color_offset, GR_PARAM_ENABLE);
    for (int i = 0; i < 3; i++) {
        memcpy(vertices + i * stride, (float[]){i == 1 ? 100 : 0, i == 2 ? 100 : 0}, 8);
        memcpy(vertices + i * stride + color_offset, (float[]){0, 255, 0}, 12);
    }
}

static void check_and_clear(void)
{
    CHECK(pixel(BACK, 5, 90) == GREEN && pixel(BACK, 60, 60) == 0);
    grBufferClear(0, 0, 0);
}

SCENARIO(inside_and_between_vertices)
{
    int stride = PAGE < 32 << 10 ? 64 * PAGE : 2 * PAGE, color_offset = PAGE < 32 << 10 ? 2 * PAGE + 1 : 33;
    char *vertices = guarded_pages(3 * stride / PAGE);
    fill_triangle(vertices, stride, color_offset);
    grDrawTriangle(vertices, vertices + stride, vertices + 2 * stride);
    check_and_clear();
    grDrawVertexArrayContiguous(GR_TRIANGLES, 3, vertices, stride);
    check_and_clear();
    grDrawVertexArray(GR_TRIANGLE_FAN, 3, (void *[]){vertices, vertices + stride, vertices + 2 * stride});
    check_and_clear();
}

SCENARIO(vertices_after_the_last_whole_triangle)
{
    char *vertices = guarded_pages(2) + PAGE - 3 * 20;
    fill_triangle(vertices, 20, 8);
    grDrawVertexArrayContiguous(GR_TRIANGLES, 5, vertices, 20);
    check_and_clear();
    grDrawVertexArray(GR_TRIANGLES, 4, (void *[]){vertices, vertices + 20, vertices + 40, vertices + 60});
    check_and_clear();
}

SCENARIO(unused_parameters_of_a_strip_that_a_forked_child_inherits)
{
    char *vertices = guarded_pages(1);
    fill_triangle(vertices, 64, 8);
    grVertexLayout(GR_PARAM_ST0, 24, GR_PARAM_ENABLE);
    grDrawVertexArrayContiguous(GR_TRIANGLE_STRIP, 3, vertices, 64);
    int status;
    pid_t child = fork();
    check_and_clear();
    CHECK(!child || (wait(&status) == child && status == 0));
}
