/* Glide 3: a spinning torus, drawn as strips of the program's own vertices in clip space, with a W buffer.
 *
 *     cc torus.c $(pkg-config --cflags --libs glide3x) -lm -o torus && ./torus [FRAMES]
 */
#include <glide.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { AROUND = 48, ACROSS = 24 };

typedef struct {
    float x, y, w, red, green, blue;
} Vertex;

static void rotate(float *a, float *b, float angle)
{
    float turned = *a * cosf(angle) - *b * sinf(angle);
    *b = *a * sinf(angle) + *b * cosf(angle);
    *a = turned;
}

static Vertex point_on_torus(int around, int across, float time)
{
    float u = around * 6.2831853f / AROUND, v = across * 6.2831853f / ACROSS;
    float normal[] = {cosf(u) * cosf(v), sinf(u) * cosf(v), sinf(v)};
    float place[] = {cosf(u) + 0.45f * normal[0], sinf(u) + 0.45f * normal[1], 0.45f * normal[2]};
    for (int axis = 0; axis < 2; axis++) {
        rotate(&normal[axis], &normal[2], time / (2 - axis));
        rotate(&place[axis], &place[2], time / (2 - axis));
    }
    float light = 0.1f + 0.85f * fmaxf(0, 0.6f * normal[1] - 0.8f * normal[2]);
    return (Vertex){1.8f * place[0], 2.4f * place[1], 4 + place[2], light, light * (0.55f + 0.4f * cosf(u)), light / 4};
}

int main(int argc, char **argv)
{
    int frames = argc > 1 ? atoi(argv[1]) : 600;
    grGlideInit();
    grSstSelect(0);
    GrContext_t context =
        grSstWinOpen(0, GR_RESOLUTION_640x480, GR_REFRESH_60Hz, GR_COLORFORMAT_ARGB, GR_ORIGIN_LOWER_LEFT, 2, 1);
    if (!context) {
        fputs("cannot open the screen\n", stderr);
        return 1;
    }
    grCoordinateSpace(GR_CLIP_COORDS);
    grVertexLayout(GR_PARAM_XY, offsetof(Vertex, x), GR_PARAM_ENABLE);
    grVertexLayout(GR_PARAM_W, offsetof(Vertex, w), GR_PARAM_ENABLE);
    grVertexLayout(GR_PARAM_RGB, offsetof(Vertex, red), GR_PARAM_ENABLE);
    grDepthBufferMode(GR_DEPTHBUFFER_WBUFFER);
    grDepthMask(FXTRUE);

    for (int frame = 0; frame < frames; frame++) {
        grBufferClear(0x101828, 0, 0xFFFF);
        for (int around = 0; around < AROUND; around++) {
            Vertex strip[2 * (ACROSS + 1)];
            for (int n = 0; n < 2 * (ACROSS + 1); n++)
                strip[n] = point_on_torus(around + n % 2, n / 2, 0.8f + frame / 50.0f);
            grDrawVertexArrayContiguous(GR_TRIANGLE_STRIP, 2 * (ACROSS + 1), strip, sizeof *strip);
        }
        grBufferSwap(1);
    }
    grSstWinClose(context);
    grGlideShutdown();
    return 0;
}
