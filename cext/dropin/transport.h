/* The host's end of the channel. Only the thread that is inside a call (session.h) may use it.
 * With no device, calls are discarded and every answer is 0. */
#pragma once

#include <string.h>

#include "channel.h"

/* The most that one `transport_reserve` may ask for. */
enum { MAX_RESERVATION = RING_BYTES / 32 };

extern struct transport {
    struct channel *channel;
    uint32_t position; /* The next byte of the stream goes here. */
    uint32_t limit;    /* The stream can be written up to here without waiting for the device. */
    uint8_t *ring;
    bool is_lost;
    bool is_recorder;        /* The forwarding library records with this copy of the library. */
    struct card_status card; /* This comes from the latest answer. */
    bool is_card_stale;      /* A call since then may have changed it. */
} transport;

/* Starts a device. Returns 0 or an errno value. */
int transport_open(void);
/* Lets the device finish its files, and waits for it to end. */
void transport_finish(void);
/* Releases the channel without telling the device, as a forked child must. */
void transport_close(void);

uint8_t *transport_make_room(uint32_t bytes);

/* Returns where to write the next `bytes` of a call. */
static inline uint8_t *transport_reserve(uint32_t bytes)
{
    uint32_t start = transport.position;
    if (transport.limit - start < bytes)
        return transport_make_room(bytes);
    transport.position += bytes;
    return transport.ring + start % RING_BYTES;
}

void transport_put_large(const void *data, size_t bytes);

static inline void transport_put(const void *data, size_t bytes)
{
    if (bytes > MAX_RESERVATION)
        transport_put_large(data, bytes);
    else if (bytes)
        memcpy(transport_reserve(bytes), data, bytes);
}

/* From here on the device can play the call, even if the host crashes. */
static inline void transport_end_call(void)
{
    if (transport.channel)
        atomic_store_explicit(&transport.channel->complete, transport.position, memory_order_release);
}

/* Wakes the device, and waits for it to finish the frame before this one: the host runs at most a frame ahead. */
void transport_end_frame(void);

/* Waits for the device to play every call so far. Any output is then in the channel. */
struct answer transport_ask(struct question question);

static inline bool transport_has_error(void)
{
    struct channel *channel = transport.channel;
    return channel && atomic_load_explicit(&channel->errors_taken, memory_order_relaxed) !=
                          atomic_load_explicit(&channel->errors_posted, memory_order_relaxed);
}

bool transport_take_error(struct error *error);
