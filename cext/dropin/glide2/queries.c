/* Glide 2's queries that are more than a question to the device. */

#include "calls.h"

enum { VERSION_BYTES = 80, IDLE_STATUS = 0x0FFFF03F, RETRACE_BIT = 0x40 };

void FX_CALL grGlideGetVersion(char *text)
{
    if (!text)
        return;
    char version[VERSION_BYTES] = "";
    if (session_enter()) {
        struct reply reply = ask_device((struct question){.topic = ASK_VERSION});
        take_output(&reply, version, sizeof version - 1, 1, 0);
        session_leave();
    }
    strcpy(text, version);
}

/* A device is one board, also when it stands for two that are interleaved. */
FxBool FX_CALL grSstQueryBoards(GrHwConfiguration *config)
{
    if (config)
        config->num_sst = 1;
    return config != NULL;
}

FxBool FX_CALL grSstQueryHardware(GrHwConfiguration *config)
{
    if (!config || !session_enter())
        return FXFALSE;
    put_grSstQueryHardware(config);
    struct reply reply = await_reply(FXFALSE);
    take_output(&reply, memset(config, 0, sizeof *config), sizeof *config, 1, 0);
    session_leave();
    return reply.result;
}

/* Programs poll the next three calls in loops, which must end even after the device has gone. Each call then goes
 * through all its possible answers: it gives the count of polls, under `mask`, with the bits of `constant` set. */
static uint32_t poll_device(bool (*put)(void), uint32_t mask, uint32_t constant)
{
    static atomic_uint polls;
    uint32_t result = (++polls & mask) | constant;
    if (session_enter()) {
        put();
        result = await_reply(result).result;
        session_leave();
    }
    return result;
}

FxU32 FX_CALL grSstVideoLine(void)
{
    return poll_device(put_grSstVideoLine, 2 * MAX_SCREEN_SIDE - 1, 0);
}

FxBool FX_CALL grSstVRetraceOn(void)
{
    return poll_device(put_grSstVRetraceOn, RETRACE_BIT, 0) != 0;
}

FxU32 FX_CALL grSstStatus(void)
{
    return poll_device(put_grSstStatus, RETRACE_BIT, IDLE_STATUS);
}
