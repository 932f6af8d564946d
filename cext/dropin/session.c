#include "session.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "errors.h"
#include "launch.h"
#include "locks.h"
#include "transport.h"

static enum { UNSTARTED, RUNNING, FAILED, ENDED } stage;

/* This kind fails, where another would deadlock, when a signal handler calls Glide in the middle of a call. */
static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

/* The card as it was at a fork, for the child's device to start from. */
static struct {
    void *stream;
    size_t bytes;
} inheritance;

static void drop_inheritance(void)
{
    free(inheritance.stream);
    inheritance.stream = NULL;
    inheritance.bytes = 0;
}

static void start_device(void)
{
    int host_errno = errno, failure = transport_open();
    if (failure) {
        const char *advice = failure == ENOENT ? " If the library was copied, set GLIDE_DEVICE." : "";
        errors_raise(true, "cannot start the device: %s.%s (%s)", strerror(failure), advice, device_path());
        transport.is_lost = true;
    }
    stage = failure ? FAILED : RUNNING;
    transport_put(inheritance.stream, inheritance.bytes);
    transport_end_call();
    drop_inheritance();
    transport_ask((struct question){.topic = ASK_NOTHING});
    locks_attach();
    errno = host_errno;
}

bool session_enter(void)
{
    if (pthread_mutex_lock(&mutex) != 0)
        return false;
    if (stage == ENDED) {
        pthread_mutex_unlock(&mutex);
        return false;
    }
    if (stage == UNSTARTED)
        start_device();
    if (locks.are_held)
        locks_send_stores();
    return true;
}

void session_leave(void)
{
    if (locks.are_held)
        locks_refresh();
    if (transport.is_lost && stage == RUNNING) {
        stage = FAILED;
        errors_raise(true, "the device has ended, so nothing more is drawn.");
    }
    /* The callback may call Glide, or never return, so it runs outside the mutex. */
    for (struct error error; errors_take(&error);) {
        pthread_mutex_unlock(&mutex);
        errors_deliver(&error);
        pthread_mutex_lock(&mutex);
    }
    pthread_mutex_unlock(&mutex);
}

static _Thread_local bool is_locked_for_fork;

static void before_fork(void)
{
    is_locked_for_fork = pthread_mutex_lock(&mutex) == 0;
    if (!is_locked_for_fork || stage != RUNNING)
        return;
    size_t bytes = transport_ask((struct question){.topic = ASK_SNAPSHOT}).output_bytes;
    if ((inheritance.stream = malloc(bytes)))
        memcpy(inheritance.stream, transport.channel->output, inheritance.bytes = bytes);
}

static void after_fork_in_parent(void)
{
    if (!is_locked_for_fork)
        return;
    if (stage != UNSTARTED)
        drop_inheritance();
    pthread_mutex_unlock(&mutex);
}

/* Most children only exec, so a child gets its device at its first call. */
static void after_fork_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    if (stage == RUNNING) {
        transport_close();
        stage = UNSTARTED;
    }
}

__attribute__((constructor)) static void load(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* At exit or dlclose. The recording is whole by the time that either returns. */
__attribute__((destructor)) static void unload(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 2;
    bool is_between_calls = pthread_mutex_timedlock(&mutex, &deadline) == 0;

    stage = ENDED;
    if (is_between_calls && locks.are_held && transport.channel)
        locks_send_stores();
    transport_finish();
    if (is_between_calls) {
        for (struct error error; errors_take(&error);)
            errors_print(&error); /* The callback's code may be gone by now. */
        transport_close();
        locks_free();
        drop_inheritance();
        pthread_mutex_unlock(&mutex);
    }
}
