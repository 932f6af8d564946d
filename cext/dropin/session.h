/* A session is the time in which one call has the device to itself. It lasts from `session_enter` to
 * `session_leave`. */
#pragma once

#include "aperture.h"
#include "errors.h"

extern enum session_stage { UNSTARTED, RUNNING, FAILED, ENDED } session_stage;

/* These two do whatever is not the common case of the functions below. The caller has the mutex. */
bool session_enter_slowly(void);
void session_leave_slowly(void);

/* Waits for other threads' calls, and starts the device if need be. Returns false if the call must be dropped, because
 * a signal handler made it in the middle of another or because the library is unloading. */
static inline bool session_enter(void)
{
    return os_mutex_lock() == 0 && (session_stage == RUNNING || session_enter_slowly());
}

/* Brings the aperture up to date, and reports errors. */
static inline void session_leave(void)
{
    if (aperture.due || transport.is_lost || errors_are_waiting())
        session_leave_slowly();
    os_mutex_unlock();
}
