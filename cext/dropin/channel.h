/* The memory that a library shares with its device, and how each side wakes the other.
 *
 * Calls flow through a ring of command stream, so the kernel copies none of them. Nothing here depends on the word
 * size, so a 32-bit host can use a 64-bit device. */
#pragma once

#include <stdatomic.h>

#include "library_constants.h"
#include "os/os.h"

/* Raise this with any change to this file. A device refuses a library that was built with another number. */
#define CHANNEL_VERSION "5"

enum {
    RING_BYTES = 8 << 20, /* With room for two frames, the host need not take turns with the device within one. */
    BUFFER_COUNT = 3,
    BUFFER_PIXELS = MAX_SCREEN_SIDE * MAX_SCREEN_SIDE, /* Pages that are never touched cost nothing. */
    OUTPUT_BYTES = 2 * BUFFER_PIXELS,                  /* The largest output of a call is a whole buffer. */
    QUESTION_WORDS = 4,
    ERROR_SLOTS = 16,
    ERROR_BYTES = 252,
    CACHE_LINE = 128,
};

/* What a question asks for. The device first plays every call before the question. */
enum topic {
    ASK_NOTHING,
    ASK_RESULT,      /* The result and output of the last call. */
    ASK_STATE_SLOT,  /* The first slot that holds the same saved state as the given slot. */
    ASK_LAYOUT_SLOT, /* The same for a vertex layout. */
    ASK_TEXTURE,     /* The texture manager's record of the given handle. */
    ASK_SNAPSHOT,    /* The size of a snapshot record, and its bytes from the given offset. Offset 0 takes a new one. */
    ASK_VERSION,     /* The text for grGlideGetVersion. */
    ASK_EXTENSIONS,  /* The names that grGetProcAddress knows on this card. Each ends in a zero byte. */
    ASK_MODES,       /* The GrResolution structures that match the given pattern. */
    ASK_MODE_SIZE,   /* The width and height of the given resolution. */
};

/* A buffer's pixels are wanted for loads, or for stores if those are plain. */
enum use { FOR_LOADS = 1, FOR_STORES = 2 };

struct question {
    uint32_t topic;
    int32_t arguments[QUESTION_WORDS];
    /* With any topic, the device also updates `pixels` for these uses. That saves a lock one round trip. */
    uint32_t uses;
};

/* The facts about the card that come with every answer. The library knows no others. */
struct card_status {
    /* These are the members of glide.driver.LfbStatus, in their order. */
    uint32_t width, height; /* Both are 0 while no screen is open. */
    uint32_t lfb_side, lfb_mode, pixel_bytes;
    uint32_t stores_plain_pixels; /* Storing a buffer's own pixel leaves it as it is. */
    uint32_t store_buffer, load_buffer;
    uint32_t has_read_lock, has_write_lock, lock_pixel_bytes;
    uint32_t is_glide_2_1;

    uint32_t texture_bank_bytes;
};

struct answer {
    _Alignas(8) uint64_t new_strips[BUFFER_COUNT]; /* These parts of `pixels` have just been updated (lengths.h). */
    uint32_t result, output_bytes;
    struct card_status card;
};

struct error {
    uint32_t fatal;
    char message[ERROR_BYTES];
};

/* An event count. The kernel is involved only if the side that waits has gone to sleep. */
struct wakeup {
    _Alignas(CACHE_LINE) atomic_uint count;
    atomic_uint is_waiter_asleep;
};

/* The counters only rise, and they wrap. The host writes the first group, and the device writes the second. */
struct channel {
    struct wakeup device_wakeup, host_wakeup;

    _Alignas(CACHE_LINE) atomic_uint complete; /* The last whole call ends here. */
    atomic_uint overflow;                      /* A call that is larger than the ring has been written up to here. */
    atomic_uint awaited;                       /* The host need not be woken until this much is consumed. */
    atomic_uint asked, errors_taken;
    atomic_uint closed_cleanly; /* A host that is killed never sets this. */
    atomic_uint is_recorder;    /* This is set before the first call. */
    struct question question;

    _Alignas(CACHE_LINE) atomic_uint consumed;
    atomic_uint answered, errors_posted;
    struct answer answer;
    struct error errors[ERROR_SLOTS];

    /* A copy of each buffer, from the top row down. A row is as wide as the screen. */
    _Alignas(CACHE_LINE) uint16_t pixels[BUFFER_COUNT][BUFFER_PIXELS];
    uint8_t output[OUTPUT_BYTES];
};

/* The ring follows the structure. */
#define RING_OFFSET ((sizeof(struct channel) + OS_LARGEST_PAGE - 1) / OS_LARGEST_PAGE * OS_LARGEST_PAGE)
#define CLOSED_CHANNEL_LINK ((struct os_link){.bytes = RING_OFFSET + RING_BYTES, .ring_bytes = RING_BYTES})

static inline uint8_t *channel_ring(struct channel *channel)
{
    return (uint8_t *)channel + RING_OFFSET;
}

/* Whether one reading of a wrapping counter is later than another. */
static inline bool is_past(uint32_t position, uint32_t other)
{
    return (int32_t)(position - other) > 0;
}

static inline void wakeup_send(struct wakeup *wakeup, struct os_link *link)
{
    atomic_fetch_add(&wakeup->count, 1);
    if (atomic_exchange(&wakeup->is_waiter_asleep, false))
        os_link_wake(link);
}

/* Waits until the count is no longer `seen`, but may return sooner. Returns false if the other side has ended.
 * Waking a process takes longer than most answers do, so a side that expects one spins for a while first. */
static inline bool wakeup_wait(struct wakeup *wakeup, struct os_link *link, uint32_t seen, int spin_microseconds,
                               int timeout_ms)
{
    for (int64_t end = os_microseconds() + spin_microseconds; os_microseconds() < end; os_yield())
        if (atomic_load(&wakeup->count) != seen)
            return true;

    atomic_store(&wakeup->is_waiter_asleep, true);
    bool is_alive = atomic_load(&wakeup->count) != seen || os_link_wait(link, timeout_ms);
    atomic_store(&wakeup->is_waiter_asleep, false);
    return is_alive;
}
