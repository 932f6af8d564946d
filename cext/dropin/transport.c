#include "transport.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "launch.h"

enum {
    BATCH_BYTES = MAX_RESERVATION,
    ANSWER_MICROSECONDS = 200,
    FINISH_MICROSECONDS = 10 * 1000 * 1000,
    FIRST_PRIVATE_FD = 10,
};

struct transport transport;
static int device_socket = -1;
static uint32_t last_frame_end;

/* Moves a descriptor clear of the standard streams, which the host may have closed, and of the device's numbers. */
static int out_of_the_way(int descriptor)
{
    if (descriptor < 0)
        return -1;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_PRIVATE_FD);
    close(descriptor);
    return moved;
}

int transport_open(void)
{
    struct rlimit file_size; /* It limits shared memory too, and passing it would kill the host. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < CHANNEL_FILE_BYTES)
        return EFBIG;

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    device_socket = out_of_the_way(ends[0]);
    int far_end = out_of_the_way(ends[1]);
    int memory = out_of_the_way(memfd_create("softglide", MFD_CLOEXEC));

    if (device_socket >= 0 && far_end >= 0 && memory >= 0 && ftruncate(memory, CHANNEL_FILE_BYTES) == 0)
        transport.channel = channel_map(memory);
    int failure = transport.channel ? launch_device(far_end, memory) : errno;
    close(far_end);
    close(memory);
    if (failure)
        transport_close();
    else
        transport.ring = channel_ring(transport.channel);
    return failure;
}

void transport_close(void)
{
    if (transport.channel)
        channel_unmap(transport.channel);
    close(device_socket);
    device_socket = -1;
    transport = (struct transport){.screen = transport.screen};
    last_frame_end = 0;
}

static bool has_device(void)
{
    return transport.channel && !transport.is_lost;
}

/* Wakes the device, and waits until one of its counters reaches `target`. */
static void await_counter(atomic_uint *counter, uint32_t target, int awake_microseconds)
{
    int host_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bell_ring(&transport.channel->device_bell, device_socket);
    while (!transport.is_lost) {
        struct bell *bell = &transport.channel->host_bell;
        uint32_t heard = atomic_load(&bell->rings);
        if (!is_past(target, atomic_load(counter)))
            break;
        transport.is_lost = !bell_await(bell, device_socket, heard, awake_microseconds, -1);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = host_errno;
}

static void await_consumed(uint32_t position)
{
    atomic_store(&transport.channel->awaited, position);
    await_counter(&transport.channel->consumed, position, 0);
}

uint8_t *transport_make_room(uint32_t bytes)
{
    static uint8_t nowhere[MAX_RESERVATION];
    if (!has_device())
        return nowhere;

    struct channel *channel = transport.channel;
    uint32_t limit = transport.position + BATCH_BYTES, complete = atomic_load(&channel->complete);
    atomic_store(&channel->overflow, is_past(limit - RING_BYTES, complete) ? transport.position : complete);
    await_consumed(limit - RING_BYTES);
    transport.limit = limit;
    return transport_reserve(bytes);
}

void transport_put(const void *data, size_t bytes)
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
    transport.screen = channel->answer.screen;
    return channel->answer;
}

bool transport_take_error(struct error *error)
{
    struct channel *channel = transport.channel;
    if (!channel)
        return false;
    uint32_t taken = atomic_load_explicit(&channel->errors_taken, memory_order_relaxed);
    if (taken == atomic_load_explicit(&channel->errors_posted, memory_order_relaxed))
        return false;
    atomic_thread_fence(memory_order_acquire);
    *error = channel->errors[taken % ERROR_SLOTS];
    atomic_store(&channel->errors_taken, taken + 1);
    return true;
}

void transport_finish(void)
{
    if (!has_device())
        return;
    atomic_store(&transport.channel->has_said_goodbye, true);
    shutdown(device_socket, SHUT_WR);
    /* The device needs nothing more from us, so one that is very slow can be left to it. */
    struct bell *bell = &transport.channel->host_bell;
    int64_t end = microseconds() + FINISH_MICROSECONDS;
    while (microseconds() < end && bell_await(bell, device_socket, atomic_load(&bell->rings), 0, 100))
        continue;
}
