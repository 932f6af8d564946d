/* The memory that a library shares with its device, and how each side wakes the other.
 *
 * Calls flow through a ring of command stream, so the kernel copies none of them. A socket pair carries only wake-ups
 * and, by closing, the news that one side has ended. Nothing here depends on word size. */
#pragma once

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>

enum {
    DEVICE_SOCKET_FD = 3,
    DEVICE_MEMORY_FD = 4,
    RING_BYTES = 2 << 20,
    OUTPUT_BYTES = 16 << 20, /* Room for a snapshot. Pages that are never touched cost nothing. */
    BUFFER_COUNT = 3,
    BUFFER_ROWS = 1024,
    BUFFER_COLUMNS = 1024,
    ERROR_SLOTS = 16,
    ERROR_BYTES = 252,
    CACHE_LINE = 128,
    LARGEST_PAGE = 64 << 10,
};

enum topic {
    ASK_NOTHING,    /* Only that the device catch up. */
    ASK_RESULT,     /* The result and output of the last call. */
    ASK_STATE_SLOT, /* The first slot that holds the same saved state as this one. */
    ASK_LAYOUT_SLOT,
    ASK_TEXTURE,    /* The texture manager's record of a handle. */
    ASK_SNAPSHOT,   /* The whole card, as command stream. */
};

struct rows {
    uint32_t first, end;
};

struct question {
    uint32_t topic, subject;
    /* Whatever the topic, these rows of `pixels` are brought up to date. That saves a lock one round trip. */
    uint32_t buffer;
    struct rows rows;
};

struct screen {
    uint32_t width, height; /* 0 while none is open. */
    uint32_t lfb_mode, fbz_mode;
    uint32_t has_read_lock, has_write_lock;
};

struct answer {
    uint32_t result, output_bytes;
    struct screen screen;
};

struct error {
    uint32_t fatal;
    char message[ERROR_BYTES];
};

struct bell {
    _Alignas(CACHE_LINE) atomic_uint rings;
    atomic_uint listener_sleeps;
};

/* Counters only rise, and wrap. Each has one writer. */
struct channel {
    struct bell device_bell, host_bell;

    _Alignas(CACHE_LINE) atomic_uint complete; /* Where the last whole call ends. */
    atomic_uint overflow;                      /* Where a call that is larger than the ring has got to. */
    atomic_uint awaited;                       /* The host has no need to wake until this much is consumed. */
    atomic_uint asked, errors_taken;
    atomic_uint has_said_goodbye; /* A host that is killed never does. */
    struct question question;

    _Alignas(CACHE_LINE) atomic_uint consumed;
    atomic_uint answered, errors_posted;
    struct answer answer;
    struct error errors[ERROR_SLOTS];

    _Alignas(CACHE_LINE) uint16_t pixels[BUFFER_COUNT][BUFFER_ROWS][BUFFER_COLUMNS]; /* Top row first. */
    uint8_t output[OUTPUT_BYTES];
};

/* The ring follows, mapped twice in a row so that no call is ever split by its end. */
#define RING_OFFSET ((sizeof(struct channel) + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE)
#define CHANNEL_FILE_BYTES (RING_OFFSET + RING_BYTES)
#define CHANNEL_MAPPED_BYTES (CHANNEL_FILE_BYTES + RING_BYTES)

static inline struct channel *channel_map(int memory)
{
    const int access = PROT_READ | PROT_WRITE;
    char *start = mmap(NULL, CHANNEL_MAPPED_BYTES, access, MAP_SHARED, memory, 0);
    if (start == MAP_FAILED)
        return NULL;
    char *again = start + CHANNEL_FILE_BYTES;
    if (mmap(again, RING_BYTES, access, MAP_SHARED | MAP_FIXED, memory, RING_OFFSET) == MAP_FAILED) {
        munmap(start, CHANNEL_MAPPED_BYTES);
        return NULL;
    }
    return (struct channel *)start;
}

static inline uint8_t *channel_ring(struct channel *channel)
{
    return (uint8_t *)channel + RING_OFFSET;
}

static inline void channel_unmap(struct channel *channel)
{
    munmap(channel, CHANNEL_MAPPED_BYTES);
}

/* Whether one reading of a wrapping counter is later than another. */
static inline bool is_past(uint32_t position, uint32_t other)
{
    return (int32_t)(position - other) > 0;
}

static inline int64_t microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline void bell_ring(struct bell *bell, int socket)
{
    atomic_fetch_add(&bell->rings, 1);
    if (atomic_exchange(&bell->listener_sleeps, false))
        send(socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Waits until the bell has rung more than `heard` times, or perhaps less long. False if the other side has ended.
 * Waking a process takes longer than most answers do, so a listener who expects one may stay awake for a while. */
static inline bool bell_await(struct bell *bell, int socket, uint32_t heard, int awake_microseconds, int timeout_ms)
{
    for (int64_t end = microseconds() + awake_microseconds; microseconds() < end; sched_yield())
        if (atomic_load(&bell->rings) != heard)
            return true;

    bool is_alive = true;
    struct pollfd event = {.fd = socket, .events = POLLIN};
    atomic_store(&bell->listener_sleeps, true);
    if (atomic_load(&bell->rings) == heard && poll(&event, 1, timeout_ms) > 0) {
        char wake_ups[64];
        ssize_t count = recv(socket, wake_ups, sizeof wake_ups, MSG_DONTWAIT);
        is_alive = count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
    }
    atomic_store(&bell->listener_sleeps, false);
    return is_alive;
}
