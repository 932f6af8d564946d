/* The pieces from which the generated encoders build a record (docs/formats/stream.md), and read its reply. */
#pragma once

#include <string.h>

#include "aperture.h"
#include "errors.h"
#include "lengths.h"
#include "transport.h"

/* lengths.h leaves these to us, since they depend on earlier calls. */
int64_t mipmap_bytes(uint32_t handle);
int64_t mipmap_level_bytes(uint32_t handle, uint32_t lod);
int64_t mipmap_table_bytes(uint32_t handle);

struct blob {
    const uint8_t *data;
    int64_t bytes;
};

static inline struct blob blob_at(const void *pointer, int64_t start, int64_t bytes)
{
    return pointer ? (struct blob){(const uint8_t *)pointer + start, bytes} : (struct blob){NULL, 0};
}

static inline int64_t padded(int64_t bytes)
{
    return (bytes + 3) & ~3;
}

static inline uint8_t *put_bytes(uint8_t *at, const void *data, size_t bytes)
{
    return (uint8_t *)memcpy(at, data, bytes) + bytes;
}

static inline uint8_t *put_word(uint8_t *at, uint32_t word)
{
    return put_bytes(at, &word, sizeof word);
}

static inline uint8_t *put_size(uint8_t *at, struct blob blob)
{
    return put_word(at, blob.data ? blob.bytes : NULL_SIZE);
}

/* Returns where the fixed part goes, or null if no record can hold the call. */
static inline uint8_t *begin_record(const char *name, uint32_t opcode, uint32_t fixed_bytes, int64_t blob_bytes)
{
    if (blob_bytes > MAX_PAYLOAD_BYTES - fixed_bytes) {
        errors_raise(false, "%s has %lld bytes of data; the limit is %d MiB.", name, (long long)blob_bytes,
                     MAX_PAYLOAD_BYTES >> 20);
        return NULL;
    }
    return put_word(put_word(transport_reserve(HEADER_BYTES + fixed_bytes), opcode), fixed_bytes + blob_bytes);
}

static inline void put_padding(int64_t bytes)
{
    if (bytes % 4)
        transport_put("\0\0\0", padded(bytes) - bytes);
}

static inline void put_blob(struct blob blob)
{
    transport_put(blob.data, blob.bytes);
    put_padding(blob.bytes);
}

static inline bool has_null(const void *const *pointers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!pointers[i])
            return true;
    return false;
}

struct reply {
    uint32_t result;
    const uint8_t *output;
    uint32_t output_bytes;
};

/* Waits for the last call. If the device has gone, the result is `failure`. */
struct reply await_reply(uint32_t failure);
void await_device(void);
/* Asks the device for something other than a call's reply. If the device has gone, the reply is empty. */
struct reply ask_device(struct question question);

/* Moves the next `count` rows of the output to the host. */
void take_output(struct reply *reply, void *to, int64_t row_bytes, uint32_t count, uint32_t stride);
float float_result(struct reply reply);
/* Returns a copy that lasts as long as the library. */
const char *string_result(struct reply reply);
