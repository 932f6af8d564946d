/* Glide 3's queries and extensions. */

#include "calls.h"

FxI32 FX_CALL grQueryResolutions(const GrResolution *pattern, GrResolution *modes)
{
    if (!pattern || !session_enter())
        return 0;
    struct reply reply = ask_device((struct question){
        .topic = ASK_MODES,
        .arguments = {pattern->resolution, pattern->refresh, pattern->numColorBuffers, pattern->numAuxBuffers},
    });
    FxI32 bytes = reply.output_bytes;
    if (modes)
        take_output(&reply, modes, bytes, 1, 0);
    session_leave();
    return bytes;
}

void FX_CALL guQueryResolutionXYExt(GrScreenResolution_t resolution, FxU32 *width, FxU32 *height)
{
    if (!width || !height || !session_enter())
        return;
    struct reply reply = ask_device((struct question){.topic = ASK_MODE_SIZE, .arguments = {resolution}});
    take_output(&reply, width, sizeof *width, 1, 0);
    take_output(&reply, height, sizeof *height, 1, 0);
    session_leave();
}

char *FX_CALL grGetRegistryOrEnvironmentStringExt(char *name)
{
    return name ? os_environment_variable(name) : NULL;
}

static bool card_has_extension_call(const char *name)
{
    if (!session_enter())
        return false;
    struct reply reply = ask_device((struct question){.topic = ASK_EXTENSIONS});
    const char *names = (const char *)reply.output;
    bool is_found = false;
    for (uint32_t at = 0; at < reply.output_bytes && !is_found; at += strlen(names + at) + 1)
        is_found = strcmp(names + at, name) == 0;
    session_leave();
    return is_found;
}

GrProc FX_CALL grGetProcAddress(char *name)
{
    for (const struct extension *extension = EXTENSIONS; name && extension->name; extension++)
        if (strcmp(name, extension->name) == 0)
            return card_has_extension_call(name) ? (GrProc)extension->function : NULL;
    return NULL;
}

/* Unlike other outputs, this one is left alone when the call succeeds but `length` is wrong. */
FxU32 FX_CALL grGet(FxU32 name, FxU32 length, FxI32 *values)
{
    if (!values || !session_enter())
        return 0;
    put_grGet(name, length, values);
    struct reply reply = await_reply(0);
    if (reply.result == length && length % 4 == 0)
        take_output(&reply, values, length, 1, 0);
    if (transport.is_lost && length >= 4) { /* A program's polling loop must still end. */
        static uint32_t polls;
        values[0] = name == GR_VIDEO_POSITION ? polls++ % (2 * MAX_SCREEN_SIDE) : 0;
    }
    session_leave();
    return reply.result;
}
