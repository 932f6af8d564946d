/* Glide 2's queries that are more than a question to the device. */

#include "calls.h"

enum { IDLE_STATUS = 0x0FFFF03F, NOT_IN_RETRACE = 0x40, RETRACE_LINES = 40 };

void grGlideGetVersion(char *text)
{
    if (text)
        strcpy(text, VERSION_STRING);
}

FxBool grSstQueryBoards(GrHwConfiguration *config)
{
    if (config)
        config->num_sst = 1;
    return config != NULL;
}

FxBool grSstQueryHardware(GrHwConfiguration *config)
{
    if (!config || !session_enter())
        return FXFALSE;
    put_grSstQueryHardware(config);
    struct reply reply = await_reply(FXFALSE);
    take_output(&reply, memset(config, 0, sizeof *config), sizeof *config, 1, 0);
    session_leave();
    return reply.result;
}

/* Programs spin on the next three, so the beam goes on moving even when the device has gone. */
static uint32_t poll_beam(bool (*put)(void), uint32_t (*imitate)(uint32_t line))
{
    static atomic_uint polls;
    uint32_t result = imitate(++polls % (transport.screen.height + RETRACE_LINES + 1));
    if (session_enter()) {
        put();
        result = await_reply(result).result;
        session_leave();
    }
    return result;
}

static uint32_t line_itself(uint32_t line)
{
    return line;
}

static uint32_t is_in_retrace(uint32_t line)
{
    return line > transport.screen.height;
}

static uint32_t status_at(uint32_t line)
{
    return IDLE_STATUS | (is_in_retrace(line) ? 0 : NOT_IN_RETRACE);
}

FxU32 grSstVideoLine(void)
{
    return poll_beam(put_grSstVideoLine, line_itself);
}

FxBool grSstVRetraceOn(void)
{
    return poll_beam(put_grSstVRetraceOn, is_in_retrace);
}

FxU32 grSstStatus(void)
{
    return poll_beam(put_grSstStatus, status_at);
}
