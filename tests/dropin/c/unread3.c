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

/* Each pixel of two rows is a point with a colour of its own, in a layout that a seeded generator chooses. */
SCENARIO(any_layout_and_stride)
{
    enum { COUNT = 1280, MAX_STRIDE = 400 };
    static char vertices[COUNT * MAX_STRIDE];
    static void *pointers[COUNT];
    static FxU16 rows[COUNT];
    fill_triangle(vertices, 20, 8);
    grVertexLayout(GR_PARAM_RGB, 0, GR_PARAM_DISABLE);
    srand(1);
    for (int round = 0; round < 40; round++) {
        int first = rand() % 2 * (rand() % 30), gap = rand() % 2 * (rand() % 30), is_color_first = rand() % 2;
        int xy = is_color_first ? first + 4 + gap : first, color = is_color_first ? first : first + 8 + gap;
        int stride = first + gap + 12 + rand() % 2 * (rand() % 300);
        grVertexLayout(GR_PARAM_XY, xy, GR_PARAM_ENABLE);
        grVertexLayout(GR_PARAM_PARGB, color, GR_PARAM_ENABLE);
        grVertexLayout(GR_PARAM_ST0, rand() % (stride - 7), rand() % 2);
        for (int at = 0; at < sizeof vertices; at++)
            vertices[at] = "PRIVATE!"[at % 8];
        for (int i = 0; i < COUNT; i++) {
            pointers[i] = vertices + i * stride;
            memcpy(vertices + i * stride + xy, (float[]){i % 640 + 0.25f, i / 640 + 0.25f}, 8);
            memcpy(vertices + i * stride + color, &(FxU32){(i + round) % 32 * 8}, 4);
        }
        if (round % 2)
            grDrawVertexArray(GR_POINTS, COUNT, pointers);
        else
            grDrawVertexArrayContiguous(GR_POINTS, COUNT, vertices, stride);
        CHECK(grLfbReadRegion(BACK, 0, 0, 640, 2, 1280, rows));
        for (int i = 0; i < COUNT; i++)
            CHECK(rows[i] == (i + round) % 32);
    }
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
