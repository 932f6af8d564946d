#include "record.h"

enum { MAX_STRINGS = 8, MAX_STRING_BYTES = 256 };

struct reply ask_device(struct question question)
{
    struct answer answer = transport_ask(question);
    if (transport.is_lost)
        return (struct reply){0};
    return (struct reply){answer.result, transport.channel->output, answer.output_bytes};
}

struct reply await_reply(uint32_t failure)
{
    struct reply reply = ask_device((struct question){.topic = ASK_RESULT});
    return transport.is_lost ? (struct reply){.result = failure} : reply;
}

void await_device(void)
{
    transport_ask((struct question){.topic = ASK_NOTHING});
}

void take_output(struct reply *reply, void *to, int64_t row_bytes, uint32_t count, uint32_t stride)
{
    for (size_t row = 0; row < count && row_bytes && reply->output_bytes; row++) {
        uint32_t bytes = row_bytes < reply->output_bytes ? row_bytes : reply->output_bytes;
        /* A stride is unsigned, but a 32-bit program can step backwards with one, so any program may. */
        memcpy((uint8_t *)to + (ptrdiff_t)row * (int32_t)stride, reply->output, bytes);
        reply->output += bytes;
        reply->output_bytes -= bytes;
    }
}

float float_result(struct reply reply)
{
    float value;
    memcpy(&value, &reply.result, sizeof value);
    return value;
}

const char *string_result(struct reply reply)
{
    static char known[MAX_STRINGS][MAX_STRING_BYTES];
    char text[MAX_STRING_BYTES] = "";
    take_output(&reply, text, sizeof text - 1, 1, 0);
    for (int i = 0; i < MAX_STRINGS && text[0]; i++) {
        if (!known[i][0])
            strcpy(known[i], text);
        if (strcmp(known[i], text) == 0)
            return known[i];
    }
    return "";
}
