/* Glide 3's queries and extensions. */

#include <stdlib.h>

#include "calls.h"

/* The rates that a resolution is listed with, as a bit for each GrScreenRefresh_t. */
#define HZ(rate) (1 << GR_REFRESH_##rate##Hz)
static const uint16_t LISTED_RATES[GR_RESOLUTION_400x300 + 1] = {
    [GR_RESOLUTION_512x384] = HZ(60) | HZ(72) | HZ(75) | HZ(85) | HZ(120),
    [GR_RESOLUTION_640x400] = HZ(70) | HZ(75) | HZ(85) | HZ(120),
    [GR_RESOLUTION_640x480] = HZ(60) | HZ(75) | HZ(85) | HZ(120),
    [GR_RESOLUTION_800x600] = HZ(60) | HZ(75) | HZ(85),
};

static const uint16_t SIZES[GR_RESOLUTION_400x300 + 1][2] = {
    {320, 200}, {320, 240}, {400, 256}, {512, 384}, {640, 200},  {640, 350},   {640, 400},   {640, 480},
    {800, 600}, {960, 720}, {856, 480}, {512, 256}, {1024, 768}, {1280, 1024}, {1600, 1200}, {400, 300},
};

/* A wish outside the field's range matches everything. */
#define EACH_MATCH(field, lowest, highest)                       \
    for (mode.field = lowest; mode.field <= highest; mode.field++) \
        if (wish.field == mode.field || wish.field < lowest || wish.field > highest)

FxI32 grQueryResolutions(const GrResolution *pattern, GrResolution *modes)
{
    if (!pattern)
        return 0;
    GrResolution wish = *pattern, mode;
    int count = 0;
    EACH_MATCH(resolution, 0, GR_RESOLUTION_400x300)
    EACH_MATCH(refresh, 0, GR_REFRESH_120Hz)
    EACH_MATCH(numColorBuffers, 2, 3)
    EACH_MATCH(numAuxBuffers, 0, 1) {
        bool is_listed = LISTED_RATES[mode.resolution] >> mode.refresh & 1;
        if (is_listed && modes)
            modes[count] = mode;
        count += is_listed;
    }
    return count * sizeof mode;
}

void guQueryResolutionXYExt(GrScreenResolution_t resolution, FxU32 *width, FxU32 *height)
{
    if ((uint32_t)resolution > GR_RESOLUTION_400x300 || !width || !height)
        return;
    *width = SIZES[resolution][0];
    *height = SIZES[resolution][1];
}

char *grGetRegistryOrEnvironmentStringExt(char *name)
{
    return name ? getenv(name) : NULL;
}

GrProc grGetProcAddress(char *name)
{
    for (const struct extension *extension = EXTENSIONS; name && extension->name; extension++)
        if (strcmp(name, extension->name) == 0)
            return (GrProc)extension->function;
    return NULL;
}

/* Unlike other outputs, this one is left alone when the call succeeds but `length` is wrong. */
FxU32 grGet(FxU32 name, FxU32 length, FxI32 *values)
{
    if (!values || !session_enter())
        return 0;
    put_grGet(name, length, values);
    struct reply reply = await_reply(0);
    if (reply.result == length && length % 4 == 0)
        take_output(&reply, values, length, 1, 0);
    if (transport.is_lost && length >= 4) { /* A program that polls must still get on. */
        static uint32_t polls;
        values[0] = name == GR_VIDEO_POSITION ? polls++ % 1024 : 0;
    }
    session_leave();
    return reply.result;
}
