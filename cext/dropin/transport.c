#include "transport.h"

#include <string.h>

#define TEXT_OF(token) #token
#define TEXT(macro) TEXT_OF(macro)

enum {
    BATCH_BYTES = MAX_RESERVATION,
    ANSWER_MICROSECONDS = 200,
    FINISH_MICROSECONDS = 10 * 1000 * 1000,
};

struct transport transport;
static struct os_link link;
static uint32_t last_frame_end;

int transport_open(void)
{
    link = CLOSED_CHANNEL_LINK;
    int failure = os_link_start_device(&link, TEXT(GLIDE_API), CHANNEL_VERSION);
    if (!failure) {
        transport.channel = link.memory;
        transport.ring = channel_ring(transport.channel);
        atomic_store(&transport.channel->is_recorder, transport.is_recorder);
    }
    return failure;
}

void transport_close(void)
{
    os_link_close(&link);
    transport = (struct transport){.is_recorder = transport.is_recorder, .card = transport.card};
    last_frame_end = 0;
}

static bool has_device(void)
{
    return transport.channel && !transport.is_lost;
}

/* Wakes the device, and waits until one of its counters reaches `target`. */
static void await_counter(atomic_uint *counter, uint32_t target, int spin_microseconds)
{
    wakeup_send(&transport.channel->device_wakeup, &link);
    while (!transport.is_lost) {
        struct wakeup *wakeup = &transport.channel->host_wakeup;
        uint32_t seen = atomic_load(&wakeup->count);
        if (!is_past(target, atomic_load(counter)))
            break;
        transport.is_lost = !wakeup_wait(wakeup, &link, seen, spin_microseconds, -1);
    }
}

static void await_consumed(uint32_t position)
{
    atomic_store(&transport.channel->awaited, position);
    await_counter(&transport.channel->consumed, position, 0);
}

uint8_t *transport_make_room(uint32_t bytes)
{
    static uint8_t discarded[MAX_RESERVATION];
    if (!has_device())
        return discarded;

    struct channel *channel = transport.channel;
    uint32_t limit = transport.position + BATCH_BYTES, complete = atomic_load(&channel->complete);
    atomic_store(&channel->overflow, is_past(limit - RING_BYTES, complete) ? transport.position : complete);
    await_consumed(limit - RING_BYTES);
    transport.limit = limit;
    return transport_reserve(bytes);
}

void transport_put_large(const void *data, size_t bytes)
{
    for (size_t done = 0, step; done < bytes; done += step) {
        step = bytes - done < MAX_RESERVATION ? bytes - done : MAX_RESERVATION;
        memcpy(transport_reserve(step), (const char *)data + done, step);
    }
}

void transport_end_frame(void)
{
    /* After gigabytes without a swap, the old position would seem to lie ahead. */
    bool is_recent = transport.position - last_frame_end < RING_BYTES;
    if (has_device())
        await_consumed(is_recent ? last_frame_end : transport.position - RING_BYTES);
    last_frame_end = transport.position;
}

struct answer transport_ask(struct question question)
{
    struct channel *channel = transport.channel;
    if (has_device()) {
        channel->question = question;
        await_counter(&channel->answered, atomic_fetch_add(&channel->asked, 1) + 1, ANSWER_MICROSECONDS);
    }
    if (!has_device())
        return (struct answer){0};
    transport.card = channel->answer.card;
    transport.is_card_stale = false;
    return channel->answer;
}

bool transport_take_error(struct error *error)
{
    if (!transport_has_error())
        return false;
    struct channel *channel = transport.channel;
    uint32_t taken = atomic_load_explicit(&channel->errors_taken, memory_order_relaxed);
    atomic_thread_fence(memory_order_acquire);
    *error = channel->errors[taken % ERROR_SLOTS];
    atomic_store(&channel->errors_taken, taken + 1);
    return true;
}

void transport_finish(void)
{
    if (!has_device())
        return;
    atomic_store(&transport.channel->closed_cleanly, true);
    os_link_hang_up(&link);
    /* The device needs nothing more from us, so a very slow one can be left to finish by itself. */
    struct wakeup *wakeup = &transport.channel->host_wakeup;
    int64_t end = os_microseconds() + FINISH_MICROSECONDS;
    while (os_microseconds() < end && wakeup_wait(wakeup, &link, atomic_load(&wakeup->count), 0, 100))
        continue;
}
