#include "session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "aperture.h"
#include "errors.h"
#include "transport.h"

enum { UNLOAD_WAIT_SECONDS = 2 };

enum session_stage session_stage;

/* A snapshot record of the card as it was at a fork. The child's device starts from it. */
static struct {
    uint8_t *record;
    size_t bytes;
    bool is_missing; /* There was no memory for it. */
} fork_snapshot;

static void take_fork_snapshot(void)
{
    struct answer answer = transport_ask((struct question){.topic = ASK_SNAPSHOT});
    size_t bytes = answer.result, done = 0;
    uint8_t *record = malloc(bytes);
    while (record && answer.output_bytes && answer.output_bytes <= bytes - done) {
        memcpy(record + done, transport.channel->output, answer.output_bytes);
        done += answer.output_bytes;
        if (done == bytes)
            break;
        answer = transport_ask((struct question){.topic = ASK_SNAPSHOT, .arguments = {done}});
    }
    fork_snapshot.record = record;
    fork_snapshot.bytes = done;
    fork_snapshot.is_missing = !done || done < bytes;
}

static void drop_fork_snapshot(void)
{
    free(fork_snapshot.record);
    memset(&fork_snapshot, 0, sizeof fork_snapshot);
}

static void start_device(void)
{
    int host_errno = errno, failure = fork_snapshot.is_missing ? 0 : transport_open();
    if (fork_snapshot.is_missing) {
        errors_raise(true, "the card could not be copied for this forked process, so nothing more is drawn.");
    } else if (failure) {
        const char *advice = failure == ENOENT ? " If the library was copied, set GLIDE_DEVICE." : "";
        errors_raise(true, "cannot start the device: %s.%s (%s)", strerror(failure), advice, os_device_path());
    }
    transport.is_lost = !transport.channel;
    session_stage = transport.is_lost ? FAILED : RUNNING;
    transport_put(fork_snapshot.record, fork_snapshot.bytes);
    transport_end_call();
    drop_fork_snapshot();
    transport_ask((struct question){.topic = ASK_NOTHING});
    errno = host_errno;
}

bool session_enter_slowly(void)
{
    if (session_stage == ENDED) {
        os_mutex_unlock();
        return false;
    }
    if (session_stage == UNSTARTED)
        start_device();
    return true;
}

void session_leave_slowly(void)
{
    if (aperture.due)
        aperture_update();
    if (transport.is_lost && session_stage == RUNNING) {
        session_stage = FAILED;
        errors_raise(true, "the device has ended, so nothing more is drawn.");
    }
    /* The callback may call Glide, or never return, so it runs outside the mutex. */
    for (struct error error; errors_are_waiting() && errors_take(&error);) {
        os_mutex_unlock();
        errors_deliver(&error);
        os_mutex_lock();
    }
}

static _Thread_local bool is_locked_for_fork;

static void before_fork(void)
{
    is_locked_for_fork = os_mutex_lock() == 0;
    if (is_locked_for_fork && session_stage == RUNNING)
        take_fork_snapshot();
}

static void after_fork_in_parent(void)
{
    if (!is_locked_for_fork)
        return;
    if (session_stage != UNSTARTED)
        drop_fork_snapshot();
    os_mutex_unlock();
}

/* Most children only exec, so a child gets its device at its first call. */
static void after_fork_in_child(void)
{
    os_mutex_reset();
    if (session_stage == RUNNING) {
        transport_close();
        session_stage = UNSTARTED;
    }
}

__attribute__((constructor)) static void load(void)
{
    os_on_load(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* This runs at exit or dlclose. The recording is whole by the time that either returns. */
__attribute__((destructor)) static void unload(void)
{
    bool is_between_calls = os_mutex_lock_within(UNLOAD_WAIT_SECONDS) == 0;

    session_stage = ENDED;
    if (is_between_calls)
        aperture_finish();
    transport_finish();
    if (is_between_calls) {
        for (struct error error; errors_take(&error);)
            errors_print(&error); /* The callback's code may be gone by now. */
        transport_close();
        aperture_free();
        drop_fork_snapshot();
        os_mutex_unlock();
    }
}
