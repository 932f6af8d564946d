/* Glide 3 hosts that print what they find out about the card. */
#include <g3ext.h>

#include "screen.h"

SCENARIO(lists_its_modes_at_60_hz)
{
    GrResolution pattern = {GR_QUERY_ANY, GR_REFRESH_60Hz, 2, 1}, modes[32];
    void (*size_of)(GrScreenResolution_t, FxU32 *, FxU32 *) = (void *)grGetProcAddress("guQueryResolutionXYExt");
    int bytes = grQueryResolutions(&pattern, NULL);
    CHECK(bytes <= sizeof modes && grQueryResolutions(&pattern, modes) == bytes);
    for (GrResolution *mode = modes; mode < modes + bytes / sizeof *mode; mode++) {
        FxU32 width, height;
        size_of(mode->resolution, &width, &height);
        printf("%ux%u ", width, height);
    }
}

SCENARIO(lists_its_extension_calls)
{
    char *names[] = {"grChromaRangeModeExt", "grChromaRangeExt",      "grTexChromaModeExt", "grTexChromaRangeExt",
                     "grSurfaceCreateExt",   "grTexDownloadTableExt", "grGlideInit",        "grChroma"};
    for (int i = 0; i < sizeof names / sizeof *names; i++)
        if (grGetProcAddress(names[i]))
            printf("%s ", names[i]);
}

static void draw_square(GrColor_t color)
{
    grConstantColorValue(color);
    grDrawVertexArrayContiguous(GR_TRIANGLE_FAN, 4, (float[]){0, 0, 16, 0, 16, 16, 0, 16}, 8);
}

static void open_for_squares(void)
{
    open_screen();
    grVertexLayout(GR_PARAM_XY, 0, GR_PARAM_ENABLE);
    grColorCombine(GR_COMBINE_FUNCTION_SCALE_OTHER, GR_COMBINE_FACTOR_ONE, 0, GR_COMBINE_OTHER_CONSTANT, FXFALSE);
}

SCENARIO(drops_a_range_of_colors)
{
    open_for_squares();
    ((void (*)(FxU32))grGetProcAddress("grChromaRangeModeExt"))(GR_CHROMARANGE_ENABLE_EXT);
    ((void (*)(GrColor_t, GrColor_t, FxU32))grGetProcAddress("grChromaRangeExt"))(0x800000, 0xFF4040, 0);
    draw_square(0x00FF00);
    draw_square(0xC02020);
    CHECK(pixel(BACK, 8, 8) == GREEN);
}

SCENARIO(stipples)
{
    open_for_squares();
    grStippleMode(GR_STIPPLE_PATTERN);
    grStipplePattern(0x00FF00FF);
    draw_square(0xFFFFFF);
    CHECK(pixel(BACK, 3, 0) == WHITE && pixel(BACK, 3, 1) == 0 && pixel(BACK, 3, 2) == WHITE);
}
